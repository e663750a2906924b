// Each pixel's stack, in planes of `scratch`: the pictures under open groups, and the fragments that wait to be sorted.
// uses: tiles/patches

fn stacks_of(tile: vec2i) -> i32 {
    return config.stacks + share_of(tile.y * tiles_across() + tile.x) * config.stack_words;
}

fn stack_of(tile: Tile, n: u32) -> i32 {
    let inside = tile.output_px + patch_offset(n) - tile.corner;
    return stacks_of(tile.at) + inside.y * TILE + inside.x;
}

fn stack_word(stack: i32, plane: i32) -> u32 {
    return scratch[stack + plane * TILE_PIXELS];
}

fn put_stack_word(stack: i32, plane: i32, word: u32) {
    scratch[stack + plane * TILE_PIXELS] = word;
}

fn stacked_color(stack: i32, slot: i32) -> vec4f {
    let rgb = vec3u(stack_word(stack, slot), stack_word(stack, slot + 1), stack_word(stack, slot + 2));
    return bitcast<vec4f>(vec4u(rgb, stack_word(stack, slot + 3)));
}

fn put_stacked_color(stack: i32, slot: i32, color: vec4f) {
    let words = bitcast<vec4u>(color);
    put_stack_word(stack, slot, words.r);
    put_stack_word(stack, slot + 1, words.g);
    put_stack_word(stack, slot + 2, words.b);
    put_stack_word(stack, slot + 3, words.a);
}

// How much of a pixel may be in the wrong order before more samples are taken than its centre.
const LEAST_DOUBT = 1.0 / 255.0;

// A fragment is a colour, which stays in its place, and a key, which is sorted. The key's tag begins with that place,
// so it rises in list order, which settles ties. Then come the ten bits of its spread, and its mode.
struct Key {
    depth: f32,
    tag: u32,
}

fn key_of(depth: f32, place: i32, spread: f32, mode: u32) -> Key {
    return Key(depth, (u32(place) << 16u) | (bitcast<u32>(spread) >> 15u) | mode);
}

fn place_of(key: Key) -> i32 { return i32(key.tag >> 16u); }
fn spread_of(key: Key) -> f32 { return bitcast<f32>(((key.tag >> 6u) & 1023u) << 21u); }
fn mode_of(key: Key) -> u32 { return key.tag & 63u; }

// Below a cluster's slot lie one plane of its own, and then its fragments.
fn fragment_slot(cluster: i32, place: i32) -> i32 {
    return cluster - 1 - (place + 1) * FRAGMENT_PLANES;
}

fn key_at(stack: i32, cluster: i32, place: i32) -> Key {
    let slot = fragment_slot(cluster, place) + GROUP_PLANES;
    return Key(bitcast<f32>(stack_word(stack, slot)), stack_word(stack, slot + 1));
}

fn put_key(stack: i32, cluster: i32, place: i32, key: Key) {
    let slot = fragment_slot(cluster, place) + GROUP_PLANES;
    put_stack_word(stack, slot, bitcast<u32>(key.depth));
    put_stack_word(stack, slot + 1, key.tag);
}

fn is_behind(one: Key, other: Key) -> bool {
    return one.depth > other.depth || (one.depth == other.depth && one.tag < other.tag);
}

fn order_pair(stack: i32, cluster: i32, first: i32, second: i32) {
    let one = key_at(stack, cluster, first);
    let other = key_at(stack, cluster, second);
    if is_behind(other, one) {
        put_key(stack, cluster, first, other);
        put_key(stack, cluster, second, one);
    }
}

// From far to near, by Batcher's merge exchange: n log² n comparisons, which are the same ones at every pixel.
fn sort_fragments(stack: i32, cluster: i32, count: i32) {
    var top = 1;
    for (; in_any_lane(2 * top < count); top *= 2) {}
    for (var bit = top; bit > 0; bit /= 2) {
        for (var span = 2 * top; span > bit; span /= 2) {
            let opens = span > top;
            let distance = select(span - bit, bit, opens);
            for (var place = 0; in_any_lane(place + distance < count); place++) {
                if ((place & bit) == 0) == opens && place + distance < count {
                    order_pair(stack, cluster, place, place + distance);
                }
            }
        }
    }
}
