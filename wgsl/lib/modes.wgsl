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

// The modes that a draw may meet, as bits: a software adapter works out every one that is left in the shader.
// Twin: mode_bits in plan/blending.py.
override USED_MODES = 0xfffffffu;
const MIXING_BITS = 0x7fffffeu;
const OPERATOR_BIT = 0x8000000u;

fn is_mode(mode: u32, which: u32) -> bool {
    return (USED_MODES & (1u << which)) != 0u && mode == which;
}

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
    var result = s;
    if is_mode(mode, MULTIPLY) { result = b * s; }
    if is_mode(mode, SCREEN) { result = screen(b, s); }
    if is_mode(mode, OVERLAY) { result = hard_light(s, b); }
    if is_mode(mode, DARKEN) { result = min(b, s); }
    if is_mode(mode, LIGHTEN) { result = max(b, s); }
    if is_mode(mode, COLOR_DODGE) { result = color_dodge(b, s); }
    if is_mode(mode, COLOR_BURN) { result = color_burn(b, s); }
    if is_mode(mode, HARD_LIGHT) { result = hard_light(b, s); }
    if is_mode(mode, SOFT_LIGHT) { result = soft_light(b, s); }
    if is_mode(mode, DIFFERENCE) { result = abs(b - s); }
    if is_mode(mode, EXCLUSION) { result = b + s - 2.0 * b * s; }
    if is_mode(mode, HUE) { result = with_luminosity(with_saturation_of(s, b), luminosity(b)); }
    if is_mode(mode, SATURATION) { result = with_luminosity(with_saturation_of(b, s), luminosity(b)); }
    if is_mode(mode, COLOR) { result = with_luminosity(s, luminosity(b)); }
    if is_mode(mode, LUMINOSITY) { result = with_luminosity(b, luminosity(s)); }
    if is_mode(mode, LINEAR_BURN) { result = saturate(b + s - 1.0); }
    if is_mode(mode, LINEAR_DODGE) { result = saturate(b + s); }
    if is_mode(mode, DARKER_COLOR) { result = select(b, s, luminosity(s) < luminosity(b)); }
    if is_mode(mode, LIGHTER_COLOR) { result = select(b, s, luminosity(s) > luminosity(b)); }
    if is_mode(mode, VIVID_LIGHT) {
        let inner = select(color_dodge(b, 2.0 * s - 1.0), color_burn(b, 2.0 * s), s <= vec3f(0.5));
        result = select(inner, round(s), abs(s - 0.5) > vec3f(0.5 - NOISE));
    }
    if is_mode(mode, LINEAR_LIGHT) { result = saturate(b + 2.0 * s - 1.0); }
    if is_mode(mode, PIN_LIGHT) { result = clamp(b, 2.0 * s - 1.0, 2.0 * s); }
    if is_mode(mode, HARD_MIX) { result = step(1.0 + NOISE * sign(0.5 - b), b + s); }
    if is_mode(mode, SUBTRACT) { result = saturate(b - s); }
    if is_mode(mode, DIVIDE) { result = divided(b, s); }
    return result;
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
