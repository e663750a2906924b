// What the raster passes share. They draw to attachments that cover `config.rect`.
// uses: lib/bindings

// A strip of two triangles.
fn corner_of(rect: vec4f, vertex: u32) -> vec2f {
    return select(rect.xy, rect.zw, (vec2u(vertex) & vec2u(1u, 2u)) != vec2u(0u));
}

fn to_clip_space(px: vec2f) -> vec4f {
    let fraction = (px - vec2f(config.rect.xy)) / vec2f(config.rect.zw - config.rect.xy);
    return vec4f(2.0 * fraction.x - 1.0, 1.0 - 2.0 * fraction.y, 0.0, 1.0);
}

fn fragment_px(position: vec4f) -> vec2i {
    return config.rect.xy + vec2i(position.xy);
}
