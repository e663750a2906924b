// Blends a stack of up to four plies in f32, and writes each pixel once. See plan/laminate.py.
// uses: shade, composite

// Twin: Base in plan/laminate.py. The colour is `extra`.
const ON_COLOR = 0u;
const ON_FIRST_PLY = 1u;
const ON_BACKDROP = 2u;
override BASE = 0u;
override COUNT = 4u;
// The most that an opaque first ply, and that any other, needs of its page. Twin: Reading in plan/plies.py.
const NO_TEXEL = 0u;
const ONE_TEXEL = 1u;
const FOUR_TEXELS = 2u;
override BASE_READS = 2u;
override READS = 2u;
override GRADIENTS = true;
// The target is the picture that leaves the device: straight alpha and sRGB.
override FINAL = false;

// Added to a ply's mode: it blends as though the backdrop were opaque, and keeps its alpha.
const ATOP = 64u;
// A fragment counts its place from a multiple of this, which keeps f32 exact. No stack crosses one.
const PIVOT_STEP = 1024.0;

// The plies take the bindings of the first four inputs.
@group(1) @binding(0) var page_0: texture_2d<f32>;
@group(1) @binding(1) var page_1: texture_2d<f32>;
@group(1) @binding(2) var page_2: texture_2d<f32>;
@group(1) @binding(3) var page_3: texture_2d<f32>;

// Twin: STACK in plan/steps.py.
struct Stack {
    // In output pixels.
    @location(0) rect: vec4f,
    // From far to near: the index of a Quad in the table, above eight bits of blend mode.
    @location(1) plies: vec4u,
}

// A solid ply has its colour in `to_texel`. A gradient runs from a colour in `bitmap` to one in `to_texel`, with its
// opacity in both. Its slope takes the place of the texel's size, and its offset that of the opacity.
struct Ply {
    // Rows of the map to the unit square. The fourth values are the opacity, and the paint above the mode.
    to_u: vec4f,
    to_v: vec4f,
    // The unit square's size in pixels, and a texel's size in its page.
    sizes: vec4f,
    to_texel: vec4f,
    bitmap: vec4f,
}

// Four of those. What passes between the stages cannot be nested.
struct Plies {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) to_u_0: vec4f,
    @location(1) @interpolate(flat) to_v_0: vec4f,
    @location(2) @interpolate(flat) sizes_0: vec4f,
    @location(3) @interpolate(flat) to_texel_0: vec4f,
    @location(4) @interpolate(flat) bitmap_0: vec4f,
    @location(5) @interpolate(flat) to_u_1: vec4f,
    @location(6) @interpolate(flat) to_v_1: vec4f,
    @location(7) @interpolate(flat) sizes_1: vec4f,
    @location(8) @interpolate(flat) to_texel_1: vec4f,
    @location(9) @interpolate(flat) bitmap_1: vec4f,
    @location(10) @interpolate(flat) to_u_2: vec4f,
    @location(11) @interpolate(flat) to_v_2: vec4f,
    @location(12) @interpolate(flat) sizes_2: vec4f,
    @location(13) @interpolate(flat) to_texel_2: vec4f,
    @location(14) @interpolate(flat) bitmap_2: vec4f,
    @location(15) @interpolate(flat) to_u_3: vec4f,
    @location(16) @interpolate(flat) to_v_3: vec4f,
    @location(17) @interpolate(flat) sizes_3: vec4f,
    @location(18) @interpolate(flat) to_texel_3: vec4f,
    @location(19) @interpolate(flat) bitmap_3: vec4f,
    // What takes the target's pixels to those from the pivot, and to output pixels.
    @location(20) @interpolate(flat) origins: vec4f,
    // The colour or the place of what the stack starts from.
    @location(21) @interpolate(flat) base: vec4f,
}

fn ply_from(stack: Stack, place: u32, page: texture_2d<f32>) -> Ply {
    if place >= COUNT {
        return Ply();
    }
    // The rows of a Quad, whose locations in draw.wgsl are these offsets.
    let quad = u32(given.plies.x) + (stack.plies[place] >> 8u) * 11u;
    let to_u = row(quad + 2u);
    let to_v = row(quad + 3u);
    let extent = vec2f(to_u.w, to_v.w);
    let paint = u32(row(quad + 10u).z);
    var to_texel = row(quad + select(6u, 9u, paint == SOLID));
    if paint == NEAREST {
        to_texel += vec4f(0.0, 0.0, nudge(to_texel.xy / extent));
    }
    let point = vec3f(pivot_of(stack.rect.xy) - row(quad + 5u).xy, 1.0);
    var ply = Ply(
        vec4f(to_u.xy, dot(to_u.xyz, point), row(quad + 4u).w),
        vec4f(to_v.xy, dot(to_v.xyz, point), f32((paint << 8u) | (stack.plies[place] & 0xffu))),
        vec4f(extent, texel_size(page)),
        to_texel,
        row(quad + 7u),
    );
    if paint == LINEAR_GRADIENT {
        let along = row(quad);
        ply.to_texel *= ply.to_u.w;
        ply.bitmap = row(quad + 9u) * ply.to_u.w;
        ply.sizes = vec4f(extent, along.xy);
        ply.to_u.w = along.z;
    }
    return ply;
}

fn pivot_of(px: vec2f) -> vec2f {
    return floor(px * (1.0 / PIVOT_STEP)) * PIVOT_STEP;
}

