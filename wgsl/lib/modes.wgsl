// The mixing function B(backdrop, source) of each blend mode, on straight colour:
// W3C Compositing and Blending, and Photoshop's further modes. Twin: MODES in plan/blending.py.
// uses: color

const NORMAL = 0u;
const MULTIPLY = 1u;
const SCREEN = 2u;
const OVERLAY = 3u;
const DARKEN = 4u;
const LIGHTEN = 5u;
const COLOR_DODGE = 6u;
const COLOR_BURN = 7u;
const HARD_LIGHT = 8u;
const SOFT_LIGHT = 9u;
const DIFFERENCE = 10u;
const EXCLUSION = 11u;
const HUE = 12u;
const SATURATION = 13u;
const COLOR = 14u;
const LUMINOSITY = 15u;
const DISSOLVE = 16u;
const LINEAR_BURN = 17u;
const LINEAR_DODGE = 18u;
const DARKER_COLOR = 19u;
const LIGHTER_COLOR = 20u;
const VIVID_LIGHT = 21u;
const LINEAR_LIGHT = 22u;
const PIN_LIGHT = 23u;
const HARD_MIX = 24u;
const SUBTRACT = 25u;
const DIVIDE = 26u;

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
    return select(saturate(b / max(s, vec3f(1e-12))), vec3f(0.0), b <= vec3f(NOISE));
}

fn color_dodge(b: vec3f, s: vec3f) -> vec3f {
    return divided(b, 1.0 - s);
}

fn color_burn(b: vec3f, s: vec3f) -> vec3f {
    return 1.0 - divided(1.0 - b, s);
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

fn mixed(mode: u32, b: vec3f, s: vec3f) -> vec3f {
    switch mode {
        case MULTIPLY: { return b * s; }
        case SCREEN: { return screen(b, s); }
        case OVERLAY: { return hard_light(s, b); }
        case DARKEN: { return min(b, s); }
        case LIGHTEN: { return max(b, s); }
        case COLOR_DODGE: { return color_dodge(b, s); }
        case COLOR_BURN: { return color_burn(b, s); }
        case HARD_LIGHT: { return hard_light(b, s); }
        case SOFT_LIGHT: { return soft_light(b, s); }
        case DIFFERENCE: { return abs(b - s); }
        case EXCLUSION: { return b + s - 2.0 * b * s; }
        case HUE: { return with_luminosity(with_saturation_of(s, b), luminosity(b)); }
        case SATURATION: { return with_luminosity(with_saturation_of(b, s), luminosity(b)); }
        case COLOR: { return with_luminosity(s, luminosity(b)); }
        case LUMINOSITY: { return with_luminosity(b, luminosity(s)); }
        case LINEAR_BURN: { return saturate(b + s - 1.0); }
        case LINEAR_DODGE: { return saturate(b + s); }
        case DARKER_COLOR: { return select(b, s, luminosity(s) < luminosity(b)); }
        case LIGHTER_COLOR: { return select(b, s, luminosity(s) > luminosity(b)); }
        case VIVID_LIGHT: {
            let inner = select(color_dodge(b, 2.0 * s - 1.0), color_burn(b, 2.0 * s), s <= vec3f(0.5));
            return select(inner, round(s), abs(s - 0.5) > vec3f(0.5 - NOISE));
        }
        case LINEAR_LIGHT: { return saturate(b + 2.0 * s - 1.0); }
        case PIN_LIGHT: { return clamp(b, 2.0 * s - 1.0, 2.0 * s); }
        case HARD_MIX: { return step(1.0 + NOISE * sign(0.5 - b), b + s); }
        case SUBTRACT: { return saturate(b - s); }
        case DIVIDE: { return divided(b, s); }
        default: { return s; }
    }
}

// In eight modes Photoshop's fill opacity fades the source's colour, towards the one that changes nothing.
// The source's alpha has the fill in it already, so that is taken out again. Twin: FADING in plan/blending.py.
fn mixed_with_fill(mode: u32, b: vec3f, s: vec3f, fill: f32) -> vec3f {
    if fill == 1.0 {
        return mixed(mode, b, s);
    }
    var neutral = 0.0;
    switch mode {
        case COLOR_BURN, LINEAR_BURN: { neutral = 1.0; }
        case VIVID_LIGHT, LINEAR_LIGHT: { neutral = 0.5; }
        default: {}
    }
    var wanted = mixed(mode, b, mix(vec3f(neutral), s, fill));
    if mode == HARD_MIX {
        wanted = saturate((b - fill * (1.0 - s)) / (1.0 - fill));
    }
    return b + (wanted - b) / max(fill, 1e-6);
}
