// What a prim hides in a tile, and what it needs of the kernels there.
// uses: tiles/lists, lib/material

// Whether nothing behind it would show, where its opacity, its paint, its mask and its shape are all whole.
fn may_hide(prim: Prim) -> bool {
    var last_step = 0;
    for (var entry = prim.steps; kind_of(entry) != 0; entry = entry_after(entry)) {
        last_step = max(last_step, kind_of(entry));
    }
    let is_over = prim.op == OP_BLEND && prim.mode == NORMAL && prim.blend_func == 0;
    let is_gated = prim.gate != 0 && !has(prim.flags, SAMPLED_EDGES);
    let is_cut = last_step > LAST_OPAQUE_STEP || is_gated || prim.cutoff >= 1.0;
    return is_over && !is_cut && !has(prim.flags, ATOP | KNOCKOUT | FILLS_COVERAGE);
}

// The share of what is behind it that it is sure to cover, all over the tile.
fn least_alpha(prim: Prim, known: u32) -> f32 {
    let is_flat = prim.paint == PAINT_SOLID;
    let is_even = may_hide(prim) && is_solid(prim, known | select(0u, OPAQUE_PAINT, is_flat));
    return select(0.0, prim.opacity * select(1.0, prim.color.a, is_flat), is_even);
}

// Whether it has an image that may turn out to hide something, once it is loaded.
fn is_unknown(prim: Prim) -> bool {
    let states = vec2u(textures[prim.texture].flags, textures[prim.mask].flags) & vec2u(LOADED | HAS_CELLS);
    return any(states == vec2u(HAS_CELLS)) && prim.opacity == 1.0 && may_hide(prim);
}

// What it adds to the head of a tile's list.
fn needs_of(prim: Prim, known: u32) -> u32 {
    let is_fogged = kind_of(prim.steps) == STEP_FOG && kind_of(entry_after(prim.steps)) == 0;
    let is_moved = kind_of(prim.displacement) == PARALLAX && prim.mask == 0;
    let is_bare = prim.paint == PAINT_ALIGNED && prim.steps == 0 && !has_floats(prim.texture);
    var rest = prim;
    if prim.paint != PAINT_GROUP {
        rest.steps = select(prim.steps, 0, is_fogged);
        rest.displacement = select(prim.displacement, 0, is_moved);
    }
    return select(HAS_SPECIAL_PRIM, 0u, is_plain(rest, is_solid(prim, known | OPAQUE_PAINT)))
        | select(0u, NEEDS_DEPTHS, is_fogged || is_moved)
        | select(0u, HAS_SAMPLED_EDGE, has(prim.flags, SAMPLED_EDGES) && !has(known, INTERIOR))
        | select(0u, IS_COPY, is_bare && least_alpha(prim, known) == 1.0);
}

fn put_head(tile: vec2i, count: i32, needs: u32) {
    if has(needs, HAS_SPECIAL_PRIM) && !has(needs, NEEDS_ORDER) {
        scratch[special_mark_at()] = 1u;
    }
    let may_copy = count == 1 && config.record == RECORD_BYTES && !has(config.flags, SOFT_TONES);
    scratch[entry_at(tile, 0)] = u32(count) | (needs & ~select(IS_COPY, 0u, may_copy));
}

fn mark_entries(first: i32) {
    for (var entry = first; kind_of(entry) != 0; entry = entry_after(entry)) {
        write_output(texture_of(entry), 1u);
    }
}

// For a survey.
fn mark_textures(index: u32) {
    write_output(prims[index].texture, 1u);
    write_output(prims[index].mask, 1u);
    write_output(prims[index].gate, 1u);
    mark_entries(prims[index].displacement);
    mark_entries(prims[index].depths);
    mark_entries(prims[index].steps);
}
