// A round blur whose radius follows depth. A radius has a sign here, and is below zero in front of the focus.
//
// The radii are cut into bands, and each band is gathered on a level of a pyramid where its discs are a few texels
// wide. A sample is spread evenly over its own disc. The band around the focus stays at full size. A band behind the
// focus is divided by how much of its disc is not hidden by nearer ones, so it goes on behind them and takes none of
// their colour. The bands in front of the focus add up to a veil over the rest.
//
// Texture 1 has a level's samples. Texture 2 has the least and the greatest depth around each tile, which says how many
// taps it needs, if any.
// uses: filters/lens_texels, filters/aperture

const PI = 3.14159265;
// A disc of no greater radius lies within its own texel.
const SHARP = 0.5;
// What rounding leaves of a share of 1.
const WHOLE = 0.99999;
const FIRST_TAP = 6;

// The table begins with the lens's blur and focus, and the depth beyond which all is left out.
fn cut() -> f32 { return table[1].z; }

// It is rounded as a sample holds it.
fn radius_at(depth: f32) -> f32 {
    let radius = table[1].x * (min(depth, cut()) - table[1].y);
    return bitcast<f32>((bitcast<u32>(radius) + 0x8000u) & UPPER_HALF);
}

// A band has the radii above its first, up to its second.
fn band() -> vec2f { return table[2].xy; }
fn in_band(radius: f32) -> bool { return radius > band().x && radius <= band().y; }
// Whether there is work among this range of radii.
fn is_wanted(radii: vec2f) -> bool { return radii.y > table[2].z && radii.x <= table[2].w; }
// The least and the greatest radius that is drawn.
fn limits() -> vec2f { return table[3].xy; }
fn limited(radius: f32) -> f32 { return clamp(radius, limits().x, limits().y); }
fn in_texels(radius: f32) -> f32 { return radius * table[3].z + table[3].w; }
// The texels of texture 1 that count.
fn known_rect() -> vec4i { return vec4i(table[4]); }
// The pyramid is laid out on the canvas. This leads there from its foot.
fn origin() -> vec2i { return vec2i(table[5].xy); }

fn tile_of(group: vec3u) -> vec2i { return first_px() / TILE + vec2i(group.xy); }

fn radii_around(tile: vec2i) -> vec2f {
    return vec2f(radius_at(plane_at(2, 0, tile)), radius_at(plane_at(2, 1, tile)));
}

// The share of a pixel that lies beyond the cut. A step between pixels stays a step, as in `sampled_depth`.
fn beyond_cut(px: vec2i) -> f32 {
    let own = alpha_at(2, px);
    let before = own - vec2f(alpha_at(2, px - vec2i(1, 0)), alpha_at(2, px - vec2i(0, 1)));
    let after = vec2f(alpha_at(2, px + vec2i(1, 0)), alpha_at(2, px + vec2i(0, 1))) - own;
    let slopes = clamp(after, min(before, vec2f(0.0)), max(before, vec2f(0.0)));
    return saturate(0.5 + (own - cut() + 1e-7) / max(length(slopes), 1e-9));
}

// The foot of the pyramid. Here texture 1 is the picture, in eight bits or in linear floats, and texture 2 has its depth
// at each pixel.
@compute @workgroup_size(TILE, TILE)
fn lens_samples(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let px = px_by_rows(group, local);
    var color = channels(word_at(1, 0, px)) * (1.0 / 255.0);
    color = vec4f(quick_to_linear(color.rgb), color.a);
    if has_floats(1) {
        color = offscreen_at(1, px, false);
        color = vec4f(unpremultiplied(color), color.a);
    }
    var alpha = color.a * FULL;
    if cut() <= 1.0 {
        alpha *= 1.0 - beyond_cut(px);
    }
    let share = FULL * f32(in_rect(px, known_rect()));
    let light = Light(color.rgb * alpha, vec2f(1.0, color.a) * alpha, share);
    write_sample(px, light, radius_at(plane_at(2, 0, px)));
}

fn with_part(block: Sample, part: Sample) -> Sample {
    let counts = in_band(part.radius) && part.light.share > 0.0;
    let nearest = select(block.radius, min(block.radius, part.radius), counts);
    return Sample(plus(block.light, part.light, f32(counts)), nearest);
}

