// Fits a rough matte to a photo's own edges, and takes the background's colour out of the soft pixels.
//
// Near the outline, a pixel mixes the subject's colours with the background's. A grid of cells holds the mean and the
// covariance of each side. Alpha is then the likeliest share of the mix, given the rough matte and how unsure that is:
// Bayesian matting, in one linear step.
//
// All textures span the same picture, whatever their sizes. The rough matte is RGBA8, with a blurred copy in green.
// Blue says how soft it is all around, as it is in fur and hair.
// uses: lib/sampling

const PHOTO = 1;
const MATTE = 2;
const SIDES = 3;

// Of one side: the weight, the sum of the colours, and the sums of their squares and of their products.
const SUMS = 10;
const CELL_SAMPLES = 8;
// The variance of a photo's noise, and that of the matte where it is least sure.
const NOISE = 4e-4;
const MOST_DOUBT = 0.75;
// Alpha is stretched by this at each end, so that noise leaves neither a veil outside nor one inside.
const VEIL = 0.04;
// In fur, a pixel that the matte takes to be solid may still hold some background.
const FUR = 15.0;

// The sums of the subject, and then those of the background.
@compute @workgroup_size(TILE, TILE)
fn matting_sums(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    for (var side = 0; side < 2; side++) {
        var colors = vec4f();
        var squares = vec3f();
        var products = vec3f();
        for (var n = 0; n < CELL_SAMPLES * CELL_SAMPLES; n++) {
            let within = (vec2f(vec2i(n % CELL_SAMPLES, n / CELL_SAMPLES)) + 0.5) / f32(CELL_SAMPLES);
            let unit = (vec2f(px) + within) / vec2f(config.output.size);
            let rough = rough_at(unit);
            let sure = select(1.0 - max(rough.x, rough.y), min(rough.x, rough.y) * (1.0 - rough.z), side == 0);
            let color = nearest_image(PHOTO, unit * vec2f(textures[PHOTO].size));
            let weight = pow(max(sure, 0.2), 12.0) * max(color.a, 1e-3);
            let rgb = straight_rgb(color);
            colors += weight * vec4f(rgb, 1.0);
            squares += weight * rgb * rgb;
            products += weight * rgb * rgb.gbr;
        }
        write_plane(px, side * SUMS, colors.a);
        write_three(px, side * SUMS + 1, colors.rgb);
        write_three(px, side * SUMS + 4, squares);
        write_three(px, side * SUMS + 7, products);
    }
}

// Adds half of texture 2, the next level of a pyramid, to texture 1. So each cell has sums of both sides, mostly the
// nearest.
@compute @workgroup_size(TILE, TILE)
fn matting_spread(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let quad = quad_around(2, (vec2f(px) + 0.5) / 2.0);
    for (var plane = 0; plane < config.output.planes; plane++) {
        write_plane(px, plane, plane_at(1, plane, px) + 0.5 * within_quad(2, plane, quad));
    }
}

// From the sums in texture 1: each side's colour, and the direction that best tells them apart, as Fisher found it.
@compute @workgroup_size(TILE, TILE)
fn matting_sides(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let subject = mean_of(px, 0, 1);
    let background = mean_of(px, SUMS, 1);
    let squares = mean_of(px, 0, 4) + mean_of(px, SUMS, 4) - subject * subject - background * background;
    let products = mean_of(px, 0, 7) + mean_of(px, SUMS, 7) - subject * subject.gbr - background * background.gbr;
    let own = squares / 2.0 + NOISE;
    let across = products / 2.0;
    // The covariance's adjugate is laid out as it is.
    let adjugate_own = own.gbr * own.brg - across.gbr * across.gbr;
    let adjugate_across = across.gbr * across.brg - across * own.brg;
    let determinant = own.r * adjugate_own.r + across.r * adjugate_across.r + across.b * adjugate_across.b;
    let apart = subject - background;
    let direction = adjugate_own * apart + adjugate_across * apart.gbr + adjugate_across.brg * apart.brg;
    write_three(px, 0, subject);
    write_three(px, 3, background);
    write_three(px, 6, direction / max(determinant, NOISE * NOISE * NOISE));
}

// The cut-out, in RGBA8. With `params.x`, the matte is exact, and only colours change.
@compute @workgroup_size(TILE, TILE)
fn matting_cut(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let unit = (vec2f(px) + 0.5) / vec2f(config.output.size);
    let rough = rough_at(unit);
    var color = channels(image_word(PHOTO, px)) * (1.0 / 255.0);
    var alpha = rough.x;
    let softness = saturate(vec3f(4.0 * rough.xy * (1.0 - rough.xy), rough.z));
    if in_any_lane(most(softness) > 1e-3) {
        let quad = quad_around(SIDES, unit * vec2f(textures[SIDES].size));
        let subject = three_within(0, quad);
        let background = three_within(3, quad);
        if config.params.x == 0.0 {
            let direction = MOST_DOUBT * softness.y * sqrt(softness.y) * three_within(6, quad);
            let miss = color.rgb - mix(background, subject, alpha);
            alpha += dot(direction, miss) / (max(dot(direction, subject - background), 0.0) + 1.0);
            alpha = saturate((alpha - VEIL) / (1.0 - 2.0 * VEIL));
        }
        // The subject takes its share of what the two means leave unexplained.
        let own = alpha * (color.rgb - mix(background, subject, alpha));
        let fringe = saturate(max(FUR * softness.z * softness.z, 4.0 - 4.0 * alpha));
        color = vec4f(subject + mix(own, despilled(own, background - subject), fringe), color.a);
    }
    alpha *= color.a;
    write_word(px, 0, select(0u, pack4x8unorm(vec4f(color.rgb, alpha)), alpha > 0.5 / 255.0));
}

// Both are measured from the subject's mean. A detail is weakened as far as it leans towards the background, and loses
// all of that hue.
fn despilled(detail: vec3f, background: vec3f) -> vec3f {
    let lean = max(dot(detail, background), 0.0) / (length(detail) * length(background) + NOISE);
    let hue = background - dot(background, vec3f(1.0 / 3.0));
    return (1.0 - 0.7 * lean) * (detail - hue * max(dot(detail, hue), 0.0) / (dot(hue, hue) + NOISE));
}

fn rough_at(unit: vec2f) -> vec3f {
    return bilinear_image(MATTE, quad_around(MATTE, unit * vec2f(textures[MATTE].size)), true).rgb;
}

fn three_within(plane: i32, quad: Quad) -> vec3f {
    return vec3f(
        within_quad(SIDES, plane, quad), within_quad(SIDES, plane + 1, quad), within_quad(SIDES, plane + 2, quad),
    );
}

fn mean_of(px: vec2i, side: i32, sum: i32) -> vec3f {
    let at = side + sum;
    return vec3f(plane_at(1, at, px), plane_at(1, at + 1, px), plane_at(1, at + 2, px)) / plane_at(1, side, px);
}

fn write_three(px: vec2i, plane: i32, values: vec3f) {
    write_plane(px, plane, values.x);
    write_plane(px, plane + 1, values.y);
    write_plane(px, plane + 2, values.z);
}
