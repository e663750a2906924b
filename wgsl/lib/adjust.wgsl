// Colour steps, on straight sRGB.
// uses: lib/bindings, lib/color, lib/modes

// The entry has two values for each stop: where the ramp to it starts with that ramp's slope, and its colour.
fn gradient_at(entry: i32, along: f32) -> vec4f {
    var color = table[entry + 2];
    for (var at = entry + 3; at < entry_after(entry); at += 2) {
        color = mix(color, table[at + 1], saturate((along - table[at].x) * table[at].y));
    }
    return color;
}

fn along_curves(rgb: vec3f, at: i32) -> vec3f {
    let level = rgb * 255.0;
    let below = min(floor(level), vec3f(254.0));
    let lines = at + vec3i(below);
    let low = vec3f(table[lines.r].r, table[lines.g].g, table[lines.b].b);
    let high = vec3f(table[lines.r + 1].r, table[lines.g + 1].g, table[lines.b + 1].b);
    return mix(low, high, level - below);
}

// In turns from red.
fn hue_of(rgb: vec3f) -> f32 {
    let top = most(rgb);
    let sixths = (rgb.gbr - rgb.brg) / max(top - least(rgb), 1e-9) + vec3f(0.0, 2.0, 4.0);
    return select(select(sixths.b, sixths.g, rgb.g == top), sixths.r, rgb.r == top) / 6.0;
}

// Photoshop's Hue/Saturation, in HSL.
fn with_hue_shifted(given: vec3f, at: i32, end: i32) -> vec3f {
    let overall = table[at];
    let hue = hue_of(given);
    var shifts = vec3f(overall.x, 1.0, 0.0);
    for (var next = at + 1; next < end; next += 2) {
        let range = table[next];
        let into = fract(hue - range.x);
        let share = min((into + 1e-7) / max(range.y, 1e-9), (range.w - into) / max(range.w - range.z, 1e-9));
        shifts += table[next + 1].xyz * saturate(share);
    }
    let lifted = mix(given, vec3f(f32(overall.z > 0.0)), abs(overall.z));
    let rgb = mix(lifted, vec3f(select(least(lifted), most(lifted), shifts.z > 0.0)), min(abs(shifts.z), 1.0));
    let lightness = (least(rgb) + most(rgb)) / 2.0;
    let room = 1.0 - abs(2.0 * lightness - 1.0);
    let colorize = overall.w > 0.0;
    let chroma = select((most(rgb) - least(rgb)) * max(shifts.y, 0.0), room, colorize) * overall.y;
    let turns = shifts.x + select(hue, 0.0, colorize) + vec3f(0.0, 2.0, 1.0) / 3.0;
    return lightness + min(chroma, room) * (saturate(abs(fract(turns) * 6.0 - 3.0) - 1.0) - 0.5);
}

// How much red, green and blue a colour holds beyond the other two. Of its negative, that is cyan, magenta and yellow.
fn pure_parts(rgb: vec3f) -> vec3f {
    return max(rgb - max(rgb.gbr, rgb.brg), vec3f(0.0));
}

fn with_vibrance(rgb: vec3f, given: vec4f) -> vec3f {
    let light = to_linear(rgb);
    let saturation = 1.0 - least(light) / max(most(light), 1e-9);
    let vivid = mix(vec3f(most(light)), light, 1.0 + given.x * (1.0 - saturation * given.y));
    return to_srgb(saturate(mix(vec3f(dot(vivid, vec3f(0.288, 0.712, 0.0))), vivid, given.z)));
}

// The entry has two values for each range: a change, with whether it is relative, and which of the shares it goes by.
fn with_inks_changed(rgb: vec3f, at: i32, end: i32) -> vec3f {
    let neutral = 1.0 - abs(most(rgb) - 0.5) - abs(least(rgb) - 0.5);
    let tones = vec3f(2.0 * least(rgb) - 1.0, neutral, 1.0 - 2.0 * most(rgb));
    var result = rgb;
    for (var next = at; next < end; next += 2) {
        let chosen = table[next + 1];
        let shares = select(pure_parts(rgb * chosen.w), saturate(tones), chosen.w == 0.0);
        result += clamp(table[next].rgb * (1.0 - rgb * table[next].w), -rgb, 1.0 - rgb) * dot(shares, chosen.xyz);
    }
    return result;
}