// The mean of the band's samples in each block of `params.x` texels a side, with the radius of the nearest. The edge of
// what is known goes on beyond it.
@compute @workgroup_size(TILE, TILE)
fn shrink_samples(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let px = px_by_rows(group, local);
    let side = i32(config.params.x);
    var block = Sample(Light(), 1e9);
    if is_wanted(radii_around(px_by_rows(group, vec3u(0u, local.yz)) >> vec2u(countTrailingZeros(u32(TILE))))) {
        for (var y = 0; y < side; y++) {
            for (var x = 0; x < side; x += 2) {
                let finer = min(px * side - origin() + vec2i(x, y), known_rect().zw - vec2i(2, 1));
                let pair = pair_at(1, index_in(textures[1], max(finer, known_rect().xy)));
                block = with_part(with_part(block, pair.left), pair.right);
            }
        }
    }
    write_sample(px, mean_of(block.light, FULL * f32(side * side)), block.radius);
}

// The table lists a quarter of the taps from the middle outwards, each with the radius at which a disc first touches
// it. From there, the disc's share of the texel grows to 1 within one more texel.
fn touch_of(tap: i32) -> f32 { return table[tap].z; }

// In words: to a tap, and to the one a quarter turn from it.
fn offsets_of(tap: i32) -> vec2i {
    let offset = vec2i(table[tap].xy);
    return offset.yx * textures[1].stride + vec2i(offset.x, -offset.y);
}

// What a tap gets of a sample that is spread over a disc of so many texels, times π.
fn spread(radius: f32, touch: f32) -> f32 { return saturate(radius - touch) / (radius * radius); }

// The samples of the band, and their share together with that of the ones behind them.
struct Gathered {
    sum: Light,
    seen: f32,
}

fn with_weighed(so_far: Gathered, sample: Sample, weight: f32) -> Gathered {
    let sum = plus(so_far.sum, sample.light, select(0.0, weight, in_band(sample.radius)));
    return Gathered(sum, so_far.seen + sample.light.share * weight);
}

fn of_all_seen(found: Gathered) -> Light { return times(found.sum, 1.0 / max(found.seen, 1e-20)); }

fn with_sample(so_far: Gathered, at: i32, touch: f32, greatest: f32) -> Gathered {
    let sample = sample_at(at);
    return with_weighed(so_far, sample, spread(in_texels(clamp(sample.radius, limits().x, greatest)), touch));
}

// Each sample's radius is limited to `greatest`, and no disc is wider than `reach` texels each way.
fn gathered(at: i32, greatest: f32, reach: f32) -> Gathered {
    var so_far = with_sample(Gathered(), at, -1.0, greatest);
    for (var tap = FIRST_TAP; !in_every_lane(touch_of(tap) >= reach); tap++) {
        let touch = touch_of(tap);
        let offsets = offsets_of(tap);
        so_far = with_sample(with_sample(so_far, at + offsets.x, touch, greatest), at - offsets.x, touch, greatest);
        so_far = with_sample(with_sample(so_far, at + offsets.y, touch, greatest), at - offsets.y, touch, greatest);
    }
    return so_far;
}

// Where all is left out, one tap finds that as well as many.
fn reach_in(tile: vec2i, reach: f32) -> f32 { return select(reach, 0.0, plane_at(2, 0, tile) > cut()); }

// A band behind the focus, over the farther ones of texture 3, if `params.x` says that there are any. No sample spreads
// further onto a nearer one than that one's own radius. Where there is none, the radius is as great as any.
@compute @workgroup_size(TILE, TILE)
fn gather_far(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let around = radii_around(tile_of(group));
    var sum = Light();
    if is_wanted(around) {
        let at = index_in(textures[1], px);
        let own = limited(sample_at(at).radius);
        sum = of_all_seen(gathered(at, own, reach_in(tile_of(group), in_texels(min(limited(around.y), own)))));
    }
    if config.params.x > 0.0 && sum.share < WHOLE {
        sum = laid_over(sum, magnified(3, px, 2.0));
    }
    write_sample(px, mean_of(sum, 1.0), 0.0);
}

// Whether any radius around a tile is nearer than the band. Texture 4 has the depths around the tiles of the nearest
// band, whose texels are `params.y` times as wide as the output's. The tile lies under at most four of those.
fn is_veiled(tile: vec2i) -> bool {
    let ends = vec2f(tile * TILE + origin()).xyxy + vec4f(0.0, 0.0, vec2f(f32(TILE - 1)));
    let under = vec4i(floor(ends / (f32(TILE) * config.params.y)));
    let upper = min(plane_at(4, 0, nearest_on(4, under.xy)), plane_at(4, 0, nearest_on(4, under.zy)));
    let lower = min(plane_at(4, 0, nearest_on(4, under.xw)), plane_at(4, 0, nearest_on(4, under.zw)));
    return radius_at(min(upper, lower)) <= band().x;
}

