// A round blur whose radius follows depth. A radius has a sign here, and is below zero in front of the focus.
//
// The radii are cut into bands, and each band is gathered on a level of a pyramid where its discs are a few texels
// wide. A sample is spread evenly over its own disc. The band around the focus stays at full size. A band behind the
// focus is divided by how much of its disc is not hidden by nearer ones, so it goes on behind them and takes none of
// their colour. The bands in front of the focus add up to a veil over the rest.
//
// Texture 2 has the least and the greatest depth around each tile, which says how many taps it needs, if any.
// uses: lib/sampling, filters/aperture

const PI = 3.14159265;
// A disc of no greater radius lies within its own texel.
const SHARP = 0.5;
const FIRST_TAP = 6;

// The table. The lens is its blur, its focus, and the depth beyond which all is left out.
fn radius_at(depth: f32) -> f32 {
    let radius = table[1].x * (min(depth, table[1].z) - table[1].y);
    return bitcast<f32>((bitcast<u32>(radius) + 0x8000u) & UPPER_HALF);
}
// A band has the radii above the first, up to the second. So does the range that a tile must touch to be worked on.
fn band() -> vec2f { return table[2].xy; }
fn wanted_radii() -> vec2f { return table[2].zw; }
// The least and the greatest radius that is drawn.
fn drawn_radii() -> vec2f { return table[3].xy; }
fn in_texels(radius: f32) -> f32 { return radius * table[3].z + table[3].w; }
// The texels of texture 1 that count.
fn known_rect() -> vec4i { return vec4i(table[4]); }
// Where the output's texel (0, 0) lies on the grid that the pyramid is laid out on.
fn grid_offset() -> vec2i { return vec2i(table[5].xy); }

fn is_within(radius: f32, range: vec2f) -> bool { return radius > range.x && radius <= range.y; }

