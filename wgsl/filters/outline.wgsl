// The distance to a shape's contour by jump flooding, and the stroke that it gives.
// uses: lib/sampling

// A field has two planes: the offset from each pixel's centre to the nearest point of the contour known so far.
const NOWHERE = 1e9;

fn offset_at(field: i32, px: vec2i) -> vec2f {
    return select(vec2f(NOWHERE), vec2f(plane_at(field, 0, px), plane_at(field, 1, px)), is_on(field, px));
}

// From the contour in the field of texture 1, and below zero inside it.
fn distance_outside(px: vec2i, alpha: f32) -> f32 {
    return length(offset_at(1, px)) * select(1.0, -1.0, alpha >= 0.5);
}

// How far along `axis` the alpha crosses a half, if it does so before the next pixel on either side.
fn crossing(px: vec2i, axis: vec2i) -> f32 {
    let here = alpha_at(1, px) - 0.5;
    let beside = vec2f(alpha_at(1, px + axis), alpha_at(1, px - axis)) - 0.5;
    let crosses = (beside >= vec2f(0.0)) != vec2(here >= 0.0);
    let distances = max(select(vec2f(NOWHERE), here / (here - beside), crosses), vec2f(1e-4));
    return select(-distances.y, distances.x, distances.x <= distances.y);
}

// Texture 1 is the shape. Each pixel takes the closest point of the line through both of its crossings.
@compute @workgroup_size(TILE, TILE)
fn seed(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let normal = 1.0 / vec2f(crossing(px, vec2i(1, 0)), crossing(px, vec2i(0, 1)));
    write_planes(px, normal.xyxy / dot(normal, normal));
}

// `best` is an offset and its squared length. The other is by way of the pixel `hop` away, in a line of the field.
fn nearer(best: vec3f, px: vec2i, hop: vec2i) -> vec3f {
    let field = textures[1];
    let at = index_in(field, px + hop);
    let offset = bitcast<vec2f>(vec2u(texel(1, at), texel(1, at + field.plane))) + vec2f(hop);
    let squared = dot(offset, offset);
    let is_on_line = u32(px.x + hop.x - field.corner.x) < u32(field.size.x);
    return select(best, vec3f(offset, squared), squared < best.z && is_on_line);
}

// Texture 1 is the field. It looks `params.x` pixels away in eight directions.
@compute @workgroup_size(TILE, TILE)
fn jump(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let field = textures[1];
    let side = i32(config.params.x);
    var best = vec3f(NOWHERE, NOWHERE, NOWHERE * NOWHERE);
    for (var y = -side; y <= side; y += side) {
        if u32(px.y + y - field.corner.y) < u32(field.size.y) {
            best = nearer(nearer(nearer(best, px, vec2i(-side, y)), px, vec2i(0, y)), px, vec2i(side, y));
        }
    }
    write_planes(px, best.xyxy);
}

// Texture 1 is the field and 2 the shape. The stroke reaches `params.x` pixels outwards and `params.y` inwards. With
// `params.z`, each part goes on across the shape's soft edge, to be drawn under or onto it. Without, the two just meet.
// With `params.w` too, each goes on without end.
@compute @workgroup_size(TILE, TILE)
fn stroke(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let shape = alpha_at(2, px);
    let outside = distance_outside(px, shape);
    let parts = saturate(config.params.xy + vec2f(-outside, outside) + 0.5) * vec2f(config.params.xy > vec2f(0.0));
    let across = saturate(select(SOFT_EDGE, NOWHERE, config.params.w > 0.0) + vec2f(outside, -outside) + 0.5);
    write_plane(px, 0, dot(parts, mix(vec2f(1.0 - shape, shape), across, config.params.z)));
}
