// Where a point lies on a prim's unit square, and how much of a pixel the prim's shape covers.
// uses: lib/bindings, lib/sampling

fn weight_at(prim: Prim, px: vec2f) -> f32 {
    return dot(prim.to_w, vec3f(px, 1.0));
}

fn unit_at(prim: Prim, px: vec2f) -> vec2f {
    let unit = transformed(prim.to_u, prim.to_v, px);
    if has(prim.flags, PROJECTIVE) {
        return unit * (1.0 / max(weight_at(prim, px), 1e-9));
    }
    return unit;
}

// The terms that are the same along a line of pixels come first, so that they are summed once for it.
fn transformed(to_x: vec3f, to_y: vec3f, point: vec2f) -> vec2f {
    return vec2f(to_x.z + to_x.y * point.y + to_x.x * point.x, to_y.z + to_y.y * point.y + to_y.x * point.x);
}

// How u changes with x and y, and then v.
fn slopes_at(prim: Prim, px: vec2f, unit: vec2f) -> vec4f {
    return (vec4f(prim.to_u.xy, prim.to_v.xy) - unit.xxyy * prim.to_w.xyxy) / max(weight_at(prim, px), 1e-9);
}

// The distances between the unit square's opposite sides, in pixels, as they seem from a point.
fn extent_at(prim: Prim, px: vec2f, unit: vec2f) -> vec2f {
    if has(prim.flags, PROJECTIVE) {
        let slopes = slopes_at(prim, px, unit);
        return inverseSqrt(slopes.xz * slopes.xz + slopes.yw * slopes.yw);
    }
    return 1.0 / vec2f(length(prim.to_u.xy), length(prim.to_v.xy));
}

fn parallax_at(entry: i32, px: vec2i) -> vec2f {
    return vec2f(plane_at(texture_of(entry), 0, px), plane_at(texture_of(entry), 1, px));
}

// The point whose paint shows at `px`. A map's entry has its span, and how far white reaches along each axis.
fn displaced(prim: Prim, entry: i32, px: vec2f) -> vec2f {
    if kind_of(entry) == PARALLAX {
        return px + parallax_at(entry, vec2i(floor(px)));
    }
    if kind_of(entry) == FOLDS {
        return px + table[entry + 1].xy * bilinear_alpha(texture_of(entry), px * table[entry + 1].z);
    }
    let unit = unit_at(prim, px);
    let quad = map_quad(texture_of(entry), mapped(unit, table[entry + 1]));
    let words = words_of(texture_of(entry), quad.at);
    let across = lerp_quad(vec4f(words & vec4u(0xffffu)), quad.along);
    let push = vec2f(across, lerp_quad(vec4f(words >> vec4u(16u)), quad.along));
    let along = max((push / 257.0 - 128.0) / 127.0, vec2f(-1.0)) * table[entry + 2].xy;
    let slopes = slopes_at(prim, px, unit);
    let moved = along * sqrt(slopes.xz * slopes.xz + slopes.yw * slopes.yw);
    let back = vec2f(slopes.w * moved.x - slopes.y * moved.y, slopes.x * moved.y - slopes.z * moved.x);
    return px + back / (slopes.x * slopes.w - slopes.y * slopes.z);
}

// The overlap of a pixel with the unit square, one axis at a time.
fn square_coverage(unit: vec2f, extent: vec2f, hard: bool) -> f32 {
    let px = unit * extent;
    if hard {
        return f32(all(px >= vec2f(-1e-3)) && all(px < extent - 1e-3));
    }
    let overlap = saturate(min(px + 0.5, extent) - max(px - 0.5, vec2f(0.0)));
    return overlap.x * overlap.y;
}

// How far a point of the box lies into a corner. Beyond a length of 1 it is outside the arc.
fn into_corner(prim: Prim, from_middle: vec2f) -> vec2f {
    return max(from_middle - 0.5 + prim.radii, vec2f(0.0)) / prim.radii;
}

fn rounded_coverage(prim: Prim, unit: vec2f, unit_extent: vec2f) -> f32 {
    let in_box = mapped(unit, prim.to_box);
    let extent = unit_extent / abs(prim.to_box.xy);
    let corner = into_corner(prim, abs(in_box - 0.5));
    let reach = length(corner);
    let px_outside = (reach - 1.0) * reach / max(length(corner / (prim.radii * extent)), 1e-9);
    let arc = select(saturate(0.5 - px_outside), 1.0, any(corner <= vec2f(0.0)));
    let hard = has(prim.flags, HARD_SHAPE);
    return min(select(arc, step(0.5, arc), hard), square_coverage(in_box, extent, hard || has(prim.flags, HARD_EDGES)));
}

// By the edges that a ray to the left crosses. The corners are in order of y, so two triangles work out the edge
// that they share alike, and no pixel is in both or in neither.
fn in_triangle(prim: Prim, px: vec2f) -> bool {
    let x = prim.corners_x;
    let y = prim.corners_y;
    let crossings = x.xyx + (px.y - y.xyx) * ((x.yzz - x.xyx) / max(y.yzz - y.xyx, vec3f(1e-20)));
    return px.y >= y.x && px.y < y.z && (px.x >= crossings.z) != (px.x >= select(crossings.y, crossings.x, px.y < y.y));
}
