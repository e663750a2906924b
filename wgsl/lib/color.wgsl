// Conversions between the ways of writing a colour.
// uses: lib/bindings

fn premultiplied(straight: vec4f) -> vec4f {
    return vec4f(straight.rgb * straight.a, straight.a);
}

// The greatest colour of an UNCLIPPED picture, so that no step overflows.
const BRIGHTEST = 1e13;

fn is_clipped() -> bool { return !has(config.flags, UNCLIPPED); }

fn in_range(rgb: vec3f) -> vec3f {
    return clamp(rgb, vec3f(select(-BRIGHTEST, 0.0, is_clipped())), vec3f(select(BRIGHTEST, 1.0, is_clipped())));
}

fn color_in_range(color: vec4f) -> vec4f { return vec4f(in_range(color.rgb), saturate(color.a)); }

fn unpremultiplied(color: vec4f) -> vec3f { return color.rgb * (1.0 / max(color.a, 1e-12)); }

fn straight_rgb(color: vec4f) -> vec3f { return in_range(unpremultiplied(color)); }

fn opaque(color: vec4f) -> vec4f {
    return vec4f(straight_rgb(color), 1.0);
}

fn least(rgb: vec3f) -> f32 {
    return min(rgb.r, min(rgb.g, rgb.b));
}

fn most(rgb: vec3f) -> f32 {
    return max(rgb.r, max(rgb.g, rgb.b));
}

// Below zero each curve is mirrored, as in CSS.
fn signed_as(sizes: vec3f, others: vec3f) -> vec3f { return select(sizes, -sizes, others < vec3f(0.0)); }

fn to_linear(srgb: vec3f) -> vec3f {
    let curved = pow((abs(srgb) + 0.055) * (1.0 / 1.055), vec3f(2.4));
    return select(signed_as(curved, srgb), srgb * (1.0 / 12.92), abs(srgb) <= vec3f(0.04045));
}

fn to_srgb(light: vec3f) -> vec3f {
    let curved = 1.055 * pow(max(abs(light), vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
    return select(signed_as(curved, light), light * 12.92, abs(light) <= vec3f(0.0031308));
}

fn raised(rgb: vec3f, power: vec3f) -> vec3f {
    let base = in_range(rgb);
    let size = exp2(min(power * log2(max(abs(base), vec3f(1e-30))), vec3f(100.0)));
    return select(signed_as(size, base), vec3f(0.0), base == vec3f(0.0));
}

// The tone map `soft`. All channels are dimmed alike, which keeps the hue.
fn rolled_off(light: vec3f) -> vec3f {
    let shoulder = 0.8;
    let brightest = max(most(light), shoulder);
    let above = (brightest - shoulder) / (1.0 - shoulder);
    return light * ((shoulder + (1.0 - shoulder) * above / (1.0 + above)) / brightest);
}
