// A video's frame as straight sRGB in eight bits. Textures 1 to 4 are its planes of Y, Cb, Cr and alpha.
//
// `params` has how many times a word is halved to give a sample, and chroma's size across and down; and whether there
// is alpha. The table has a row for each of red, green, blue and alpha, and then any cube that leads on to linear light.
// uses: lib/adjust

const CUBE = 5;

fn sample_at(plane: i32, px: vec2i) -> f32 {
    let halvings = u32(config.params.x);
    let word = texel(plane, px.y * textures[plane].stride + (px.x >> halvings));
    let bits = 32u >> halvings;
    return f32(i32((word >> ((u32(px.x) * bits) & 31u)) & ((1u << bits) - 1u)));
}

@compute @workgroup_size(TILE, TILE)
fn from_yuv(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let px = px_by_rows(group, local);
    let chroma_px = px >> vec2u(config.params.yz);
    let samples = vec4f(sample_at(1, px), sample_at(2, chroma_px), sample_at(3, chroma_px), 1.0);
    var color = vec4f(dot(samples, table[1]), dot(samples, table[2]), dot(samples, table[3]), 1.0);
    if config.params.w > 0.0 {
        color.a = sample_at(4, px) * table[4].x;
    }
    if table[CUBE].x > 0.0 {
        color = vec4f(to_srgb(looked_up(saturate(color.rgb), CUBE)), color.a);
    }
    write_word(px, 0, pack4x8unorm(color));
}
