// What the two blend kernels share. A tile is cut into patches, and an invocation has one pixel of each.
//
// A prim is laid on all the patches before the next is taken. So a CPU, whose patch is one vector, sets a prim up once
// for a tile. A set of patches is a word with a bit for each.
// uses: tiles/lists, lib/sprites

const PATCHES_ACROSS = TILE / PATCH_WIDTH;
const PATCHES = PATCHES_ACROSS * TILE / PATCH_HEIGHT;
// What rounding leaves of an alpha of 1.
const OPAQUE = 0.99999;

var<private> colors: array<vec4f, PATCHES>;
// The sum of the coverage that waits to be filled, in the patches that are inked.
var<private> covered: array<f32, PATCHES>;

struct Tile {
    at: vec2i,
    corner: vec2i,
    // The invocation's pixel in the first patch: in the output, and on its page, where the prims are worked out.
    output_px: vec2i,
    px: vec2i,
    // Of its list.
    head: u32,
}

fn tile_of(group: vec3u, local: vec3u) -> Tile {
    let at = vec2i(group.xy);
    let corner = first_px() + at * TILE;
    let on_page = vec2i(corner.x, select(corner.y, corner.y % max(config.page_height, 1), config.page_height > 0));
    return Tile(at, corner, corner + vec2i(local.xy), on_page + vec2i(local.xy), entry_of(at, 0));
}

// Masks go on outside the picture, so a list that has them too reaches farther than its output.
fn written_rect() -> vec4i {
    let output = config.output;
    return vec4i(max(config.rect.xy, output.corner), min(config.rect.zw, output.corner + output.size));
}

fn is_whole(tile: Tile) -> bool {
    return all(tile.corner >= written_rect().xy) && all(tile.corner + TILE <= written_rect().zw);
}

fn patch_offset(n: u32) -> vec2i {
    return vec2i(vec2u(n % PATCHES_ACROSS * PATCH_WIDTH, n / PATCHES_ACROSS * PATCH_HEIGHT));
}

fn px_in(tile: Tile, n: u32) -> vec2i { return tile.px + patch_offset(n); }

fn lowest_bits(count: u32) -> u32 { return select(0u, 0xffffffffu >> (32u - count), count > 0u); }

fn patches_in(tile: Tile, rect: vec4i) -> u32 {
    let size = vec2u(PATCH_WIDTH, PATCH_HEIGHT);
    let inside = vec4u(clamp(rect - tile.corner.xyxy, vec4i(0), vec4i(TILE)));
    let start = inside.xy / size;
    let end = (inside.zw + size - 1u) / size;
    let columns = (lowest_bits(end.x) & ~lowest_bits(start.x)) * (0xffffffffu / lowest_bits(PATCHES_ACROSS));
    return columns & lowest_bits(end.y * PATCHES_ACROSS) & ~lowest_bits(start.y * PATCHES_ACROSS);
}

// For OP_COVERAGE. Gives the patches that are inked afterwards.
fn add_coverage(tile: Tile, prim: Prim, patches: u32, inked: u32) -> u32 {
    var more = 0u;
    for (var rest = patches & patches_in(tile, prim.bounds); rest != 0u; rest &= rest - 1u) {
        let n = countTrailingZeros(rest);
        covered[n] = select(0.0, covered[n], has(inked, 1u << n)) + coverage_at(prim, px_in(tile, n));
        more |= u32(!in_every_lane(covered[n] == 0.0)) << n;
    }
    return inked | more;
}

fn write_colors(tile: Tile, patches: u32, background: vec4f) {
    let is_usual = config.record == RECORD_BYTES && !has(config.flags, SOFT_TONES) && is_whole(tile);
    for (var rest = patches; rest != 0u; rest &= rest - 1u) {
        let n = countTrailingZeros(rest);
        let color = colors[n] + background * (1.0 - colors[n].a);
        let px = tile.output_px + patch_offset(n);
        if is_usual { // Apart, since it then needs no mask.
            write_output(index_in(config.output, px), pack4x8unorm(finished(color, false)));
        } else if in_rect(px, written_rect()) {
            write_color(px, color);
        }
    }
}

// As straight sRGB.
fn finished(color: vec4f, is_soft: bool) -> vec4f {
    var rgb = color.rgb;
    if color.a < OPAQUE {
        rgb = straight_rgb(color);
    }
    let is_linear = has(config.flags, LINEAR_LIGHT_BLENDING);
    if is_soft {
        rgb = rolled_off(select(to_linear(rgb), rgb, is_linear));
    }
    if is_linear || is_soft {
        rgb = to_srgb(rgb);
    }
    return vec4f(rgb, color.a);
}

fn write_color(px: vec2i, color: vec4f) {
    if config.record == RECORD_PLANES {
        write_planes(px, select(color, color.aaaa, config.output.planes == 1));
        return;
    }
    let straight = finished(color, has(config.flags, SOFT_TONES));
    if config.record == RECORD_BYTES {
        write_output(index_in(config.output, px), pack4x8unorm(straight));
    } else if config.record == RECORD_SHORTS {
        let shorts = vec4u(saturate(straight) * 65535.0 + 0.5);
        let at = index_in(config.output, px) + px.x - config.output.corner.x;
        write_output(at, shorts.r | (shorts.g << 16u));
        write_output(at + 1, shorts.b | (shorts.a << 16u));
    } else {
        let words = bitcast<vec4u>(straight);
        let at = wide_index_in(config.output, px);
        write_output(at, words.r);
        write_output(at + 1, words.g);
        write_output(at + 2, words.b);
        write_output(at + 3, words.a);
    }
}
