// What one layer takes from the light in another.
// uses: lib/sampling, lib/modes

// How far `match` can move a colour, in stops: its light, and each channel apart from that.
const MOST_LIGHT = 1.5;
const MOST_TINT = 0.5;
// Dark cloth has as much noise as light cloth, so its folds are measured against more than its own level.
const DARKEST_CLOTH = 0.1;

// Of all of texture 1, as straight sRGB, and whether it has any alpha. With `params.x`, the texture is linear.
@compute @workgroup_size(TILE, 1)
fn mean_color(@builtin(global_invocation_id) invocation: vec3u) {
    var sum = vec4f();
    for (var y = 0; y < textures[1].size.y; y++) {
        for (var x = 0; x < textures[1].size.x; x++) {
            sum += srgb_at(1, textures[1].corner + vec2i(x, y));
        }
    }
    write_planes(vec2i(column_of(invocation), 0), vec4f(straight_rgb(sum), f32(sum.a > 1e-3)));
}

// The gains, in linear light, that take the mean in texture 1 towards that in texture 2, by the share `params.x`.
@compute @workgroup_size(TILE, 1)
fn match_gains(@builtin(global_invocation_id) invocation: vec3u) {
    let own = offscreen_at(1, vec2i(), false);
    let other = offscreen_at(2, vec2i(), false);
    let had = to_linear(own.rgb) + 0.01;
    let wanted = to_linear(other.rgb) + 0.01;
    let light = log2(luminosity(wanted) / luminosity(had));
    let own_tint = log2(had / luminosity(had));
    let other_tint = log2(wanted / luminosity(wanted));
    // A strong colour is the thing's own, and no cast to be undone: or a red cup would get a cyan rim.
    let wish = other_tint - own_tint * saturate(2.0 - 2.0 * most(abs(own_tint)) / MOST_TINT);
    let room = clamp(other_tint - own_tint, vec3f(-MOST_TINT), vec3f(MOST_TINT));
    let tint = clamp(wish, min(room, vec3f()), max(room, vec3f()));
    let stops = (clamp(light, -MOST_LIGHT, MOST_LIGHT) + tint) * config.params.x * own.a * other.a;
    write_planes(vec2i(column_of(invocation), 0), vec4f(exp2(stops), 1.0));
}

// How much lighter each pixel of texture 1 is than the mean in texture 2, from -1 for black. `params.x` is as above.
@compute @workgroup_size(TILE, TILE)
fn cloth_light(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let cloth = srgb_at(1, px);
    let level = luminosity(offscreen_at(2, vec2i(), false).rgb);
    write_plane(px, 0, min((luminosity(cloth.rgb) - level * cloth.a) / (level + DARKEST_CLOTH), 1.0));
}

fn srgb_at(texture: i32, px: vec2i) -> vec4f {
    let color = offscreen_at(texture, px, false);
    if config.params.x > 0.0 {
        return premultiplied(vec4f(to_srgb(straight_rgb(color)), color.a));
    }
    return color;
}
