// What the levels of a lens's pyramid hold, and how that is summed: see filters/lens.
// uses: lib/sampling

// Of a part of a texel, or of an aperture.
struct Light {
    // Linear and premultiplied. These two are in units of 1 / FULL.
    rgb: vec3f,
    // Alpha and its square.
    alphas: vec2f,
    share: f32,
}

// A sum holds each value times its share.
fn plus(sum: Light, light: Light, weight: f32) -> Light {
    let share = light.share * weight;
    return Light(sum.rgb + light.rgb * share, sum.alphas + light.alphas * share, sum.share + share);
}

fn times(sum: Light, gain: f32) -> Light { return Light(sum.rgb * gain, sum.alphas * gain, sum.share * gain); }

fn both(sum: Light, other: Light) -> Light {
    return Light(sum.rgb + other.rgb, sum.alphas + other.alphas, sum.share + other.share);
}

// For sums whose whole share is 1.
fn laid_over(sum: Light, behind: Light) -> Light { return both(sum, times(behind, saturate(1.0 - sum.share))); }

// As a texel holds it, whose whole share is FULL. The least share still counts.
fn mean_of(sum: Light, whole: f32) -> Light {
    let gain = 1.0 / max(sum.share, 1e-20);
    return Light(sum.rgb * gain, sum.alphas * gain, ceil(sum.share * (FULL / whole)));
}

struct Sample {
    light: Light,
    radius: f32,
}

// Reads are most of the cost, so a word holds two values: red and green, blue and alpha, and the share with the upper
// half of the radius's bits. Only where alpha's square is needed is there a fourth plane for it. A picture in floats
// has its colours again in three more.
const COLOR_PLANES = 4;
const FULL = 65535.0;
const UPPER_HALF = 0xffff0000u;

fn packed(values: vec2f) -> u32 {
    let halves = bitcast<vec2u>(min(values, vec2f(FULL)) + 8388608.0);
    return (halves.x & 0xffffu) | (halves.y << 16u);
}

fn write_sample(px: vec2i, light: Light, radius: f32) {
    if in_rect(px, config.rect) {
        let at = index_in(config.output, px);
        let plane = config.output.plane;
        write_output(at, packed(light.rgb.rg));
        write_output(at + plane, packed(vec2f(light.rgb.b, light.alphas.x)));
        write_output(at + 2 * plane, packed(vec2f(light.share, 0.0)) | (bitcast<u32>(radius) & UPPER_HALF));
        if config.output.planes > 3 {
            write_output(at + 3 * plane, bitcast<u32>(light.alphas.y));
        }
        if config.output.planes > COLOR_PLANES {
            write_plane(px, COLOR_PLANES, light.rgb.r);
            write_plane(px, COLOR_PLANES + 1, light.rgb.g);
            write_plane(px, COLOR_PLANES + 2, light.rgb.b);
        }
    }
}

fn unpacked(words: vec4u) -> Sample {
    let low = vec3f(vec3i(words.xyz & vec3u(0xffffu)));
    let high = vec2f(vec2i(words.xy >> vec2u(16u)));
    let light = Light(vec3f(low.x, high.x, low.y), vec2f(high.y, bitcast<f32>(words.w)), low.z);
    return Sample(light, bitcast<f32>(words.z & UPPER_HALF));
}

fn with_floats(sample: Sample, texture: i32, at: i32) -> Sample {
    var exact = sample;
    if textures[texture].planes > COLOR_PLANES {
        let plane = textures[texture].plane;
        let first = at + COLOR_PLANES * plane;
        let words = vec3u(texel(texture, first), texel(texture, first + plane), texel(texture, first + 2 * plane));
        exact.light.rgb = bitcast<vec3f>(words);
    }
    return exact;
}

// Of texture 1.
fn sample_at(at: i32) -> Sample {
    let plane = textures[1].plane;
    var words = vec4u(texel(1, at), texel(1, at + plane), texel(1, at + 2 * plane), 0u);
    if textures[1].planes > 3 {
        words.w = texel(1, at + 3 * plane);
    }
    return with_floats(unpacked(words), 1, at);
}

// A texel and the next.
struct Pair {
    left: Sample,
    right: Sample,
}

// Without the loop, LLVM would share the planes' permutations, and then take them a lane at a time.
fn pair_at(texture: i32, at: i32) -> Pair {
    var left = vec4u(0u);
    var right = vec4u(0u);
    for (var plane = min(textures[texture].planes, COLOR_PLANES) - 1; plane >= 0; plane--) {
        let words = two_texels(texture, at + plane * textures[texture].plane);
        left = vec4u(words.x, left.xyz);
        right = vec4u(words.y, right.xyz);
    }
    return Pair(with_floats(unpacked(left), texture, at), with_floats(unpacked(right), texture, at + 1));
}

// A bilinear read of a level whose texels are `side` times as wide, as a sum whose whole share is 1. Each level reaches
// far enough that no read leaves it.
fn magnified(texture: i32, px: vec2i, side: f32) -> Light {
    let point = (vec2f(px) + 0.5) * (1.0 / side) - 0.5;
    let at = index_in(textures[texture], vec2i(floor(point)));
    let weights = weights_of(fract(point)) * (1.0 / FULL);
    let upper = pair_at(texture, at);
    let lower = pair_at(texture, at + textures[texture].stride);
    let sum = plus(plus(Light(), upper.left.light, weights.x), upper.right.light, weights.y);
    return plus(plus(sum, lower.left.light, weights.z), lower.right.light, weights.w);
}
