// A sprite's colour and coverage at a fragment. Pictures and picks both come from here, so they agree.
// uses: locate, bitmap, adjust, backdrop

// Twin: Paint in plan/sprite.py. The first six end at the unit square's edges.
const SOLID = 0u;
const NEAREST = 1u;
const BILINEAR = 2u;
const FOOTPRINT = 3u;
const LINEAR_GRADIENT = 4u;
const RADIAL_GRADIENT = 5u;
const SURFACE = 6u;
const WIDE_SURFACE = 7u;
const MOVED_SURFACE = 8u;
const BACKDROP = 9u;
// A bitmap of alpha alone, with its high byte in red and its low byte in green.
const SHADE = 10u;
override PAINT = 0u;

override BOUNDED = true;
// The plan knows that paint, edges, shape and mask are all solid here, so none is looked at.
override OPAQUE = false;
// Only the paint's alpha counts; the colour is the quad's.
override TINTED = false;
override MORE_STOPS = false;
override MASKED = false;
override DISPLACED = false;
override FADED = false;
override MATTE = false;
// The blend mode is one in which fill opacity fades the colour.
override FILLED = false;

struct Shade {
    // Premultiplied, in the blend space.
    paint: vec4f,
    // Edges × shape × mask × matte, without opacity.
    coverage: f32,
    // Whether any of the pixel is on the sprite, however clear it is there.
    touched: bool,
}

fn displaced(spot: Spot) -> Spot {
    if !DISPLACED {
        return spot;
    }
    let push = between_map_texels(displacement, params.displacement, mapped(spot.unit, params.to_displacement), true);
    let unit_step = max((push * 255.0 - 128.0) / 127.0, vec2f(-1.0)) * params.reach.xy / spot.extent;
    let slope = spot.slope;
    let px_step = mat2x2f(slope[1].y, -slope[0].y, -slope[1].x, slope[0].x) * unit_step / determinant(slope);
    return Spot(spot.px + px_step, spot.unit + unit_step, spot.extent, slope);
}

// The first two colours are the quad's `color` and `to_texel`, and `extra.xy` is the ramp between them: where it
// starts, and its slope. Each further stop is two rows of the table: its ramp and its premultiplied colour.
fn gradient_at(fragment: Fragment, along: f32) -> vec4f {
    var color = mix(fragment.color, fragment.to_texel, saturate((along - params.extra.x) * params.extra.y));
    if MORE_STOPS {
        for (var at = u32(params.stops.x); at < u32(params.stops.x + params.stops.y); at += 2u) {
            color = mix(color, row(at + 1u), saturate((along - row(at).x) * row(at).y));
        }
    }
    return color;
}

fn moved_surface_at(px: vec2f) -> vec4f {
    let point = vec3f(px, 1.0);
    let local = vec2f(dot(params.to_paint_x.xyz, point), dot(params.to_paint_y.xyz, point)) - params.paint.xy;
    let inner = clamp(local, vec2f(0.5), params.paint.zw - 0.5);
    let kept = saturate(1.0 - abs(local - inner));
    let four = neighbours(texel_size(paint), vec4f(0.0, 0.0, params.paint.zw), inner);
    return filtered(paint, four, false, false) * kept.x * kept.y;
}

fn paint_at(fragment: Fragment, spot: Spot) -> vec4f {
    let texel = mapped(spot.unit, fragment.to_texel);
    switch PAINT {
        case NEAREST: {
            let straight = nearest_texel(paint, fragment.bitmap, texel + nudge(fragment.to_texel.xy / spot.extent));
            return select(premultiplied(straight), straight, OPAQUE);
        }
        case BILINEAR: { return between_texels(paint, fragment.bitmap, texel, OPAQUE); }
        case FOOTPRINT: {
            return over_texels(paint, fragment.bitmap, texel, abs(fragment.to_texel.xy) / spot.extent, OPAQUE);
        }
        case LINEAR_GRADIENT: { return gradient_at(fragment, dot(params.gradient.xyz, vec3f(spot.unit, 1.0))); }
        case RADIAL_GRADIENT: { return gradient_at(fragment, length(mapped(spot.unit, params.gradient))); }
        case SURFACE: { return surface_at(paint, params.paint, spot.px); }
        case WIDE_SURFACE: { return bitcast<vec4f>(words_at(data, params.data, spot.px)); }
        case MOVED_SURFACE: { return moved_surface_at(spot.px); }
        case BACKDROP: { return vec4f(straight_rgb(backdrop_at(spot.px)), 1.0); }
        case SHADE: { return vec4f(dot(between_texels(paint, fragment.bitmap, texel, true).rg, vec2f(256.0, 1.0) / 257.0)); }
        default: { return fragment.color; }
    }
}

fn colored(fragment: Fragment, spot: Spot) -> vec4f {
    var color = paint_at(fragment, spot);
    if TINTED {
        return srgb_to_blend_space(fragment.color) * color.a;
    }
    if PAINT >= SURFACE {
        if ADJUST == 0u {
            return color;
        }
        color = blend_space_to_srgb(color);
    }
    if ADJUST != 0u {
        color = adjusted(color);
    }
    return srgb_to_blend_space(color);
}

fn mask_at(spot: Spot) -> f32 {
    let texel = mapped(spot.unit, params.to_mask);
    if PROJECTIVE {
        return over_texels(mask, params.mask, texel, abs(params.to_mask.xy) / spot.extent, false).a;
    }
    return between_texels(mask, params.mask, texel, false).a;
}

// `content` is where the paint is read: `spot`, after displacement. Masks and mattes stay where they are.
fn shade(fragment: Fragment, spot: Spot, content: Spot) -> Shade {
    let paint = colored(fragment, content);
    if OPAQUE {
        return Shade(vec4f(paint.rgb, 1.0), 1.0, true);
    }
    var coverage = shape_coverage(content);
    if BOUNDED && (EDGES != SAMPLED_EDGES || DISPLACED) {
        coverage = min(coverage, square_coverage(content.unit, content.extent));
    }
    coverage = select(0.0, coverage, within(spot.px - fragment.bounds.xy, fragment.bounds.zw - fragment.bounds.xy));
    let touched = coverage > 1e-3;
    if MASKED {
        coverage *= mask_at(spot);
    }
    if MATTE {
        coverage *= surface_at(matte, params.matte, spot.px).a;
    }
    if FADED {
        coverage *= saturate(params.fade.x * spot.px.y + params.fade.y);
    }
    return Shade(paint, coverage, touched);
}

fn opacity(fragment: Fragment) -> f32 {
    return select(fragment.to_w.w, 1.0, OPAQUE);
}

fn fill() -> f32 {
    return select(1.0, params.fill.x, FILLED);
}
