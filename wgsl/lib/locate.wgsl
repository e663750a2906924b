// Where a fragment lies on its sprite, and how much of the pixel the sprite's shape covers.
// uses: draw

// Twin: Edges in plan/stage.py.
const SMOOTH_EDGES = 0u;
const SAMPLED_EDGES = 1u;
const HARD_EDGES = 2u;
override EDGES = 0u;

// The unit square's size in pixels varies over the sprite, as it does in perspective and in a warp.
override PROJECTIVE = false;
override ROUNDED = false;
override POLYGON = false;

struct Spot {
    px: vec2f,
    unit: vec2f,
    // The distances between the unit square's opposite sides, in pixels, as they seem from here.
    extent: vec2f,
    // How `unit` changes with `px`: its columns are for a step right and a step down.
    slope: mat2x2f,
}

fn spot_at(fragment: Fragment, px: vec2f) -> Spot {
    let point = vec3f(px - fragment.origins.xy, 1.0);
    var unit = vec2f(dot(fragment.to_u.xyz, point), dot(fragment.to_v.xyz, point));
    var extent = vec2f(fragment.to_u.w, fragment.to_v.w);
    var u_slope = fragment.to_u.xy;
    var v_slope = fragment.to_v.xy;
    if PROJECTIVE {
        let nearness = 1.0 / max(dot(fragment.to_w.xyz, point), 1e-9);
        unit *= nearness;
        u_slope = (u_slope - unit.x * fragment.to_w.xy) * nearness;
        v_slope = (v_slope - unit.y * fragment.to_w.xy) * nearness;
        extent = inverseSqrt(vec2f(dot(u_slope, u_slope), dot(v_slope, v_slope)));
    }
    return Spot(px, unit, extent, transpose(mat2x2f(u_slope, v_slope)));
}

fn locate(fragment: Fragment) -> Spot {
    let center = spot_at(fragment, output_px(fragment));
    // The centre of a partly covered pixel may lie off the sprite; its centroid never does. Elsewhere the
    // centre is right, also along the diagonal where the quad's two triangles each cover part of a pixel.
    if EDGES == SAMPLED_EDGES && !within(center.unit, vec2f(1.0)) {
        var centroid = spot_at(fragment, fragment.centroid + fragment.origins.zw);
        centroid.px = center.px;
        return centroid;
    }
    return center;
}

// The overlap of a pixel with the unit square, one axis at a time.
fn square_coverage(unit: vec2f, extent: vec2f) -> f32 {
    let px = unit * extent;
    if EDGES == HARD_EDGES {
        return f32(within(px + 1e-3, extent));
    }
    let overlap = saturate(min(px + 0.5, extent) - max(px - 0.5, vec2f(0.0)));
    return overlap.x * overlap.y;
}

// Elliptic corners with radii in fractions of the box. Radii of a half make an ellipse.
fn rounded_coverage(spot: Spot) -> f32 {
    let in_box = mapped(spot.unit, params.to_box);
    let extent = spot.extent / abs(params.to_box.xy);
    let radii = params.radius.xy;
    let into_corner = max(abs(in_box - 0.5) - 0.5 + radii, vec2f(0.0)) / radii;
    let reach = length(into_corner);
    let px_outside = (reach - 1.0) * reach / max(length(into_corner / (radii * extent)), 1e-9);
    let corner = select(saturate(0.5 - px_outside), 1.0, any(into_corner <= vec2f(0.0)));
    return min(corner, square_coverage(in_box, extent));
}

// Each edge adds the signed area of the pixel that lies to its right.
fn polygon_coverage(spot: Spot) -> f32 {
    // Hard edges are the same sum over a speck at the pixel's centre.
    let zoom = spot.extent * select(1.0, 64.0, EDGES == HARD_EDGES);
    var area = 0.0;
    for (var i = 0u; i < u32(params.points.y); i++) {
        let edge = row(u32(params.points.x) + i);
        let start = (edge.xy - spot.unit) * zoom + 0.5;
        let run = (edge.zw - edge.xy) * zoom;
        let ys = saturate(vec2f(start.y, start.y + run.y));
        let xs = start.x + (ys - start.y) * (run.x / select(run.y, 1.0, run.y == 0.0));
        let left = min(xs.x, xs.y);
        let right = max(xs.x, xs.y);
        let inner = saturate(vec2f(left, right));
        let under = max(min(right, 0.0) - left, 0.0) + (inner.y - inner.x) * (1.0 - 0.5 * (inner.x + inner.y));
        area += (ys.y - ys.x) * select(under / (right - left), 1.0 - inner.x, right - left < 1e-3);
    }
    return saturate(abs(area));
}

fn shape_coverage(spot: Spot) -> f32 {
    var coverage = 1.0;
    if ROUNDED {
        coverage = rounded_coverage(spot);
    }
    if POLYGON {
        coverage = polygon_coverage(spot);
    }
    return select(coverage, step(0.5, coverage), EDGES == HARD_EDGES);
}
