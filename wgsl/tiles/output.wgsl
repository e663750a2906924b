// How the blend kernels write a pixel.
// uses: lib/bindings, lib/color

// What rounding leaves of an alpha of 1.
const OPAQUE = 0.99999;

fn write_color(px: vec2i, color: vec4f) {
    if px.x < config.rect.x || px.x >= config.rect.z {
        return;
    }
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
