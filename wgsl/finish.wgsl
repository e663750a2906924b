// Turns the finished surface into the picture that leaves the device: straight alpha, sRGB, eight bits.
// uses: shade

@fragment
fn main(fragment: Fragment) -> @location(0) vec4f {
    let color = paint_at(fragment, locate(fragment));
    var rgb = straight_rgb(color);
    if LINEAR {
        rgb = to_srgb(rgb);
    }
    return select(vec4f(rgb, color.a), vec4f(0.0), color.a < 0.5 / 255.0);
}

// A wide surface in half floats, which can be filtered.
@fragment
fn narrow(fragment: Fragment) -> @location(0) vec4f {
    return paint_at(fragment, locate(fragment));
}
