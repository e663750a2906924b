// What both kinds of lens blur end with. A translucent layer keeps its own alpha, and blends as it would when sharp.
// Only the share of the aperture that sees the layer mixes in linear light. The means of alpha and of its square over
// the aperture tell the two apart.
// uses: lib/bindings

struct Seen {
    alpha: f32,
    share: f32,
}

fn seen_through(alphas: vec2f) -> Seen {
    let alpha = clamp(alphas.y / max(alphas.x, 1e-9), alphas.x, 1.0);
    return Seen(alpha, alphas.x / max(alpha, 1e-9));
}
