// On the CPU, cache misses would take half the time. So while one tile is drawn, the texels of the next are asked for.
// uses: tiles/lists, lib/material

// A smaller image is likely to be in the cache already.
const LEAST_TEXELS = 128 * 128;
const MOST_TEXELS_AHEAD = 48.0;

fn prefetch_around(texture: i32, middle: vec2f, reach: vec2f) {
    let own = textures[texture];
    let half = min(abs(reach) + 0.5, vec2f(MOST_TEXELS_AHEAD / 2.0));
    let low = vec2i(clamp(middle - half, vec2f(0.0), vec2f(own.size)));
    let high = vec2i(clamp(middle + half, vec2f(0.0), vec2f(own.size - 1)));
    for (var line = low.y * own.stride; line <= high.y * own.stride; line += own.stride) {
        for (var x = low.x; x < high.x; x += LINE_WORDS) {
            prefetch(texture, line + x);
        }
        prefetch(texture, line + high.x);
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

fn prefetch_row(entry: u32, tile_center: vec2i) {
    let row = rows[entry & INDEX_BITS];
    let center_px = tile_center - row.shift;
    if kind_of(row.steps) == STEP_SHAPE || kind_of(row.steps) == STEP_MATTE {
        prefetch_offscreen(texture_of(row.steps), center_px, true);
    }
    if row.paint == PAINT_OFFSCREEN {
        prefetch_offscreen(row.texture, center_px, has(row.flags, TINTED));
    }
    if textures[row.texture].plane < LEAST_TEXELS {
        return;
    }
    let center = vec2f(center_px);
    let unit = unit_at(row, center);
    let slopes = abs(vec4f(row.to_u.xy, row.to_v.xy)) * (f32(TILE / 2) / abs(weight_at(row, center)));
    let reach = slopes.xz + slopes.yw;
    if row.paint == PAINT_BILINEAR || row.paint == PAINT_FOOTPRINT {
        prefetch_around(row.texture, in_paint(row, unit), reach * vec2f(row.to_s.x, row.to_t.y));
    } else if row.paint == PAINT_ALIGNED {
        prefetch_around(row.texture, center + vec2f(row.to_s.z, row.to_t.z), vec2f(f32(TILE / 2) - 1.0));
    }
    if row.mask != 0 && !has(entry, OPAQUE_MASK) {
        prefetch_around(row.mask, mapped(unit, row.to_mask), reach * row.to_mask.xy);
    }
}

// Every other line of a tile asks for one of the next tile's nearest rows, so that the requests do not come all at once.
fn prefetch_after(own: vec2i, local: vec2i, alpha_only: bool) {
    let tile = vec2i(own.x + 1, own.y);
    if PREFETCHES && (local.y & 1) == 0 && tile.x < tiles_across() {
        let count = min(i32(scratch[list_entry_at(tile.y, 0, tile.x)] & INDEX_BITS), TILE / 2);
        if local.y / 2 < count && local.x == 0 {
            let entry = scratch[list_entry_at(tile.y, 1 + local.y / 2, tile.x)];
            if !(alpha_only && has(entry, OPAQUE_PAINT)) {
                prefetch_row(entry, first_px() + tile * TILE + TILE / 2);
            }
        }
    }
}
