// Reading bitmaps. They hold straight alpha, which keeps the colour of faint pixels, and share atlas pages,
// so filtering and clamping are done by hand. `rect` is the bitmap in its page; `texel` counts from its corner.
// uses: color

// Twin: _MOST_TAPS in plan/footprint.py.
const MOST_TAPS = 16.0;

struct Neighbours {
    // The corner that the four share, in the page's texture coordinates.
    corner: vec2f,
    // In the order of `textureGather`.
    weights: vec4f,
}

fn texel_size(page: texture_2d<f32>) -> vec2f {
    return 1.0 / vec2f(textureDimensions(page));
}

fn neighbours(size: vec2f, rect: vec4f, texel: vec2f) -> Neighbours {
    // Clamped, a texel of the bitmap next door has no weight.
    let point = clamp(texel, vec2f(0.5), rect.zw - 0.5) + 0.5;
    let corner = floor(point);
    let far = point - corner;
    let near = 1.0 - far;
    return Neighbours(
        (rect.xy + corner) * size,
        vec4f(near.x * far.y, far.x * far.y, far.x * near.y, near.x * near.y),
    );
}

fn nearest_texel(page: texture_2d<f32>, rect: vec4f, texel: vec2f) -> vec4f {
    return textureLoad(page, vec2i(rect.xy + clamp(floor(texel), vec2f(0.0), rect.zw - 1.0)), 0);
}

// Settles a pixel's centre that falls exactly between two texels. `density` is texels to a pixel.
fn nudge(density: vec2f) -> vec2f {
    return min(vec2f(2e-3), 2e-2 * density);
}

fn between_texels(page: texture_2d<f32>, rect: vec4f, texel: vec2f, opaque: bool) -> vec4f {
    return filtered(page, neighbours(texel_size(page), rect, texel), opaque, true);
}

// Premultiplied, whether the texels are `straight` or not.
fn filtered(page: texture_2d<f32>, four: Neighbours, opaque: bool, straight: bool) -> vec4f {
    let alphas = four.weights * select(textureGather(3, page, nearest, four.corner), vec4f(1.0), opaque);
    let weights = select(four.weights, alphas, straight);
    return vec4f(
        dot(weights, textureGather(0, page, nearest, four.corner)),
        dot(weights, textureGather(1, page, nearest, four.corner)),
        dot(weights, textureGather(2, page, nearest, four.corner)),
        dot(alphas, vec4f(1.0)),
    );
}

// The mean over a pixel that spans `footprint` texels each way.
fn over_texels(page: texture_2d<f32>, rect: vec4f, texel: vec2f, footprint: vec2f, opaque: bool) -> vec4f {
    let taps = clamp(ceil(footprint - 0.2), vec2f(1.0), vec2f(MOST_TAPS));
    let spacing = (min(footprint, vec2f(MOST_TAPS)) - 1.0) / max(taps - 1.0, vec2f(1.0));
    let first = texel - spacing * (taps - 1.0) / 2.0;
    var sum = vec4f(0.0);
    for (var tap = 0.0; tap < taps.x * taps.y; tap += 1.0) {
        let line = floor((tap + 0.5) / taps.x);
        sum += between_texels(page, rect, first + spacing * vec2f(tap - line * taps.x, line), opaque);
    }
    return sum / (taps.x * taps.y);
}

// Maps need more than eight bits, so a texel's four bytes are one word: an f32, or two 16-bit fractions.
fn map_texel(page: texture_2d<f32>, rect: vec4f, texel: vec2f, pair: bool) -> vec2f {
    let word = pack4x8unorm(nearest_texel(page, rect, texel));
    return select(vec2f(bitcast<f32>(word)), unpack2x16unorm(word), pair);
}

// Exact at a texel's centre and wherever the map is flat, so that equal depths stay equal.
fn between_map_texels(page: texture_2d<f32>, rect: vec4f, texel: vec2f, pair: bool) -> vec2f {
    let point = round((texel - 0.5) * 256.0) / 256.0;
    let first = floor(point) + 0.5;
    let along = fract(point);
    let top = lerp(map_texel(page, rect, first, pair), map_texel(page, rect, first + vec2f(1.0, 0.0), pair), along.x);
    let bottom = lerp(map_texel(page, rect, first + vec2f(0.0, 1.0), pair), map_texel(page, rect, first + 1.0, pair), along.x);
    return lerp(top, bottom, along.y);
}

// Unlike `mix`, this gives `start` exactly when the ends are equal.
fn lerp(start: vec2f, end: vec2f, along: f32) -> vec2f {
    return select(start + (end - start) * along, start, start == end);
}