// Tetrahedral interpolation in a cube whose side is the entry's first value. Red runs fastest.
fn looked_up(rgb: vec3f, at: i32) -> vec3f {
    let side = table[at].x;
    let corner = min(floor(rgb * (side - 1.0)), vec3f(side - 2.0));
    let into = rgb * (side - 1.0) - corner;
    let strides = vec3f(1.0, side, side * side);
    let first = at + 1 + i32(dot(corner, strides));
    let last = first + i32(1.0 + side + side * side);
    let furthest = i32(select(select(strides.z, strides.y, into.y == most(into)), strides.x, into.x == most(into)));
    let nearest = i32(select(select(strides.x, strides.y, into.y == least(into)), strides.z, into.z == least(into)));
    let middle = into.x + into.y + into.z - most(into) - least(into);
    return table[first].rgb * (1.0 - most(into)) + table[first + furthest].rgb * (most(into) - middle)
        + table[last - nearest].rgb * (middle - least(into)) + table[last].rgb * least(into);
}

// The steps that are defined from 0 to 1 only.
fn adjusted_within(entry: i32, rgb: vec3f) -> vec3f {
    let at = entry + 1;
    switch kind_of(entry) {
        case STEP_LEVELS: {
            let spread = (rgb - table[at].rgb) * table[at + 1].rgb;
            return mix(table[at + 3].rgb, table[at + 4].rgb, raised(saturate(spread), table[at + 2].rgb));
        }
        case STEP_CURVES: { return along_curves(rgb, at); }
        case STEP_HUE: { return with_hue_shifted(rgb, at, entry_after(entry)); }
        case STEP_GRADIENT_MAP: {
            let mapped = gradient_at(entry, luminosity(rgb));
            return mapped.rgb + rgb * (1.0 - mapped.a);
        }
        case STEP_VIBRANCE: { return with_vibrance(rgb, table[at]); }
        case STEP_SELECTIVE_COLOR: { return with_inks_changed(rgb, at, entry_after(entry)); }
        case STEP_PHOTO_FILTER: {
            let light = to_linear(rgb);
            let passed = vec3f(dot(light, table[at].rgb), dot(light, table[at + 1].rgb), dot(light, table[at + 2].rgb));
            let filtered = to_srgb(saturate(passed));
            return mix(filtered, with_luminosity(filtered, luminosity(rgb)), table[at].w);
        }
        case STEP_BLACK_AND_WHITE: {
            let grey = least(rgb) + dot(pure_parts(rgb), table[at].rgb) + dot(pure_parts(-rgb), table[at + 1].rgb);
            return with_luminosity(table[at + 2].rgb, saturate(grey));
        }
        case STEP_LOOKUP: { return looked_up(rgb, at); }
        default: { return rgb; }
    }
}

// docs/light.md says what each step does outside 0 to 1.
fn adjusted(entry: i32, rgb: vec3f) -> vec3f {
    let at = entry + 1;
    let kind = kind_of(entry);
    if kind == STEP_MATRIX {
        let color = vec4f(rgb, 1.0);
        return vec3f(dot(color, table[at]), dot(color, table[at + 1]), dot(color, table[at + 2]));
    }
    if kind == STEP_EXPOSURE {
        return to_srgb(raised(to_linear(rgb) * table[at].x + table[at].y, table[at].zzz));
    }
    let is_by_channel = kind == STEP_LEVELS || kind == STEP_CURVES;
    let gain = select(max(most(rgb), 1.0), 1.0, is_by_channel || kind == STEP_GRADIENT_MAP || kind == STEP_LOOKUP);
    let within = saturate(rgb * (1.0 / gain));
    return saturate(adjusted_within(entry, within)) * gain + (rgb - within) * f32(is_by_channel);
}
