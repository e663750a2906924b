// A prim's colour and coverage at a pixel. Pictures and picks both come from here, so they agree.
// uses: lib/depth, lib/adjust, lib/fade, lib/noise, lib/sprites

// What is known of a whole tile, and so need not be looked at: it is inside the edges, or its paint or mask is opaque.
const INTERIOR = 0x80000000u;
const OPAQUE_PAINT = 0x40000000u;
const OPAQUE_MASK = 0x20000000u;

// Whether its shape, its paint and its mask are opaque all over the tile.
fn is_solid(prim: Prim, known: u32) -> bool {
    let needed = INTERIOR | OPAQUE_PAINT | select(0u, OPAQUE_MASK, prim.mask != 0);
    return (known & needed) == needed;
}

struct Painted {
    // Premultiplied, in the blend space.
    color: vec4f,
    // Edges × shape × mask × mattes, without opacity.
    coverage: f32,
    // Whether any of the pixel is inside the edges, however clear it is there.
    touched: bool,
    // Where the paint was read: in pixels, and in the unit square.
    point: vec2f,
    unit: vec2f,
}

fn in_paint(prim: Prim, point: vec2f) -> vec2f {
    return transformed(prim.to_s, prim.to_t, point);
}

// The same for an image, whose texels lie along the sides of the unit square.
fn in_image(prim: Prim, unit: vec2f) -> vec2f {
    return unit * vec2f(prim.to_s.x, prim.to_t.y) + vec2f(prim.to_s.z, prim.to_t.z);
}

fn aligned_texel(prim: Prim, px: vec2i) -> vec2i {
    return px + vec2i(vec2f(prim.to_s.z, prim.to_t.z));
}

fn with_rgb(color: vec4f, rgb: vec3f) -> vec4f {
    return premultiplied(vec4f(rgb, color.a));
}

// How far along a gradient a point of its own plane lies.
fn gradient_place(kind: i32, point: vec2f) -> f32 {
    switch kind {
        case RADIAL_GRADIENT: { return length(point); }
        case ANGULAR_GRADIENT: { return fract(atan2(point.y, point.x) * 0.15915494); }
        case DIAMOND_GRADIENT: { return abs(point.x) + abs(point.y); }
        default: { return point.x; }
    }
}

// Bilinear, with each edge of the image meeting the opposite one.
fn repeated_image(texture: i32, point: vec2f) -> vec4f {
    let size = vec2f(textures[texture].size);
    let corner = floor(point - 0.5 + 1e-3);
    let along = saturate(point - 0.5 - corner);
    var color = vec4f(0.0);
    for (var n = 0; n < 4; n++) {
        let offset = vec2f(f32(n & 1), f32(n >> 1u));
        let weights = mix(1.0 - along, along, offset);
        let at = corner + offset;
        color += weights.x * weights.y * nearest_image(texture, at - size * floor((at + 0.5) / size));
    }
    return color;
}

fn fogged(prim: Prim, entry: i32, px: vec2i, color: vec4f) -> vec4f {
    let fog = table[entry + 1];
    let thickness = fog.a * saturate(table[entry + 2].x + table[entry + 2].y * depth_at(prim, px));
    return mix(color, vec4f(fog.rgb, 1.0) * color.a, thickness);
}

// The colour steps that read a texture.
fn relit(entry: i32, px: vec2i, rgb: vec3f) -> vec3f {
    let texture = texture_of(entry);
    if kind_of(entry) == STEP_MATCH {
        let gains = offscreen_at(texture, vec2i(), false).rgb;
        let light = to_linear(rgb);
        return to_srgb(light * gains / (1.0 + max(gains - 1.0, vec3f()) * saturate(light))); // White stays white.
    }
    if kind_of(entry) == STEP_SHADE {
        let light = alpha_at(texture, px);
        // Black ink has a sheen too.
        return rgb + light * select(rgb, 0.6 * rgb + 0.15, light > 0.0);
    }
    // The amount, the scale of the blurred copy, and whether that is in linear light.
    let given = table[entry + 1];
    let blurred = straight_rgb(bilinear_offscreen(texture, (vec2f(px) + 0.5) * given.yz));
    return rgb + given.x * (rgb - select(blurred, to_srgb(blurred), given.w > 0.0));
}

fn stepped(prim: Prim, px: vec2i, given: Painted) -> Painted {
    var painted = given;
    for (var entry = prim.steps; kind_of(entry) != 0; entry = entry_after(entry)) {
        switch kind_of(entry) {
            case STEP_PATTERN: { painted.color = repeated_image(texture_of(entry), in_paint(prim, given.unit)); }
            case STEP_FOG: { painted.color = fogged(prim, entry, px, painted.color); }
            case STEP_NOISE: {
                let grain = table[entry + 1].x * sensor_noise(px + config.origin, vec2u(table[entry + 1].yz));
                painted.color = with_rgb(painted.color, in_range(straight_rgb(painted.color) + grain));
            }
            case STEP_MATCH, STEP_SHARPEN, STEP_SHADE: {
                painted.color = with_rgb(painted.color, in_range(relit(entry, px, straight_rgb(painted.color))));
            }
            case STEP_OPAQUE: { painted.color = opaque(painted.color); }
            case STEP_IF_IN_RANGE: { painted.coverage *= share_in_range(entry, straight_rgb(painted.color)); }
            case STEP_TO_SRGB: { painted.color = with_rgb(painted.color, to_srgb(straight_rgb(painted.color))); }
            case STEP_SHAPE: { painted.coverage = min(painted.coverage, alpha_at(texture_of(entry), px)); }
            case STEP_BENT_SHAPE: {
                let shape = bilinear_alpha(texture_of(entry), mapped(given.unit, table[entry + 1]));
                painted.coverage = min(painted.coverage, shape);
            }
            case STEP_MATTE: { painted.coverage *= alpha_at(texture_of(entry), px); }
            case STEP_FADE: { painted.coverage *= saturate(table[entry + 1].x * given.point.y + table[entry + 1].y); }
            default: {
                painted.color = with_rgb(painted.color, in_range(adjusted(entry, straight_rgb(painted.color))));
            }
        }
    }
    return painted;
}

