// Draws sprites in colour. The blending is the hardware's, or is done here on a copy of the backdrop.
// uses: shade, composite, depth

override BLEND_HERE = false;
override MODE = 0u;
// Blends as though the backdrop were opaque, and keeps its alpha.
override ATOP = false;
// Blends onto `ground` instead, as strongly as `fill.x`, and the result replaces the backdrop under the sprite.
override KNOCKOUT = false;
// Drops fragments that are off the sprite, and those whose alpha is at or below `cutoffs.x`.
override ALPHA_TEST = false;

fn blended(shaded: Shade, strength: f32, px: vec2f) -> vec4f {
    let source = shaded.paint * strength;
    let behind = backdrop_at(px);
    if MODE == PASS_THROUGH {
        return mix(behind, shaded.paint, strength);
    }
    if MODE == BLEND_FUNC {
        let rgb = blend_equation(params.color_func, source, behind).rgb;
        return saturate(vec4f(rgb, blend_equation(params.alpha_func, source, behind).a));
    }
    if KNOCKOUT {
        let solid = vec4f(straight_rgb(source), 1.0) * params.fill.x;
        return mix(behind, composited(MODE, solid, surface_at(ground, params.ground, px), px, fill()), source.a);
    }
    if ATOP {
        return composited(MODE, source, vec4f(straight_rgb(behind), 1.0), px, fill()) * behind.a;
    }
    return composited(MODE, source, behind, px, fill());
}

fn draw(fragment: Fragment, spot: Spot) -> vec4f {
    let shaded = shade(fragment, spot, displaced(spot));
    let strength = shaded.coverage * opacity(fragment);
    if ALPHA_TEST && (!shaded.touched || shaded.paint.a * strength <= params.cutoffs.x) {
        discard;
    }
    if BLEND_HERE {
        return blended(shaded, strength, spot.px);
    }
    return shaded.paint * strength;
}

// Writing depth turns early depth testing off, so only the entry points that must do so.

@fragment
fn main(fragment: Fragment) -> @location(0) vec4f {
    take_params(fragment);
    return rounded_to_half(draw(fragment, locate(fragment)));
}

@fragment
fn main_uint(fragment: Fragment) -> @location(0) vec4u {
    take_params(fragment);
    return bitcast<vec4u>(draw(fragment, locate(fragment)));
}

struct ColorAndDepth {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn with_depth(fragment: Fragment) -> ColorAndDepth {
    take_params(fragment);
    let spot = locate(fragment);
    return ColorAndDepth(draw(fragment, spot), depth_at(fragment, spot));
}

@fragment
fn with_depth_uint(fragment: Fragment) -> WordsAndDepth {
    take_params(fragment);
    let spot = locate(fragment);
    return WordsAndDepth(bitcast<vec4u>(draw(fragment, spot)), depth_at(fragment, spot));
}
