// Blending, for the tiles that have only plain prims. With nothing but "over" to do, it can go from near to far, and
// stop where it is opaque. Its loops are short, so that a CPU can overlap the work of several patches.
// uses: tiles/prefetch, tiles/patches, lib/material

var<private> centers: array<vec2f, PATCHES>;
// Of the prim at hand: how much of its paint shows, and where its image is read.
var<private> strengths: array<f32, PATCHES>;
var<private> quads: array<Quad, PATCHES>;

fn reached_by(tile: Tile, prim: Prim, open: u32, inked: u32) -> u32 {
    return select(open, open & inked, has(prim.flags, FILLS_COVERAGE)) & patches_in(tile, prim.bounds);
}

// Sets the strengths, and gives the patches that have any.
fn shaped(prim: Prim, known: u32, patches: u32) -> u32 {
    var shown = patches;
    for (var rest = shown; rest != 0u; rest &= rest - 1u) {
        let n = countTrailingZeros(rest);
        strengths[n] = prim.opacity * (1.0 - colors[n].a);
        if has(prim.flags, FILLS_COVERAGE) {
            strengths[n] *= min(covered[n], 1.0);
        }
    }
    for (var rest = select(shown, 0u, has(known, INTERIOR)); rest != 0u; rest &= rest - 1u) {
        let n = countTrailingZeros(rest);
        strengths[n] *= edge_coverage(prim, centers[n], unit_at(prim, centers[n]));
        shown ^= u32(in_every_lane(strengths[n] == 0.0)) << n;
    }
    for (var rest = select(shown, 0u, prim.mask == 0 || has(known, OPAQUE_MASK)); rest != 0u; rest &= rest - 1u) {
        let n = countTrailingZeros(rest);
        strengths[n] *= mask_at(prim, centers[n], unit_at(prim, centers[n]));
        shown ^= u32(in_every_lane(strengths[n] == 0.0)) << n;
    }
    return shown;
}

// These two give the patches that have become opaque.
fn add_paint(n: u32, paint: vec4f) -> u32 {
    colors[n] += paint * strengths[n];
    return u32(in_every_lane(colors[n].a >= OPAQUE)) << n;
}

fn lay(tile: Tile, prim: Prim, known: u32, patches: u32) -> u32 {
    var closed = 0u;
    let has_bytes = !has(prim.flags, TINTED) && !has_floats(prim.texture);
    if prim.paint == PAINT_BILINEAR && has_bytes {
        for (var rest = patches; rest != 0u; rest &= rest - 1u) {
            let n = countTrailingZeros(rest);
            quads[n] = quad_around(prim.texture, in_image(prim, unit_at(prim, centers[n])));
        }
        for (var rest = patches; rest != 0u; rest &= rest - 1u) {
            let n = countTrailingZeros(rest);
            closed |= add_paint(n, bilinear_bytes(prim.texture, quads[n], has(known, OPAQUE_PAINT)));
        }
    } else if prim.paint == PAINT_ALIGNED && has_bytes {
        for (var rest = patches; rest != 0u; rest &= rest - 1u) {
            let n = countTrailingZeros(rest);
            closed |= add_paint(n, byte_texel(prim.texture, aligned_texel(prim, px_in(tile, n))));
        }
    } else {
        for (var rest = patches; rest != 0u; rest &= rest - 1u) {
            let n = countTrailingZeros(rest);
            let unit = unit_at(prim, centers[n]);
            closed |= add_paint(n, paint_at(prim, px_in(tile, n), centers[n], unit, known, vec4f(0.0)));
        }
    }
    return closed;
}

fn is_drawn(entry: u32) -> bool { return DRAWS_IN_PLACE && i32(entry & INDEX_BITS) < config.drawn_prims; }

// Gives the patches that are to be written. Where no new prim shows, the output may have its pixels already.
fn lay_all(tile: Tile, patches: u32) -> u32 {
    for (var n = 0u; n < PATCHES; n++) {
        centers[n] = vec2f(px_in(tile, n)) + 0.5;
        colors[n] = vec4f(0.0);
    }
    var open = patches;
    var changed = select(open, 0u, is_drawn(0u));
    var inked = 0u;
    for (var place = 1; place <= i32(tile.head & INDEX_BITS) && open != 0u; place++) {
        let entry = entry_of(tile.at, place);
        let prim = plain_prim(entry);
        open &= select(open, changed, is_drawn(entry));
        if prim.op == OP_COVERAGE {
            inked = add_coverage(tile, prim, open, inked);
        } else if prim.op == OP_BLEND && prims[entry & INDEX_BITS].paint != PAINT_GROUP {
            let shown = shaped(prim, entry, reached_by(tile, prim, open, inked));
            open ^= lay(tile, prim, entry, shown);
            changed |= shown;
            inked = 0u;
        }
    }
    return changed;
}

@compute @workgroup_size(PATCH_WIDTH, PATCH_HEIGHT)
fn blend_plain(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let tile = tile_of(group, local);
    let nearest = select(0u, entry_of(tile.at, 1), has(tile.head, INDEX_BITS));
    let patches = patches_in(tile, written_rect());
    if has(tile.head, HAS_SPECIAL_PRIM | NEEDS_DEPTHS) || is_drawn(nearest) || patches == 0u {
        return;
    }
    prefetch_after(tile.at, false);
    if has(tile.head, IS_COPY) && is_whole(tile) {
        let prim = prims[nearest & INDEX_BITS];
        for (var n = 0u; n < PATCHES; n++) {
            let word = image_word(prim.texture, aligned_texel(prim, px_in(tile, n)));
            write_output(index_in(config.output, tile.output_px + patch_offset(n)), word);
        }
    } else {
        write_colors(tile, lay_all(tile, patches), config.background);
    }
}
