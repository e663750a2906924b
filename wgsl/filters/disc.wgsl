// A round blur of one radius, on a copy that is shrunk by blocks of `params.x` pixels a side. A disc is summed a column
// at a time, so its cost grows with its width and not with its area.
//
// The table has the rectangle in which anything is known, then where the blocks begin, and then the disc's spans.
// uses: lib/sampling, filters/aperture

// The planes after the colour.
const SQUARED_ALPHA = 4;
const KNOWN = 5;
// Sums are whole numbers that wrap around, so the difference of two is exact however long the column is.
const ONE = 1048576.0;

// What a pixel gives to each plane.
struct Part {
    color: vec4f,
    others: vec2f,
}

fn part_at(px: vec2i) -> Part {
    let known = f32(in_rect(px, vec4i(table[1])));
    let light = offscreen_at(1, px, false) * known;
    return Part(light, vec2f(light.a * light.a, known));
}

// Texture 1 is the picture in linear light.
@compute @workgroup_size(TILE, 1)
fn sum_columns(@builtin(global_invocation_id) invocation: vec3u) {
    let column = column_of(invocation);
    let side = i32(config.params.x);
    var colors = vec4u(0u);
    var others = vec2u(0u);
    for (var y = config.rect.y; y < config.rect.w; y++) {
        let block = vec2i(column, y);
        var part = Part();
        if side == 1 { // Apart, since a row of neighbours is then one read.
            part = part_at(block);
        } else {
            for (var n = 0; n < side * side; n++) {
                let own = part_at(block * side + vec2i(table[2].xy) + vec2i(n % side, n / side));
                part = Part(part.color + own.color, part.others + own.others);
            }
        }
        let scale = ONE / f32(side * side);
        colors += vec4u(vec4i(part.color * scale + 0.5));
        others += vec2u(vec2i(part.others * scale + 0.5));
        write_planes(block, bitcast<vec4f>(colors));
        write_word(block, SQUARED_ALPHA, others.x);
        write_word(block, KNOWN, others.y);
    }
}

// Down a column, from one index to another.
fn span_sum(ends: vec2i, plane: i32) -> f32 {
    let start = plane * textures[1].plane;
    return f32(i32(texel(1, ends.y + start) - texel(1, ends.x + start)));
}

// The sums of texture 1 reach beyond the output by the disc's radius, so no read leaves them. There are `params.y`
// spans: each one's column, its rows above the middle, and its weight.
@compute @workgroup_size(TILE, TILE)
fn disc(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let stride = textures[1].stride;
    let middle = index_in(textures[1], px);
    var color = vec4f(0.0);
    var others = vec2f(0.0);
    for (var n = 3; n < 3 + i32(config.params.y); n++) {
        let span = vec2i(table[n].xy);
        let ends = vec2i(middle + (span.x - (span.y + 1) * stride), middle + (span.x + span.y * stride));
        color += table[n].z * vec4f(span_sum(ends, 0), span_sum(ends, 1), span_sum(ends, 2), span_sum(ends, 3));
        others += table[n].z * vec2f(span_sum(ends, SQUARED_ALPHA), span_sum(ends, KNOWN));
    }
    let gain = 1.0 / max(others.y, 1e-4 * ONE);
    write_planes(px, color * gain);
    write_plane(px, SQUARED_ALPHA, others.x * gain);
}

fn magnified(plane: i32, px: vec2i, quad: Quad) -> f32 {
    if config.params.x == 1.0 {
        return plane_at(1, plane, px);
    }
    return lerp_quad(bitcast<vec4f>(words_of(1, quad.at + plane * textures[1].plane)), quad.along);
}

// From the discs of texture 1 to the colour with its own alpha, and the share of the pixel that has it. The colour is
// in sRGB, unless `params.y` is set.
@compute @workgroup_size(TILE, TILE)
fn magnify_discs(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let quad = quad_around(1, (vec2f(px) + 0.5 - table[2].xy) / config.params.x - vec2f(textures[1].corner));
    let color = vec4f(magnified(0, px, quad), magnified(1, px, quad), magnified(2, px, quad), magnified(3, px, quad));
    let seen = seen_through(vec2f(color.a, magnified(SQUARED_ALPHA, px, quad)));
    let light = straight_rgb(color);
    write_planes(px, premultiplied(vec4f(select(to_srgb(light), light, config.params.y > 0.0), seen.alpha)));
    write_plane(px, 4, seen.share);
}
