// The built-in functions that are no single instruction. One that takes and gives f32 alone serves vectors too.

fn saturate(x: f32) -> f32 { return clamp(x, 0.0, 1.0); }
fn fract(x: f32) -> f32 { return x - floor(x); }
fn sign(x: f32) -> f32 { return f32(x > 0.0) - f32(x < 0.0); }
fn step(edge: f32, x: f32) -> f32 { return f32(edge <= x); }
fn mix(start: f32, end: f32, along: f32) -> f32 { return start + (end - start) * along; }
fn inverseSqrt(x: f32) -> f32 { return 1.0 / sqrt(x); }
fn pow(base: f32, power: f32) -> f32 { return exp2(power * log2(base)); }

// The whole part goes into the exponent's bits, and the rest into Taylor's series.
fn exp2(x: f32) -> f32 {
    let bounded = clamp(x, -126.0, 127.0);
    let whole = round(bounded);
    let t = (bounded - whole) * 0.69314718;
    let tail = 1.0 / 24.0 + t * (1.0 / 120.0 + t * (1.0 / 720.0));
    let series = 1.0 + t * (1.0 + t * (0.5 + t * (1.0 / 6.0 + t * tail)));
    return series * bitcast<f32>((i32(whole) + 127) << 23u);
}

// The mantissa is taken between √½ and √2, where the series of artanh is short.
fn log2(x: f32) -> f32 {
    let exponent = (bitcast<i32>(x) - 0x3f3504f3) >> 23u;
    let mantissa = bitcast<f32>(bitcast<i32>(x) - (exponent << 23u));
    let t = (mantissa - 1.0) / (mantissa + 1.0);
    let s = t * t;
    return f32(exponent) + 2.88539008 * t * (1.0 + s * (1.0 / 3.0 + s * (0.2 + s * (1.0 / 7.0))));
}

// Within the first octant the angle is halved, which makes the series short.
fn atan2(y: f32, x: f32) -> f32 {
    let slope = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-37);
    let t = slope / (1.0 + sqrt(1.0 + slope * slope));
    let s = t * t;
    let octant = 2.0 * t * (1.0 - s * (1.0 / 3.0 - s * (0.2 - s * (1.0 / 7.0 - s * (1.0 / 9.0 - s * (1.0 / 11.0))))));
    let quadrant = select(octant, 1.57079633 - octant, abs(y) > abs(x));
    return select(quadrant, 3.14159265 - quadrant, x < 0.0) * select(1.0, -1.0, y < 0.0);
}

// Adding 2²³ rounds a float to a whole number, and leaves that in its lowest bits.
fn pack4x8unorm(fractions: vec4f) -> u32 {
    let bytes = bitcast<vec4u>(saturate(fractions) * 255.0 + 8388608.0) << vec4u(0u, 8u, 16u, 24u);
    return (bytes.x & 255u) | bytes.y | bytes.z | bytes.w;
}
