// A round blur of one radius, on a copy that is shrunk by blocks of `params.x` pixels a side. A disc is summed a column
// at a time, so its cost grows with its width and not with its area.
//
// The table has the rectangle in which anything is known, where the blocks begin, a colour, and then the disc's spans.
// uses: lib/sampling, filters/aperture

// Three planes have alpha, its square, and the share that is known. Three more have red, green and blue, unless the
// whole graphic has the table's colour.
const COLOR_PLANES = 3;
const FIRST_SPAN = 4;
// Sums are whole numbers that wrap around, so the difference of two is exact however long the column is.
const ONE = 1048576.0;
// Brighter light would wrap around within one disc. So a picture in floats has three more planes, for multiples of this.
const BRIGHT = 8.0;
const BRIGHT_PLANES = 6;

struct Part {
    shares: vec3f,
    rgb: vec3f,
}

fn has_color() -> bool { return textures[1].planes > COLOR_PLANES; }

fn part_at(px: vec2i) -> Part {
    let known = f32(in_rect(px, vec4i(table[1])));
    let light = offscreen_at(1, px, !has_color()) * known;
    return Part(vec3f(light.a, light.a * light.a, known), light.rgb);
}

fn write_three(px: vec2i, first: i32, values: vec3f) {
    write_plane(px, first, values.x);
    write_plane(px, first + 1, values.y);
    write_plane(px, first + 2, values.z);
}

fn write_part(px: vec2i, part: Part) {
    write_three(px, 0, part.shares);
    if has_color() {
        write_three(px, COLOR_PLANES, part.rgb);
    }
}

// Texture 1 is the graphic in linear light, or its alpha.
@compute @workgroup_size(TILE, 1)
fn sum_columns(@builtin(global_invocation_id) invocation: vec3u) {
    let column = column_of(invocation);
    let side = i32(config.params.x);
    var shares = vec3i(0);
    var rgb = vec3i(0);
    var bright = vec3i(0);
    for (var y = config.rect.y; y < config.rect.w; y++) {
        let block = vec2i(column, y);
        var part = Part();
        if side == 1 { // Apart, since a row of neighbours is then one read.
            part = part_at(block);
        } else {
            for (var down = 0; down < side; down++) {
                for (var across = 0; across < side; across++) {
                    let own = part_at(block * side + vec2i(table[2].xy) + vec2i(across, down));
                    part = Part(part.shares + own.shares, part.rgb + own.rgb);
                }
            }
        }
        let scale = ONE / f32(side * side);
        shares += vec3i(part.shares * scale + 0.5);
        if config.output.planes > BRIGHT_PLANES {
            let multiples = round(part.rgb * (scale / (ONE * BRIGHT)));
            part.rgb -= multiples * (ONE * BRIGHT / scale);
            bright += vec3i(multiples);
            write_three(block, BRIGHT_PLANES, bitcast<vec3f>(bright));
        }
        rgb += vec3i(floor(part.rgb * scale + 0.5));
        write_part(block, Part(bitcast<vec3f>(shares), bitcast<vec3f>(rgb)));
    }
}

// Down the two columns that lie `span.x` from an index, from `span.y` words away to `span.z`.
fn span_sum(at: i32, span: vec3i) -> f32 {
    let left = texel(1, at + (span.z - span.x)) - texel(1, at + (span.y - span.x));
    return f32(i32(left + texel(1, at + (span.z + span.x)) - texel(1, at + (span.y + span.x))));
}

fn span_sums(at: i32, span: vec3i) -> vec3f {
    let plane = textures[1].plane;
    return vec3f(span_sum(at, span), span_sum(at + plane, span), span_sum(at + 2 * plane, span));
}

// The sums of texture 1 reach beyond the output by the disc's radius, so no read leaves them. There are `params.y`
// spans: each one's column, its rows above the middle, and its weight.
@compute @workgroup_size(TILE, TILE)
fn disc(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let middle = index_in(textures[1], px);
    var sum = Part();
    for (var n = FIRST_SPAN; n < FIRST_SPAN + i32(config.params.y); n++) {
        let rows = i32(table[n].y);
        let span = vec3i(i32(table[n].x), vec2i(-rows - 1, rows) * textures[1].stride);
        sum.shares += table[n].z * span_sums(middle, span);
        if has_color() {
            sum.rgb += table[n].z * span_sums(middle + COLOR_PLANES * textures[1].plane, span);
        }
        if textures[1].planes > BRIGHT_PLANES {
            sum.rgb += table[n].z * (ONE * BRIGHT) * span_sums(middle + BRIGHT_PLANES * textures[1].plane, span);
        }
    }
    let gain = 1.0 / max(sum.shares.z, 1e-4 * ONE);
    write_part(px, Part(sum.shares * gain, sum.rgb * gain));
}

// So many planes of texture 1, at a pixel of the output.
fn magnified(first: i32, count: i32, px: vec2i) -> vec3f {
    let quad = quad_around(1, (vec2f(px) + 0.5 - table[2].xy) / config.params.x - vec2f(textures[1].corner));
    var values = vec3f(0.0);
    for (var plane = first + count - 1; plane >= first; plane--) {
        let words = words_of(1, quad.at + plane * textures[1].plane);
        values = vec3f(lerp_quad(bitcast<vec4f>(words), quad.along), values.xy);
    }
    return values;
}

// From the discs to the colour in sRGB with its own alpha, and then the share of the pixel that has it.
// `params.y` says that the picture is in floats.
@compute @workgroup_size(TILE, TILE)
fn magnify_discs(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let alphas = magnified(0, 2, px).xy;
    if config.params.y > 0.0 {
        let shown = shown_in_floats(magnified(COLOR_PLANES, 3, px), alphas, true);
        write_planes(px, shown.color);
        write_plane(px, 4, shown.share);
        return;
    }
    var rgb = straight_rgb(table[3]);
    if has_color() {
        rgb = quick_to_srgb(straight_rgb(vec4f(magnified(COLOR_PLANES, 3, px), alphas.x)));
    }
    let seen = seen_through(alphas);
    write_planes(px, premultiplied(vec4f(rgb, seen.alpha)));
    write_plane(px, 4, seen.share);
}
