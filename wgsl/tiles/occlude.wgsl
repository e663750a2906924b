// Occlusion. An invocation is a tile. It walks its bin from near to far, and lists the prims that show there. Behind a
// prim that is opaque all over the tile, the rest of that prim's group is passed over. Each prim costs a few reads of
// its images' summed-area tables, however large they are.
// uses: tiles/lists, lib/material

const CLEAR = 0x10000000u;
const NOTHING_HIDDEN = 0x7fffffff;

// CLEAR, `if_opaque` or 0, for the texels that are read from the points between two corners.
fn alpha_within(texture: i32, one: vec2f, other: vec2f, reach: f32, if_opaque: u32) -> u32 {
    let own = textures[texture];
    if (own.flags & (LOADED | HAS_CELLS)) != (LOADED | HAS_CELLS) {
        return select(0u, if_opaque, has(own.flags, ALL_OPAQUE));
    }
    let last = vec2f(own.size) - 0.5;
    let start = vec2i(clamp(min(one, other) - reach, vec2f(0.0), last) / own.cell_side);
    let end = vec2i(clamp(max(one, other) + reach, vec2f(0.0), last) / own.cell_side) + 1;
    let top = start.y * own.cell_stride;
    let bottom = end.y * own.cell_stride;
    let sum = cell_sum(texture, bottom + end.x) - cell_sum(texture, bottom + start.x)
        - cell_sum(texture, top + end.x) + cell_sum(texture, top + start.x);
    return select(CLEAR, select(if_opaque, 0u, has(sum, NOT_OPAQUE)), has(sum, NOT_CLEAR));
}

// What is known of a prim in the tile whose top left is `corner`.
fn classify(prim: Prim, corner: vec2i) -> u32 {
    var known = select(0u, OPAQUE_PAINT, prim.paint == PAINT_SOLID && prim.color.a == 1.0);
    if !has(prim.flags, BOUNDED | ROUNDED) && prim.mask == 0 {
        return known | INTERIOR;
    }
    let start = vec2f(corner - prim.shift);
    let end = start + f32(TILE);
    let right = vec2f(end.x, start.y);
    let below = vec2f(start.x, end.y);
    let a = unit_at(prim, start);
    let b = unit_at(prim, right);
    let c = unit_at(prim, below);
    let d = unit_at(prim, end);
    let low = min(min(a, b), min(c, d));
    let high = max(max(a, b), max(c, d));

    // A tile's corners are half a pixel beyond its pixels' centres, which is as far as a soft edge reaches.
    let slack = (high - low) * 1e-4;
    var inside = !has(prim.flags, TRIANGLE);
    var outside = false;
    if has(prim.flags, BOUNDED) {
        inside = inside && all(low >= -slack) && all(high <= 1.0 + slack);
        outside = any(high <= slack) || any(low >= 1.0 - slack);
    }
    if has(prim.flags, ROUNDED) {
        let one = mapped(low, prim.to_box) - 0.5;
        let other = mapped(high, prim.to_box) - 0.5;
        inside = inside && length(into_corner(prim, max(abs(one), abs(other)))) <= 1.0;
    }
    if prim.paint >= PAINT_BILINEAR && prim.paint <= PAINT_FOOTPRINT {
        var texels = vec4f(in_paint(prim, low), in_paint(prim, high));
        var reach = select(0.501, MOST_TAPS / 2.0 + 0.501, prim.paint == PAINT_FOOTPRINT);
        if prim.paint == PAINT_ALIGNED {
            texels = vec4f(start + 0.5, end - 0.5) + vec2f(prim.to_s.z, prim.to_t.z).xyxy;
            reach = 0.0;
        }
        known |= alpha_within(prim.texture, texels.xy, texels.zw, reach, OPAQUE_PAINT);
    }
    if prim.mask != 0 {
        let reach = select(0.501, MOST_TAPS / 2.0 + 0.501, has(prim.flags, UNEVEN));
        known |= alpha_within(prim.mask, mapped(low, prim.to_mask), mapped(high, prim.to_mask), reach, OPAQUE_MASK);
    }
    known |= select(0u, INTERIOR, inside) | select(0u, CLEAR, outside);

    // Nothing is known of a tile that reaches the horizon, or whose paint comes from elsewhere.
    if has(prim.flags, PROJECTIVE) {
        let weights = vec3f(weight_at(prim, start), weight_at(prim, right), weight_at(prim, below));
        known = select(0u, known, all(vec4f(weights, weight_at(prim, end)) > vec4f(1e-9)));
    }
    return select(0u, known, prim.displacement == 0);
}

