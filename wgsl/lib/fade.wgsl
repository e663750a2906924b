// How a group fades between the backdrop and its own result.
// uses: lib/bindings, lib/color, lib/modes

// Blend If. The entry has two values for each range: a channel's weights, and the four levels.
fn share_in_range(entry: i32, rgb: vec3f) -> f32 {
    var share = 1.0;
    for (var at = entry + 1; at < entry_after(entry); at += 2) {
        let level = 255.0 * dot(saturate(rgb), table[at].rgb);
        let ends = table[at + 1];
        share *= saturate((level - ends.x + 1.0) / (ends.y - ends.x + 1.0));
        share *= saturate((ends.w - level + 1.0) / (ends.w - ends.z + 1.0));
    }
    return share;
}

fn faded(entry: i32, behind: vec4f, result: vec4f, strength: f32) -> vec4f {
    if kind_of(entry) == FADE_IN_LIGHT && strength == 1.0 { // As at most pixels, which are spared three powers.
        return result;
    }
    let own = straight_rgb(behind);
    let given = table[entry + 1];
    if kind_of(entry) == FADE_IF_BEHIND {
        let share = share_in_range(entry, select(own, to_srgb(own), has(config.flags, LINEAR_LIGHT_BLENDING)));
        return mix(behind, result, strength * mix(1.0, share, behind.a));
    }
    let alphas = vec2f(behind.a * (1.0 - strength), result.a * strength);
    let alpha = alphas.x + alphas.y;
    if kind_of(entry) == FADE_IN_LIGHT {
        let light = to_linear(own) * alphas.x + to_linear(straight_rgb(result)) * alphas.y;
        return premultiplied(vec4f(to_srgb(light / max(alpha, 1e-12)), alpha));
    }
    // The entry has which channels change, and a gamma.
    let mixture = raised(own, given.www) * alphas.x + raised(straight_rgb(result), given.www) * alphas.y;
    return premultiplied(vec4f(mix(own, raised(mixture / max(alpha, 1e-12), 1.0 / given.www), given.rgb), alpha));
}
