// Distance to a shape's contour by jump flooding, and the stroke that it gives. See plan/effects/outline.py.
// uses: draw

// A pixel holds the offset from its centre to the nearest point of the contour known so far, as two f32 with
// their bits inverted. So the zeros all around the surface read as a NaN, which stands for no point at all.
const NOWHERE = 1e9;
// How far from its contour a shape may still be fading in or out. Twin: plan/effects/outline.py.
const SOFT_EDGE = 2.0;

fn offset_at(px: vec2f) -> vec2f {
    let words = words_at(data, params.data, px).xy;
    return select(bitcast<vec2f>(~words), vec2f(NOWHERE), words.x == 0u);
}

fn written(offset: vec2f) -> vec4u {
    return vec4u(~bitcast<vec2u>(offset), 0u, 0u);
}

fn above_half(px: vec2f) -> f32 {
    return surface_at(paint, params.paint, px).a - 0.5;
}

// How far along `axis` the alpha crosses a half, if it does so before the next pixel on either side.
fn crossing(px: vec2f, axis: vec2f) -> f32 {
    let here = above_half(px);
    let beside = vec2f(above_half(px + axis), above_half(px - axis));
    let crosses = (beside >= vec2f(0.0)) != vec2(here >= 0.0);
    let distances = max(select(vec2f(NOWHERE), here / (here - beside), crosses), vec2f(1e-4));
    return select(-distances.y, distances.x, distances.x <= distances.y);
}

@fragment
fn seed_uint(fragment: Fragment) -> @location(0) vec4u {
    take_params(fragment);
    let px = output_px(fragment);
    // The closest point of the line through both crossings.
    let normal = 1.0 / vec2f(crossing(px, vec2f(1.0, 0.0)), crossing(px, vec2f(0.0, 1.0)));
    return written(normal / dot(normal, normal));
}

// Looks `extra.x` pixels away in eight directions.
@fragment
fn jump_uint(fragment: Fragment) -> @location(0) vec4u {
    take_params(fragment);
    var best = vec2f(NOWHERE);
    for (var i = 0; i < 9; i++) {
        let step = vec2f(vec2i(i % 3, i / 3) - 1) * params.extra.x;
        let offset = offset_at(output_px(fragment) + step) + step;
        best = select(best, offset, dot(offset, offset) < dot(best, best));
    }
    return written(best);
}

// The stroke reaches `extra.x` pixels outwards and `extra.y` inwards. With `extra.z`, each part also goes on
// across the shape's soft edge, to be drawn under or onto it. Without, the two parts just meet.
@fragment
fn stroke(fragment: Fragment) -> @location(0) vec4f {
    take_params(fragment);
    let px = output_px(fragment);
    let shape = above_half(px) + 0.5;
    let outside = length(offset_at(px)) * select(1.0, -1.0, shape >= 0.5);
    let parts = saturate(params.extra.xy + vec2f(-outside, outside) + 0.5) * vec2f(params.extra.xy > vec2f(0.0));
    let across = saturate(SOFT_EDGE + vec2f(outside, -outside) + 0.5);
    return vec4f(dot(parts, mix(vec2f(1.0 - shape, shape), across, params.extra.z)));
}