// Whether nothing behind it would show, where its paint, its mask and its shape are opaque.
fn may_hide(prim: Prim) -> bool {
    var last_step = 0;
    for (var entry = prim.steps; kind_of(entry) != 0; entry = entry_after(entry)) {
        last_step = max(last_step, kind_of(entry));
    }
    let is_over = prim.op == OP_BLEND && prim.mode == NORMAL && prim.blend_func == 0;
    let is_gated = prim.gate != 0 && !has(prim.flags, SAMPLED_EDGES);
    let is_whole = prim.opacity == 1.0 && last_step <= LAST_OPAQUE_STEP && !is_gated && prim.cutoff < 1.0;
    return is_over && is_whole && !has(prim.flags, ATOP | KNOCKOUT | FILLS_COVERAGE) && !has(config.flags, BY_DEPTH);
}

fn mark_entries(first: i32) {
    for (var entry = first; kind_of(entry) != 0; entry = entry_after(entry)) {
        write_output(texture_of(entry), 1u);
    }
}

// Marks a prim's textures, and counts those that may yet turn out to hide something.
fn survey(prim: Prim) -> i32 {
    write_output(prim.texture, 1u);
    write_output(prim.mask, 1u);
    write_output(prim.gate, 1u);
    mark_entries(prim.displacement);
    mark_entries(prim.depths);
    mark_entries(prim.steps);
    let unknown = vec2u(textures[prim.texture].flags, textures[prim.mask].flags) & vec2u(LOADED | HAS_CELLS);
    return i32(any(unknown == vec2u(HAS_CELLS)) && may_hide(prim));
}

@compute @workgroup_size(TILE, 1)
fn occlude(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) invocation: vec3u) {
    let band = i32(group.y);
    let tile = i32(invocation.x);
    if tile >= tiles_across() {
        return;
    }
    let corner = first_px() + vec2i(tile, band) * TILE;
    var head = 0u;
    var ends_aligned = false;
    var is_covered = false;
    var lookahead = config.lookahead;
    // Prims of this slot and above are hidden, up to the first that has a lower one.
    var hidden = NOTHING_HIDDEN;
    for (var word = bin_words() - 1; word >= 0; word--) {
        let marked = scratch[bin_word_at(band, word, i32(group.x))];
        for (var bits = marked; bits != 0u; bits &= 0x7fffffffu >> countLeadingZeros(bits)) {
            let index = 32 * word + 31 - i32(countLeadingZeros(bits));
            let prim = prims[index];
            if prim.slot < hidden && all(prim.bounds.xy < corner + TILE) && all(prim.bounds.zw > corner) {
                hidden = NOTHING_HIDDEN;
                let known = classify(prim, corner);
                // Coverage is listed only with the prim that fills it, and that prim only with coverage.
                let shows = select(!has(known, CLEAR), is_covered, has(prim.flags, FILLS_COVERAGE));
                is_covered = prim.op == OP_COVERAGE;
                if shows || has(prim.flags, UNBOUNDED) || prim.paint == PAINT_GROUP {
                    head++;
                    head |= select(0u, HAS_SAMPLED_EDGE, has(prim.flags, SAMPLED_EDGES) && !has(known, INTERIOR));
                    head |= select(HAS_SPECIAL_PRIM, 0u, is_plain(prim, is_solid(prim, known | OPAQUE_PAINT)));
                    scratch[entry_at(vec2i(tile, band), i32(head & INDEX_BITS))] = u32(index) | known;
                    if has(config.flags, SURVEY) {
                        lookahead -= survey(prim);
                    }
                    let hides = may_hide(prim) && is_solid(prim, known);
                    hidden = select(NOTHING_HIDDEN, prim.slot, hides || lookahead <= 0);
                    ends_aligned = hides && prim.paint == PAINT_ALIGNED;
                }
            }
        }
        if hidden == 0 {
            break;
        }
    }
    if has(head, HAS_SPECIAL_PRIM) {
        scratch[special_mark_at()] = 1u;
    }
    let may_copy = config.record == RECORD_BYTES && head == 1u && ends_aligned;
    scratch[entry_at(vec2i(tile, band), 0)] = head | select(0u, IS_COPY, may_copy);
}
