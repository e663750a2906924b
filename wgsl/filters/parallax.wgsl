// What a moved camera sees of a layer whose depth varies. Each pixel's ray is followed from near to far, until it meets
// the surface that texture 1 describes. A ray that runs into the side of something has found a gap, which is filled
// from the far side by a mirror image of what lies beside it.
//
// Near things are a little wider on that surface than in the true depths of texture 3. So the fringe in which their
// colour is mixed with the background goes with them, and leaves no ghost behind.
// uses: lib/sampling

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

fn surface_at(point: vec2f) -> f32 {
    return depth_near(1, vec2i(floor(point + NUDGE)));
}

// And by how much it changes from there to the next pixel.
fn true_depth_at(point: vec2f) -> vec2f {
    let quad = quad_around(3, point - vec2f(textures[3].corner));
    let around = bitcast<vec4f>(words_of(3, quad.at));
    return vec2f(lerp_quad(around, quad.along), range_of(around));
}

// The point that lands on `px` if it has this depth. `params` are the shift and the centre of the zoom; and the table
// has the pivot, the zoom's logarithm, and the side of a block of texture 2.
fn source_of(px: vec2f, depth: f32) -> vec2f {
    let shifted = px - config.params.xy * (table[1].x - depth);
    if table[1].y != 0.0 {
        return config.params.zw + (shifted - config.params.zw) * exp2(table[1].y * (depth - 1.0));
    }
    return shifted;
}

// Texture 2 has the least depth that can reach each block of pixels, which is where a ray begins.
@compute @workgroup_size(TILE, TILE)
fn parallax(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    if px.y < config.rect.y || px.y >= config.rect.w {
        return;
    }
    let center = vec2f(px) + 0.5;
    let course = source_of(center, 1.0) - source_of(center, 0.0);
    let travel = max(length(course), 1e-3);
    let nearest = depth_near(2, vec2i(floor((vec2f(px_of(group * u32(TILE))) + 0.5) / table[1].z)));
    // Wherever it begins, it takes the same steps.
    let stride = STRIDE / travel;
    var steps = floor(nearest / stride);
    var depth = steps * stride;
    var surface = 1.0;
    // Where the ray was last in the open, and the depth of what lay behind that.
    var open = vec3f(source_of(center, depth), 1.0);
    var in_gap = false;
    // With a `break` instead, Mesa's OpenGL gives a ray that ends early the `surface` of another step.
    for (var ended = false; !ended; steps += 1.0) {
        depth = steps * stride;
        let point = source_of(center, depth);
        surface = surface_at(point);
        let ahead = (surface - depth) * travel;
        in_gap = ahead < -SIDE;
        if !in_gap {
            open = vec3f(point, surface);
        }
        ended = select(ahead <= 0.5 * STRIDE, depth >= open.z, in_gap);
    }

    // Away from edges the true depth counts. It is smooth, so the picture moves by less than a pixel too.
    var source = source_of(center, surface);
    var apart = STRIDE;
    for (var n = 0; n < 2 && apart > SETTLED; n++) {
        let there = true_depth_at(source);
        depth = there.x;
        apart = abs(depth - surface) * travel;
        let is_edge = saturate(2.0 * max(apart / SIDE, there.y * travel / FOLD) - 1.0);
        source = source_of(center, mix(depth, surface, is_edge));
    }
    if in_gap {
        let edge = open.xy - course * (FRINGE / travel);
        depth = max(open.z, surface_at(edge));
        let mirrored = edge - (source_of(center, depth) - open.xy);
        source = select(edge, mirrored, (depth - surface_at(mirrored)) * travel < SIDE);
        depth = max(depth, true_depth_at(edge).x);
    }
    write_planes(px, vec4f(source - center, depth, 0.0));
}
