// What the two kinds of lens blur share.

// The curves of sRGB as polynomials, which are three times as quick as powers, and right to an eighth of a level.
fn quick_to_linear(x: vec3f) -> vec3f {
    let high_terms = 0.64633719 + x * (x * 0.07785623 - 0.28362693);
    let curved = 0.00095879 + x * (0.03169832 + x * (0.52691945 + x * high_terms));
    return select(curved, x * (1.0 / 12.92), x <= vec3f(0.04045));
}

fn quick_to_srgb(light: vec3f) -> vec3f {
    let x = sqrt(light);
    let curved = x * (1.5005125 + x * (x * (1.77703438 + x * (x * 0.41614734 - 1.3562863)) - 1.29796124)) - 0.03927093;
    return select(curved, light * 12.92, light <= vec3f(0.0031308));
}

// A translucent layer keeps its own alpha, and blends as it would when sharp. Only the share of the aperture that sees
// the layer mixes in linear light.
struct Seen {
    alpha: f32,
    share: f32,
}

// From the means of alpha and of its square over the aperture.
fn seen_through(alphas: vec2f) -> Seen {
    let alpha = min(max(alphas.y / max(alphas.x, 1e-9), alphas.x), 1.0);
    return Seen(alpha, alphas.x / max(alpha, 1e-9));
}
