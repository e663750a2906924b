// What was on the target before this draw: a copy, since a pass cannot read what it writes.
// uses: draw

// The target holds the bits of four f32 as integers. OpenGL cannot draw to `rgba32float`.
override WIDE_TARGET = false;

fn backdrop_at(px: vec2f) -> vec4f {
    if WIDE_TARGET {
        return bitcast<vec4f>(textureLoad(wide_backdrop, vec2i(px - params.backdrop.xy), 0));
    }
    return textureLoad(backdrop, vec2i(px - params.backdrop.xy), 0);
}
