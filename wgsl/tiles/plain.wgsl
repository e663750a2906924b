// Blending, for the tiles that have only plain prims. With nothing but "over" to do, it can go from near to far, and
// stop where it is opaque.
//
// A prim is laid on all the patches before the next is taken, in a few short loops. So a CPU sets a prim up once for a
// tile, and can overlap the work of several patches. A set of patches is a word with a bit for each.
// uses: tiles/prefetch, tiles/output, lib/material

var<private> centers: array<vec2f, PATCHES>;
var<private> colors: array<vec4f, PATCHES>;
// The sum of the coverage that waits to be filled.
var<private> covered: array<f32, PATCHES>;
// Of the prim at hand: how much of its paint shows, and where its image is read.
var<private> strengths: array<f32, PATCHES>;
var<private> quads: array<Quad, PATCHES>;

fn lowest_bits(count: u32) -> u32 { return select(0u, 0xffffffffu >> (32u - count), count > 0u); }

fn patches_in(rect: vec4i, corner: vec2i) -> u32 {
    let size = vec2u(PATCH_WIDTH, PATCH_HEIGHT);
    let inside = vec4u(clamp(rect - corner.xyxy, vec4i(0), vec4i(TILE)));
    let start = inside.xy / size;
    let end = (inside.zw + size - 1u) / size;
    let columns = (lowest_bits(end.x) & ~lowest_bits(start.x)) * (0xffffffffu / lowest_bits(PATCHES_ACROSS));
    return columns & lowest_bits(end.y * PATCHES_ACROSS) & ~lowest_bits(start.y * PATCHES_ACROSS);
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

fn lay(prim: Prim, known: u32, own_px: vec2i, patches: u32) -> u32 {
    var closed = 0u;
    if prim.paint == PAINT_BILINEAR && !has(prim.flags, TINTED) {
        for (var rest = patches; rest != 0u; rest &= rest - 1u) {
            let n = countTrailingZeros(rest);
            quads[n] = quad_around(prim.texture, in_image(prim, unit_at(prim, centers[n])));
        }
        for (var rest = patches; rest != 0u; rest &= rest - 1u) {
            let n = countTrailingZeros(rest);
            closed |= add_paint(n, bilinear_image(prim.texture, quads[n], has(known, OPAQUE_PAINT)));
        }
    } else if prim.paint == PAINT_ALIGNED && !has(prim.flags, TINTED) {
        for (var rest = patches; rest != 0u; rest &= rest - 1u) {
            let n = countTrailingZeros(rest);
            closed |= add_paint(n, image_texel(prim.texture, aligned_texel(prim, own_px + patch_offset(n))));
        }
    } else {
        for (var rest = patches; rest != 0u; rest &= rest - 1u) {
            let n = countTrailingZeros(rest);
            let unit = unit_at(prim, centers[n]);
            closed |= add_paint(n, paint_at(prim, own_px + patch_offset(n), centers[n], unit, known, vec4f(0.0)));
        }
    }
    return closed;
}

fn is_drawn(entry: u32) -> bool { return DRAWS_IN_PLACE && i32(entry & INDEX_BITS) < config.drawn_prims; }

// Gives the patches that are to be written. Where no new prim shows, the output may have its pixels already.
fn lay_all(tile: vec2i, count: i32, corner: vec2i, own_px: vec2i) -> u32 {
    for (var n = 0u; n < PATCHES; n++) {
        centers[n] = vec2f(own_px + patch_offset(n)) + 0.5;
        colors[n] = vec4f(0.0);
    }
    var open = patches_in(config.rect, corner);
    var changed = select(open, 0u, is_drawn(0u));
    var inked = 0u;
    for (var place = 1; place <= count && open != 0u; place++) {
        let entry = scratch[list_entry_at(tile.y, place, tile.x)];
        let prim = plain_prim(entry);
        open &= select(open, changed, is_drawn(entry));
        var patches = open & patches_in(prim.bounds, corner);
        if prim.op == OP_COVERAGE {
            for (var rest = patches; rest != 0u; rest &= rest - 1u) {
                let n = countTrailingZeros(rest);
                covered[n] = select(0.0, covered[n], has(inked, 1u << n)) + coverage_at(prim, own_px + patch_offset(n));
                inked |= u32(!in_every_lane(covered[n] == 0.0)) << n;
            }
        } else {
            patches = shaped(prim, entry, select(patches, patches & inked, has(prim.flags, FILLS_COVERAGE)));
            open ^= lay(prim, entry, own_px, patches);
            changed |= patches;
            inked = 0u;
        }
    }
    return changed;
}

@compute @workgroup_size(PATCH_WIDTH, PATCH_HEIGHT)
fn blend_plain(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let tile = vec2i(group.xy);
    let corner = first_px() + tile * TILE;
    let own_px = corner + vec2i(local.xy);
    let head = scratch[list_entry_at(tile.y, 0, tile.x)];
    let nearest = scratch[list_entry_at(tile.y, 1, tile.x)];
    if has(head, HAS_SPECIAL_PRIM) || is_drawn(select(0u, nearest, has(head, INDEX_BITS))) {
        return;
    }
    prefetch_after(tile, false);
    let is_whole = all(corner >= config.rect.xy) && all(corner + TILE <= config.rect.zw);
    if has(head, IS_COPY) && is_whole {
        let prim = prims[nearest & INDEX_BITS];
        for (var n = 0u; n < PATCHES; n++) {
            let px = own_px + patch_offset(n);
            write_output(index_in(config.output, px), image_word(prim.texture, aligned_texel(prim, px)));
        }
        return;
    }
    for (var rest = lay_all(tile, i32(head & INDEX_BITS), corner, own_px); rest != 0u; rest &= rest - 1u) {
        let n = countTrailingZeros(rest);
        let px = own_px + patch_offset(n);
        let color = colors[n] + config.background * (1.0 - colors[n].a);
        // The first branch needs no mask.
        if is_whole {
            write_color(px, color);
        } else if in_rect(px, config.rect) {
            write_color(px, color);
        }
    }
}
