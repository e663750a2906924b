// Conversions between the ways of writing a colour.

fn premultiplied(straight: vec4f) -> vec4f {
    return vec4f(straight.rgb * straight.a, straight.a);
}

fn straight_rgb(color: vec4f) -> vec3f {
    return saturate(color.rgb * (1.0 / max(color.a, 1e-12)));
}

fn opaque(color: vec4f) -> vec4f {
    return vec4f(straight_rgb(color), 1.0);
}

fn least(rgb: vec3f) -> f32 {
    return min(rgb.r, min(rgb.g, rgb.b));
}

fn most(rgb: vec3f) -> f32 {
    return max(rgb.r, max(rgb.g, rgb.b));
}

fn to_linear(srgb: vec3f) -> vec3f {
    return select(pow((srgb + 0.055) * (1.0 / 1.055), vec3f(2.4)), srgb * (1.0 / 12.92), srgb <= vec3f(0.04045));
}

fn to_srgb(light: vec3f) -> vec3f {
    let curved = 1.055 * pow(max(light, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, light * 12.92, light <= vec3f(0.0031308));
}

fn raised(rgb: vec3f, power: vec3f) -> vec3f {
    return select(pow(clamp(rgb, vec3f(1e-30), vec3f(1.0)), power), vec3f(0.0), rgb <= vec3f(0.0));
}
