// How the kernels hand over, in `scratch`.
//
// A bin has a bit for each prim of the display list. A tile's list has a head and then its prims, from near to far,
// each with what is known of it there. Both have room for every prim. They are interleaved across a band, so only the
// beginning of that room is ever touched.
// uses: lib/bindings

const BIN_SIDE = TILE * TILE;
// In an entry of a list, and in its head, which is the count.
const INDEX_BITS = 0xffffffu;
const HAS_SAMPLED_EDGE = 0x80000000u;
const HAS_SPECIAL_PRIM = 0x40000000u;
// It would be plain but for depth: see tiles/depths.wgsl.
const NEEDS_DEPTHS = 0x20000000u;
// Its one prim is an opaque image whose texels can be copied to the output.
const IS_COPY = 0x10000000u;
const NEEDS_ORDER = 0x8000000u;
// In an entry: its prim is set aside as a fragment; and it is the first or the last of its run in the display list.
const DEFERRED = 0x8000000u;
const BEGINS_RUN = 0x4000000u;
const ENDS_RUN = 0x2000000u;
// A run that spans more entries is sorted.
const MOST_WEIGHED = 32;

// Most tiles have only plain prims: an image, a colour, a gradient or an offscreen laid over the rest, with at most a
// mask and round corners. Inside its edges, a group of such prims is often no more than they are.
const PLAIN_FLAGS = BOUNDED | HARD_EDGES | HARD_SHAPE | PROJECTIVE | ROUNDED | UNEVEN | TINTED | FILLS_COVERAGE
    | FRAGMENT;

fn is_plain(prim: Prim, is_inside: bool) -> bool {
    let links = prim.steps | prim.displacement | prim.blend_func | prim.gate;
    let is_over = ((prim.flags & ~PLAIN_FLAGS) | prim.op | prim.mode | u32(links)) == 0u;
    let is_whole = is_inside && prim.opacity == 1.0 && !has(prim.flags, TINTED | FILLS_COVERAGE);
    let is_idle = prim.paint == PAINT_GROUP && is_whole;
    let paints_nothing = prim.op == OP_PUSH_CLEAR || prim.op >= OP_BEGIN_CLUSTER;
    return (is_over && (prim.paint <= PAINT_MOVED || is_idle)) || paints_nothing;
}

// Saying what a prim lacks lets the compiler leave all that out.
fn plain_prim(entry: u32) -> Prim {
    var prim = prims[entry & INDEX_BITS];
    prim.flags &= PLAIN_FLAGS;
    prim.paint = min(prim.paint, PAINT_MOVED);
    prim.steps = 0;
    prim.displacement = 0;
    prim.mode = NORMAL;
    prim.gate = 0;
    return prim;
}

fn tiles_across() -> i32 { return (config.rect.z - first_px().x + TILE - 1) / TILE; }
fn bins_across() -> i32 { return (tiles_across() + TILE - 1) / TILE; }
fn bin_words() -> i32 { return (config.prims + 31) / 32; }

fn bin_word_at(band: i32, word: i32, bin: i32) -> i32 {
    return (share_of(band) * bin_words() + word) * bins_across() + bin;
}

// The word between the bins and the lists, which is set if any tile has a special prim.
fn special_mark_at() -> i32 { return config.lists - 1; }

fn entry_at(tile: vec2i, place: i32) -> i32 {
    let room = config.prims * select(1, ORDERED_WORDS, is_ordered()) + 1;
    return config.lists + (share_of(tile.y) * room + place) * tiles_across() + tile.x;
}

fn entry_of(tile: vec2i, place: i32) -> u32 { return scratch[entry_at(tile, place)]; }

// A list that is yet to be ordered has more room after it: for a copy of itself, and for these notes on each prim.
const NOTE_NEEDS = 0;
const NOTE_NEAREST = 1;
const NOTE_FARTHEST = 2;
const NOTE_ALPHA = 3;

fn is_ordered() -> bool { return has(config.flags, HAS_DEPTHS | BY_DEPTH); }
fn copy_at(tile: vec2i, place: i32) -> i32 { return entry_at(tile, config.prims + place); }

fn note_at(tile: vec2i, entry: u32, note: i32) -> i32 {
    return copy_at(tile, config.prims + 1 + 4 * i32(entry & INDEX_BITS) + note);
}
