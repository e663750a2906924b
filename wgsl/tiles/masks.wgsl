// The whole and the visible mask of every labelled object, from one walk of a tile's list. An invocation is a column
// of the tile. It has a word for each object there: a bit for each line that the object covers, and above those a bit
// for each that it owns. An object's words go down its columns, so its runs follow from where the bits change.
//
// `params` has the place in the table of object 0, and the picture's size. Outside the picture nothing is owned.
// An object has two entries: its rectangle; and its first word, its words to a column and the range of its numbers.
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
fn add_lines(prim: Prim, head: vec2i, covered: u32, owned: u32) {
    let rect = vec4i(table[object_entry(prim)]);
    let words = vec2i(table[object_entry(prim) + 1].xy);
    let inside = lines_in(rect, head) & lines_in(config.rect, head);
    let bits = ((covered | owned) & inside) | ((owned & inside) << u32(TILE));
    if bits != 0u {
        add_to_masks(words.x + (head.x - rect.x) * words.y + (head.y - (rect.y & -TILE)) / TILE, bits);
    }
}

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
        if prim.labelled >= 0 {
            contest(line, hit);
        }
    }
    return lines;
}

// The same for a prim that has no edge in the tile, and one depth.
fn evenly_covered_lines(prim: Prim, known: u32, head: vec2i) -> u32 {
    var even = prim;
    even.paint = PAINT_SOLID;
    even.color.a = 1.0;
    even.gradient = 0;
    let hit = hit_at(even, prim.bounds.xy, known);
    let lines = select(0u, lines_in(prim.bounds, head), hit.counts);
    for (var line = 0; line < TILE && prim.labelled >= 0; line++) {
        contest(line, Hit(has(lines, 1u << u32(line)), hit.words));
    }
    return lines;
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
fn masks(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) invocation: vec3u) {
    let tile = vec2i(group.xy);
    let head = first_px() + vec2i(i32(invocation.x), tile.y * TILE);
    let count = i32(entry_of(tile, 0) & INDEX_BITS);
    for (var line = 0; line < TILE && count > 0; line++) {
        owners[line] = 0u;
        depths[line] = UNOWNED;
    }
    for (var place = 1; place <= count; place++) {
        let entry = entry_of(tile, place);
        let prim = prims[entry & INDEX_BITS];
        var lines = 0u;
        if !is_plain(prim, false) {
            lines = covered_lines(prim, entry, head);
        } else if is_solid(prim, entry) && prim.depths == 0 {
            lines = evenly_covered_lines(plain_prim(entry), entry, head);
        } else {
            lines = covered_lines(plain_prim(entry), entry, head);
        }
        if prim.labelled != 0 {
            add_lines(prim, head, lines, 0u);
        }
    }
    let in_picture = lines_in(vec4i(0, 0, vec2i(config.params.yz)), head);
    for (var place = 1; place <= count; place++) {
        let prim = prims[entry_of(tile, place) & INDEX_BITS];
        if prim.labelled != 0 {
            add_lines(prim, head, 0u, owned_lines(prim) & in_picture);
        }
    }
}
