// Which pixels an invocation of the blend kernels has, and how it writes them.
// uses: lib/bindings, lib/color

// What rounding leaves of an alpha of 1.
const OPAQUE = 0.99999;

// A tile is drawn a patch at a time, and an invocation has one pixel of each. memory/ says how large a patch is.
const PATCHES_ACROSS = TILE / PATCH_WIDTH;
const PATCHES = PATCHES_ACROSS * TILE / PATCH_HEIGHT;

fn patch_offset(n: u32) -> vec2i {
    return vec2i(vec2u(n % PATCHES_ACROSS * PATCH_WIDTH, n / PATCHES_ACROSS * PATCH_HEIGHT));
}

fn write_color(px: vec2i, color: vec4f) {
    if config.record == RECORD_BYTES {
        var rgb = color.rgb;
        if color.a < OPAQUE {
            rgb = straight_rgb(color);
        }
        if has(config.flags, LINEAR_LIGHT_BLENDING) {
            rgb = to_srgb(saturate(rgb));
        }
        write_output(index_in(config.output, px), pack4x8unorm(vec4f(rgb, color.a)));
        return;
    }
    write_plane(px, config.output.planes - 1, color.a);
    if config.output.planes > 1 {
        write_plane(px, 0, color.r);
        write_plane(px, 1, color.g);
        write_plane(px, 2, color.b);
    }
}
