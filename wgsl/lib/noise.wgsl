// A sensor's noise. Shot noise grows as the root of the light, which in sRGB is about the same at every level.

// Jarzynski and Olano's pcg4d.
fn hashed(key: vec4u) -> vec4u {
    let words = stirred(key * 1664525u + 1013904223u);
    return stirred(words ^ (words >> vec4u(16u)));
}

fn stirred(words: vec4u) -> vec4u {
    let x = words.x + words.y * words.w;
    let y = words.y + words.z * x;
    let z = words.z + x * y;
    return vec4u(x, y, z, words.w + y * z);
}

// With a standard deviation of 1. Each channel is the sum of eight random bytes, which is near enough to a Gaussian and
// the same on every device. The channels share four of them, as after demosaicing.
fn sensor_noise(canvas_px: vec2i, seed: vec2u) -> vec3f {
    let words = hashed(vec4u(vec2u(canvas_px), seed));
    let pairs = (words & vec4u(0xff00ffu)) + ((words >> vec4u(8u)) & vec4u(0xff00ffu));
    let sums = vec4i((pairs & vec4u(0xffffu)) + (pairs >> vec4u(16u)));
    return vec3f(sums.rgb + sums.a - 4 * 255) * inverseSqrt(8.0 * 65535.0 / 12.0);
}
