// The least and the greatest depth that a prim can have anywhere in a tile.
// uses: lib/depth

// A map that is reduced so far that a tile spans more cells than this has its whole range there.
const MOST_CELLS_ACROSS = 40;
// For rounding, in the texels of a map and in depth.
const TEXEL_SLACK = 0.02;
const DEPTH_SLACK = 1e-6;

// Of the values that are read from the points between two corners. An offscreen has no cells, so its texels serve.
fn values_within(map: i32, low: vec2f, high: vec2f) -> vec2f {
    let own = textures[map];
    let last = vec2f(own.size - 1);
    let side = max(own.cell_side, 1.0);
    let start = vec2i(clamp(low - 0.5 - TEXEL_SLACK, vec2f(0.0), last) / side);
    let end = vec2i(clamp(high + 0.5 + TEXEL_SLACK, vec2f(0.0), last) / side);
    if !has(own.flags, LOADED) || any(end - start >= vec2i(MOST_CELLS_ACROSS)) {
        return vec2f(0.0, 1.0);
    }
    var range = vec2f(1.0, 0.0);
    for (var y = start.y; y <= end.y; y++) {
        for (var x = start.x; x <= end.x; x++) {
            var cell = vec2f(0.0);
            if own.cell_stride != 0 {
                let word = cell_word(map, y * own.cell_stride + x);
                cell = vec2f(vec2u(word & 0xffffu, word >> 16u)) / 65535.0;
            } else {
                cell = vec2f(bitcast<f32>(texel(map, (own.planes - 1) * own.plane + y * own.stride + x)));
            }
            range = vec2f(min(range.x, cell.x), max(range.y, cell.y));
        }
    }
    return range;
}

fn depth_range(prim: Prim, corner: vec2i) -> vec2f {
    let entry = prim.depths;
    if entry == 0 {
        return vec2f(prim.depth);
    }
    var low = vec2f(1e30);
    var high = vec2f(-1e30);
    var is_known = kind_of(entry_after(entry)) == 0;
    for (var n = 0; n < 4; n++) {
        let point = vec2f(corner - prim.shift + TILE * vec2i(n & 1, n >> 1u));
        low = min(low, depth_spot(prim, point));
        high = max(high, depth_spot(prim, point));
        is_known = is_known && weight_at(prim, point) > 1e-9;
    }
    let ends = table[entry + 2];
    var whole = range_of(ends);
    var range = whole;
    if kind_of(entry) != DEPTH_CORNERS {
        whole = range_of(ends.xyxy);
        range = range_of(mix(ends.xxxx, ends.yyyy, values_within(texture_of(entry), low, high).xyxy));
    } else {
        let box = saturate(vec4f(low, high));
        let above = vec2f(lerp_quad(ends, box.xy), lerp_quad(ends, box.zy));
        range = range_of(vec4f(above, lerp_quad(ends, box.xw), lerp_quad(ends, box.zw)));
    }
    return select(whole, clamp(range + vec2f(-DEPTH_SLACK, DEPTH_SLACK), whole.xx, whole.yy), is_known);
}
