// Each pixel's stack, in planes of `scratch`: the pictures under open groups, and the fragments that wait to be sorted.
// uses: tiles/patches

fn stack_of(tile: Tile, n: u32) -> i32 {
    let inside = tile.output_px + patch_offset(n) - tile.corner;
    let share = share_of(tile.at.y * tiles_across() + tile.at.x);
    return config.stacks + share * config.stack_words + inside.y * TILE + inside.x;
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

// A fragment is a colour, which stays in its place, and a key, which is sorted. The key's tag begins with that place,
// so it rises in list order, which settles ties. Then come the top ten bits of how far its depth strays within the
// pixel, and its mode.
struct Key {
    depth: f32,
    tag: u32,
}

fn key_of(depth: f32, place: i32, spread: f32, mode: u32) -> Key {
    return Key(depth, (u32(place) << 16u) | (((bitcast<u32>(spread) + 0x1fffffu) >> 21u) << 6u) | mode);
}

fn place_of(key: Key) -> i32 { return i32(key.tag >> 16u); }
fn spread_of(key: Key) -> f32 { return bitcast<f32>(((key.tag >> 6u) & 1023u) << 21u); }
fn mode_of(key: Key) -> u32 { return key.tag & 63u; }

fn key_at(stack: i32, fragments: i32, place: i32) -> Key {
    let slot = fragments + place * FRAGMENT_PLANES + GROUP_PLANES;
    return Key(bitcast<f32>(stack_word(stack, slot)), stack_word(stack, slot + 1));
}

fn put_key(stack: i32, fragments: i32, place: i32, key: Key) {
    let slot = fragments + place * FRAGMENT_PLANES + GROUP_PLANES;
    put_stack_word(stack, slot, bitcast<u32>(key.depth));
    put_stack_word(stack, slot + 1, key.tag);
}

fn is_behind(one: Key, other: Key) -> bool {
    return one.depth > other.depth || (one.depth == other.depth && one.tag < other.tag);
}

fn order_pair(stack: i32, fragments: i32, first: i32, second: i32) {
    let one = key_at(stack, fragments, first);
    let other = key_at(stack, fragments, second);
    if is_behind(other, one) {
        put_key(stack, fragments, first, other);
        put_key(stack, fragments, second, one);
    }
}

// From far to near, by Batcher's merge exchange: n log² n comparisons, which are the same ones at every pixel.
fn sort_fragments(stack: i32, fragments: i32, count: i32) {
    let top = i32(0x80000000u >> countLeadingZeros(u32(max(count - 1, 1))));
    for (var bit = top; bit > 0; bit /= 2) {
        for (var span = 2 * top; span > bit; span /= 2) {
            let opens = span > top;
            let distance = select(span - bit, bit, opens);
            for (var place = 0; place + distance < count; place++) {
                if ((place & bit) == 0) == opens {
                    order_pair(stack, fragments, place, place + distance);
                }
            }
        }
    }
}
