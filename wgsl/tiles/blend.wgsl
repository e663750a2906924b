// Blending, for the tiles that are not plain. Each pixel runs its tile's list from far to near in f32, and is written
// once.
// uses: tiles/stack, tiles/prefetch, tiles/patches, lib/material, lib/composite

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

// One sample of each pixel, and how much of that could change if layers change places within the pixel.
var<private> samples: array<vec4f, PATCHES>;
var<private> doubts: array<f32, PATCHES>;
// The greatest doubt at its centre.
var<private> worst_doubts: array<f32, PATCHES>;

// Blends the sorted fragments up to the next pause. The cluster's own plane counts the pauses that are over.
fn resolve(cluster: i32, n: u32, px: vec2i, stack: i32) {
    let past_pauses = stack_word(stack, cluster - 1);
    put_stack_word(stack, cluster - 1, past_pauses + 1u);
    var doubt = 0.0;
    var pauses = 0u;
    var nearest = 2.0;
    var color = samples[n];
    for (var place = 0; ; place++) {
        let key = key_at(stack, cluster, place);
        let mode = mode_of(key);
        if mode == LAST_FRAGMENT {
            break;
        }
        pauses += u32(mode == PAUSE);
        let source = stacked_color(stack, fragment_slot(cluster, place_of(key)));
        if pauses == past_pauses && mode != PAUSE {
            if mode == NORMAL {
                color = over(source, color);
            } else {
                color = composited(mode, source, color, px, 1.0);
            }
        }
        // A pause or an operator can change a pixel at which it is clear.
        let counts = source.a > 0.0 || mode != NORMAL;
        doubt *= select(1.0, 1.0 - source.a, mode == NORMAL);
        if key.depth + spread_of(key) > nearest {
            doubt += select(1.0, source.a, mode == NORMAL);
        }
        nearest = select(nearest, min(nearest, key.depth - spread_of(key)), counts);
    }
    samples[n] = color;
    doubts[n] += doubt;
}

// For OP_BLEND.
fn paint_patches(tile: Tile, entry: u32, patches: u32, inked: u32, sample: i32, deferred: i32) {
    let prim = prims[entry & INDEX_BITS];
    var reached = patches;
    if !has(entry, DEFERRED) && prim.paint != PAINT_GROUP && !has(prim.flags, UNBOUNDED) {
        reached &= patches_in(tile, prim.bounds);
    }
    for (var rest = reached; rest != 0u; rest &= rest - 1u) {
        let n = countTrailingZeros(rest);
        let px = px_in(tile, n);
        let stack = stack_of(tile, n);
        var given = samples[n];
        if prim.paint == PAINT_GROUP {
            samples[n] = stacked_color(stack, prim.slot);
        } else if prim.paint == PAINT_BACKDROP {
            given = opaque(given);
        }
        var painted = painted_at(prim, px, entry, given);
        if has(prim.flags, FILLS_COVERAGE) {
            painted.color *= select(0.0, min(covered[n], 1.0), has(inked, 1u << n));
        }
        var passes = true;
        if prim.gate != 0 && !(has(prim.flags, SAMPLED_EDGES) && has(entry, INTERIOR)) {
            passes = passes_gate(prim, px, sample & (SAMPLES - 1));
        }
        if !has(entry, DEFERRED) {
            samples[n] = select(samples[n], blended(prim, painted, samples[n], px, stack), passes);
        } else {
            let strength = painted.coverage * prim.opacity * f32(passes);
            put_stacked_color(stack, fragment_slot(prim.slot, deferred), painted.color * strength);
            var depth = central_depth(prim, px);
            if sample >= 0 && prim.depths != 0 {
                depth.x += depth_changes(prim, depth_point(prim, px), depth.x, sample).x;
            }
            put_key(stack, prim.slot, deferred, key_of(depth.x, deferred, depth.y, prim.mode));
        }
    }
}

