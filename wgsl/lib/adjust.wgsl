// Colour steps, on straight sRGB. Twin: plan/effects/adjust.py, which lays them out in the table.
// uses: draw, color

// The kinds of step that the draw has, as bits. A software adapter runs both sides of every branch.
override ADJUST = 0u;

const MATRIX_STEP = 1u;
const LEVELS_STEP = 2u;
const EXPOSURE_STEP = 4u;
const CURVES_STEP = 8u;
const HUE_STEP = 16u;

fn is_step(kind: u32, step: vec4f) -> bool {
    return (ADJUST & kind) != 0u && u32(step.x) == kind;
}

fn raised(rgb: vec3f, power: vec3f) -> vec3f {
    return select(pow(clamp(rgb, vec3f(1e-30), vec3f(1.0)), power), vec3f(0.0), rgb <= vec3f(0.0));
}

fn along_curves(rgb: vec3f, at: u32) -> vec3f {
    let level = rgb * 255.0;
    let below = min(floor(level), vec3f(254.0));
    let rows = at + vec3u(below);
    let low = vec3f(row(rows.r).r, row(rows.g).g, row(rows.b).b);
    let high = vec3f(row(rows.r + 1u).r, row(rows.g + 1u).g, row(rows.b + 1u).b);
    return mix(low, high, level - below);
}

// In turns from red.
fn hue_of(rgb: vec3f) -> f32 {
    let top = most(rgb);
    let sixths = (rgb.gbr - rgb.brg) / max(top - least(rgb), 1e-9) + vec3f(0.0, 2.0, 4.0);
    return select(select(sixths.b, sixths.g, rgb.g == top), sixths.r, rgb.r == top) / 6.0;
}

// Photoshop's Hue/Saturation, in HSL.
fn with_hue_shifted(given: vec3f, at: u32, end: u32) -> vec3f {
    let overall = row(at);
    let hue = hue_of(given);
    var shifts = vec3f(overall.x, 1.0, 0.0);
    for (var next = at + 1u; next < end; next += 2u) {
        let range = row(next);
        let into = fract(hue - range.x);
        let share = min((into + 1e-7) / max(range.y, 1e-9), (range.w - into) / max(range.w - range.z, 1e-9));
        shifts += row(next + 1u).xyz * saturate(share);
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

// Each step is a row of (kind, number of rows that follow), and those rows.
fn adjusted(color: vec4f) -> vec4f {
    var rgb = straight_rgb(color);
    var at = u32(params.steps.x);
    while at < u32(params.steps.x + params.steps.y) {
        let step = row(at);
        at += 1u;
        if is_step(MATRIX_STEP, step) {
            rgb = vec4f(rgb, 1.0) * mat3x4f(row(at), row(at + 1u), row(at + 2u));
        }
        if is_step(LEVELS_STEP, step) {
            let spread = (rgb - row(at).rgb) * row(at + 1u).rgb;
            rgb = mix(row(at + 3u).rgb, row(at + 4u).rgb, raised(spread, row(at + 2u).rgb));
        }
        if is_step(EXPOSURE_STEP, step) {
            rgb = to_srgb(raised(to_linear(rgb) * row(at).x + row(at).y, row(at).zzz));
        }
        if is_step(CURVES_STEP, step) {
            rgb = along_curves(rgb, at);
        }
        if is_step(HUE_STEP, step) {
            rgb = with_hue_shifted(rgb, at, at + u32(step.y));
        }
        rgb = saturate(rgb);
        at += u32(step.y);
    }
    return premultiplied(vec4f(rgb, color.a));
}
