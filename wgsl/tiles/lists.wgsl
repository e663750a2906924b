// How the stages hand over, in `scratch`.
//
// A bin has a bit for each row of the display list. A tile's list has a head and then its rows, from near to far, each
// with what is known of it there. Both have room for every row. They are interleaved across a band, so only the
// beginning of that room is ever touched.
// uses: lib/job

const BIN_SIDE = TILE * TILE;
// In an entry of a list, and in its head, which is the count.
const INDEX_BITS = 0xffffffu;
const HAS_SAMPLED_EDGE = 0x80000000u;
const HAS_SPECIAL_ROW = 0x40000000u;
const HAS_ELABORATE_ROW = 0x20000000u;
// Its one row is an opaque image whose texels can be copied to the output.
const IS_COPY = 0x10000000u;

// Most tiles have only plain rows: an image, a colour, a gradient or an offscreen laid over the rest, with at most a mask
// and round corners. Most of those are simple: a colour, or one read of an image, with straight edges.
const SIMPLE_FLAGS = BOUNDED | HARD_EDGES | HARD_SHAPE | PROJECTIVE | FILLS_COVERAGE;
const PLAIN_FLAGS = SIMPLE_FLAGS | ROUNDED | UNEVEN | TINTED;

// What a row adds to the head of a tile's list.
fn needs_of(row: Row) -> u32 {
    let links = row.steps | row.displacement | row.blend_func | row.gate;
    let is_plain = ((row.flags & ~PLAIN_FLAGS) | row.op | row.mode | u32(links)) == 0u && row.paint <= PAINT_MOVED;
    let is_simple = (row.flags & ~SIMPLE_FLAGS) == 0u && row.gradient == 0 && row.paint <= PAINT_ALIGNED;
    return select(HAS_SPECIAL_ROW, select(HAS_ELABORATE_ROW, 0u, is_simple), is_plain || row.op == OP_COVERAGE);
}

// Saying what a row lacks lets the compiler leave all that out.
fn plain_row(entry: u32, is_simple: bool) -> Row {
    var row = rows[entry & INDEX_BITS];
    row.flags &= select(PLAIN_FLAGS, SIMPLE_FLAGS, is_simple);
    row.paint = min(row.paint, select(PAINT_MOVED, PAINT_ALIGNED, is_simple));
    row.gradient = select(row.gradient, 0, is_simple);
    row.steps = 0;
    row.displacement = 0;
    row.mode = NORMAL;
    row.gate = 0;
    return row;
}

fn tiles_across() -> i32 { return (job.rect.z - first_px().x + TILE - 1) / TILE; }
fn bins_across() -> i32 { return (tiles_across() + TILE - 1) / TILE; }
fn bin_words() -> i32 { return (job.rows + 31) / 32; }

fn bin_word_at(band: i32, word: i32, bin: i32) -> i32 {
    return (share_of(band) * bin_words() + word) * bins_across() + bin;
}

// The word between the bins and the lists, which is set if any tile has a special row.
fn special_mark_at() -> i32 { return job.lists - 1; }

fn list_entry_at(band: i32, entry: i32, tile: i32) -> i32 {
    return job.lists + (share_of(band) * (job.rows + 1) + entry) * tiles_across() + tile;
}
