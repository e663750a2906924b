// Blending, for the tiles that would be plain but for depth: prims cross there, or fog or a camera acts on one.
//
// Layers that are only laid over each other need no sorting. Each is weighed by what those in front of it let through.
// uses: tiles/plain, tiles/stack

// All that has been laid so far. `colors` has the prim at hand alone.
var<private> fronts: array<vec4f, PATCHES>;

// Of a run, at one pixel.
struct Fragment {
    alpha: f32,
    // At the sample at hand; and how far it may stray from that within the pixel.
    depth: f32,
    spread: f32,
    // How much of it shows at that sample, and in the whole pixel.
    shown: f32,
    weight: f32,
    // Whether one behind it may come in front within the pixel.
    is_doubtful: bool,
}

var<private> fragments: array<Fragment, MOST_WEIGHED>;

// Of equal depths, the earlier fragment is in front.
fn compare_fragments(count: i32, at_centre: bool) {
    for (var one = 0; one < count; one++) {
        var own = fragments[one];
        own.shown = 1.0;
        own.is_doubtful = false;
        for (var other = 0; other < one; other++) {
            let earlier = fragments[other];
            let is_behind = earlier.depth <= own.depth;
            own.shown *= select(1.0, 1.0 - earlier.alpha, is_behind);
            fragments[other].shown *= select(1.0 - own.alpha, 1.0, is_behind);
            if at_centre {
                let are_close = abs(own.depth - earlier.depth) < own.spread + earlier.spread;
                own.is_doubtful |= are_close && !is_behind && earlier.alpha > 0.0;
                fragments[other].is_doubtful |= are_close && is_behind && own.alpha > 0.0;
            }
        }
        fragments[one] = own;
    }
}

// A run in one patch.
struct Run {
    // The place of its first entry in the tile's list.
    start: i32,
    // A bit for each of its fragments that is not clear in the patch.
    present: u32,
}

fn sample_fragments(tile: Tile, n: u32, run: Run, sample: i32) {
    var count = 0;
    var rest = run.present;
    for (var place = run.start; rest != 0u; place++) {
        let entry = entry_of(tile.at, place);
        if has(entry, DEFERRED) {
            if has(rest, 1u) {
                let depth = sampled_depth(prims[entry & INDEX_BITS], px_in(tile, n), sample);
                fragments[count].depth = depth.x;
                fragments[count].spread = depth.y;
                count++;
            }
            rest >>= 1u;
        }
    }
    compare_fragments(count, sample < 0);
}

// The centre decides, unless the order is in doubt within the pixel.
fn weigh_fragments(tile: Tile, n: u32, run: Run, count: i32) {
    sample_fragments(tile, n, run, -1);
    var doubt = 0.0;
    for (var one = 0; one < count; one++) {
        doubt += select(0.0, fragments[one].alpha * fragments[one].shown, fragments[one].is_doubtful);
    }
    let crosses = doubt * (1.0 - fronts[n].a) > LEAST_DOUBT && config.depth_samples > 0;
    for (var one = 0; one < count; one++) {
        fragments[one].weight = select(fragments[one].shown, 0.0, crosses);
    }
    for (var sample = 0; sample < config.depth_samples && in_any_lane(crosses); sample++) {
        sample_fragments(tile, n, run, sample);
        for (var one = 0; one < count; one++) {
            fragments[one].weight += select(0.0, fragments[one].shown / f32(config.depth_samples), crosses);
        }
    }
}

fn run_color(tile: Tile, n: u32, start: i32, slot: i32, length: i32) -> vec4f {
    let stack = stack_of(tile, n);
    var present = 0u;
    var count = 0;
    for (var one = 0; one < length; one++) {
        let alpha = stacked_color(stack, fragment_slot(slot, one)).a;
        if in_any_lane(alpha > 0.0) {
            fragments[count].alpha = alpha;
            present |= 1u << u32(one);
            count++;
        }
    }
    fragments[0].weight = 1.0;
    if count > 1 {
        weigh_fragments(tile, n, Run(start, present), count);
    }
    var color = vec4f(0.0);
    for (var one = 0; one < count; one++) {
        color += fragments[one].weight * stacked_color(stack, fragment_slot(slot, i32(countTrailingZeros(present))));
        present &= present - 1u;
    }
    return color;
}

// Into `colors`, in all the patches that are open.
fn lay_alone(tile: Tile, entry: u32, open: u32, inked: u32) {
    let prim = prims[entry & INDEX_BITS];
    for (var rest = open; rest != 0u; rest &= rest - 1u) {
        let n = countTrailingZeros(rest);
        colors[n] = vec4f(0.0);
        centers[n] = vec2f(px_in(tile, n)) + 0.5;
        if prim.displacement != 0 {
            centers[n] += parallax_at(prim.displacement, px_in(tile, n));
        }
    }
    let patches = shaped(plain_prim(entry), entry, reached_by(tile, prim, open, inked));
    _ = lay(tile, plain_prim(entry), entry, patches);
    for (var rest = select(0u, patches, prim.steps != 0); rest != 0u; rest &= rest - 1u) {
        let n = countTrailingZeros(rest);
        colors[n] = fogged(prim, prim.steps, px_in(tile, n), colors[n]);
    }
}

@compute @workgroup_size(PATCH_WIDTH, PATCH_HEIGHT)
fn blend_depths(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let tile = tile_of(group, local);
    if (tile.head & (NEEDS_DEPTHS | HAS_SPECIAL_PRIM)) != NEEDS_DEPTHS {
        return;
    }
    prefetch_after(tile.at, false);
    for (var n = 0u; n < PATCHES; n++) {
        fronts[n] = vec4f(0.0);
    }
    var open = patches_in(tile, config.rect);
    var inked = 0u;
    var run_start = 0;
    var deferred = 0;
    for (var place = 1; place <= i32(tile.head & INDEX_BITS) && open != 0u; place++) {
        let entry = entry_of(tile.at, place);
        let prim = prims[entry & INDEX_BITS];
        if prim.op == OP_COVERAGE {
            inked = add_coverage(tile, prim, open, inked);
        } else if prim.op == OP_BLEND && prim.paint != PAINT_GROUP {
            lay_alone(tile, entry, open, inked);
            inked = 0u;
            run_start = select(run_start, place, has(entry, ENDS_RUN));
            deferred = select(deferred + 1, 0, has(entry, ENDS_RUN));
            for (var rest = open; rest != 0u; rest &= rest - 1u) {
                let n = countTrailingZeros(rest);
                var color = colors[n];
                if has(entry, DEFERRED) {
                    put_stacked_color(stack_of(tile, n), fragment_slot(prim.slot, deferred), color);
                    color = vec4f(0.0);
                }
                if has(entry, BEGINS_RUN) {
                    color = run_color(tile, n, run_start, prim.slot, deferred + 1);
                }
                fronts[n] += color * (1.0 - fronts[n].a);
                open ^= u32(in_every_lane(fronts[n].a >= OPAQUE)) << n;
            }
        }
    }
    for (var n = 0u; n < PATCHES; n++) {
        colors[n] = fronts[n];
    }
    write_colors(tile, patches_in(tile, config.rect), config.background);
}
