// Blending, for the tiles that are not plain. Each pixel runs its tile's list from far to near in f32, and is written
// once.
// uses: tiles/stack, tiles/prefetch, tiles/output, lib/material, lib/composite

fn blended(prim: Prim, painted: Painted, behind: vec4f, px: vec2i, stack: i32) -> vec4f {
    let strength = painted.coverage * prim.opacity;
    var source = painted.color * strength;
    if prim.mode == NORMAL && !has(prim.flags, ATOP | KNOCKOUT) && prim.blend_func == 0 {
        return over(source, behind);
    }
    if prim.mode == PASS_THROUGH {
        if prim.fade != 0 {
            return faded(prim.fade, behind, painted.color, strength);
        }
        return mix(behind, painted.color, strength);
    }
    if prim.blend_func != 0 {
        return by_blend_func(prim.blend_func, source, behind);
    }
    let hole = source.a;
    var ground = behind;
    if has(prim.flags, KNOCKOUT) {
        source = opaque(source) * prim.fill;
        ground = select(stacked_color(stack, max(prim.ground, 0)), vec4f(0.0), prim.ground < 0);
    } else if has(prim.flags, ATOP) {
        ground = opaque(behind);
    }
    let result = composited(prim.mode, source, ground, px, select(prim.fill, source.a, has(prim.flags, FILL_BY_ALPHA)));
    if has(prim.flags, KNOCKOUT) {
        return mix(behind, result, hole);
    }
    return result * select(1.0, behind.a, has(prim.flags, ATOP));
}

struct Sample {
    color: vec4f,
    // How much of it could change if layers change places within the pixel.
    doubt: f32,
}

const LEAST_DOUBT = 1.0 / 255.0;

// Blends the sorted fragments that come after so many pauses, up to the next.
fn resolved(prim: Prim, behind: vec4f, px: vec2i, stack: i32) -> Sample {
    var result = Sample(behind, 0.0);
    var pauses = 0u;
    var nearest = 2.0;
    for (var place = 0; ; place++) {
        let key = key_at(stack, prim.fragments, place);
        let mode = mode_of(key);
        if mode == LAST_FRAGMENT {
            break;
        }
        pauses += u32(mode == PAUSE);
        let source = stacked_color(stack, prim.fragments + place_of(key) * FRAGMENT_PLANES);
        if pauses == prim.pauses && mode != PAUSE {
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
    var color = config.background;
    var doubt = 0.0;
    var deferred = 0;
    for (var n = count; n > 0; n--) {
        let entry = scratch[list_entry_at(tile.y, n, tile.x)];
        let prim = prims[entry & INDEX_BITS];
        if prim.op == OP_BLEND || prim.op == OP_DEFER {
            var given = color;
            if prim.paint == PAINT_GROUP {
                color = stacked_color(stack, prim.slot);
            } else if prim.paint == PAINT_BACKDROP {
                given = opaque(color);
            }
            var painted = painted_at(prim, px, entry, given);
            var covered = 0.0;
            for (; has(prim.flags, FILLS_COVERAGE) && n > 1; n--) {
                let next = prims[scratch[list_entry_at(tile.y, n - 1, tile.x)] & INDEX_BITS];
                if next.op != OP_COVERAGE {
                    break;
                }
                covered += coverage_at(next, px);
            }
            painted.color *= filled_share(prim, covered);
            var passes = true;
            if prim.gate != 0 && !(has(prim.flags, SAMPLED_EDGES) && has(entry, INTERIOR)) {
                passes = passes_gate(prim, px, sample & (SAMPLES - 1));
            }
            if prim.op == OP_BLEND {
                color = select(color, blended(prim, painted, color, px, stack), passes);
            } else {
                let strength = painted.coverage * prim.opacity * f32(passes);
                put_stacked_color(stack, prim.fragments + deferred * FRAGMENT_PLANES, painted.color * strength);
                let depth = sampled_depth(prim, px, sample);
                put_key(stack, prim.fragments, deferred, key_of(depth.x, deferred, depth.y, prim.mode));
                deferred++;
            }
        } else if prim.op == OP_SORT {
            sort_fragments(stack, prim.fragments, deferred);
            put_key(stack, prim.fragments, deferred, Key(0.0, LAST_FRAGMENT));
            deferred = 0;
        } else if prim.op == OP_RESOLVE {
            let result = resolved(prim, color, px, stack);
            color = result.color;
            doubt += result.doubt;
        } else {
            put_stacked_color(stack, prim.slot, color);
            color = select(color, opaque(color), prim.op == OP_PUSH_OPAQUE);
            color = select(color, vec4f(0.0), prim.op == OP_PUSH_CLEAR);
            if prim.op == OP_PUSH_OUTER {
                color = stacked_color(stack, prim.slot - GROUP_PLANES);
            }
        }
    }
    return Sample(color, doubt);
}

// The centre comes first, or each of the rasteriser's samples at it. Only if layers cross are the others taken.
fn pixel_color(tile: vec2i, head: u32, px: vec2i, stack: i32) -> vec4f {
    let centres = select(1, SAMPLES, has(head, HAS_SAMPLED_EDGE));
    var crosses = false;
    var color = vec4f(0.0);
    for (var sample = -centres; sample < 0 || (crosses && sample < config.depth_samples); sample++) {
        let own = sample_color(tile, i32(head & INDEX_BITS), px, sample, stack);
        let weight = 1.0 / f32(select(config.depth_samples, centres, sample < 0));
        color = select(color, vec4f(0.0), sample == 0) + own.color * weight;
        crosses = crosses || own.doubt > LEAST_DOUBT;
    }
    return color;
}

@compute @workgroup_size(PATCH_WIDTH, PATCH_HEIGHT)
fn blend(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let tile = vec2i(group.xy);
    let head = scratch[list_entry_at(tile.y, 0, tile.x)];
    if !has(head, HAS_SPECIAL_PRIM) {
        return;
    }
    prefetch_after(tile, false);
    let stacks = config.stacks + share_of(tile.y * tiles_across() + tile.x) * config.stack_words;
    for (var n = 0u; n < PATCHES; n++) {
        let px = first_px() + tile * TILE + vec2i(local.xy) + patch_offset(n);
        if px.y >= config.rect.y && px.y < config.rect.w {
            let color = pixel_color(tile, head, px, stacks + i32(local.y) * TILE + i32(local.x));
            if in_rect(px, config.rect) {
                write_color(px, color);
            }
        }
    }
}