// `given` is the paint of a prim that has none of its own: a group's picture, or the backdrop.
fn paint_at(prim: Prim, px: vec2i, point: vec2f, unit: vec2f, known: u32, given: vec4f) -> vec4f {
    let scale = vec2f(prim.to_s.x, prim.to_t.y);
    let spot = in_image(prim, unit);
    var color = given;
    switch prim.paint {
        case PAINT_SOLID: {
            color = prim.color;
            if prim.gradient != 0 {
                color = gradient_at(prim.gradient, gradient_place(kind_of(prim.gradient), in_paint(prim, unit)));
            }
        }
        case PAINT_SHADOW: { color = prim.color * bilinear_alpha(prim.texture, in_paint(prim, point)); }
        case PAINT_BILINEAR: {
            color = bilinear_image(prim.texture, quad_around(prim.texture, spot), has(known, OPAQUE_PAINT));
        }
        case PAINT_ALIGNED: { color = image_texel(prim.texture, aligned_texel(prim, px)); }
        case PAINT_NEAREST: {
            // The nudge settles a pixel's centre that falls exactly between two texels.
            let nudge = min(vec2f(2e-3), 2e-2 * scale / extent_at(prim, point, unit));
            color = nearest_image(prim.texture, spot + nudge);
        }
        case PAINT_FOOTPRINT: {
            color = over_footprint(prim.texture, spot, abs(scale) / extent_at(prim, point, unit), false);
        }
        case PAINT_OFFSCREEN: { color = offscreen_at(prim.texture, px, has(prim.flags, TINTED)); }
        case PAINT_SPRITE: { color = sprite_at(prim, px); }
        case PAINT_MOVED: { color = bilinear_offscreen(prim.texture, in_paint(prim, point)); }
        default: {}
    }
    if has(prim.flags, TINTED) {
        color = prim.color * color.a;
    }
    return color;
}

fn edge_coverage(prim: Prim, point: vec2f, unit: vec2f) -> f32 {
    let extent = extent_at(prim, point, unit);
    var coverage = 1.0;
    if (prim.flags & (BOUNDED | SAMPLED_EDGES)) == BOUNDED {
        coverage = square_coverage(unit, extent, has(prim.flags, HARD_EDGES));
    }
    if has(prim.flags, ROUNDED) {
        coverage = min(coverage, rounded_coverage(prim, unit, extent));
    }
    if has(prim.flags, TRIANGLE) {
        coverage *= f32(in_triangle(prim, point));
    }
    return coverage;
}

fn mask_at(prim: Prim, point: vec2f, unit: vec2f) -> f32 {
    if has(prim.flags, UNEVEN) {
        let footprint = abs(prim.to_mask.xy) / extent_at(prim, point, unit);
        return over_footprint(prim.mask, mapped(unit, prim.to_mask), footprint, true).a;
    }
    return bilinear_mask(prim.mask, mapped(unit, prim.to_mask));
}

fn painted_at(prim: Prim, px: vec2i, known: u32, given: vec4f) -> Painted {
    let center = vec2f(px) + 0.5;
    let own_unit = unit_at(prim, center);
    var point = center;
    var unit = own_unit;
    if prim.displacement != 0 {
        point = displaced(prim, prim.displacement, center);
        unit = unit_at(prim, point);
    }
    var painted = Painted(paint_at(prim, px, point, unit, known, given), 1.0, true, point, unit);
    if !has(known, INTERIOR) {
        painted.coverage = edge_coverage(prim, point, unit);
        painted.touched = painted.coverage > 1e-3;
    }
    if prim.steps != 0 {
        painted = stepped(prim, px, painted);
    }
    if has(prim.flags, TO_LINEAR) {
        painted.color = with_rgb(painted.color, to_linear(straight_rgb(painted.color)));
    }
    if prim.mask != 0 && !has(known, OPAQUE_MASK) {
        painted.coverage *= mask_at(prim, center, own_unit);
    }
    return painted;
}

// Whether the rasteriser let a sample of the prim pass. Pipeline state has one sample to a pixel.
fn passes_gate(prim: Prim, px: vec2i, sample: i32) -> bool {
    let gate = textures[prim.gate];
    let plane = i32(prim.gate_bit / 32u) * gate.plane;
    var word = 0u;
    if has(prim.flags, SAMPLED_EDGES) {
        word = texel(prim.gate, plane + wide_index_in(gate, px) + sample);
    } else {
        word = texel(prim.gate, plane + index_in(gate, px));
    }
    return is_on(prim.gate, px) && has(word, 1u << (prim.gate_bit % 32u));
}
