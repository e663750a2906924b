// Layer styles. Each is a field that is made from the layer's shape, and then coloured by a table.
// uses: filters/outline

// Photoshop's soft edge: weights that fall in a straight line to nothing, `params.z` pixels along `params.xy`.
@compute @workgroup_size(TILE, TILE)
fn tent(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    var total = config.params.z;
    var sum = total * alpha_at(1, px);
    for (var away = 1; f32(away) < config.params.z; away++) {
        let offset = vec2i(config.params.xy) * away;
        sum += (config.params.z - f32(away)) * (alpha_at(1, px - offset) + alpha_at(1, px + offset));
        total += 2.0 * (config.params.z - f32(away));
    }
    write_plane(px, 0, sum / total);
}

// Texture 1 is the field of offsets and 2 the shape. It is one half at `params.x` pixels outside the contour, and falls
// by `params.y` a pixel. A shape that grows keeps its faint parts, and one that shrinks its faint holes.
@compute @workgroup_size(TILE, TILE)
fn slope(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let shape = alpha_at(2, px);
    let outside = distance_outside(px, shape);
    let height = saturate(0.5 + (config.params.x - outside) * config.params.y);
    let raised = select(height, max(height, shape), config.params.x > 0.0);
    write_plane(px, 0, select(raised, min(height, shape), config.params.x < 0.0));
}

// The table's lines from 1 to `last` + 1, as a function from 0 to 1.
fn tabled(value: f32, last: f32) -> vec4f {
    let line = saturate(value) * last;
    let below = min(floor(line), last - 1.0);
    return mix(table[1 + i32(below)], table[2 + i32(below)], line - below);
}

// Texture 1 is a height, which the table reshapes and scales. The result is 1 where the surface faces the light at
// `params.xyz`, 0 where it is flat, and -1 where no light falls.
@compute @workgroup_size(TILE, TILE)
fn relief(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let rise = vec2f(
        tabled(alpha_at(1, px + vec2i(1, 0)), 255.0).x - tabled(alpha_at(1, px - vec2i(1, 0)), 255.0).x,
        tabled(alpha_at(1, px + vec2i(0, 1)), 255.0).x - tabled(alpha_at(1, px - vec2i(0, 1)), 255.0).x,
    ) / 2.0;
    let flat = config.params.z;
    let light = (flat - dot(rise, config.params.xy)) / sqrt(1.0 + dot(rise, rise)) - flat;
    write_plane(px, 0, light / max(select(flat, 1.0 - flat, light > 0.0), 1e-3));
}

// Colours a field that is moved by `params.xy`. With `params.z`, it is the difference from the field moved the other
// way. The table spans the values from `params.w` to 1.
@compute @workgroup_size(TILE, TILE)
fn tint(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    var value = moved_alpha(px, config.params.xy);
    if config.params.z > 0.0 {
        value = abs(value - moved_alpha(px, -config.params.xy));
    }
    write_planes(px, tabled((value - config.params.w) / (1.0 - config.params.w), TINTS));
}

fn moved_alpha(px: vec2i, by: vec2f) -> f32 {
    let at = px + vec2i(floor(-by));
    let upper = vec2f(alpha_at(1, at), alpha_at(1, at + vec2i(1, 0)));
    return lerp_quad(vec4f(upper, alpha_at(1, at + vec2i(0, 1)), alpha_at(1, at + 1)), fract(-by));
}
