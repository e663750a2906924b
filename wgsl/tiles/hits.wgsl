// The id map without a rasteriser. An invocation is a column of a tile, and keeps each pixel's nearest hit.
// uses: tiles/prefetch, lib/hit

fn wants_depths(count: i32) -> bool { return count > 1 || config.record != RECORD_NUMBER; }

fn nearest_hit(tile: vec2i, count: i32, px: vec2i, is_plain_tile: bool) -> vec4u {
    var nearest = vec4u(0u, bitcast<u32>(1.0), 0u, 0u);
    for (var n = count; n > 0; n--) {
        let entry = entry_of(tile, n);
        var hit = Hit();
        if is_plain_tile {
            var prim = plain_prim(entry);
            // Only alpha counts, so an opaque paint is not read.
            prim.paint = select(prim.paint, PAINT_SOLID, has(entry, OPAQUE_PAINT));
            prim.color.a = select(prim.color.a, 1.0, has(entry, OPAQUE_PAINT));
            prim.depths = select(0, prim.depths, wants_depths(count));
            hit = hit_at(prim, px, entry);
        } else {
            hit = hit_at(prims[entry & INDEX_BITS], px, entry);
        }
        let passes = !has(config.flags, BY_DEPTH) || bitcast<f32>(hit.words.y) <= bitcast<f32>(nearest.y);
        nearest = select(nearest, hit.words, hit.counts && passes);
    }
    return nearest;
}

// Whether all the lines of a plain tile have the same hits: no prim has an edge in it, or a depth that varies.
fn is_even(tile: vec2i, count: i32, lines: vec2i) -> bool {
    var even = config.record != RECORD_HIT;
    for (var n = count; n > 0; n--) {
        let entry = entry_of(tile, n);
        let prim = prims[entry & INDEX_BITS];
        even &= is_solid(prim, entry) && prim.bounds.y <= lines.x && prim.bounds.w >= lines.y;
        even &= prim.depths == 0 || !wants_depths(count);
    }
    return even;
}

@compute @workgroup_size(TILE, 1)
fn hits(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) invocation: vec3u) {
    let tile = vec2i(group.xy);
    let x = first_px().x + i32(invocation.x);
    let lines = clamp(first_px().y + (tile.y + vec2i(0, 1)) * TILE, config.rect.yy, config.rect.ww);
    let head = entry_of(tile, 0);
    let count = i32(head & INDEX_BITS);
    let is_plain_tile = !has(head, HAS_SPECIAL_PRIM | NEEDS_DEPTHS);
    let even = is_plain_tile && is_even(tile, count, lines);
    if invocation.x % TILE == 0u {
        prefetch_after(tile, true);
    }
    var nearest = vec4u();
    for (var y = lines.x; y < lines.y; y++) {
        let px = vec2i(x, y);
        if y == lines.x || !even {
            nearest = nearest_hit(tile, count, px, is_plain_tile);
        }
        if px.x >= config.rect.x && px.x < config.rect.z {
            if config.record == RECORD_HIT {
                let first = wide_index_in(config.output, px);
                write_output(first, nearest.x);
                write_output(first + 1, nearest.y);
                write_output(first + 2, nearest.z);
                write_output(first + 3, nearest.w);
            } else {
                write_output(index_in(config.output, px), recorded(nearest));
            }
        }
    }
}
