// The mixing function B(backdrop, source) of each blend mode, on straight colour:
// W3C Compositing and Blending, and Photoshop's further modes.
// uses: lib/types, lib/color

// What rounding leaves of a value that is meant to be exactly 0.
const NOISE = 2e-6;

fn screen(b: vec3f, s: vec3f) -> vec3f {
    return b + s - b * s;
}

fn hard_light(b: vec3f, s: vec3f) -> vec3f {
    return select(screen(b, 2.0 * s - 1.0), 2.0 * b * s, s <= vec3f(0.5));
}

fn soft_light(b: vec3f, s: vec3f) -> vec3f {
    let lifted = select(sqrt(b), ((16.0 * b - 12.0) * b + 4.0) * b, b <= vec3f(0.25));
    return b + (2.0 * s - 1.0) * select(lifted - b, b * (1.0 - b), s <= vec3f(0.5));
}

// Nothing divided by anything is nothing; anything else divided by nothing is everything.
fn divided(b: vec3f, s: vec3f) -> vec3f {
    return select(in_range(b / max(s, vec3f(1e-12))), vec3f(0.0), b <= vec3f(NOISE));
}

fn color_dodge(b: vec3f, s: vec3f) -> vec3f {
    return saturate(divided(b, 1.0 - s));
}

fn color_burn(b: vec3f, s: vec3f) -> vec3f {
    return 1.0 - saturate(divided(1.0 - b, s));
}

fn luminosity(rgb: vec3f) -> f32 {
    return dot(rgb, vec3f(0.3, 0.59, 0.11));
}

// Moves a colour to a luminosity, and towards grey as far as is needed to stay in range.
fn with_luminosity(rgb: vec3f, wanted: f32) -> vec3f {
    let chroma = rgb - luminosity(rgb);
    let room = vec2f(wanted, 1.0 - wanted) / max(vec2f(-least(chroma), most(chroma)), vec2f(1e-12));
    return wanted + chroma * min(1.0, min(room.x, room.y));
}

fn with_saturation_of(rgb: vec3f, other: vec3f) -> vec3f {
    let spread = most(rgb) - least(rgb);
    return (rgb - least(rgb)) * select((most(other) - least(other)) / spread, 0.0, spread <= NOISE);
}

// Each takes its hue and its saturation from one of the two colours, and then its luminosity.
fn recolored(mode: u32, b: vec3f, s: vec3f) -> vec3f {
    var color = select(b, s, mode == HUE || mode == COLOR);
    if mode == HUE || mode == SATURATION {
        color = with_saturation_of(color, select(s, b, mode == HUE));
    }
    return with_luminosity(color, luminosity(select(b, s, mode == LUMINOSITY)));
}

// Unlike burn and dodge by themselves, a black or white source wins.
fn vivid_light(b: vec3f, s: vec3f) -> vec3f {
    let inner = select(color_dodge(b, 2.0 * s - 1.0), color_burn(b, 2.0 * s), s <= vec3f(0.5));
    return select(inner, round(s), abs(s - 0.5) > vec3f(0.5 - NOISE));
}

// The modes that are defined from 0 to 1 only.
fn mixed_within(mode: u32, b: vec3f, s: vec3f) -> vec3f {
    var result = s;
    switch mode {
        case OVERLAY: { result = hard_light(s, b); }
        case COLOR_DODGE: { result = color_dodge(b, s); }
        case COLOR_BURN: { result = color_burn(b, s); }
        case HARD_LIGHT: { result = hard_light(b, s); }
        case SOFT_LIGHT: { result = soft_light(b, s); }
        case EXCLUSION: { result = b + s - 2.0 * b * s; }
        case HUE, SATURATION, COLOR, LUMINOSITY: { result = recolored(mode, b, s); }
        case LINEAR_BURN: { result = saturate(b + s - 1.0); }
        case VIVID_LIGHT: { result = vivid_light(b, s); }
        case LINEAR_LIGHT: { result = saturate(b + 2.0 * s - 1.0); }
        case PIN_LIGHT: { result = clamp(b, 2.0 * s - 1.0, 2.0 * s); }
        case HARD_MIX: { result = step(1.0 + NOISE * sign(0.5 - b), b + s); }
        default: {}
    }
    return result;
}

fn mixed(mode: u32, b: vec3f, s: vec3f) -> vec3f {
    var result = s;
    switch mode {
        case NORMAL: {}
        case MULTIPLY: { result = b * s; }
        case SCREEN: { result = b + s - saturate(b) * saturate(s); }
        case DARKEN: { result = min(b, s); }
        case LIGHTEN: { result = max(b, s); }
        case DIFFERENCE: { result = abs(b - s); }
        case LINEAR_DODGE: { result = in_range(b + s); }
        case SUBTRACT: { result = in_range(b - s); }
        case DIVIDE: { result = divided(b, s); }
        case DARKER_COLOR: { result = select(b, s, luminosity(s) < luminosity(b)); }
        case LIGHTER_COLOR: { result = select(b, s, luminosity(s) > luminosity(b)); }
        default: { result = mixed_within(mode, saturate(b), saturate(s)); }
    }
    return result;
}

fn neutral_of(mode: u32) -> f32 {
    switch mode {
        case COLOR_BURN, LINEAR_BURN: { return 1.0; }
        case VIVID_LIGHT, LINEAR_LIGHT: { return 0.5; }
        case COLOR_DODGE, LINEAR_DODGE, DIFFERENCE, HARD_MIX: { return 0.0; }
        default: { return -1.0; }
    }
}

// In eight modes Photoshop's fill opacity fades the source's colour, towards the one that changes nothing.
// The source's alpha has the fill in it already, so that is taken out again.
fn mixed_with_fill(mode: u32, b: vec3f, s: vec3f, fill: f32) -> vec3f {
    let neutral = neutral_of(mode);
    let fades = fill < 1.0 && neutral >= 0.0;
    var faded = s;
    if fades {
        faded = mix(vec3f(neutral), s, fill);
    }
    let wanted = mixed(mode, b, faded);
    if fades {
        let softened = saturate((b - fill * (1.0 - s)) / (1.0 - fill));
        return b + (select(wanted, softened, mode == HARD_MIX) - b) / max(fill, 1e-6);
    }
    return wanted;
}
