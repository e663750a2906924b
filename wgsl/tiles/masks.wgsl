// The whole and the visible mask of every labelled object, from one walk of a tile's list. An invocation is a column
// of the tile. It has a word for each object there: a bit for each line that the object covers, and above those a bit
// for each that it owns. A tile's words are a block. An object's blocks go down one column of tiles after the other.
//
// `params` has the place in the table of object 0, the picture's size, and whether it `finds_owners`.
// An object has two entries: its rectangle; and its first block, its blocks to a column and the range of its numbers.
// A prim whose `labelled` is negative adds to that object's whole mask, but owns no pixel.
// uses: tiles/lists, lib/hit

// Farther than any depth.
const UNOWNED = 2.0;

// The nearest hit so far on each line.
var<private> owners: array<u32, TILE>;
var<private> depths: array<f32, TILE>;

// `head` is the first pixel of a column.
fn lines_in(rect: vec4i, head: vec2i) -> u32 {
    let ends = vec2u(1u) << vec2u(clamp(rect.yw - head.y, vec2i(0), vec2i(TILE)));
    return select(0u, (ends.y - 1u) & ~(ends.x - 1u), head.x >= rect.x && head.x < rect.z);
}

fn object_entry(prim: Prim) -> i32 { return i32(config.params.x) + 2 * abs(prim.labelled); }

// Only this invocation has the word.
fn add_lines(prim: Prim, corner: vec2i, head: vec2i, covered: u32, owned: u32) {
    if prim.labelled == 0 {
        return;
    }
    let rect = vec4i(table[object_entry(prim)]);
    let blocks = vec2i(table[object_entry(prim) + 1].xy);
    let inside = lines_in(rect, head) & lines_in(config.rect, head);
    let bits = ((covered | owned) & inside) | ((owned & inside) << u32(TILE));
    let tile = (corner - (rect.xy & vec2i(-TILE))) / TILE;
    if in_any_lane(bits != 0u) {
        add_to_masks((blocks.x + tile.x * blocks.y + tile.y) * TILE - corner.x + head.x, bits);
    }
}

// Most often the nearest prim of the list owns a pixel, and is the object. Otherwise each pixel's owner is worked out.
fn finds_owners() -> bool { return config.params.w != 0.0; }

// Of equal depths, the hit that comes first is in front.
fn contest(line: i32, hit: Hit) {
    let depth = select(0.0, bitcast<f32>(hit.words.y), has(config.flags, BY_DEPTH));
    let wins = hit.counts && depth < depths[line];
    owners[line] = select(owners[line], hit.words.x & 0xffffu, wins);
    depths[line] = select(depths[line], depth, wins);
}

fn covered_lines(prim: Prim, known: u32, head: vec2i) -> u32 {
    var lines = 0u;
    for (var line = 0; line < TILE; line++) {
        let hit = hit_at(prim, head + vec2i(0, line), known);
        lines |= u32(hit.counts) << u32(line);
        if finds_owners() && prim.labelled >= 0 {
            contest(line, hit);
        }
    }
    return lines;
}

// The same for a prim that has no edge in the tile, and one depth.
fn evenly_covered_lines(prim: Prim, head: vec2i) -> u32 {
    var even = prim;
    even.paint = PAINT_SOLID;
    even.color.a = 1.0;
    even.gradient = 0;
    even.depths = 0;
    let hit = hit_at(even, prim.bounds.xy, INTERIOR | OPAQUE_MASK);
    let lines = select(0u, lines_in(prim.bounds, head), hit.counts);
    for (var line = 0; line < TILE && finds_owners() && prim.labelled >= 0; line++) {
        contest(line, Hit(has(lines, 1u << u32(line)), hit.words));
    }
    return lines;
}

// All of a tile's prims take one way, so that equal depths round alike.
fn lines_of(entry: u32, head: vec2i, is_plain_tile: bool) -> u32 {
    let prim = prims[entry & INDEX_BITS];
    if !is_plain_tile {
        return covered_lines(prim, entry, head);
    }
    if is_solid(prim, entry) && prim.depths == 0 {
        return evenly_covered_lines(plain_prim(entry), head);
    }
    return covered_lines(plain_prim(entry), entry, head);
}

fn owned_lines(prim: Prim) -> u32 {
    let numbers = vec2u(table[object_entry(prim) + 1].zw);
    var lines = 0u;
    for (var line = 0; line < TILE; line++) {
        lines |= u32(owners[line] - numbers.x < numbers.y) << u32(line);
    }
    return lines;
}

@compute @workgroup_size(TILE, 1)
fn masks(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let tile = vec2i(group.xy);
    let corner = first_px() + tile * TILE;
    let head = vec2i(corner.x + i32(local.x), corner.y);
    // What lies behind every object changes no mask.
    var count = i32(entry_of(tile, 0) & INDEX_BITS);
    for (; count > 0 && !finds_owners() && prims[entry_of(tile, count) & INDEX_BITS].labelled == 0; count--) {}
    if count == 0 {
        return;
    }
    for (var line = 0; line < TILE && finds_owners(); line++) {
        owners[line] = 0u;
        depths[line] = UNOWNED;
    }
    let in_picture = lines_in(vec4i(0, 0, vec2i(config.params.yz)), head);
    var unowned = select(in_picture, 0u, finds_owners());
    for (var place = 1; place <= count; place++) {
        let entry = entry_of(tile, place);
        let lines = lines_of(entry, head, !has(entry_of(tile, 0), HAS_SPECIAL_PRIM | NEEDS_DEPTHS));
        add_lines(prims[entry & INDEX_BITS], corner, head, lines, lines & unowned);
        unowned &= ~lines;
    }
    for (var place = 1; place <= count && finds_owners(); place++) {
        let prim = prims[entry_of(tile, place) & INDEX_BITS];
        add_lines(prim, corner, head, 0u, owned_lines(prim) & in_picture);
    }
}
