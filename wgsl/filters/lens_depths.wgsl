// Prepares depths for filters/lens.
// uses: lib/sampling

// Radii that differ by more pixels than this, around one pixel, are a step.
const STEP_IN_RADIUS = 3.0;

// A pixel on a step has a depth between its two sides, which could be the one in focus. In the first plane it goes with
// the near side. The second is unchanged. `params.x` is the radius at one unit from the focus.
@compute @workgroup_size(TILE, TILE)
fn sharpen_steps(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let own = alpha_at(1, px);
    var ends = vec2f(own);
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            let other = select(own, alpha_at(1, px + vec2i(x, y)), is_on(1, px + vec2i(x, y)));
            ends = vec2f(min(ends.x, other), max(ends.y, other));
        }
    }
    let is_mixed = (ends.y - ends.x) * config.params.x > STEP_IN_RADIUS && own < lerp(ends.x, ends.y, 0.9);
    write_plane(px, 0, select(own, ends.x, is_mixed));
    write_plane(px, 1, own);
}

// Each pixel stands for a cell of `params.x` pixels a side, and has a bit for each bin that holds one of its depths.
@compute @workgroup_size(TILE, TILE)
fn bins_in_cells(@builtin(global_invocation_id) invocation: vec3u) {
    let cell = px_of(invocation);
    let side = i32(config.params.x);
    var bins = 0u;
    for (var y = 0; y < side; y++) {
        for (var x = 0; x < side; x++) {
            let px = cell * side + vec2i(x, y);
            let bin = clamp(i32(plane_at(1, 0, px) * f32(DEPTH_BINS)), 0, DEPTH_BINS - 1);
            bins |= u32(is_on(1, px)) << u32(bin);
        }
    }
    write_word(cell, 0, bins);
}

// The bins of all cells within `params.x` of each.
@compute @workgroup_size(TILE, TILE)
fn bins_around(@builtin(global_invocation_id) invocation: vec3u) {
    let cell = px_of(invocation);
    let reach = i32(config.params.x);
    var bins = 0u;
    for (var y = -reach; y <= reach; y++) {
        for (var x = -reach; x <= reach; x++) {
            bins |= word_at(1, 0, cell + vec2i(x, y));
        }
    }
    write_word(cell, 0, bins);
}
