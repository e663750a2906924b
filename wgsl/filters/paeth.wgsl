// PNG's Paeth filter: each byte less whichever neighbour is nearest to left + above - corner.
//
// Texture 1 has a word for each pixel, of which the lowest `config.params.x` bytes are kept. The output has those bytes
// side by side, and an invocation makes one column of its words. Zeros lie above row 0 and left of column 0.
// uses: lib/bindings

const PIXELS = 1;

@compute @workgroup_size(TILE, 1)
fn paeth(@builtin(global_invocation_id) invocation: vec3u) {
    let x = column_of(invocation);
    if x >= config.rect.z {
        return;
    }
    let kept = u32(config.params.x);
    let column = i32(u32(4 * x) / kept);
    let skipped = u32(4 * x) % kept;
    var above = 0u;
    var corner = 0u;
    for (var y = 0; y < config.rect.w; y++) {
        let at = y * textures[PIXELS].stride + column;
        let behind = two_texels(PIXELS, at - 1);
        let ahead = two_texels(PIXELS, at);
        let pixel = select(behind.y, ahead.x, column == 0);
        let own = word_from(pixel, ahead.y, kept, skipped);
        let left = word_from(select(behind.x, 0u, column == 0), pixel, kept, skipped);
        if y >= config.rect.y {
            var word = 0u;
            if own != above || left != corner {
                let differences = bytes_of(own) - nearest(bytes_of(left), bytes_of(above), bytes_of(corner));
                let bytes = (bitcast<vec4u>(differences) & vec4u(255u)) << vec4u(0u, 8u, 16u, 24u);
                word = bytes.x | bytes.y | bytes.z | bytes.w;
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

fn bytes_of(word: u32) -> vec4i { return vec4i((vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)); }

fn nearest(left: vec4i, above: vec4i, corner: vec4i) -> vec4i {
    let from_left = abs(above - corner);
    let from_above = abs(left - corner);
    let from_corner = abs(above - corner + left - corner);
    return select(select(corner, above, from_above <= from_corner), left, from_left <= min(from_above, from_corner));
}
