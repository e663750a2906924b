// On the CPU, cache misses would take half the time. So while one tile is drawn, the texels of the next are asked for.
// uses: tiles/lists, lib/material

// A smaller image is likely to be in the cache already.
const LEAST_TEXELS = 128 * 128;
const MOST_TEXELS_AHEAD = 48.0;
const MOST_PRIMS_AHEAD = 8;

fn prefetch_around(texture: i32, middle: vec2f, reach: vec2f) {
    let own = textures[texture];
    let half = min(abs(reach) + 0.5, vec2f(MOST_TEXELS_AHEAD / 2.0));
    let low = vec2i(clamp(middle - half, vec2f(0.0), vec2f(own.size)));
    let high = vec2i(clamp(middle + half, vec2f(0.0), vec2f(own.size - 1)));
    for (var first = 0; first < own.planes * own.plane; first += own.plane) {
        for (var line = first + low.y * own.stride; line <= first + high.y * own.stride; line += own.stride) {
            for (var x = low.x; x < high.x; x += LINE_WORDS) {
                prefetch(texture, line + x);
            }
            prefetch(texture, line + high.x);
        }
    }
}

// The lines of the cache that hold a tile's last column. Those before them were asked for with the tile before.
fn prefetch_offscreen(texture: i32, center: vec2i, alpha_only: bool) {
    let own = textures[texture];
    let start = index_in(own, center + vec2i(TILE / 2 - 1, -TILE / 2));
    for (var plane = select(0, own.planes - 1, alpha_only); plane < own.planes && own.plane >= LEAST_TEXELS; plane++) {
        for (var line = 0; line < TILE; line++) {
            prefetch(texture, start + plane * own.plane + line * own.stride);
        }
    }
}

fn prefetch_prim(entry: u32, tile_center: vec2i) {
    let prim = prims[entry & INDEX_BITS];
    let center_px = tile_center - prim.shift;
    if kind_of(prim.steps) == STEP_SHAPE || kind_of(prim.steps) == STEP_MATTE {
        prefetch_offscreen(texture_of(prim.steps), center_px, true);
    }
    if prim.paint == PAINT_OFFSCREEN {
        prefetch_offscreen(prim.texture, center_px, has(prim.flags, TINTED));
    }
    if textures[prim.texture].plane < LEAST_TEXELS {
        return;
    }
    let center = vec2f(center_px);
    let unit = unit_at(prim, center);
    let slopes = abs(vec4f(prim.to_u.xy, prim.to_v.xy)) * (f32(TILE / 2) / abs(weight_at(prim, center)));
    let reach = slopes.xz + slopes.yw;
    if prim.paint == PAINT_BILINEAR || prim.paint == PAINT_FOOTPRINT {
        prefetch_around(prim.texture, in_paint(prim, unit), reach * vec2f(prim.to_s.x, prim.to_t.y));
    } else if prim.paint == PAINT_ALIGNED {
        prefetch_around(prim.texture, center + vec2f(prim.to_s.z, prim.to_t.z), vec2f(f32(TILE / 2) - 1.0));
    }
    if prim.mask != 0 && !has(entry, OPAQUE_MASK) {
        prefetch_around(prim.mask, mapped(unit, prim.to_mask), reach * prim.to_mask.xy);
    }
}

// The tile's own output, and the nearest prims of the next.
fn prefetch_after(own: vec2i, alpha_only: bool) {
    if !PREFETCHES {
        return;
    }
    let corner = first_px() + own * TILE;
    for (var line = 0; line < TILE; line++) {
        prefetch_output(index_in(config.output, corner + vec2i(TILE - 1, line)));
    }
    let count = min(i32(entry_of(own + vec2i(1, 0), 0) & INDEX_BITS), MOST_PRIMS_AHEAD);
    for (var place = 1; place <= count && own.x + 1 < tiles_across(); place++) {
        let entry = entry_of(own + vec2i(1, 0), place);
        if !(alpha_only && has(entry, OPAQUE_PAINT)) {
            prefetch_prim(entry, corner + vec2i(TILE, 0) + TILE / 2);
        }
    }
}
