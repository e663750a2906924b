// A run whose fragments are only laid over each other needs no sorting. Each is weighed by what those in front of it
// let through. They are counted from the last in the display list, so of equal depths the first is in front.
// uses: tiles/stack, lib/depth

struct Run {
    // The place in the tile's list of its first fragment, and a bit for each entry from there that is one.
    start: i32,
    members: u32,
}

struct Fragment {
    color: vec4f,
    depth: f32,
    spread: f32,
    // How much of it shows.
    weight: f32,
    // The least depth that one behind it may have within the pixel.
    rival: f32,
}

// Of one patch, without those that are clear there.
var<private> fragments: array<Fragment, MOST_WEIGHED>;
// Each one's depths at four of the pixel's samples, and how much of it shows there.
var<private> sample_depths: array<vec4f, MOST_WEIGHED>;
var<private> sample_weights: array<vec4f, MOST_WEIGHED>;

// Compares it with those so far, at the pixel's centre.
fn add_fragment(count: i32, color: vec4f, key: Key) {
    var own = Fragment(color, key.depth, spread_of(key), 1.0, 2.0);
    let nearest = select(2.0, own.depth - own.spread, color.a > 0.0);
    for (var n = 0; n < count; n++) {
        let other = fragments[n];
        let is_behind = other.depth <= own.depth;
        own.weight *= select(1.0, 1.0 - other.color.a, is_behind);
        own.rival = min(own.rival, select(2.0, other.depth - other.spread, !is_behind && other.color.a > 0.0));
        fragments[n].weight *= select(1.0 - color.a, 1.0, is_behind);
        fragments[n].rival = min(other.rival, select(2.0, nearest, is_behind));
    }
    fragments[count] = own;
}

fn depths_at_samples(prim: Prim, px: vec2i, middle: f32, first: i32) -> vec4f {
    var changes = vec4f(0.0);
    if prim.depths != 0 {
        let point = depth_point(prim, px);
        let are_paired = config.depth_samples == MOST_DEPTH_SAMPLES;
        for (var n = 0; n < select(4, 2, are_paired); n++) {
            let pair = depth_changes(prim, point, middle, first / 2 + n);
            changes = select(vec4f(pair.x, changes.xyz), vec4f(pair, changes.xy), are_paired);
        }
    }
    return middle + changes;
}

fn compare_at_samples(tile: Tile, px: vec2i, run: Run, first: i32) {
    var count = 0;
    for (var rest = run.members; rest != 0u; rest &= rest - 1u) {
        let prim = prims[entry_of(tile.at, run.start + i32(countTrailingZeros(rest))) & INDEX_BITS];
        let depths = depths_at_samples(prim, px, fragments[count].depth, first);
        let clear = vec4f(1.0 - fragments[count].color.a);
        var weights = vec4f(1.0);
        for (var n = 0; n < count; n++) {
            let is_behind = sample_depths[n] <= depths;
            weights *= select(vec4f(1.0), vec4f(1.0 - fragments[n].color.a), is_behind);
            sample_weights[n] *= select(clear, vec4f(1.0), is_behind);
        }
        sample_depths[count] = depths;
        sample_weights[count] = weights;
        count++;
    }
}

// The centre decides, unless enough of the pixel could change if fragments change places within it.
fn weigh_doubtful(tile: Tile, px: vec2i, run: Run, shown: f32) {
    let count = i32(countOneBits(run.members));
    var doubt = 0.0;
    for (var n = 0; n < count; n++) {
        let own = fragments[n];
        doubt += select(0.0, own.color.a * own.weight, own.depth + own.spread > own.rival);
    }
    let crosses = doubt * shown > LEAST_DOUBT;
    for (var first = 0; first < config.depth_samples && in_any_lane(crosses); first += 4) {
        compare_at_samples(tile, px, run, first);
        for (var n = 0; n < count; n++) {
            let share = dot(sample_weights[n], vec4f(1.0)) / f32(config.depth_samples);
            fragments[n].weight = select(fragments[n].weight, fragments[n].weight * f32(first > 0) + share, crosses);
        }
    }
}

// From the fragments in a cluster's planes. `shown` is the share of it that those in front of the run let through.
fn run_color(tile: Tile, n: u32, run: Run, cluster: i32, shown: f32) -> vec4f {
    let stack = stack_of(tile, n);
    var present = Run(run.start, 0u);
    var place = 0;
    var count = 0;
    for (var rest = run.members; rest != 0u; rest &= rest - 1u) {
        let color = stacked_color(stack, fragment_slot(cluster, place));
        if in_any_lane(color.a > 0.0) {
            add_fragment(count, color, key_at(stack, cluster, place));
            present.members |= rest & ~(rest - 1u);
            count++;
        }
        place++;
    }
    weigh_doubtful(tile, px_in(tile, n), present, shown);
    var color = vec4f(0.0);
    for (var each = 0; each < count; each++) {
        color += fragments[each].weight * fragments[each].color;
    }
    return color;
}