// A band in front of the focus, added to the nearer ones of texture 3.
@compute @workgroup_size(TILE, TILE)
fn gather_near(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let around = radii_around(tile_of(group));
    var sum = Light();
    if is_wanted(around) {
        let found = gathered(index_in(textures[1], px), limits().y, in_texels(limited(around.x)));
        sum = times(found.sum, 1.0 / (PI * FULL));
    }
    if is_veiled(tile_of(group)) {
        sum = both(sum, magnified(3, px, 2.0));
    }
    write_sample(px, mean_of(sum, 1.0), 0.0);
}

// Around the focus, a pixel has a disc of its own, and nearer samples spread over that.
struct Around {
    nearer: Light,
    own: Gathered,
}

fn with_neighbour(so_far: Around, at: i32, touch: f32, radius: f32) -> Around {
    let sample = sample_at(at);
    let is_nearer = sample.radius < radius;
    let over = select(0.0, spread(max(abs(sample.radius), SHARP), touch), is_nearer && in_band(sample.radius));
    let own = with_weighed(so_far.own, sample, select(saturate(abs(radius) - touch), 0.0, is_nearer));
    return Around(plus(so_far.nearer, sample.light, over), own);
}

fn near_the_focus(at: i32, radius: f32, reach: f32) -> Light {
    var so_far = with_neighbour(Around(), at, -1.0, radius);
    for (var tap = FIRST_TAP; !in_every_lane(touch_of(tap) >= reach); tap++) {
        let touch = touch_of(tap);
        let offsets = offsets_of(tap);
        so_far = with_neighbour(with_neighbour(so_far, at + offsets.x, touch, radius), at - offsets.x, touch, radius);
        so_far = with_neighbour(with_neighbour(so_far, at + offsets.y, touch, radius), at - offsets.y, touch, radius);
    }
    return laid_over(times(so_far.nearer, 1.0 / max(so_far.nearer.share, PI * FULL)), of_all_seen(so_far.own));
}

// The band around the focus, over the far bands of texture 3, if `params.x` says that there are any. Texture 5 has the
// near ones. Those let a little show of what they hid, which texture 6 makes up, on the level of the nearest.
//
// The output is sRGB, in the picture's format. If it has one more plane, that is the share of the pixel that has it.
@compute @workgroup_size(TILE, TILE)
fn gather_focus(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let at = index_in(textures[1], px);
    let tile = tile_of(group);
    let around = radii_around(tile);
    var sum = Light();
    if is_veiled(tile) {
        sum = magnified(5, px + origin(), 2.0);
    }
    if is_wanted(around) {
        // A hidden pixel takes a radius just inside the band, so that all other hidden ones count as nearer.
        let radius = max(limited(sample_at(at).radius), band().x * WHOLE);
        sum = laid_over(sum, near_the_focus(at, radius, reach_in(tile, max(radius, -limited(around.x)))));
    }
    if config.params.x > 0.0 && sum.share < WHOLE {
        sum = laid_over(sum, magnified(3, px + origin(), 2.0));
    }
    if around.x <= band().x {
        let is_hidden = sample_at(at).radius <= band().x;
        sum = laid_over(sum, times(magnified(6, px + origin(), config.params.y), f32(is_hidden)));
    }
    let to_mean = 1.0 / max(sum.share * FULL, 1e-20);
    let alphas = sum.alphas * to_mean;
    if config.output.planes >= 4 {
        let shown = shown_in_floats(sum.rgb * to_mean, alphas, config.output.planes > 4);
        write_planes(px, shown.color);
        if config.output.planes > 4 {
            write_plane(px, 4, shown.share);
        }
        return;
    }
    let rgb = quick_to_srgb(saturate(sum.rgb * (1.0 / max(sum.alphas.x, 1e-20))));
    var alpha = alphas.x;
    if config.output.planes > 1 {
        let seen = seen_through(alphas);
        alpha = seen.alpha;
        write_plane(px, 1, seen.share);
    }
    write_word(px, 0, pack4x8unorm(vec4f(rgb, alpha)));
}
