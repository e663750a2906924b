// What a prim does to the id map at a pixel. The hits kernel and the raster pass both call this.
// uses: lib/material, lib/composite

// A coverage that is meant to equal the threshold may fall short of it by this much.
const SLACK = 2e-5;

struct Hit {
    counts: bool,
    // As RECORD_HIT has them. An operator that wipes out the hits behind it has the number 0.
    words: vec4u,
}

fn hit_at(prim: Prim, output_px: vec2i, known: u32) -> Hit {
    let px = output_px - prim.shift;
    let painted = painted_at(prim, px, known, vec4f(1.0));
    var alpha = painted.color.a * painted.coverage;
    var number = prim.number;
    var unit = bitcast<vec2u>(painted.unit);
    if prim.paint == PAINT_HITS {
        let inner_px = vec2i(floor(painted.point));
        let at = wide_index_in(textures[prim.texture], inner_px);
        let word = select(0u, texel(prim.texture, at), is_on(prim.texture, inner_px));
        number = word & 0xffffu;
        alpha *= f32(word >> 16u) * (1.0 / 65535.0);
        unit = two_texels(prim.texture, at + 2);
    }
    let faded = alpha * prim.opacity;
    let reaches = select(alpha, faded, has(config.flags, OPACITY_COUNTS)) >= config.threshold - SLACK;
    var counts = reaches && painted.touched && number != 0u && faded > prim.cutoff;
    var word = number | (u32(saturate(alpha) * 65535.0 + 0.5) << 16u);
    if prim.mode != NORMAL {
        counts = shares(prim.mode, faded, 1.0).y < max(config.threshold, SLACK);
        word = 0u;
    }
    if prim.gate != 0 {
        counts = counts && passes_gate(prim, px, 0);
    }
    return Hit(counts && in_rect(output_px, prim.bounds), vec4u(word, bitcast<u32>(depth_at(prim, px)), unit));
}

// The word of a map, for all but RECORD_HIT.
fn recorded(words: vec4u) -> u32 {
    let number = words.x & 0xffffu;
    let nothing = bitcast<u32>(select(1.0, NO_FRAGMENT, config.record == RECORD_FRAGMENT));
    return select(select(words.y, nothing, number == 0u), number, config.record == RECORD_NUMBER);
}
