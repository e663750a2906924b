// Glyphs and bars. A glyph is a sprite: a small picture on whole pixels, which has a run of words in an atlas.
// uses: lib/sampling

fn sprite_word(prim: Prim, px: vec2i, line: i32) -> u32 {
    let word = texel(prim.texture, prim.sprite.x + line * prim.sprite.y - prim.shift.x + px.x);
    return select(0u, word, in_rect(px, prim.bounds));
}

// A colour glyph has a word of straight RGBA for each pixel.
fn sprite_at(prim: Prim, px: vec2i) -> vec4f {
    return premultiplied(channels(sprite_word(prim, px, px.y - prim.shift.y)) * (1.0 / 255.0));
}

// For OP_COVERAGE. A glyph's word has a byte for each of four lines, so that a line is still read as one vector.
fn coverage_at(prim: Prim, px: vec2i) -> f32 {
    if px.y < prim.bounds.y || px.y >= prim.bounds.w {
        return 0.0;
    }
    if prim.texture == 0 {
        let overlap = saturate(min(vec2f(px + 1), prim.to_box.zw) - max(vec2f(px), prim.to_box.xy));
        return overlap.x * overlap.y;
    }
    let line = px.y - prim.shift.y;
    return f32((sprite_word(prim, px, line >> 2u) >> u32(8 * (line & 3))) & 255u) * (1.0 / 255.0);
}
