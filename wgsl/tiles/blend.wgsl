// Blending, for the tiles that are not plain. An invocation is a pixel. It runs its tile's list from far to near in
// f32, and writes once.
// uses: tiles/stack, tiles/prefetch, tiles/output, lib/material, lib/composite

fn blended(row: Row, painted: Painted, behind: vec4f, px: vec2i, stack: i32) -> vec4f {
    let strength = painted.coverage * row.opacity;
    var source = painted.color * strength;
    if row.mode == NORMAL && !has(row.flags, ATOP | KNOCKOUT) && row.blend_func == 0 {
        return over(source, behind);
    }
    if row.mode == PASS_THROUGH {
        if row.fade != 0 {
            return faded(row.fade, behind, painted.color, strength);
        }
        return mix(behind, painted.color, strength);
    }
    if row.blend_func != 0 {
        return by_blend_func(row.blend_func, source, behind);
    }
    let hole = source.a;
    var ground = behind;
    if has(row.flags, KNOCKOUT) {
        source = opaque(source) * row.fill;
        ground = select(stacked_color(stack, max(row.ground, 0)), vec4f(0.0), row.ground < 0);
    } else if has(row.flags, ATOP) {
        ground = opaque(behind);
    }
    let result = composited(row.mode, source, ground, px, select(row.fill, source.a, has(row.flags, FILL_BY_ALPHA)));
    if has(row.flags, KNOCKOUT) {
        return mix(behind, result, hole);
    }
    return result * select(1.0, behind.a, has(row.flags, ATOP));
}

struct Sample {
    color: vec4f,
    // How much of it could change if layers change places within the pixel.
    doubt: f32,
}

const LEAST_DOUBT = 1.0 / 255.0;

// Blends the sorted fragments that come after so many pauses, up to the next.
fn resolved(row: Row, behind: vec4f, px: vec2i, stack: i32) -> Sample {
    var result = Sample(behind, 0.0);
    var pauses = 0u;
    var nearest = 2.0;
    for (var place = 0; ; place++) {
        let key = key_at(stack, row.fragments, place);
        let mode = mode_of(key);
        if mode == LAST_FRAGMENT {
            break;
        }
        pauses += u32(mode == PAUSE);
        let source = stacked_color(stack, row.fragments + place_of(key) * FRAGMENT_PLANES);
        if pauses == row.pauses && mode != PAUSE {
            if mode == NORMAL {
                result.color = over(source, result.color);
            } else {
                result.color = composited(mode, source, result.color, px, 1.0);
            }
        }
        // A pause or an operator can change a pixel at which it is clear.
        let counts = source.a > 0.0 || mode != NORMAL;
        result.doubt *= select(1.0, 1.0 - source.a, mode == NORMAL);
        if key.depth + spread_of(key) > nearest {
            result.doubt += select(1.0, source.a, mode == NORMAL);
        }
        nearest = select(nearest, min(nearest, key.depth - spread_of(key)), counts);
    }
    return result;
}

// A `sample` below zero is the pixel's centre.
fn sample_color(tile: vec2i, count: i32, px: vec2i, sample: i32, stack: i32) -> Sample {
    var color = job.background;
    var doubt = 0.0;
    var deferred = 0;
    for (var n = count; n > 0; n--) {
        let entry = scratch[list_entry_at(tile.y, n, tile.x)];
        let row = rows[entry & INDEX_BITS];
        if row.op == OP_BLEND || row.op == OP_DEFER {
            var given = color;
            if row.paint == PAINT_GROUP {
                color = stacked_color(stack, row.slot);
            } else if row.paint == PAINT_BACKDROP {
                given = opaque(color);
            }
            var painted = painted_at(row, px, entry, given);
            var covered = 0.0;
            for (; has(row.flags, FILLS_COVERAGE) && n > 1; n--) {
                let next = rows[scratch[list_entry_at(tile.y, n - 1, tile.x)] & INDEX_BITS];
                if next.op != OP_COVERAGE {
                    break;
                }
                covered += coverage_at(next, px);
            }
            painted.color *= filled_share(row, covered);
            var passes = true;
            if row.gate != 0 && !(has(row.flags, SAMPLED_EDGES) && has(entry, INTERIOR)) {
                passes = passes_gate(row, px, sample & (SAMPLES - 1));
            }
            if row.op == OP_BLEND {
                color = select(color, blended(row, painted, color, px, stack), passes);
            } else {
                let strength = painted.coverage * row.opacity * f32(passes);
                put_stacked_color(stack, row.fragments + deferred * FRAGMENT_PLANES, painted.color * strength);
                let depth = sampled_depth(row, px, sample);
                put_key(stack, row.fragments, deferred, key_of(depth.x, deferred, depth.y, row.mode));
                deferred++;
            }
        } else if row.op == OP_SORT {
            sort_fragments(stack, row.fragments, deferred);
            put_key(stack, row.fragments, deferred, Key(0.0, LAST_FRAGMENT));
            deferred = 0;
        } else if row.op == OP_RESOLVE {
            let result = resolved(row, color, px, stack);
            color = result.color;
            doubt += result.doubt;
        } else {
            put_stacked_color(stack, row.slot, color);
            color = select(select(color, opaque(color), row.op == OP_PUSH_OPAQUE), vec4f(0.0), row.op == OP_PUSH_CLEAR);
            if row.op == OP_PUSH_OUTER {
                color = stacked_color(stack, row.slot - GROUP_PLANES);
            }
        }
    }
    return Sample(color, doubt);
}

@compute @workgroup_size(TILE, TILE)
fn blend(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(global_invocation_id) invocation: vec3u,
) {
    let tile = vec2i(group.xy);
    let px = px_of(invocation);
    let head = scratch[list_entry_at(tile.y, 0, tile.x)];
    if !has(head, HAS_SPECIAL_ROW) || px.y < job.rect.y || px.y >= job.rect.w {
        return;
    }
    prefetch_after(tile, vec2i(local.xy), false);
    let share = share_of(tile.y * tiles_across() + tile.x);
    let stack = job.stacks + share * job.stack_words + i32(local.y) * TILE + i32(local.x);

    // The centre comes first, or each of the rasteriser's samples at it. Only if layers cross are the others taken.
    let centres = select(1, SAMPLES, has(head, HAS_SAMPLED_EDGE));
    var crosses = false;
    var color = vec4f(0.0);
    for (var sample = -centres; sample < 0 || (crosses && sample < job.depth_samples); sample++) {
        let own = sample_color(tile, i32(head & INDEX_BITS), px, sample, stack);
        let weight = 1.0 / f32(select(job.depth_samples, centres, sample < 0));
        color = select(color, vec4f(0.0), sample == 0) + own.color * weight;
        crosses = crosses || own.doubt > LEAST_DOUBT;
    }
    write_color(px, color);
}
