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
    return vec2f(depth, width_of(values));
}

fn depth_at(prim: Prim, px: vec2i) -> f32 {
    if prim.depths == 0 {
        return prim.depth;
    }
    return depth_around(prim, depth_point(prim, px)).x;
}

// Each has a column and a row of the pixel to itself. With the most samples, the second half lies opposite the first.
fn sample_offset(sample: i32) -> vec2f {
    let column = (2 * sample + 1) * MOST_DEPTH_SAMPLES / (2 * config.depth_samples);
    return (vec2f(vec2i(column, column * 7 + 3) & vec2i(MOST_DEPTH_SAMPLES - 1)) + 0.5) / f32(MOST_DEPTH_SAMPLES) - 0.5;
}

// How many texels of its map a pixel spans.
fn depth_footprint(prim: Prim, point: vec2f) -> f32 {
    let texels = abs(table[prim.depths + 1].xy) / extent_at(prim, point, unit_at(prim, point));
    return select(max(texels.x, texels.y), 1.0, kind_of(prim.depths) == PARALLAX);
}

// The depth at a pixel's centre, and its *spread*: how far it may stray from that within the pixel.
fn central_depth(prim: Prim, px: vec2i) -> vec2f {
    if prim.depths == 0 {
        return vec2f(prim.depth, 0.0);
    }
    let point = depth_point(prim, px);
    let footprint = depth_footprint(prim, point);
    let middle = depth_around(prim, point);
    var spread = 0.5 * middle.y * min(footprint, 1.0);
    for (var n = 0; n < 4 && in_any_lane(footprint > WHOLE_MAP); n++) {
        let change = depth_around(prim, point + vec2f(vec2i(n & 1, n >> 1u)) - 0.5).x - middle.x;
        spread = max(spread, select(0.0, abs(change), footprint > WHOLE_MAP));
    }
    // Rounded up, to the bits that a fragment's key has for it.
    return vec2f(middle.x, bitcast<f32>((bitcast<u32>(spread) + 0x1fffffu) & 0xffe00000u));
}

// How far the depth strays from the `middle` at one of the pixel's samples, and opposite that. Unless a map is reduced,
// both take the gentler of their slopes. So a step between two pixels stays a step, and a ramp a ramp.
fn depth_changes(prim: Prim, point: vec2f, middle: f32, sample: i32) -> vec2f {
    let offset = sample_offset(sample);
    let changes = vec2f(depth_around(prim, point + offset).x, depth_around(prim, point - offset).x) - middle;
    let gentler = clamp(changes.x, min(-changes.y, 0.0), max(-changes.y, 0.0));
    return select(vec2f(gentler, -gentler), changes, depth_footprint(prim, point) > WHOLE_MAP);
}
