// What the two kinds of lens blur share.
// uses: lib/color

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

// Less alpha than this may have been rounded to none, though a glow has its light all the same.
const FAINT = 1e-5;

// For a picture in floats: its premultiplied sRGB, and the share of the pixel that has it.
struct Shown {
    color: vec4f,
    share: f32,
}

// From the mean of its premultiplied light. Without `has_share`, all of the pixel has it.
fn shown_in_floats(light: vec3f, alphas: vec2f, has_share: bool) -> Shown {
    var seen = Seen(max(alphas.x, GLOW_ALPHA * f32(any(abs(light) > vec3f(FAINT)))), 1.0);
    if has_share && alphas.x >= FAINT {
        seen = seen_through(alphas);
    }
    let rgb = to_srgb(unpremultiplied(vec4f(light, seen.alpha * seen.share)));
    return Shown(premultiplied(vec4f(rgb, seen.alpha)), seen.share);
}
