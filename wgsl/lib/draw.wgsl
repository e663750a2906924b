// What every pass shares: the bindings, and quads as geometry.

// One draw's settings. Twin: PARAMS in plan/steps.py.
struct Params {
    // Where each input lies, as (x, y, width, height): a surface in output pixels, a bitmap in its atlas page.
    // Only one of the two backdrops is ever bound, so they share an entry.
    paint: vec4f,
    mask: vec4f,
    depth_map: vec4f,
    displacement: vec4f,
    matte: vec4f,
    backdrop: vec4f,
    ground: vec4f,
    data: vec4f,
    frontier: vec4f,
    // Runs of `table`, as (first, count).
    stops: vec4f,
    points: vec4f,
    steps: vec4f,
    // From a sprite's unit square to something else, as (scale, offset).
    to_box: vec4f,
    to_mask: vec4f,
    to_depth_map: vec4f,
    to_displacement: vec4f,
    // From output pixels to those of the paint surface: the two rows of an affine map.
    to_paint_x: vec4f,
    to_paint_y: vec4f,
    gradient: vec4f,
    radius: vec4f,
    reach: vec4f,
    depths: vec4f,
    fade: vec4f,
    fill: vec4f,
    cutoffs: vec4f,
    color_func: vec4f,
    alpha_func: vec4f,
    blend_constant: vec4f,
    // Where the target lies in output pixels, and where the rows of a laminate begin in the table.
    target_rect: vec4f,
    plies: vec4f,
    // For passes with a few numbers of their own, which name them.
    extra: vec4f,
}

@group(0) @binding(0) var<uniform> given: Params;
@group(0) @binding(1) var table: texture_2d<u32>;
// Filtering is done by hand: samplers weigh in eight bits, and know nothing of straight alpha.
@group(0) @binding(2) var nearest: sampler;

// Twin: INPUTS in plan/steps.py.
@group(1) @binding(0) var paint: texture_2d<f32>;
@group(1) @binding(1) var mask: texture_2d<f32>;
@group(1) @binding(2) var depth_map: texture_2d<f32>;
@group(1) @binding(3) var displacement: texture_2d<f32>;
@group(1) @binding(4) var matte: texture_2d<f32>;
@group(1) @binding(5) var backdrop: texture_2d<f32>;
@group(1) @binding(6) var ground: texture_2d<f32>;
@group(1) @binding(7) var data: texture_2d<u32>;
@group(1) @binding(8) var wide_backdrop: texture_2d<u32>;
@group(1) @binding(9) var frontier: texture_2d<u32>;

// Twin: QUAD in plan/steps.py.
struct Quad {
    // Corners in clip space: top left and top right; bottom left and bottom right.
    @location(0) top: vec4f,
    @location(1) bottom: vec4f,
    // Rows of the homography from output pixels, counted from the pivot, to the sprite's unit square.
    // The fourth values are the square's width and height in pixels, and the opacity.
    @location(2) to_u: vec4f,
    @location(3) to_v: vec4f,
    @location(4) to_w: vec4f,
    // The pivot, a whole pixel near the sprite that keeps f32 exact on a large canvas;
    // and what takes the target's pixels to output pixels.
    @location(5) origins: vec4f,
    @location(6) to_texel: vec4f,
    @location(7) bitmap: vec4f,
    // The output pixels beyond which it is clear.
    @location(8) bounds: vec4f,
    @location(9) color: vec4f,
    // The number and depth that a pick reports, and its paint as a ply.
    @location(10) tags: vec4f,
}

