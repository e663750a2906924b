// Blends layers that cross each other, in the true order at each pixel. See plan/crossing.py.
// uses: composite, backdrop

// How many fragments of a pixel one pass puts in order.
override BATCH = 8u;
const MOST_BATCH = 8u;
// An earlier pass has blended some, and left the key of its last one in `frontier`.
override RESUMED = false;
// Only what lies behind the slot in `bounds.z` is blended.
override BEHIND_ONE = false;

// Twin: TILE in plan/crossing.py. `extra.x` slots lie side by side in `data`.
const TILE = 32u;

// Fragments are blended in the order of their keys: the farther first, and then the earlier slot.
struct Key {
    depth: f32,
    slot: u32,
}

const NO_KEY = Key(-1.0, 0u);

fn precedes(first: Key, second: Key) -> bool {
    return first.depth > second.depth || (first.depth == second.depth && first.slot < second.slot);
}

fn stored(slot: u32, fragment: Fragment) -> vec4u {
    let in_tile = vec2u(output_px(fragment) - fragment.origins.xy);
    let line = u32((f32(slot) + 0.5) / params.extra.x);
    return textureLoad(data, vec2u(slot - line * u32(params.extra.x), line) * TILE + in_tile, 0);
}

// The next keys in order. The quad is one tile: `bounds` holds its first slot and how many it has.
// Only keys between the two in `to_texel` count, so that other work can be done part of the way through.
fn next_keys(fragment: Fragment) -> array<Key, MOST_BATCH> {
    var done = Key(fragment.to_texel.x, u32(fragment.to_texel.y));
    var limit = Key(fragment.to_texel.z, u32(fragment.to_texel.w));
    if BEHIND_ONE {
        let one = Key(bitcast<f32>(stored(u32(fragment.bounds.z), fragment).z), u32(fragment.bounds.z));
        if precedes(one, limit) {
            limit = one;
        }
    }
    if RESUMED {
        let words = words_at(frontier, params.frontier, output_px(fragment));
        done = Key(bitcast<f32>(words.x), words.y);
    }
    var keys = array(NO_KEY, NO_KEY, NO_KEY, NO_KEY, NO_KEY, NO_KEY, NO_KEY, NO_KEY);
    for (var slot = u32(fragment.bounds.x); slot < u32(fragment.bounds.x + fragment.bounds.y); slot++) {
        var key = Key(bitcast<f32>(stored(slot, fragment).z), slot);
        // A bound's slot is that of the first fragment after it.
        if precedes(key, done) || !precedes(key, limit) {
            key = NO_KEY;
        }
        for (var i = 0u; i < BATCH; i++) {
            let held = keys[i];
            if precedes(key, held) {
                keys[i] = key;
                key = held;
            }
        }
    }
    return keys;
}

fn blended(fragment: Fragment) -> vec4f {
    let px = output_px(fragment);
    var keys = next_keys(fragment);
    var color = backdrop_at(px);
    while keys[0].depth >= 0.0 {
        let words = stored(keys[0].slot, fragment);
        let source = premultiplied(vec4f(unpack2x16unorm(words.x), unpack2x16unorm(words.y)));
        let fill = select(1.0 - unpack2x16unorm(words.w).y, 1.0, USED_MODES == 0u);
        color = composited(words.w & 0xffffu, source, color, px, fill);
        for (var i = 1u; i < BATCH; i++) {
            keys[i - 1u] = keys[i];
        }
        keys[BATCH - 1u] = NO_KEY;
    }
    return color;
}

@fragment
fn main(fragment: Fragment) -> @location(0) vec4f {
    take_params(fragment);
    return rounded_to_half(blended(fragment));
}

@fragment
fn main_uint(fragment: Fragment) -> @location(0) vec4u {
    take_params(fragment);
    return bitcast<vec4u>(blended(fragment));
}

// Where the next pass is to resume.
@fragment
fn advance_uint(fragment: Fragment) -> @location(0) vec4u {
    take_params(fragment);
    var keys = next_keys(fragment);
    let last = keys[BATCH - 1u];
    return vec4u(bitcast<u32>(last.depth), last.slot + 1u, 0u, 0u);
}
