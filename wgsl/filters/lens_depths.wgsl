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

// The least and the greatest depth in each cell of `params.x` pixels a side.
@compute @workgroup_size(TILE, TILE)
fn ranges_in_cells(@builtin(global_invocation_id) invocation: vec3u) {
    let cell = px_of(invocation);
    let side = i32(config.params.x);
    var range = vec2f(1.0, 0.0);
    for (var y = 0; y < side; y++) {
        for (var x = 0; x < side; x++) {
            let depth = plane_at(1, 0, nearest_on(1, cell * side + vec2i(x, y)));
            range = vec2f(min(range.x, depth), max(range.y, depth));
        }
    }
    write_planes(cell, range.xyxy);
}

// The same from those cells, for tiles of `params.z` pixels a side and `params.w` pixels around them. The tiles begin
// at -`params.xy`. The table has the rectangle of the depths, whose edge goes on beyond it, and the side of a cell.
@compute @workgroup_size(TILE, TILE)
fn ranges_around(@builtin(global_invocation_id) invocation: vec3u) {
    let tile = px_of(invocation);
    let corner = vec2f(tile) * config.params.z - config.params.xy;
    let ends = clamp(corner.xyxy + vec4f(0.0, 0.0, config.params.zz - 1.0), table[1].xyxy, table[1].zwzw - 1.0);
    let cells = vec4i(floor((ends + config.params.w * vec4f(-1.0, -1.0, 1.0, 1.0)) / table[2].x));
    var range = vec2f(1.0, 0.0);
    for (var y = cells.y; y <= cells.w; y++) {
        for (var x = cells.x; x <= cells.z; x++) {
            let cell = nearest_on(1, vec2i(x, y));
            range = vec2f(min(range.x, plane_at(1, 0, cell)), max(range.y, plane_at(1, 1, cell)));
        }
    }
    write_planes(tile, range.xyxy);
}
