// Puts a premultiplied source onto a premultiplied backdrop. Twin: MODES in plan/blending.py.
// uses: draw, color, modes

const SOURCE_IN = 27u;
const SOURCE_OUT = 28u;
const SOURCE_ATOP = 29u;
const DESTINATION_OVER = 30u;
const DESTINATION_IN = 31u;
const DESTINATION_OUT = 32u;
const DESTINATION_ATOP = 33u;
const XOR = 34u;
const LIGHTER = 35u;
const COPY = 36u;
const PASS_THROUGH = 37u;
const BLEND_FUNC = 38u;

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

// A number in (0, 1) that depends on the pixel alone. Twin of its period: _ORIGIN_STEP in plan/stage.py.
fn noise(px: vec2f) -> f32 {
    let cell = bitcast<vec2u>(vec2i(floor(px))) & vec2u(0x7fffu);
    var bits = cell.x * 0x9e3779b1u + cell.y * 0x85ebca77u;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13u)) * 0x297a2d39u;
    return (f32(bits >> 22u) + 0.5) / 1024.0;
}

// In the order of BlendFactor in scene/state.py.
fn blend_factor(name: f32, source: vec4f, behind: vec4f) -> vec4f {
    switch u32(name) {
        case 1u: { return vec4f(1.0); }
        case 2u: { return source; }
        case 3u: { return 1.0 - source; }
        case 4u: { return source.aaaa; }
        case 5u: { return 1.0 - source.aaaa; }
        case 6u: { return behind; }
        case 7u: { return 1.0 - behind; }
        case 8u: { return behind.aaaa; }
        case 9u: { return 1.0 - behind.aaaa; }
        case 10u: { return vec4f(vec3f(min(source.a, 1.0 - behind.a)), 1.0); }
        case 11u: { return params.blend_constant; }
        case 12u: { return 1.0 - params.blend_constant; }
        default: { return vec4f(0.0); }
    }
}

// The fixed-function equation, worked here because a float target would not clamp it.
// `func` is (source factor, backdrop factor, operation), the last in the order of BlendOperation.
fn blend_equation(func: vec4f, source: vec4f, behind: vec4f) -> vec4f {
    let s = source * blend_factor(func.x, source, behind);
    let b = behind * blend_factor(func.y, source, behind);
    switch u32(func.z) {
        case 1u: { return s - b; }
        case 2u: { return b - s; }
        case 3u: { return min(source, behind); }
        case 4u: { return max(source, behind); }
        default: { return s + b; }
    }
}

fn composited(mode: u32, color: vec4f, behind: vec4f, px: vec2f, fill: f32) -> vec4f {
    var source = color;
    if is_mode(mode, DISSOLVE) {
        source = vec4f(straight_rgb(color), 1.0) * f32(noise(px) < color.a);
    }
    if (USED_MODES & MIXING_BITS) != 0u && mode > NORMAL && mode < SOURCE_IN {
        let blend = mixed_with_fill(mode, straight_rgb(behind), straight_rgb(source), fill);
        source = vec4f(mix(source.rgb, blend * source.a, behind.a), source.a);
    }
    let share = shares(select(NORMAL, mode, (USED_MODES & OPERATOR_BIT) != 0u), source.a, behind.a);
    return saturate(source * share.x + behind * share.y);
}