// Of a part of a texel, or of an aperture.
struct Light {
    // Linear and premultiplied.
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

fn laid_over(sum: Light, behind: Light) -> Light { return both(sum, times(behind, 1.0 - sum.share)); }

fn mean_of(sum: Light) -> Light {
    let gain = 1.0 / max(sum.share, 1e-20);
    return Light(sum.rgb * gain, sum.alphas * gain, sum.share);
}

struct Sample {
    light: Light,
    radius: f32,
}

// Reads are most of the cost, so a word holds two values: red and green, blue and alpha, and the share with the upper
// half of the radius's bits. Only an output that needs alpha's square has a fourth plane for it.
const FULL = 65535.0;
const UPPER_HALF = 0xffff0000u;

fn packed(values: vec2f) -> u32 {
    let halves = bitcast<vec2u>(clamp(values, vec2f(0.0), vec2f(FULL)) + 8388608.0);
    return (halves.x & 0xffffu) | (halves.y << 16u);
}

fn write_sample(px: vec2i, light: Light, radius: f32) {
    let shares = packed(vec2f(light.share, 0.0)) | (bitcast<u32>(radius) & UPPER_HALF);
    let words = vec3u(packed(light.rgb.rg), packed(vec2f(light.rgb.b, light.alphas.x)), shares);
    if in_rect(px, config.rect) {
        let at = index_in(config.output, px);
        write_output(at, words.x);
        write_output(at + config.output.plane, words.y);
        write_output(at + 2 * config.output.plane, words.z);
        if config.output.planes > 3 {
            write_output(at + 3 * config.output.plane, bitcast<u32>(light.alphas.y));
        }
    }
}

// Its light is in units of 1 / FULL.
fn unpacked(words: vec4u) -> Sample {
    let low = vec3f(vec3i(words.xyz & vec3u(0xffffu)));
    let high = vec2f(vec2i(words.xy >> vec2u(16u)));
    let light = Light(vec3f(low.x, high.x, low.y), vec2f(high.y, bitcast<f32>(words.w)), low.z);
    return Sample(light, bitcast<f32>(words.z & UPPER_HALF));
}

fn sample_at(at: i32) -> Sample {
    let plane = textures[1].plane;
    var words = vec4u(texel(1, at), texel(1, at + plane), texel(1, at + 2 * plane), 0u);
    if textures[1].planes > 3 {
        words.w = texel(1, at + 3 * plane);
    }
    return unpacked(words);
}

// A texel and the next.
struct Pair {
    left: Sample,
    right: Sample,
}

fn pair_at(texture: i32, at: i32) -> Pair {
    var left = vec4u(0u);
    var right = vec4u(0u);
    for (var plane = textures[texture].planes - 1; plane >= 0; plane--) {
        let words = two_texels(texture, at + plane * textures[texture].plane);
        left = vec4u(words.x, left.xyz);
        right = vec4u(words.y, right.xyz);
    }
    return Pair(unpacked(left), unpacked(right));
}

// A bilinear read of a level whose texels are `side` times as wide, as a sum whose whole share is 1. A side of 0
// stands for no level. Each level reaches far enough that no read leaves it.
fn magnified(texture: i32, px: vec2i, side: f32) -> Light {
    var sum = Light();
    if side > 0.0 {
        let point = (vec2f(px + grid_offset()) + 0.5) * (1.0 / side) - 0.5;
        let at = index_in(textures[texture], vec2i(floor(point)));
        let weights = weights_of(fract(point)) * (1.0 / FULL);
        let upper = pair_at(texture, at);
        let lower = pair_at(texture, at + textures[texture].stride);
        sum = plus(plus(sum, upper.left.light, weights.x), upper.right.light, weights.y);
        sum = plus(plus(sum, lower.left.light, weights.z), lower.right.light, weights.w);
    }
    return sum;
}

// A processor foresees reads along rows, and not from tile to tile. So the workgroups take their band row by row.
struct Place {
    px: vec2i,
    tile: vec2i,
}

fn place_of(group: vec3u, local: vec3u) -> Place {
    let across = u32(config.rect.z - first_px().x + TILE - 1) / u32(TILE);
    let n = group.x * u32(TILE) + local.y;
    let tile = first_px() / TILE + vec2i(vec2u(n % across, group.y));
    return Place(tile * TILE + vec2i(vec2u(local.x, n / across)), tile);
}

fn radii_around(tile: vec2i) -> vec2f {
    return vec2f(radius_at(plane_at(2, 0, tile)), radius_at(plane_at(2, 1, tile)));
}

fn is_wanted(radii: vec2f) -> bool { return radii.y > wanted_radii().x && radii.x <= wanted_radii().y; }

// The share of a pixel that lies beyond a depth. A step between pixels stays a step, as in `sampled_depth`.
fn beyond(px: vec2i, cut: f32) -> f32 {
    let own = alpha_at(2, px);
    let before = own - vec2f(alpha_at(2, px - vec2i(1, 0)), alpha_at(2, px - vec2i(0, 1)));
    let after = vec2f(alpha_at(2, px + vec2i(1, 0)), alpha_at(2, px + vec2i(0, 1))) - own;
    let slopes = clamp(after, min(before, vec2f(0.0)), max(before, vec2f(0.0)));
    return saturate(0.5 + (own - cut + 1e-7) / max(length(slopes), 1e-9));
}

// The foot of the pyramid. Texture 1 is the picture in eight bits, and texture 2 has its depths at each pixel.
@compute @workgroup_size(TILE, TILE)
fn lens_samples(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let px = place_of(group, local).px;
    let color = channels(word_at(1, 0, px)) * (1.0 / 255.0);
    var alpha = color.a * FULL;
    if table[1].z <= 1.0 {
        alpha *= 1.0 - beyond(px, table[1].z);
    }
    let light = Light(to_linear(color.rgb) * alpha, alpha * vec2f(1.0, color.a), FULL * f32(in_rect(px, known_rect())));
    write_sample(px, light, radius_at(plane_at(2, 0, px)));
}

fn with_part(block: Sample, part: Sample) -> Sample {
    let counts = is_within(part.radius, band()) && part.light.share > 0.0;
    return Sample(plus(block.light, part.light, f32(counts)), select(block.radius, min(block.radius, part.radius), counts));
}

// The mean of the band's samples in each block of `params.x` texels a side, with the radius of the nearest. The edge of
// what is known goes on beyond it.
@compute @workgroup_size(TILE, TILE)
fn shrink_samples(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let place = place_of(group, local);
    let side = i32(config.params.x);
    var block = Sample(Light(), 1e9);
    if is_wanted(radii_around(place.tile)) {
        let corner = place.px * side - grid_offset();
        for (var y = 0; y < side; y++) {
            for (var x = 0; x < side; x += 2) {
                let px = max(min(corner + vec2i(x, y), known_rect().zw - vec2i(2, 1)), known_rect().xy);
                let pair = pair_at(1, index_in(textures[1], px));
                block = with_part(with_part(block, pair.left), pair.right);
            }
        }
    }
    var mean = mean_of(block.light);
    mean.share = ceil(mean.share / f32(side * side));
    write_sample(place.px, mean, block.radius);
}

// The table lists a quarter of the taps from the middle outwards, each with the radius at which a disc first touches
// it. From there, the disc's share of the texel grows to 1 within one more texel.
fn tap_offset(tap: i32, turn: i32) -> i32 {
    let first = vec2i(table[tap].xy);
    let offset = select(first, vec2i(-first.y, first.x), (turn & 1) == 1) * (1 - (turn & 2));
    return offset.y * textures[1].stride + offset.x;
}

// What a tap gets of a sample that is spread over so many texels each way, times π.
fn spread(radius: f32, touch: f32) -> f32 { return saturate(radius - touch) / (radius * radius); }

// The samples of the band, and the weight of those together with the ones behind it.
struct Gathered {
    sum: Light,
    seen: f32,
}

fn with_sample(so_far: Gathered, sample: Sample, touch: f32, limits: vec2f) -> Gathered {
    let weight = spread(in_texels(clamp(sample.radius, limits.x, limits.y)), touch);
    let own = select(0.0, weight, is_within(sample.radius, band()));
    return Gathered(plus(so_far.sum, sample.light, own), so_far.seen + sample.light.share * weight);
}

// Each sample's radius is kept within `limits`.
fn gathered(at: i32, radii: vec2f, limits: vec2f) -> Gathered {
    let drawn = clamp(radii, drawn_radii().xx, drawn_radii().yy);
    let reach = max(in_texels(drawn.x), in_texels(drawn.y));
    var so_far = with_sample(Gathered(), sample_at(at), -1.0, limits);
    for (var tap = FIRST_TAP; table[tap].z < reach; tap++) {
        for (var turn = 0; turn < 4; turn++) {
            so_far = with_sample(so_far, sample_at(at + tap_offset(tap, turn)), table[tap].z, limits);
        }
    }
    return so_far;
}

// A band behind the focus, over the farther ones in texture 3. No sample spreads further onto a nearer one than that
// one's own radius. Where nearer bands hide this one, its samples spread by at least the radius `params.x`.
@compute @workgroup_size(TILE, TILE)
fn gather_far(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let place = place_of(group, local);
    let radii = radii_around(place.tile);
    var sum = Light();
    if is_wanted(radii) {
        let at = index_in(textures[1], place.px);
        let own = sample_at(at);
        var limits = vec2f(drawn_radii().x, clamp(own.radius, drawn_radii().x, drawn_radii().y));
        limits.x = select(limits.x, config.params.x, own.light.share == 0.0);
        let found = gathered(at, max(radii, config.params.xx), limits);
        sum = times(found.sum, 1.0 / max(found.seen, 1e-20));
    }
    if sum.share < OPAQUE_SHARE {
        sum = laid_over(sum, magnified(3, place.px, config.params.y));
    }
    write_sum(place.px, sum);
}

const OPAQUE_SHARE = 0.9999;

fn write_sum(px: vec2i, sum: Light) {
    var mean = mean_of(sum);
    mean.share *= FULL;
    write_sample(px, mean, 0.0);
}

// A band in front of the focus, added to the nearer ones in texture 3.
@compute @workgroup_size(TILE, TILE)
fn gather_near(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let place = place_of(group, local);
    let radii = radii_around(place.tile);
    var sum = magnified(3, place.px, config.params.y);
    if is_wanted(radii) {
        let found = gathered(index_in(textures[1], place.px), radii, drawn_radii());
        sum = both(sum, times(found.sum, 1.0 / (PI * FULL)));
    }
    write_sum(place.px, sum);
}

// Around the focus, a pixel has a disc of its own, and nearer samples spread over that.
struct Around {
    nearer: Light,
    own: Gathered,
}

fn with_neighbour(so_far: Around, sample: Sample, touch: f32, radius: f32) -> Around {
    let is_nearer = sample.radius < radius;
    let in_band = is_within(sample.radius, band());
    let over = select(0.0, spread(max(abs(sample.radius), SHARP), touch), is_nearer && in_band);
    let weight = select(saturate(abs(radius) - touch), 0.0, is_nearer);
    let own = Gathered(
        plus(so_far.own.sum, sample.light, select(0.0, weight, in_band)), so_far.own.seen + sample.light.share * weight
    );
    return Around(plus(so_far.nearer, sample.light, over), own);
}

fn near_the_focus(at: i32, own: Sample, radii: vec2f) -> Light {
    let radius = clamp(own.radius, drawn_radii().x, drawn_radii().y);
    let drawn = abs(clamp(radii, drawn_radii().xx, drawn_radii().yy));
    var so_far = with_neighbour(Around(), own, -1.0, radius);
    for (var tap = FIRST_TAP; table[tap].z < max(drawn.x, drawn.y); tap++) {
        for (var turn = 0; turn < 4; turn++) {
            so_far = with_neighbour(so_far, sample_at(at + tap_offset(tap, turn)), table[tap].z, radius);
        }
    }
    let nearer = times(so_far.nearer, 1.0 / max(so_far.nearer.share, PI * FULL));
    return laid_over(nearer, times(so_far.own.sum, 1.0 / max(so_far.own.seen, 1e-20)));
}

// The band around the focus, between the far bands of texture 3 and the near ones of texture 4. Those let a little show
// of what they hid, which texture 5 makes up. Its texels are `params.x` pixels wide.
//
// The output is straight sRGB in eight bits. If it has a second plane, that is the share of the pixel that has it.
@compute @workgroup_size(TILE, TILE)
fn gather_focus(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let place = place_of(group, local);
    let radii = radii_around(place.tile);
    var sum = Light();
    let coarse = vec2i(floor(vec2f(place.tile * TILE + grid_offset()) / (f32(TILE) * config.params.z)));
    if radius_at(plane_at(6, 0, coarse)) <= band().x {
        sum = magnified(4, place.px, config.params.y);
    }
    if is_wanted(radii) {
        let at = index_in(textures[1], place.px);
        let own = sample_at(at);
        sum = laid_over(sum, near_the_focus(at, own, radii));
    }
    if sum.share < OPAQUE_SHARE {
        sum = laid_over(sum, magnified(3, place.px, config.params.x));
    }
    if sum.share < OPAQUE_SHARE && radii.x <= band().x {
        let is_hidden = sample_at(index_in(textures[1], place.px)).radius <= band().x;
        sum = laid_over(sum, times(magnified(5, place.px, config.params.z), f32(is_hidden)));
    }
    let rgb = to_srgb(saturate(sum.rgb / max(sum.alphas.x, 1e-20)));
    let alphas = mean_of(sum).alphas * (1.0 / FULL);
    var alpha = alphas.x;
    if config.output.planes > 1 {
        let seen = seen_through(alphas);
        alpha = seen.alpha;
        write_plane(place.px, 1, seen.share);
    }
    write_word(place.px, 0, pack4x8unorm(vec4f(rgb, alpha)));
}
