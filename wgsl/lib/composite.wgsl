// Puts a premultiplied source onto a premultiplied backdrop.
// uses: lib/bindings, lib/color, lib/modes

// Porter and Duff's shares of the source and of the backdrop, given their alphas.
fn shares(mode: u32, source: f32, behind: f32) -> vec2f {
    switch mode {
        case SOURCE_IN: { return vec2f(behind, 0.0); }
        case SOURCE_OUT: { return vec2f(1.0 - behind, 0.0); }
        case SOURCE_ATOP: { return vec2f(behind, 1.0 - source); }
        case DESTINATION_OVER: { return vec2f(1.0 - behind, 1.0); }
        case DESTINATION_IN: { return vec2f(0.0, source); }
        case DESTINATION_OUT: { return vec2f(0.0, 1.0 - source); }
        case DESTINATION_ATOP: { return vec2f(1.0 - behind, source); }
        case XOR: { return vec2f(1.0 - behind, 1.0 - source); }
        case LIGHTER: { return vec2f(1.0, 1.0); }
        case COPY: { return vec2f(1.0, 0.0); }
        default: { return vec2f(1.0, 1.0 - source); }
    }
}

// A number in (0, 1) that depends on the place on the canvas alone.
fn noise(px: vec2i) -> f32 {
    let cell = vec2u(px + config.origin) & vec2u(0x7fffu);
    var bits = cell.x * 0x9e3779b1u + cell.y * 0x85ebca77u;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13u)) * 0x297a2d39u;
    return (f32(bits >> 22u) + 0.5) / 1024.0;
}

fn over(source: vec4f, behind: vec4f) -> vec4f {
    return source + behind * (1.0 - source.a);
}

fn composited(mode: u32, source: vec4f, behind: vec4f, px: vec2i, fill: f32) -> vec4f {
    if mode > DISSOLVE {
        let share = shares(mode, source.a, behind.a);
        return color_in_range(source * share.x + behind * share.y);
    }
    let rgb = straight_rgb(source);
    if mode == DISSOLVE {
        return select(behind, vec4f(rgb, 1.0), noise(px) < source.a);
    }
    let blend = mixed_with_fill(mode, straight_rgb(behind), rgb, fill);
    return color_in_range(over(vec4f(mix(source.rgb, blend * source.a, behind.a), source.a), behind));
}

// A factor is a sum, in three values of the table: the weights of the source, its alpha, the backdrop and its alpha;
// a constant; and the weight of `src-alpha-saturated`.
fn blend_factor(at: i32, source: vec4f, behind: vec4f) -> vec4f {
    let weights = table[at];
    let rest = table[at + 1];
    let saturated = table[at + 2].x * min(source.a, 1.0 - behind.a);
    return weights.x * source + weights.y * source.a + weights.z * behind + weights.w * behind.a + rest + saturated;
}

// The fixed-function equation. Its entry has, for the colour and then for the alpha, the two factors and the weights
// of (the source's term, the backdrop's, the lesser of the two colours, the greater).
fn by_blend_func(entry: i32, source: vec4f, behind: vec4f) -> vec4f {
    var result = vec4f(0.0);
    for (var at = entry + 1; at < entry_after(entry); at += 7) {
        let weights = table[at + 6];
        let value = weights.x * source * blend_factor(at, source, behind)
            + weights.y * behind * blend_factor(at + 3, source, behind)
            + weights.z * min(source, behind) + weights.w * max(source, behind);
        result = vec4f(select(result.rgb, value.rgb, at == entry + 1), value.a);
    }
    return color_in_range(result);
}