@vertex
fn stack_vertex(@builtin(vertex_index) corner: u32, stack: Stack) -> Plies {
    let px = select(stack.rect.xy, stack.rect.zw, vec2((corner & 1u) == 1u, corner >= 2u));
    let clip = (px - given.target_rect.xy) / given.target_rect.zw * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    let a = ply_from(stack, 0u, page_0);
    let b = ply_from(stack, 1u, page_1);
    let c = ply_from(stack, 2u, page_2);
    let d = ply_from(stack, 3u, page_3);
    return Plies(
        vec4f(clip, 0.0, 1.0),
        a.to_u, a.to_v, a.sizes, a.to_texel, a.bitmap,
        b.to_u, b.to_v, b.sizes, b.to_texel, b.bitmap,
        c.to_u, c.to_v, c.sizes, c.to_texel, c.bitmap,
        d.to_u, d.to_v, d.sizes, d.to_texel, d.bitmap,
        given.target_rect.xyxy - vec4f(pivot_of(stack.rect.xy), 0.0, 0.0),
        select(given.extra, given.backdrop, BASE == ON_BACKDROP),
    );
}

// Premultiplied, in the blend space.
fn color_of(page: texture_2d<f32>, ply: Ply, from_pivot: vec2f, opaque: bool) -> vec4f {
    let point = vec3f(from_pivot, 1.0);
    let unit = vec2f(dot(ply.to_u.xyz, point), dot(ply.to_v.xyz, point));
    let texel = mapped(unit, ply.to_texel);
    let paint = u32(i32(ply.to_v.w)) >> 8u;
    let reads = select(READS, BASE_READS, opaque);
    var color = ply.to_texel;
    if reads == FOUR_TEXELS {
        let wanted = select(floor(texel) + 0.5, texel, opaque || paint == BILINEAR);
        color = filtered(page, neighbours(ply.sizes.zw, ply.bitmap, wanted), opaque, opaque || paint != SURFACE);
    }
    if reads == ONE_TEXEL {
        // A software adapter samples faster than it loads.
        let in_page = ply.bitmap.xy + clamp(floor(texel), vec2f(0.0), ply.bitmap.zw - 1.0) + 0.5;
        color = textureSampleLevel(page, nearest, in_page * ply.sizes.zw, 0.0);
        color = select(premultiplied(color), color, opaque || paint == SURFACE);
    }
    color = select(color, ply.to_texel, !opaque && paint == SOLID);
    if GRADIENTS {
        let along = saturate(dot(unit, ply.sizes.zw) + ply.to_u.w);
        color = select(color, mix(ply.bitmap, ply.to_texel, along), paint == LINEAR_GRADIENT);
    }
    color = select(srgb_to_blend_space(color), color, paint == SURFACE);
    if opaque {
        return vec4f(color.rgb, 1.0);
    }
    let opacity = select(ply.to_u.w, 1.0, GRADIENTS && paint == LINEAR_GRADIENT);
    return color * (square_coverage(unit, ply.sizes.xy) * opacity);
}

fn laid_on(behind: vec4f, page: texture_2d<f32>, ply: Ply, px: vec4f) -> vec4f {
    let source = color_of(page, ply, px.xy, false);
    if USED_MODES == 0u {
        return source + behind * (1.0 - source.a);
    }
    let word = u32(i32(ply.to_v.w));
    let atop = (USED_MODES & 1u) != 0u && (word & ATOP) != 0u;
    let ground = select(behind, vec4f(straight_rgb(behind), 1.0), atop);
    return composited(word & (ATOP - 1u), source, ground, px.zw, 1.0) * select(1.0, behind.a, atop);
}

fn laminated(p: Plies) -> vec4f {
    params.backdrop = p.base;
    let px = p.position.xyxy + p.origins;
    let first = Ply(p.to_u_0, p.to_v_0, p.sizes_0, p.to_texel_0, p.bitmap_0);
    var color: vec4f;
    switch BASE {
        case ON_FIRST_PLY: { color = color_of(page_0, first, px.xy, true); }
        case ON_BACKDROP: { color = backdrop_at(px.zw); }
        default: { color = srgb_to_blend_space(p.base); }
    }
    if COUNT > 0u && BASE != ON_FIRST_PLY {
        color = laid_on(color, page_0, first, px);
    }
    if COUNT > 1u {
        color = laid_on(color, page_1, Ply(p.to_u_1, p.to_v_1, p.sizes_1, p.to_texel_1, p.bitmap_1), px);
    }
    if COUNT > 2u {
        color = laid_on(color, page_2, Ply(p.to_u_2, p.to_v_2, p.sizes_2, p.to_texel_2, p.bitmap_2), px);
    }
    if COUNT > 3u {
        color = laid_on(color, page_3, Ply(p.to_u_3, p.to_v_3, p.sizes_3, p.to_texel_3, p.bitmap_3), px);
    }
    return color;
}

@fragment
fn main(p: Plies) -> @location(0) vec4f {
    let color = laminated(p);
    if !FINAL {
        return rounded_to_half(color);
    }
    if BASE == ON_FIRST_PLY && (USED_MODES & OPERATOR_BIT) == 0u && !LINEAR {
        return vec4f(color.rgb, 1.0);
    }
    let rgb = select(straight_rgb(color), to_srgb(straight_rgb(color)), LINEAR);
    return select(vec4f(rgb, color.a), vec4f(0.0), color.a < 0.5 / 255.0);
}

@fragment
fn main_uint(p: Plies) -> @location(0) vec4u {
    return bitcast<vec4u>(laminated(p));
}
