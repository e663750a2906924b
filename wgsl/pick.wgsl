// Draws sprites as ids. The nearest fragment whose coverage reaches the threshold wins.
// uses: shade, composite, depth

// What a pixel records. Twin: Record in plan/picking/passes.py.
const NUMBER = 0u;
const DEPTH_BITS = 1u;
// Number and alpha in 16 bits each; depth; the spot in the unit square. Twin: read_hit in plan/picking/answers.py.
const DETAILS = 2u;
override RECORD = 0u;

// The sprite is a group whose own hits are in `data`.
override NESTED = false;
// The sprite is an operator that wipes out the hits behind it where it keeps too little of them.
override ERASES = false;
override MODE = 0u;

// A coverage that is meant to equal the threshold may fall short of it by this much.
const SLACK = 2e-5;

// `cutoffs` is (the alpha test's cutoff, the threshold, how much opacity counts towards the threshold).
fn record(fragment: Fragment, spot: Spot) -> vec4u {
    let content = displaced(spot);
    let shaded = shade(fragment, spot, content);
    var alpha = shaded.paint.a * shaded.coverage;
    var number = u32(fragment.tags.x);
    var unit = bitcast<vec2u>(content.unit);
    if NESTED {
        let inner = words_at(data, params.data, content.px);
        number = inner.x & 0xffffu;
        alpha = unpack2x16unorm(inner.x).y * shaded.coverage;
        unit = inner.zw;
    }
    let faded = alpha * opacity(fragment);
    if ERASES {
        if shares(MODE, faded, 1.0).y >= max(params.cutoffs.y, SLACK) {
            discard;
        }
        return vec4u(0u);
    }
    let reaches = mix(alpha, faded, params.cutoffs.z) >= params.cutoffs.y - SLACK;
    if !OPAQUE && !(reaches && shaded.touched && number != 0u && faded > params.cutoffs.x) {
        discard;
    }
    // Zero is kept for empty pixels, and no depth has its sign bit set.
    let depth = bitcast<u32>(depth_at(fragment, spot)) | 0x80000000u;
    switch RECORD {
        case DETAILS: { return vec4u(number | pack2x16unorm(vec2f(0.0, alpha)), depth, unit); }
        case DEPTH_BITS: { return vec4u(depth); }
        default: { return vec4u(number); }
    }
}

@fragment
fn main_uint(fragment: Fragment) -> @location(0) vec4u {
    take_params(fragment);
    return record(fragment, locate(fragment));
}

@fragment
fn with_depth_uint(fragment: Fragment) -> WordsAndDepth {
    take_params(fragment);
    let spot = locate(fragment);
    return WordsAndDepth(record(fragment, spot), depth_at(fragment, spot));
}
