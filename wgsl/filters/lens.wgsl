// A round blur whose radius follows depth. The picture is cut into slices of depth, each is blurred by its own disc,
// and they are laid on each other from far to near. A slice is divided by how much of its disc is not hidden by nearer
// ones. So it goes on behind them, and takes none of their colour.
//
// The table has two ramps of depth, as an offset and a slope: the share of a pixel that is in this slice or behind it,
// and the share that is behind it. Then the depth beyond which all is left out, the slice's first and last bin of
// depth, and the side of a cell. Then the rectangle in which anything is known, and where the blocks of a shrunk slice
// begin. Most slices are in few places, so each kernel skips the cells that have none of those bins around them: see
// filters/lens_depths.
// uses: lib/sampling

// The planes of a slice. The first five are also those of the result so far.
const SQUARED_ALPHA = 4;
const IN_SLICE = 5;
const NOT_HIDDEN = 6;
const SLICE_PLANES = 7;
// Sums are whole numbers that wrap around, so the difference of two is exact however long the column is.
const ONE = 1048576.0;

fn corner_of(block: vec2i) -> vec2i {
    return block * i32(config.params.x) + vec2i(table[4].xy);
}

fn is_near_slice(bins: i32, px: vec2i) -> bool {
    let own = (0xffffffffu << u32(table[2].y)) & (0xffffffffu >> (31u - u32(table[2].z)));
    return has(word_at(bins, 0, vec2i(floor((vec2f(px) + 0.5) / table[2].w))), own);
}

// The share of a pixel that lies beyond a depth. A step between pixels stays a step, as in `sampled_depth`.
fn beyond(depths: i32, px: vec2i, cut: f32) -> f32 {
    let own = alpha_at(depths, px);
    let before = own - vec2f(alpha_at(depths, px - vec2i(1, 0)), alpha_at(depths, px - vec2i(0, 1)));
    let after = vec2f(alpha_at(depths, px + vec2i(1, 0)), alpha_at(depths, px + vec2i(0, 1))) - own;
    let slopes = clamp(after, min(before, vec2f(0.0)), max(before, vec2f(0.0)));
    return saturate(0.5 + (own - cut + 1e-7) / max(length(slopes), 1e-9));
}

// Of a pixel: the share in the slice, and that in it or behind it.
fn shares_at(depths: i32, px: vec2i) -> vec2f {
    var ramps = saturate(table[1].xz + table[1].yw * plane_at(depths, 0, px));
    if table[2].x <= 1.0 {
        ramps = max(ramps, vec2f(beyond(depths, px, table[2].x)));
    }
    return vec2f(ramps.x - ramps.y, ramps.x) * f32(in_rect(px, vec4i(table[3])));
}

// What a pixel gives to each plane of the slice.
struct Part {
    color: vec4f,
    shares: vec3f,
}

fn part_at(px: vec2i) -> Part {
    let shares = shares_at(2, px);
    var light = vec4f(0.0);
    if shares.x > 0.0 {
        light = offscreen_at(1, px, false);
    }
    return Part(light * shares.x, vec3f(light.a * light.a * shares.x, shares));
}

// Textures 1 and 2 are the picture in linear light and its depths. The slice is shrunk by blocks of `params.x` pixels a
// side, and summed down each column.
@compute @workgroup_size(TILE, 1)
fn sum_slice(@builtin(global_invocation_id) invocation: vec3u) {
    let column = column_of(invocation);
    let side = i32(config.params.x);
    var colors = vec4u(0u);
    var shares = vec3u(0u);
    for (var y = config.rect.y; y < config.rect.w; y++) {
        if column >= config.rect.x && column < config.rect.z && is_near_slice(3, corner_of(vec2i(column, y))) {
            var part = Part();
            if side == 1 { // Apart, since a row of neighbours is then one read.
                part = part_at(vec2i(column, y));
            } else {
                for (var n = 0; n < side * side; n++) {
                    let own = part_at(corner_of(vec2i(column, y)) + vec2i(n % side, n / side));
                    part = Part(part.color + own.color, part.shares + own.shares);
                }
            }
            let scale = ONE / f32(side * side);
            colors += vec4u(vec4i(part.color * scale + 0.5));
            shares += vec3u(vec3i(part.shares * scale + 0.5));
            write_slice(vec2i(column, y), bitcast<vec4f>(colors), bitcast<vec3f>(shares));
        }
    }
}

fn write_slice(px: vec2i, color: vec4f, shares: vec3f) {
    write_planes(px, color);
    write_plane(px, SQUARED_ALPHA, shares.x);
    if config.output.planes == SLICE_PLANES {
        write_plane(px, IN_SLICE, shares.y);
        write_plane(px, NOT_HIDDEN, shares.z);
    }
}

