// What a moved camera sees of a layer whose depth varies. Each pixel's ray is followed from near to far, until it meets
// the surface that texture 1 describes. A ray that runs into the side of something has found a gap, which is filled
// from the far side by a mirror image of what lies beside it.
//
// Near things are a little wider on that surface than in the true depths of texture 3. So the fringe in which their
// colour is mixed with the background goes with them, and leaves no ghost behind.
// uses: tiles/patches, tiles/prefetch

// A step along the ray, in pixels; and how far from an edge the colours and depths of its two sides no longer mix.
const STRIDE = 1.0;
const FRINGE = 2.0;
// A surface that the ray would have met so many pixels earlier is the side of something.
const SIDE = 3.0;
// Neighbours that move apart by so many pixels lie on an edge, where each by itself would tear the picture.
const FOLD = 0.7;
// A point that moved by no more than this is not looked at again.
const SETTLED = 0.2;
// Rays often pass exactly between two pixels. This decides for one, however their places are rounded.
const NUDGE = 0.003;

// Each pixel is the least depth in a block of `params.x` pixels a side.
@compute @workgroup_size(TILE, TILE)
fn nearest_in_blocks(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let side = i32(config.params.x);
    write_plane(px, 0, nearest_from(px * side, vec2i(side)));
}

// Each pixel is the least of those within `params.xy` of it.
@compute @workgroup_size(TILE, TILE)
fn nearest_around(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let reach = vec2i(config.params.xy);
    write_plane(px, 0, nearest_from(px - reach, 2 * reach + 1));
}

fn nearest_from(corner: vec2i, size: vec2i) -> f32 {
    var nearest = 1.0;
    for (var y = 0; y < size.y; y++) {
        for (var x = 0; x < size.x; x++) {
            nearest = min(nearest, depth_near(1, corner + vec2i(x, y)));
        }
    }
    return nearest;
}

fn depth_near(texture: i32, px: vec2i) -> f32 {
    return bitcast<f32>(texel(texture, index_in(textures[texture], nearest_on(texture, px))));
}

// It reads two texels, since a CPU can do that for neighbouring rays without a gather.
fn surface_at(point: vec2f) -> f32 {
    let last = vec2f(textures[1].size - 1);
    let at = vec2i(clamp(point + NUDGE - vec2f(textures[1].corner), vec2f(0.0), last));
    let pair = two_texels(1, at.y * textures[1].stride + min(at.x, textures[1].size.x - 2));
    return bitcast<f32>(select(pair.x, pair.y, at.x == textures[1].size.x - 1));
}

// And by how much it changes from there to the next pixel.
fn true_depth_at(point: vec2f) -> vec2f {
    let quad = quad_around(3, point - vec2f(textures[3].corner));
    let around = bitcast<vec4f>(words_of(3, quad.at));
    return vec2f(lerp_quad(around, quad.along), width_of(around));
}

// The point that lands on `px` if it has this depth. `params` are the shift and the centre of the zoom; and the table
// has the pivot, the zoom's logarithm, the side of a block, and the most blocks that a ray can cross.
fn source_of(px: vec2f, depth: f32) -> vec2f {
    let shifted = px - config.params.xy * (table[1].x - depth);
    if table[1].y != 0.0 {
        return config.params.zw + (shifted - config.params.zw) * exp2(table[1].y * (depth - 1.0));
    }
    return shifted;
}

fn course_of(px: vec2f) -> vec2f { return source_of(px, 1.0) - source_of(px, 0.0); }
fn travel_of(px: vec2f) -> f32 { return max(length(course_of(px)), 1e-3); }

// Hierarchical Z. Each pixel is a tile, and has a depth before which none of its rays meets the surface. They are
// followed together, a block at a time. Texture 1 has the least depth in each block.
@compute @workgroup_size(TILE, TILE)
fn ray_starts(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let first = vec2f(px * TILE) + 0.5;
    let last = first + f32(TILE - 1);
    let stride = STRIDE / travel_of((first + last) / 2.0);
    let side = table[1].z;
    // A zoom bends the rays a little.
    let slack = 2.0 * NUDGE + select(0.0, side / 8.0, table[1].y != 0.0);
    var start = 1.0;
    var is_found = !in_rect(px, config.rect);
    for (var n = 0.0; n < table[1].w && !is_found; n += 1.0) {
        let ends = vec2f(n, n + 1.0) / table[1].w;
        let low = vec2i(floor((min(source_of(first, ends.x), source_of(first, ends.y)) - slack) / side));
        let high = vec2i(floor((max(source_of(last, ends.x), source_of(last, ends.y)) + slack) / side));
        let nearest = nearest_from(nearest_on(1, low), nearest_on(1, high) - nearest_on(1, low) + 1);
        is_found = nearest < ends.y + stride;
        start = clamp(nearest, ends.x, ends.y);
    }
    write_plane(px, 0, start);
}

