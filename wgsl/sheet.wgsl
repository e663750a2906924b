// Stores a sprite's fragments unblended, for interleave.wgsl to sort.
// uses: shade, depth

override MODE = 0u;

// Straight colour in four 16-bit fractions, depth, and the blend mode beside what its fill takes away.
@fragment
fn main_uint(fragment: Fragment) -> @location(0) vec4u {
    take_params(fragment);
    let spot = locate(fragment);
    let shaded = shade(fragment, spot, displaced(spot));
    let color = vec4f(straight_rgb(shaded.paint), shaded.paint.a * shaded.coverage * opacity(fragment));
    let blending = MODE | pack2x16unorm(vec2f(0.0, 1.0 - fill()));
    return vec4u(pack2x16unorm(color.rg), pack2x16unorm(color.ba), bitcast<u32>(depth_at(fragment, spot)), blending);
}