struct Fragment {
    @builtin(position) @invariant position: vec4f,
    // On a multisampled target: a point of the pixel that lies inside the triangle, in target pixels.
    @location(1) @interpolate(perspective, centroid) centroid: vec2f,
    @location(2) @interpolate(flat) to_u: vec4f,
    @location(3) @interpolate(flat) to_v: vec4f,
    @location(4) @interpolate(flat) to_w: vec4f,
    @location(5) @interpolate(flat) origins: vec4f,
    @location(6) @interpolate(flat) to_texel: vec4f,
    @location(7) @interpolate(flat) bitmap: vec4f,
    @location(8) @interpolate(flat) bounds: vec4f,
    @location(9) @interpolate(flat) color: vec4f,
    @location(10) @interpolate(flat) tags: vec4f,
    // The commonest parameters. A software adapter's fragment shader takes forty instructions to read one number
    // from a buffer, and one to read it from here.
    @location(11) @interpolate(flat) paint: vec4f,
    @location(12) @interpolate(flat) mask: vec4f,
    @location(13) @interpolate(flat) depth_map: vec4f,
    @location(14) @interpolate(flat) matte: vec4f,
    @location(15) @interpolate(flat) backdrop: vec4f,
    @location(16) @interpolate(flat) data: vec4f,
    @location(17) @interpolate(flat) to_box: vec4f,
    @location(18) @interpolate(flat) to_mask: vec4f,
    @location(19) @interpolate(flat) to_depth_map: vec4f,
    @location(20) @interpolate(flat) to_paint_x: vec4f,
    @location(21) @interpolate(flat) to_paint_y: vec4f,
    @location(22) @interpolate(flat) gradient: vec4f,
    @location(23) @interpolate(flat) radius: vec4f,
    @location(24) @interpolate(flat) depths: vec4f,
    @location(25) @interpolate(flat) cutoffs: vec4f,
    @location(26) @interpolate(flat) extra: vec4f,
}

var<private> params: Params;

// Every fragment shader begins with this.
fn take_params(fragment: Fragment) {
    params = given;
    params.paint = fragment.paint;
    params.mask = fragment.mask;
    params.depth_map = fragment.depth_map;
    params.matte = fragment.matte;
    params.backdrop = fragment.backdrop;
    params.data = fragment.data;
    params.to_box = fragment.to_box;
    params.to_mask = fragment.to_mask;
    params.to_depth_map = fragment.to_depth_map;
    params.to_paint_x = fragment.to_paint_x;
    params.to_paint_y = fragment.to_paint_y;
    params.gradient = fragment.gradient;
    params.radius = fragment.radius;
    params.depths = fragment.depths;
    params.cutoffs = fragment.cutoffs;
    params.extra = fragment.extra;
}

// Twin: _TABLE_WIDTH in gpu/buffers.py.
fn row(at: u32) -> vec4f {
    return bitcast<vec4f>(textureLoad(table, vec2u(at & 1023u, at >> 10u), 0));
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, quad: Quad) -> Fragment {
    let side = select(quad.top, quad.bottom, corner >= 2u);
    let clip = select(side.xy, side.zw, (corner & 1u) == 1u);
    return Fragment(
        vec4f(clip, 0.0, 1.0), (clip * vec2f(0.5, -0.5) + 0.5) * given.target_rect.zw,
        quad.to_u, quad.to_v, quad.to_w, quad.origins, quad.to_texel, quad.bitmap, quad.bounds, quad.color, quad.tags,
        given.paint, given.mask, given.depth_map, given.matte, given.backdrop, given.data, given.to_box,
        given.to_mask, given.to_depth_map, given.to_paint_x, given.to_paint_y, given.gradient,
        given.radius, given.depths, given.cutoffs, given.extra,
    );
}

// The centre of the fragment's pixel in output pixels.
fn output_px(fragment: Fragment) -> vec2f {
    return fragment.position.xy + fragment.origins.zw;
}

fn mapped(point: vec2f, by: vec4f) -> vec2f {
    return point * by.xy + by.zw;
}

fn within(point: vec2f, size: vec2f) -> bool {
    return all(point >= vec2f(0.0)) && all(point < size);
}

// A surface is clear all around its rectangle.
fn surface_at(surface: texture_2d<f32>, rect: vec4f, px: vec2f) -> vec4f {
    let local = px - rect.xy;
    return select(vec4f(0.0), textureLoad(surface, vec2i(local), 0), within(local, rect.zw));
}

fn words_at(surface: texture_2d<u32>, rect: vec4f, px: vec2f) -> vec4u {
    let local = px - rect.xy;
    return select(vec4u(0u), textureLoad(surface, vec2i(local), 0), within(local, rect.zw));
}
