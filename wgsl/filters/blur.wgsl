// The passes of a Gaussian blur and of a motion blur, on every plane of texture 1.
// uses: lib/sampling

// Each pixel is the mean of a block of `params.xy` pixels. With `params.z`, the source's edge pixels go on beyond it.
@compute @workgroup_size(TILE, TILE)
fn shrink(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let block = vec2i(config.params.xy);
    for (var plane = 0; plane < config.output.planes; plane++) {
        var sum = 0.0;
        for (var y = 0; y < block.y; y++) {
            let line = px.y * block.y + y;
            let read_y = select(line, nearest_on(1, vec2i(0, line)).y, config.params.z > 0.0);
            if block.x == 1 { // Apart, since a row of neighbours is then one read.
                sum += plane_at(1, source_plane(plane), vec2i(px.x, read_y));
            } else {
                for (var x = 0; x < block.x; x++) {
                    let at = vec2i(px.x * block.x + x, read_y);
                    sum += plane_at(1, source_plane(plane), select(at, nearest_on(1, at), config.params.z > 0.0));
                }
            }
        }
        write_plane(px, plane, sum / f32(block.x * block.y));
    }
}

@compute @workgroup_size(TILE, TILE)
fn repeat_edges(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    for (var plane = 0; plane < config.output.planes; plane++) {
        write_plane(px, plane, plane_at(1, source_plane(plane), nearest_on(1, px)));
    }
}

// Along the direction `params.xy`, out to `params.z` pixels. The first weight beside the middle is `params.w`.
@compute @workgroup_size(TILE, TILE)
fn convolve(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    for (var plane = 0; plane < config.output.planes; plane++) {
        let source = source_plane(plane);
        var sum = plane_at(1, source, px);
        var total = 1.0;
        // A Gaussian's weights are w, w^4, w^9 and so on.
        var weight = 1.0;
        var ratio = config.params.w;
        for (var away = 1; away <= i32(config.params.z); away++) {
            weight *= ratio;
            ratio *= config.params.w * config.params.w;
            let offset = vec2i(config.params.xy) * away;
            sum += weight * (plane_at(1, source, px - offset) + plane_at(1, source, px + offset));
            total += 2.0 * weight;
        }
        write_plane(px, plane, sum / total);
    }
}

// The table has `params.x` taps: an offset and a weight.
@compute @workgroup_size(TILE, TILE)
fn convolve_taps(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    var sum = vec4f(0.0);
    for (var tap = 1; tap <= i32(config.params.x); tap++) {
        sum += table[tap].z * offscreen_at(1, px + vec2i(table[tap].xy), false);
    }
    write_planes(px, sum);
}

// An output of one plane takes the source's alpha.
fn source_plane(plane: i32) -> i32 {
    return plane + textures[1].planes - config.output.planes;
}
