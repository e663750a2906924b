// Gates: which samples of which layers the rasteriser lets pass, with real depth, stencil and multisample attachments.
// Each layer adds its own bit to the colour attachment, and the blend kernel then draws it where that bit is set.
// uses: raster/quad

// Fragments, as RECORD_FRAGMENT has them. Where every layer has one depth, only their signs.
@group(1) @binding(0) var fragments: texture_2d<f32>;
@group(1) @binding(1) var samples: texture_multisampled_2d<f32>;

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) bit: vec4f,
    @location(1) @interpolate(flat, either) shift: vec2i,
    // Below zero if it varies.
    @location(2) @interpolate(flat, either) depth: f32,
}

struct Written {
    @location(0) bit: vec4f,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn place(
    @location(0) px: vec2f, @location(1) bit: vec4f, @location(2) shift: vec2i, @location(3) depth: f32,
) -> Fragment {
    return Fragment(to_clip_space(px), bit, shift, depth);
}

@fragment
fn covered(fragment: Fragment) -> @location(0) vec4f {
    return fragment.bit;
}

@fragment
fn tested(fragment: Fragment) -> Written {
    let depth = textureLoad(fragments, fragment_px(fragment.position) + fragment.shift, 0).x;
    if depth < 0.0 {
        discard;
    }
    return Written(fragment.bit, select(fragment.depth, depth, fragment.depth < 0.0));
}

// A multisampled texture cannot be copied, so each pixel's samples are written side by side.
@fragment
fn gathered(fragment: Fragment) -> @location(0) vec4u {
    let at = vec2i(fragment.position.xy);
    return vec4u(
        pack4x8unorm(textureLoad(samples, at, 0)), pack4x8unorm(textureLoad(samples, at, 1)),
        pack4x8unorm(textureLoad(samples, at, 2)), pack4x8unorm(textureLoad(samples, at, 3)),
    );
}
