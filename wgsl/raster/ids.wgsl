// The id map by the rasteriser: a quad for each prim, an id texture, and a depth attachment that keeps the nearest.
// uses: raster/quad, lib/hit

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) index: i32,
}

struct Written {
    @location(0) words: vec4u,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Fragment {
    return Fragment(to_clip_space(corner_of(vec4f(bounds[index]), vertex)), i32(index));
}

@fragment
fn record(fragment: Fragment) -> Written {
    let hit = hit_at(prims[fragment.index], fragment_px(fragment.position), 0u);
    if !hit.counts {
        discard;
    }
    let rank = 1.0 - f32(fragment.index + 1) / f32(config.prims + 1);
    let words = select(vec4u(recorded(hit.words)), hit.words, config.record == RECORD_HIT);
    return Written(words, select(rank, bitcast<f32>(hit.words.y), has(config.flags, BY_DEPTH)));
}
