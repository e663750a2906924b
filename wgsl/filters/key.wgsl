// Tells a picture from its even background. Texture 1 is the picture and texture 2 the background, both RGBA8; a
// background that is the same all the way down has one row.
//
// All but the first kernel work on some pixels only. Texture 3 has a column for each, with its place at the top,
// counted along the rows. `config.params.x` is the distance between neighbours, which is greater in a large picture.
// uses: lib/sampling

const PICTURE = 1;
const BACKGROUND = 2;
const CHOSEN = 3;

// The low byte is the distance in the channel that differs most. The high half is how much lighter the pixel is.
@compute @workgroup_size(TILE, TILE)
fn key_contrast(@builtin(global_invocation_id) invocation: vec3u) {
    let px = px_of(invocation);
    let own = channels(texel(PICTURE, index_in(textures[PICTURE], px))).rgb;
    let behind = background_at(px);
    let apart = abs(own - behind);
    let lighter = round(opponents(own).x) - round(opponents(behind).x);
    write_word(px, 0, u32(i32(max(max(apart.r, apart.g), apart.b)) | (i32(lighter) << 16u)));
}

// For each, the place nearby that is farthest from the background and that it is a mix of; and below that, its share.
@compute @workgroup_size(TILE, 1)
fn key_purer(@builtin(global_invocation_id) invocation: vec3u) {
    let n = column_of(invocation);
    if n >= config.rect.z {
        return;
    }
    let px = px_at(chosen(n, 0));
    let behind = background_at(px);
    let own = opponents(color_at(place_near(px, vec2i())) - behind);
    var best = vec2f(-1e9, 0.0);
    var purest = 0;
    for (var reach = 1; reach <= 2; reach++) {
        for (var neighbour = 0; neighbour < 9; neighbour++) {
            let offset = reach * vec2i(neighbour % 3 - 1, neighbour / 3 - 1);
            let place = place_near(px, offset);
            let other = opponents(color_at(place) - behind);
            let share = share_of_pure(own, other);
            let merit = length(other) - 2.0 * length(own - share * other) - 1.5 * length(vec2f(offset));
            if merit > best.x {
                best = vec2f(merit, share);
                purest = place;
            }
        }
    }
    write_output(n, u32(purest));
    write_output(n + config.output.stride, bitcast<u32>(best.y));
}

// Writes each into the output with the background taken out. Below its place are that of its pure colour, and how solid
// that colour is.
@compute @workgroup_size(TILE, 1)
fn key_unmix(@builtin(global_invocation_id) invocation: vec3u) {
    let n = column_of(invocation);
    if n >= config.rect.z {
        return;
    }
    let place = chosen(n, 0);
    let own = channels(texel(PICTURE, place));
    let behind = background_at(px_at(place));
    let mixed = own.rgb - behind;
    let pure = color_at(chosen(n, 1)) - behind;
    let share = share_of_pure(opponents(mixed), opponents(pure));
    // Stretched a little, so that noise leaves neither a veil outside nor one inside.
    let alpha = select(saturate(share * 1.15 - 0.07), 1.0, chosen(n, 1) == place);
    let color = behind + pure + (mixed - share * pure) * alpha * alpha;
    let solidity = bitcast<f32>(chosen(n, 2));
    write_output(place, pack4x8unorm(vec4f(color, alpha * own.a * solidity * solidity) * (1.0 / 255.0)));
}

// Leaves each, in the output, no more of a screen's hue than the subject has a little farther in.
@compute @workgroup_size(TILE, 1)
fn key_despill(@builtin(global_invocation_id) invocation: vec3u) {
    let n = column_of(invocation);
    if n >= config.rect.z {
        return;
    }
    let screen = background_at(vec2i());
    let tint = screen - opponents(screen).x;
    let hue = screen - (screen.r + screen.g + screen.b) / 3.0;
    let measure = hue / dot(hue, tint);
    let place = chosen(n, 0);
    let px = px_at(place);
    var inside = 1e9;
    for (var neighbour = 0; neighbour < 9; neighbour++) {
        inside = min(inside, dot(color_at(place_near(px, 4 * vec2i(neighbour % 3 - 1, neighbour / 3 - 1))), measure));
    }
    let own = channels(read_output(place));
    let spill = max(dot(own.rgb, measure) - max(inside, 0.0), 0.0);
    write_output(place, pack4x8unorm(vec4f(own.rgb - spill * tint, own.a) * (1.0 / 255.0)));
}

// Lightness and two axes of colour. JPEG keeps lightness sharp and smears colour, so lightness is trusted more.
fn opponents(color: vec3f) -> vec3f {
    return vec3f(
        dot(color, vec3f(0.299, 0.587, 0.114)),
        dot(color, vec3f(-0.06, -0.115, 0.175)),
        dot(color, vec3f(0.175, -0.147, -0.028)),
    );
}

// Both are measured from the background.
fn share_of_pure(mixed: vec3f, pure: vec3f) -> f32 { return saturate(dot(mixed, pure) / (dot(pure, pure) + 1e-3)); }

fn chosen(n: i32, row: i32) -> i32 { return i32(texel(CHOSEN, n + row * textures[CHOSEN].stride)); }
fn px_at(place: i32) -> vec2i { return vec2i(place % textures[PICTURE].stride, place / textures[PICTURE].stride); }

fn place_near(px: vec2i, offset: vec2i) -> i32 {
    return index_in(textures[PICTURE], clamp(px + offset * i32(config.params.x), vec2i(), textures[PICTURE].size - 1));
}

fn color_at(place: i32) -> vec3f { return channels(texel(PICTURE, place)).rgb; }

fn background_at(px: vec2i) -> vec3f {
    let row = min(px.y, textures[BACKGROUND].size.y - 1);
    return channels(texel(BACKGROUND, index_in(textures[BACKGROUND], vec2i(px.x, row)))).rgb;
}
