// The passes of a Gaussian blur. See plan/effects/blur.py.
// uses: draw

// Each pixel is the mean of a block of `extra.xy` pixels.
@fragment
fn shrink(fragment: Fragment) -> @location(0) vec4f {
    let block = params.extra.xy;
    let first = floor(output_px(fragment)) * block + 0.5;
    var sum = vec4f(0.0);
    for (var y = 0.0; y < block.y; y += 1.0) {
        for (var x = 0.0; x < block.x; x += 1.0) {
            sum += surface_at(paint, params.paint, first + vec2f(x, y));
        }
    }
    return sum / (block.x * block.y);
}

// Along the direction `extra.xy`, with weights from the middle outwards.
@fragment
fn convolve(fragment: Fragment) -> @location(0) vec4f {
    let px = output_px(fragment);
    let first = u32(params.weights.x);
    var sum = surface_at(paint, params.paint, px) * table[first].x;
    for (var i = 1u; i < u32(params.weights.y); i++) {
        let step = params.extra.xy * f32(i);
        let pair = surface_at(paint, params.paint, px - step) + surface_at(paint, params.paint, px + step);
        sum += pair * table[first + i].x;
    }
    return sum;
}