struct Ray {
    center: vec2f,
    // In pixels, from depth 0 to depth 1.
    travel: f32,
    // Wherever it begins, it takes the same steps.
    stride: f32,
    steps: f32,
    surface: f32,
    // Where it was last in the open, and the depth of what lay behind that.
    open: vec3f,
    in_gap: bool,
    has_ended: bool,
    // What it shows, and how far that moved when it was last looked at.
    source: vec2f,
    depth: f32,
    apart: f32,
}

// Each stage takes all the patches of a tile before the next, so that a CPU can overlap their work.
var<private> rays: array<Ray, PATCHES>;

fn begin_ray(n: u32, px: vec2i, start: f32) {
    let center = vec2f(px) + 0.5;
    rays[n].center = center;
    rays[n].travel = travel_of(center);
    rays[n].stride = STRIDE / rays[n].travel;
    rays[n].steps = floor(start * rays[n].travel / STRIDE);
    rays[n].open = vec3f(source_of(center, rays[n].steps * rays[n].stride), 1.0);
    rays[n].has_ended = false;
    rays[n].apart = STRIDE;
}

// A ray that has ended stays where it is.
fn advance(n: u32) {
    let ray = rays[n];
    let depth = ray.steps * ray.stride;
    let point = source_of(ray.center, depth);
    let surface = surface_at(point);
    let ahead = (surface - depth) * ray.travel;
    let in_gap = ahead < -SIDE;
    let has_ended = select(ahead <= 0.5 * STRIDE, depth >= ray.open.z, in_gap);
    rays[n].surface = surface;
    rays[n].open = select(vec3f(point, surface), ray.open, in_gap);
    rays[n].in_gap = in_gap;
    rays[n].has_ended = has_ended;
    rays[n].steps += f32(!has_ended);
    rays[n].source = source_of(ray.center, surface);
}

// Away from edges the true depth counts. It is smooth, so the picture moves by less than a pixel too.
fn settle(n: u32) {
    let ray = rays[n];
    let there = true_depth_at(ray.source);
    let apart = abs(there.x - ray.surface) * ray.travel;
    let is_edge = saturate(2.0 * max(apart * (1.0 / SIDE), there.y * ray.travel * (1.0 / FOLD)) - 1.0);
    let moves = ray.apart > SETTLED;
    rays[n].source = select(ray.source, source_of(ray.center, mix(there.x, ray.surface, is_edge)), moves);
    rays[n].depth = select(ray.depth, there.x, moves);
    rays[n].apart = apart;
}

fn fill_gap(n: u32) {
    let ray = rays[n];
    let edge = ray.open.xy - course_of(ray.center) * (FRINGE / ray.travel);
    let depth = max(ray.open.z, surface_at(edge));
    let mirrored = edge - (source_of(ray.center, depth) - ray.open.xy);
    let source = select(edge, mirrored, (depth - surface_at(mirrored)) * ray.travel < SIDE);
    rays[n].source = select(ray.source, source, ray.in_gap);
    rays[n].depth = select(ray.depth, max(depth, true_depth_at(edge).x), ray.in_gap);
}

// Its own output, and the depths that the next tile's rays will meet.
fn prefetch_around_tile(corner: vec2i, depth: f32) {
    let next = vec2i(source_of(vec2f(corner + vec2i(TILE, 0) + TILE / 2), depth));
    for (var plane = 0; plane < config.output.planes && PREFETCHES; plane++) {
        for (var line = 0; line < TILE; line++) {
            prefetch_output(index_in(config.output, corner + vec2i(2 * TILE - 1, line)) + plane * config.output.plane);
        }
    }
    prefetch_offscreen(1, next + vec2i(TILE, 0), true);
    prefetch_offscreen(3, next + vec2i(TILE, 0), true);
}

// Texture 2 comes from `ray_starts`.
@compute @workgroup_size(PATCH_WIDTH, PATCH_HEIGHT)
fn parallax(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let corner = px_of(group * u32(TILE));
    let first = corner + vec2i(local.xy);
    let start = depth_near(2, corner >> vec2u(countTrailingZeros(u32(TILE))));
    prefetch_around_tile(corner, start);
    for (var n = 0u; n < PATCHES; n++) {
        begin_ray(n, first + patch_offset(n), start);
    }
    for (var open = lowest_bits(PATCHES); open != 0u; ) {
        for (var rest = open; rest != 0u; rest &= rest - 1u) {
            let n = countTrailingZeros(rest);
            advance(n);
            open ^= u32(in_every_lane(rays[n].has_ended)) << n;
        }
    }
    var moving = lowest_bits(PATCHES);
    for (var look = 0; look < 2; look++) {
        for (var rest = moving; rest != 0u; rest &= rest - 1u) {
            let n = countTrailingZeros(rest);
            settle(n);
            moving ^= u32(in_every_lane(rays[n].apart <= SETTLED)) << n;
        }
    }
    for (var n = 0u; n < PATCHES; n++) {
        if in_any_lane(rays[n].in_gap) {
            fill_gap(n);
        }
        write_planes(first + patch_offset(n), vec4f(rays[n].source - rays[n].center, rays[n].depth, 0.0));
    }
}
