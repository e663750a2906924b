// Reading textures. An image has one of two formats. One is a word of straight alpha in eight bits, which keeps the
// colour of faint pixels. The other is four planes of premultiplied f32, as an offscreen has.
// Every texture has room for two texels each way, so that a bilinear read needs no special case.
// uses: lib/bindings, lib/color

// From 0 to 255.
fn channels(word: u32) -> vec4f {
    return vec4f(vec4u(word & 255u, (word >> 8u) & 255u, (word >> 16u) & 255u, word >> 24u));
}

fn image_word(texture: i32, texel_xy: vec2i) -> u32 {
    return texel(texture, texel_xy.y * textures[texture].stride + texel_xy.x);
}

fn has_floats(texture: i32) -> bool { return textures[texture].planes >= 4; }

fn byte_texel(texture: i32, texel_xy: vec2i) -> vec4f {
    return premultiplied(channels(image_word(texture, texel_xy)) * (1.0 / 255.0));
}

fn image_texel(texture: i32, texel_xy: vec2i) -> vec4f {
    if has_floats(texture) {
        let at = texel_xy.y * textures[texture].stride + texel_xy.x;
        let plane = textures[texture].plane;
        let rgb = vec3u(texel(texture, at), texel(texture, at + plane), texel(texture, at + 2 * plane));
        return bitcast<vec4f>(vec4u(rgb, texel(texture, at + 3 * plane)));
    }
    return byte_texel(texture, texel_xy);
}

fn nearest_image(texture: i32, point: vec2f) -> vec4f {
    return image_texel(texture, vec2i(clamp(point, vec2f(0.0), vec2f(textures[texture].size - 1))));
}

// The four texels around a point. Beyond the texture, its edge goes on.
struct Quad {
    // The index of the top left one, and how far the point is towards the others.
    at: i32,
    along: vec2f,
}

fn quad_around(texture: i32, point: vec2f) -> Quad {
    let last = vec2f(textures[texture].size - 1);
    let inside = clamp(point - 0.5, vec2f(0.0), last);
    let corner = min(floor(inside), max(last - 1.0, vec2f(0.0)));
    return Quad(i32(corner.y) * textures[texture].stride + i32(corner.x), inside - corner);
}

fn weights_of(along: vec2f) -> vec4f {
    let rest = 1.0 - along;
    return vec4f(rest.x * rest.y, along.x * rest.y, rest.x * along.y, along.x * along.y);
}

fn words_of(texture: i32, at: i32) -> vec4u {
    return vec4u(two_texels(texture, at), two_texels(texture, at + textures[texture].stride));
}

// Colour is weighed by alpha, so that of clear texels never shows.
fn bilinear_bytes(texture: i32, quad: Quad, is_opaque: bool) -> vec4f {
    let words = words_of(texture, quad.at);
    var weights = weights_of(quad.along) * (1.0 / 255.0);
    var alpha = 1.0;
    if !is_opaque {
        weights *= vec4f(words >> vec4u(24u));
        alpha = weights.x + weights.y + weights.z + weights.w;
        weights *= 1.0 / 255.0;
    }
    let rgb = channels(words.x).rgb * weights.x + channels(words.y).rgb * weights.y
        + channels(words.z).rgb * weights.z + channels(words.w).rgb * weights.w;
    return vec4f(rgb, alpha);
}

fn bilinear_image(texture: i32, quad: Quad, is_opaque: bool) -> vec4f {
    if has_floats(texture) {
        var color = vec4f(0.0);
        for (var plane = 0; plane < textures[texture].planes; plane++) {
            color = vec4f(color.gba, within_quad(texture, plane, quad));
        }
        return color;
    }
    return bilinear_bytes(texture, quad, is_opaque);
}

// A mask's word holds all four texels of a quad, so that one read serves.
fn bilinear_mask(texture: i32, point: vec2f) -> f32 {
    let quad = quad_around(texture, point);
    return lerp_quad(channels(texel(texture, quad.at)), quad.along) * (1.0 / 255.0);
}