// A processor does not foresee reads in so many planes, and would wait for them half of the time.
fn prefetch_planes(texture: i32, px: vec2i) {
    for (var plane = 0; PREFETCHES && plane < textures[texture].planes; plane++) {
        prefetch(texture, index_in(textures[texture], px) + plane * textures[texture].plane);
    }
}

// The last pixel of an invocation's line in the next tile.
fn next_tile_px(group: vec3u, invocation: vec3u) -> vec2i {
    return px_of(vec3u((group.x + 2u) * u32(TILE) - 1u, invocation.y, 0u));
}

// Down a column, from one index to another.
fn span_sum(ends: vec2i, plane: i32) -> f32 {
    let start = plane * textures[1].plane;
    return f32(i32(texel(1, ends.y + start) - texel(1, ends.x + start)));
}

// The sums of texture 1 reach beyond the output by the disc's radius, so no read leaves them. The table goes on with
// `params.y` spans that add up to the disc: each one's column, its rows above the middle, and its weight.
@compute @workgroup_size(TILE, TILE)
fn disc(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    if in_rect(px, config.rect) && is_near_slice(4, corner_of(px)) {
        let radius = -i32(table[5].x);
        prefetch_planes(1, next_tile_px(group, invocation) + radius);
        let stride = textures[1].stride;
        let middle = index_in(textures[1], px);
        var color = vec4f(0.0);
        var shares = vec3f(0.0);
        for (var n = 5; n < 5 + i32(config.params.y); n++) {
            let span = vec2i(table[n].xy);
            let ends = vec2i(middle + (span.x - (span.y + 1) * stride), middle + (span.x + span.y * stride));
            let weight = table[n].z;
            let squared = span_sum(ends, SQUARED_ALPHA);
            color += weight * vec4f(span_sum(ends, 0), span_sum(ends, 1), span_sum(ends, 2), span_sum(ends, 3));
            shares += weight * vec3f(squared, span_sum(ends, IN_SLICE), span_sum(ends, NOT_HIDDEN));
        }
        write_slice(px, color * (1.0 / ONE), shares * (1.0 / ONE));
    }
}

fn blurred_at(plane: i32, px: vec2i, quad: Quad) -> f32 {
    if config.params.x == 1.0 {
        return plane_at(2, plane, px);
    }
    return lerp_quad(bitcast<vec4f>(words_of(2, quad.at + plane * textures[2].plane)), quad.along);
}

// Lays the blurred slice of texture 2, which is shrunk by `params.x`, on texture 1. That is at first the sharp picture,
// and then the output itself. Texture 3 has the depths. With `params.y` the slice only fills in behind nearer pixels.
// With `params.z` it is the last, and the output is the colour in the blend space with its own alpha, and then the
// share of the pixel that has it.
@compute @workgroup_size(TILE, TILE)
fn lay_slice(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let is_first = textures[1].planes == 4;
    let is_near = is_near_slice(4, px);
    if !in_rect(px, config.rect) || !(is_near || is_first || config.params.z > 0.0) {
        return;
    }
    let next_tile = next_tile_px(group, invocation);
    prefetch_planes(1, next_tile);
    prefetch_planes(2, next_tile / i32(config.params.x));
    var color = offscreen_at(1, px, false);
    var squared = alpha_at(1, px);
    if is_first {
        let own = select(1.0, 1.0 - beyond(3, px, table[2].x), table[2].x <= 1.0);
        squared *= squared * own;
        color *= own;
    }
    if is_near {
        let quad = quad_around(2, (vec2f(px) + 0.5 - table[4].xy) / config.params.x - vec2f(textures[2].corner));
        let seen = blurred_at(NOT_HIDDEN, px, quad);
        var gain = 1.0 / max(seen, 1e-4);
        var covers = blurred_at(IN_SLICE, px, quad) * gain;
        if config.params.y > 0.0 {
            covers = (1.0 - shares_at(3, px).y) * seen * gain;
            gain *= 1.0 - shares_at(3, px).y;
        }
        var slice = vec4f(0.0);
        for (var plane = 0; plane < 4; plane++) {
            slice = vec4f(slice.gba, blurred_at(plane, px, quad));
        }
        color = color * (1.0 - covers) + slice * gain;
        squared = squared * (1.0 - covers) + blurred_at(SQUARED_ALPHA, px, quad) * gain;
    }
    if config.params.z > 0.0 {
        let alpha = clamp(squared / max(color.a, 1e-9), color.a, 1.0);
        let light = straight_rgb(color);
        squared = color.a / max(alpha, 1e-9);
        color = premultiplied(vec4f(select(to_srgb(light), light, config.params.w > 0.0), alpha));
    }
    write_slice(px, color, vec3f(squared));
}
