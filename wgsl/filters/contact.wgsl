// A contact shadow, from a shape alone. The shape rests on the lower side of its convex hull, as a motorcycle does on
// both wheels, though one is higher in the picture. Each column shades the ground less, and more widely, the higher it
// is above that line.
// uses: lib/sampling

const NOWHERE = -1e9;
// A steeper part of the hull is a side of the thing, and not the ground.
const STEEPEST = 0.6;
const SLOPES = 12;
// The ground is seen at a slant. Behind the line lies the thing's own footprint, so that is darker for longer.
const IN_FRONT = 0.36;
const BEHIND = 0.8;

// For each column of texture 1, where its alpha ends.
@compute @workgroup_size(TILE, 1)
fn lower_outline(@builtin(global_invocation_id) invocation: vec3u) {
    let x = column_of(invocation);
    var lowest = NOWHERE;
    for (var y = textures[1].corner.y; y < textures[1].corner.y + textures[1].size.y; y++) {
        let alpha = alpha_at(1, vec2i(x, y));
        lowest = select(lowest, f32(y) + alpha + alpha_at(1, vec2i(x, y + 1)), alpha > 0.3);
    }
    write_plane(vec2i(x, 0), 0, lowest);
}

// For each column: the ground, the outline's height above it, and the shape's width, held within `params.xy`.
@compute @workgroup_size(TILE, 1)
fn ground_line(@builtin(global_invocation_id) invocation: vec3u) {
    let px = vec2i(column_of(invocation), 0);
    // Beyond the last points that it rests on, the ground is level.
    let x = clamp(f32(px.x), tangent(STEEPEST).x, tangent(-STEEPEST).x);
    var ground = 1e9;
    for (var n = -SLOPES; n <= SLOPES; n++) {
        let slope = f32(n) * (STEEPEST / f32(SLOPES));
        let touched = tangent(slope);
        ground = min(ground, touched.y + slope * (x - touched.x));
    }
    var width = 0.0;
    for (var column = config.rect.x; column < config.rect.z; column++) {
        width += f32(plane_at(1, 0, vec2i(column, 0)) > NOWHERE);
    }
    write_plane(px, 0, ground);
    write_plane(px, 1, select(1e9, ground - plane_at(1, 0, px), plane_at(1, 0, px) > NOWHERE));
    write_plane(px, 2, max(clamp(width, config.params.x, config.params.y), 1.0));
}

// Where a line of this slope first touches the outline from below.
fn tangent(slope: f32) -> vec2f {
    var best = vec2f(0.0, NOWHERE);
    for (var x = config.rect.x; x < config.rect.z; x++) {
        let point = vec2f(f32(x), plane_at(1, 0, vec2i(x, 0)));
        best = select(best, point, point.y - best.y > slope * (point.x - best.x) && point.y > NOWHERE);
    }
    return best;
}

@compute @workgroup_size(TILE, TILE)
fn contact_shadow(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let size = plane_at(1, 2, textures[1].corner);
    let reach = CONTACT_REACH * size;
    var dark = vec2f();
    if in_any_lane(abs(f32(px.y) - plane_at(1, 0, vec2i(px.x, 0))) < reach) {
        for (var away = -i32(reach); away <= i32(reach); away++) {
            let column = vec2i(px.x + away, 0);
            let height = select(1e9, plane_at(1, 1, column), is_on(1, column)) / size;
            let below = f32(px.y) + 0.5 - plane_at(1, 0, column);
            let apart = vec2f(f32(away), below / select(BEHIND, IN_FRONT, below > 0.0));
            // The seam itself, and the soft shade around it.
            let strength = saturate(1.0 - height / vec2f(0.07, 0.45));
            let radius = max(mix(vec2f(0.11, CONTACT_REACH), vec2f(0.055, 0.18), strength) * size, vec2f(1.5));
            let fall = saturate(1.0 - dot(apart, apart) / (radius * radius));
            dark += strength * strength * fall * fall * fall / radius;
        }
    }
    // Along a straight foot, each sums to 32/35.
    let lit = 1.0 - saturate(dark * (35.0 / 32.0)) * vec2f(0.8, 0.65);
    write_plane(px, 0, 1.0 - lit.x * lit.y);
}