// The mean over a pixel that spans `footprint` texels each way. A mask comes back as alpha.
fn over_footprint(texture: i32, point: vec2f, footprint: vec2f, is_mask: bool) -> vec4f {
    let taps = clamp(ceil(footprint - 0.2), vec2f(1.0), vec2f(MOST_TAPS));
    let spacing = (min(footprint, vec2f(MOST_TAPS)) - 1.0) / max(taps - 1.0, vec2f(1.0));
    let first = point - spacing * (taps - 1.0) / 2.0;
    var sum = vec4f(0.0);
    for (var tap = 0.0; tap < taps.x * taps.y; tap += 1.0) {
        let line = floor((tap + 0.5) / taps.x);
        let at = first + spacing * vec2f(tap - line * taps.x, line);
        if is_mask {
            sum.a += bilinear_mask(texture, at);
        } else {
            sum += bilinear_image(texture, quad_around(texture, at), false);
        }
    }
    return sum / (taps.x * taps.y);
}

// Unlike `mix`, this gives `start` exactly when the ends are equal, so equal depths stay equal.
fn lerp(start: f32, end: f32, along: f32) -> f32 {
    return start + (end - start) * along;
}

fn lerp_quad(values: vec4f, along: vec2f) -> f32 {
    return lerp(lerp(values.x, values.y, along.x), lerp(values.z, values.w, along.x), along.y);
}

fn range_of(values: vec4f) -> vec2f {
    return vec2f(min(least(values.xyz), values.w), max(most(values.xyz), values.w));
}

fn width_of(values: vec4f) -> f32 { return range_of(values).y - range_of(values).x; }

// A point that rounding has moved off a texel's centre goes back to it, where a map is exact.
fn map_quad(texture: i32, point: vec2f) -> Quad {
    return quad_around(texture, round(point * 256.0) / 256.0);
}

// Offscreens are planes of f32, of which the last is alpha. Around them there is nothing.
fn is_on(texture: i32, px: vec2i) -> bool {
    return all(vec2u(px - textures[texture].corner) < vec2u(textures[texture].size));
}

fn nearest_on(texture: i32, px: vec2i) -> vec2i {
    return clamp(px, textures[texture].corner, textures[texture].corner + textures[texture].size - 1);
}

fn word_at(texture: i32, plane: i32, px: vec2i) -> u32 {
    let word = texel(texture, index_in(textures[texture], px) + plane * textures[texture].plane);
    return select(0u, word, is_on(texture, px));
}

fn plane_at(texture: i32, plane: i32, px: vec2i) -> f32 {
    return bitcast<f32>(word_at(texture, plane, px));
}

fn alpha_at(texture: i32, px: vec2i) -> f32 {
    return plane_at(texture, textures[texture].planes - 1, px);
}

fn offscreen_at(texture: i32, px: vec2i, alpha_only: bool) -> vec4f {
    if alpha_only {
        return vec4f(alpha_at(texture, px));
    }
    let rgb = vec3f(plane_at(texture, 0, px), plane_at(texture, 1, px), plane_at(texture, 2, px));
    return vec4f(rgb, plane_at(texture, 3, px));
}

fn within_quad(texture: i32, plane: i32, quad: Quad) -> f32 {
    return lerp_quad(bitcast<vec4f>(words_of(texture, quad.at + plane * textures[texture].plane)), quad.along);
}

fn bilinear_plane(texture: i32, plane: i32, point_px: vec2f) -> f32 {
    let own = textures[texture];
    let point = point_px - vec2f(own.corner);
    let share = saturate(min(point, vec2f(own.size) - point) + 0.5);
    return within_quad(texture, plane, quad_around(texture, point)) * (share.x * share.y);
}

fn bilinear_alpha(texture: i32, point_px: vec2f) -> f32 {
    return bilinear_plane(texture, textures[texture].planes - 1, point_px);
}

fn bilinear_offscreen(texture: i32, point_px: vec2f) -> vec4f {
    var color = vec4f(0.0);
    for (var plane = 0; plane < textures[texture].planes; plane++) {
        color = vec4f(color.gba, bilinear_plane(texture, plane, point_px));
    }
    return color;
}
