// A layer's own depth at a fragment.
// uses: locate, bitmap

// Twin: Depth in plan/depth.py.
const CONSTANT_DEPTH = 0u;
const CORNER_DEPTH = 1u;
const MAPPED_DEPTH = 2u;
override DEPTH = 0u;

fn depth_at(fragment: Fragment, spot: Spot) -> f32 {
    let depths = params.depths;
    switch DEPTH {
        case CORNER_DEPTH: {
            let in_box = saturate(mapped(spot.unit, params.to_box));
            let sides = lerp(depths.xy, depths.wz, in_box.y);
            return lerp(sides.xx, sides.yy, in_box.x).x;
        }
        case MAPPED_DEPTH: {
            let far = between_map_texels(depth_map, params.depth_map, mapped(spot.unit, params.to_depth_map), false);
            return select(lerp(depths.xx, depths.yy, far.x).x, depths.y, far.x == 1.0);
        }
        default: { return fragment.tags.y; }
    }
}

struct WordsAndDepth {
    @location(0) words: vec4u,
    @builtin(frag_depth) depth: f32,
}
