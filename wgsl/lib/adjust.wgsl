// Colour steps, on straight sRGB.
// uses: lib/job, lib/color

fn raised(rgb: vec3f, power: vec3f) -> vec3f {
    return select(pow(clamp(rgb, vec3f(1e-30), vec3f(1.0)), power), vec3f(0.0), rgb <= vec3f(0.0));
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

fn adjusted(entry: i32, rgb: vec3f) -> vec3f {
    let at = entry + 1;
    switch kind_of(entry) {
        case STEP_MATRIX: {
            let color = vec4f(rgb, 1.0);
            return vec3f(dot(color, table[at]), dot(color, table[at + 1]), dot(color, table[at + 2]));
        }
        case STEP_LEVELS: {
            let spread = (rgb - table[at].rgb) * table[at + 1].rgb;
            return mix(table[at + 3].rgb, table[at + 4].rgb, raised(spread, table[at + 2].rgb));
        }
        case STEP_EXPOSURE: { return to_srgb(raised(to_linear(rgb) * table[at].x + table[at].y, table[at].zzz)); }
        case STEP_CURVES: { return along_curves(rgb, at); }
        case STEP_HUE: { return with_hue_shifted(rgb, at, entry_after(entry)); }
        default: { return rgb; }
    }
}
