// A prim's depth. Its first entry has a span and the depths at its corners or its map's ends. A second displaces it.
// uses: lib/geometry

// With no more texels to a pixel than this, a map is not taken to be reduced.
const WHOLE_MAP = 1.2;

fn depth_point(prim: Prim, px: vec2i) -> vec2f {
    let displacement = entry_after(prim.depths);
    if kind_of(displacement) != 0 {
        return displaced(prim, displacement, vec2f(px) + 0.5);
    }
    return vec2f(px) + 0.5;
}

// Where a point lies in the map, or between the corners.
fn depth_spot(prim: Prim, point: vec2f) -> vec2f {
    return mapped(select(unit_at(prim, point), point, kind_of(prim.depths) == PARALLAX), table[prim.depths + 1]);
}

// The depth at a point, and by how much it differs across the texels or the corners around that.
fn depth_around(prim: Prim, point: vec2f) -> vec2f {
    let entry = prim.depths;
    let ends = table[entry + 2];
    let spot = depth_spot(prim, point);
    var values = ends;
    var depth = lerp_quad(ends, saturate(spot));
    if kind_of(entry) != DEPTH_CORNERS {
        let map = texture_of(entry);
        let quad = map_quad(map, spot);
        let farness = bitcast<vec4f>(words_of(map, quad.at + (textures[map].planes - 1) * textures[map].plane));
        let far = lerp_quad(farness, quad.along);
        values = farness * (ends.y - ends.x);
        depth = select(lerp(ends.x, ends.y, far), ends.y, far == 1.0);
    }
    return vec2f(depth, range_of(values));
}

fn depth_at(prim: Prim, px: vec2i) -> f32 {
    if prim.depths == 0 {
        return prim.depth;
    }
    return depth_around(prim, depth_point(prim, px)).x;
}

// Each has a column and a row of the pixel to itself.
fn sample_offset(sample: i32) -> vec2f {
    let column = (2 * sample + 1) * MOST_DEPTH_SAMPLES / (2 * config.depth_samples);
    return (vec2f(vec2i(column, column * 7 + 3) & vec2i(MOST_DEPTH_SAMPLES - 1)) + 0.5) / f32(MOST_DEPTH_SAMPLES) - 0.5;
}

// The depth at one of the pixel's samples. For a sample below zero: that at its centre, and how far it may stray from
// it. Unless a map is reduced, a sample takes the gentler of the slopes on either side. So a step between two pixels
// stays a step, and a ramp a ramp.
fn sampled_depth(prim: Prim, px: vec2i, sample: i32) -> vec2f {
    if prim.depths == 0 {
        return vec2f(prim.depth, 0.0);
    }
    let point = depth_point(prim, px);
    let texels = abs(table[prim.depths + 1].xy) / extent_at(prim, point, unit_at(prim, point));
    let footprint = select(max(texels.x, texels.y), 1.0, kind_of(prim.depths) == PARALLAX);
    let is_reduced = footprint > WHOLE_MAP;
    var changes = vec4f(0.0);
    var middle = vec2f(0.0);
    for (var n = 0; n < select(3, select(1, 5, is_reduced), sample < 0); n++) {
        let corner = vec2f(vec2i(n, n >> 1u) & vec2i(1)) - 0.5;
        let offset = select(sample_offset(sample) * select(1.0, -1.0, n == 2), corner, sample < 0);
        let depth = depth_around(prim, point + offset * f32(n > 0));
        middle = select(middle, depth, n == 0);
        changes = vec4f(depth.x - middle.x, changes.xyz);
    }
    if sample < 0 {
        let seen = max(most(abs(changes.xyz)), abs(changes.w));
        return vec2f(middle.x, max(seen, 0.5 * middle.y * min(footprint, 1.0)));
    }
    let gentler = clamp(changes.y, min(-changes.x, 0.0), max(-changes.x, 0.0));
    return vec2f(middle.x + select(gentler, changes.y, is_reduced), 0.0);
}