fn push_patches(tile: Tile, prim: Prim, patches: u32) {
    for (var rest = patches; rest != 0u; rest &= rest - 1u) {
        let n = countTrailingZeros(rest);
        let stack = stack_of(tile, n);
        put_stacked_color(stack, prim.slot, samples[n]);
        switch prim.op {
            case OP_PUSH_CLEAR: { samples[n] = vec4f(0.0); }
            case OP_PUSH_OPAQUE: { samples[n] = opaque(samples[n]); }
            case OP_PUSH_OUTER: { samples[n] = stacked_color(stack, prim.slot - GROUP_PLANES); }
            default: {}
        }
    }
}

// At the end of a run, whose fragments are sorted first, or of a pause in it.
fn resolve_patches(tile: Tile, cluster: i32, patches: u32, unsorted: i32) {
    for (var rest = patches; rest != 0u; rest &= rest - 1u) {
        let n = countTrailingZeros(rest);
        let stack = stack_of(tile, n);
        if unsorted > 0 {
            sort_fragments(stack, cluster, unsorted);
            put_key(stack, cluster, unsorted, Key(0.0, LAST_FRAGMENT));
            put_stack_word(stack, cluster - 1, 0u);
        }
        resolve(cluster, n, px_in(tile, n), stack);
    }
}

// A `sample` below zero is the pixel's centre.
fn take_sample(tile: Tile, patches: u32, sample: i32) {
    for (var n = 0u; n < PATCHES; n++) {
        samples[n] = config.background;
        doubts[n] = 0.0;
    }
    var deferred = 0;
    for (var place = i32(tile.head & INDEX_BITS); place > 0; place--) {
        let entry = entry_of(tile.at, place);
        let prim = prims[entry & INDEX_BITS];
        var inked = 0u;
        for (; has(prim.flags, FILLS_COVERAGE) && place > 1; place--) {
            let next = prims[entry_of(tile.at, place - 1) & INDEX_BITS];
            if next.op != OP_COVERAGE {
                break;
            }
            inked = add_coverage(tile, next, patches, inked);
        }
        if prim.op == OP_BLEND {
            paint_patches(tile, entry, patches, inked, sample, deferred);
        } else if prim.op != OP_RESOLVE {
            push_patches(tile, prim, patches);
        }
        deferred += i32(has(entry, DEFERRED));
        if has(entry, ENDS_RUN) || prim.op == OP_RESOLVE {
            resolve_patches(tile, prim.slot, patches, deferred);
            deferred = 0;
        }
    }
}

@compute @workgroup_size(PATCH_WIDTH, PATCH_HEIGHT)
fn blend(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let tile = tile_of(group, local);
    if !has(tile.head, HAS_SPECIAL_PRIM) {
        return;
    }
    prefetch_after(tile.at, false);
    for (var n = 0u; n < PATCHES; n++) {
        colors[n] = vec4f(0.0);
        worst_doubts[n] = 0.0;
    }

    // The centre comes first, or each of the rasteriser's samples at it. Only if layers cross are the others taken.
    let centres = select(1, SAMPLES, has(tile.head, HAS_SAMPLED_EDGE));
    var patches = patches_in(tile, config.rect);
    for (var sample = -centres; sample < config.depth_samples && patches != 0u; sample++) {
        take_sample(tile, patches, sample);
        let weight = 1.0 / f32(select(config.depth_samples, centres, sample < 0));
        for (var rest = patches; rest != 0u; rest &= rest - 1u) {
            let n = countTrailingZeros(rest);
            worst_doubts[n] = max(worst_doubts[n], doubts[n] * f32(sample < 0));
            let crosses = worst_doubts[n] > LEAST_DOUBT;
            colors[n] = colors[n] * f32(sample != 0 || !crosses) + samples[n] * (weight * f32(sample < 0 || crosses));
            patches ^= u32(sample == -1 && in_every_lane(!crosses)) << n;
        }
    }
    write_colors(tile, patches_in(tile, config.rect), vec4f(0.0));
}
