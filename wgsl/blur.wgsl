// The passes of a Gaussian blur. See plan/effects/blur.py.
// uses: draw, color

// Each pixel is the mean of a block of `extra.xy` pixels.
@fragment
fn shrink(fragment: Fragment) -> @location(0) vec4f {
    take_params(fragment);
    let block = params.extra.xy;
    let first = floor(output_px(fragment)) * block + 0.5;
    var sum = vec4f(0.0);
    for (var y = 0.0; y < block.y; y += 1.0) {
        for (var x = 0.0; x < block.x; x += 1.0) {
            sum += surface_at(paint, params.paint, first + vec2f(x, y));
        }
    }
    return rounded_to_half(sum / (block.x * block.y));
}

// Along the direction `extra.xy`, out to `extra.z` pixels. The first weight beside the middle is `extra.w`.
@fragment
fn convolve(fragment: Fragment) -> @location(0) vec4f {
    take_params(fragment);
    let px = output_px(fragment);
    var sum = surface_at(paint, params.paint, px);
    var total = 1.0;
    // A Gaussian's weights are w, w^4, w^9 and so on.
    var weight = 1.0;
    var ratio = params.extra.w;
    for (var away = 1.0; away <= params.extra.z; away += 1.0) {
        weight *= ratio;
        ratio *= params.extra.w * params.extra.w;
        let step = params.extra.xy * away;
        sum += weight * (surface_at(paint, params.paint, px - step) + surface_at(paint, params.paint, px + step));
        total += 2.0 * weight;
    }
    return rounded_to_half(sum / total);
}

// Alpha in sixteen bits, for the SHADE paint. The fourth byte is not zero unless both of the others are.
@fragment
fn pack(fragment: Fragment) -> @location(0) vec4f {
    take_params(fragment);
    let level = round(saturate(surface_at(paint, params.paint, output_px(fragment)).a) * 65535.0);
    return vec4f(floor(level / 256.0), level % 256.0, 0.0, min(level, 1.0)) / 255.0;
}
