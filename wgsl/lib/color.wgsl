// Conversions between the ways of writing a colour.

// Whether surfaces hold linear light. Images, paints and colour steps are always in sRGB.
override LINEAR = false;

fn premultiplied(straight: vec4f) -> vec4f {
    return vec4f(straight.rgb * straight.a, straight.a);
}

fn straight_rgb(color: vec4f) -> vec3f {
    return saturate(color.rgb * (1.0 / max(color.a, 1e-12)));
}

fn least(rgb: vec3f) -> f32 {
    return min(rgb.r, min(rgb.g, rgb.b));
}

fn most(rgb: vec3f) -> f32 {
    return max(rgb.r, max(rgb.g, rgb.b));
}

fn to_linear(srgb: vec3f) -> vec3f {
    return select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb <= vec3f(0.04045));
}

fn to_srgb(light: vec3f) -> vec3f {
    let curved = 1.055 * pow(max(light, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, light * 12.92, light <= vec3f(0.0031308));
}

// Both of these take and give premultiplied colour.
fn srgb_to_blend_space(color: vec4f) -> vec4f {
    if LINEAR {
        return premultiplied(vec4f(to_linear(straight_rgb(color)), color.a));
    }
    return color;
}

fn blend_space_to_srgb(color: vec4f) -> vec4f {
    if LINEAR {
        return premultiplied(vec4f(to_srgb(straight_rgb(color)), color.a));
    }
    return color;
}

// To the nearest value that a half float holds. Left to itself, a software adapter would always round down.
fn rounded_to_half(color: vec4f) -> vec4f {
    return bitcast<vec4f>((bitcast<vec4u>(color) + 0x1000u) & vec4u(0xffffe000u));
}
