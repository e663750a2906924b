// PNG's Paeth filter: each byte less whichever neighbour is nearest to left + above - corner.
//
// Texture 1 has a word for each pixel, of which the lowest `config.params.x` bytes are kept. The output has those bytes
// side by side, in whole tiles, and an invocation makes one column of its words. Zeros lie above row 0 and left of
// column 0.
// uses: lib/bindings

const PIXELS = 1;

@compute @workgroup_size(TILE, 1)
fn paeth(@builtin(global_invocation_id) invocation: vec3u) {
    let x = column_of(invocation);
    let kept = u32(config.params.x);
    let column = i32(u32(4 * x) / kept);
    let skipped = u32(4 * x) % kept;
    let next_strip = i32(4u * TILE * (invocation.y + 2u) / kept);
    var above = 0u;
    var corner = 0u;
    for (var y = 0; y < config.rect.w; y++) {
        let at = y * textures[PIXELS].stride + column;
        prefetch(PIXELS, y * textures[PIXELS].stride + next_strip);
        prefetch_output(index_in(config.output, vec2i((i32(invocation.y) + 1) * TILE, y)));
        let behind = two_texels(PIXELS, at - 1);
        let ahead = two_texels(PIXELS, at);
        let pixel = select(behind.y, ahead.x, column == 0);
        let own = word_from(pixel, ahead.y, kept, skipped);
        let left = word_from(select(behind.x, 0u, column == 0), pixel, kept, skipped);
        if y >= config.rect.y {
            var word = 0u;
            if !in_every_lane(own == above && left == corner) {
                let bytes = bitcast<vec4u>(nearest(bytes_of(left), bytes_of(above), bytes_of(corner)));
                word = difference(own, bytes.x | bytes.y | bytes.z | (bytes.w << 8u));
            }
            write_output(index_in(config.output, vec2i(x, y)), word);
        }
        above = own;
        corner = left;
    }
}

// Four of the kept bytes of two pixels.
fn word_from(pixel: u32, next: u32, kept: u32, skipped: u32) -> u32 {
    let first = (pixel & (0xffffffffu >> (32u - 8u * kept))) >> (8u * skipped);
    return first | ((next << 8u) << (8u * (kept - skipped - 1u)));
}

// Each stays in its place, except that the last makes room for a sign.
fn bytes_of(word: u32) -> vec4i {
    return vec4i(vec4u(word, word, word, word >> 8u) & vec4u(0xffu, 0xff00u, 0xff0000u, 0xff0000u));
}

// The same choice as by the three distances, with ties too, with less arithmetic.
fn nearest(left: vec4i, above: vec4i, corner: vec4i) -> vec4i {
    let low = min(left, above);
    let high = max(left, above);
    let turn = corner + corner + corner - left - above;
    return select(high, select(low, corner, high > turn), turn > low);
}

// Of each byte, with no borrow from the next.
fn difference(word: u32, other: u32) -> u32 {
    return ((word | 0x80808080u) - (other & 0x7f7f7f7fu)) ^ ((word ^ ~other) & 0x80808080u);
}
