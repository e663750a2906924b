// Occlusion. An invocation is a tile. It walks its bin from near to far, and lists the rows that show there. Behind a
// row that is opaque all over the tile, the rest of that row's group is passed over. Each row costs a few reads of
// its images' summed-area tables, however large they are.
// uses: tiles/lists, lib/material

const CLEAR = 0x10000000u;
const NOTHING_HIDDEN = 0x7fffffff;

// CLEAR, `if_opaque` or 0, for the texels that are read from the points between two corners.
fn alpha_within(texture: i32, one: vec2f, other: vec2f, reach: f32, if_opaque: u32) -> u32 {
    let own = textures[texture];
    if (own.flags & (LOADED | HAS_CELLS)) != (LOADED | HAS_CELLS) {
        return select(0u, if_opaque, has(own.flags, ALL_OPAQUE));
    }
    let last = vec2f(own.size) - 0.5;
    let start = vec2i(clamp(min(one, other) - reach, vec2f(0.0), last) / own.cell_side);
    let end = vec2i(clamp(max(one, other) + reach, vec2f(0.0), last) / own.cell_side) + 1;
    let top = start.y * own.cell_stride;
    let bottom = end.y * own.cell_stride;
    let sum = cell_sum(texture, bottom + end.x) - cell_sum(texture, bottom + start.x)
        - cell_sum(texture, top + end.x) + cell_sum(texture, top + start.x);
    return select(CLEAR, select(if_opaque, 0u, has(sum, NOT_OPAQUE)), has(sum, NOT_CLEAR));
}

// What is known of a row in the tile whose top left is `corner`.
fn classify(row: Row, corner: vec2i) -> u32 {
    var known = select(0u, OPAQUE_PAINT, row.paint == PAINT_SOLID && row.color.a == 1.0);
    if !has(row.flags, BOUNDED | ROUNDED) && row.mask == 0 {
        return known | INTERIOR;
    }
    let start = vec2f(corner - row.shift);
    let end = start + f32(TILE);
    let right = vec2f(end.x, start.y);
    let below = vec2f(start.x, end.y);
    let a = unit_at(row, start);
    let b = unit_at(row, right);
    let c = unit_at(row, below);
    let d = unit_at(row, end);
    let low = min(min(a, b), min(c, d));
    let high = max(max(a, b), max(c, d));

    // A tile's corners are half a pixel beyond its pixels' centres, which is as far as a soft edge reaches.
    let slack = (high - low) * 1e-4;
    var inside = !has(row.flags, TRIANGLE);
    var outside = false;
    if has(row.flags, BOUNDED) {
        inside = inside && all(low >= -slack) && all(high <= 1.0 + slack);
        outside = any(high <= slack) || any(low >= 1.0 - slack);
    }
    if has(row.flags, ROUNDED) {
        let one = mapped(low, row.to_box) - 0.5;
        let other = mapped(high, row.to_box) - 0.5;
        inside = inside && length(into_corner(row, max(abs(one), abs(other)))) <= 1.0;
    }
    if row.paint >= PAINT_BILINEAR && row.paint <= PAINT_FOOTPRINT {
        var texels = vec4f(in_paint(row, low), in_paint(row, high));
        var reach = select(0.501, MOST_TAPS / 2.0 + 0.501, row.paint == PAINT_FOOTPRINT);
        if row.paint == PAINT_ALIGNED {
            texels = vec4f(start + 0.5, end - 0.5) + vec2f(row.to_s.z, row.to_t.z).xyxy;
            reach = 0.0;
        }
        known |= alpha_within(row.texture, texels.xy, texels.zw, reach, OPAQUE_PAINT);
    }
    if row.mask != 0 {
        let reach = select(0.501, MOST_TAPS / 2.0 + 0.501, has(row.flags, UNEVEN));
        known |= alpha_within(row.mask, mapped(low, row.to_mask), mapped(high, row.to_mask), reach, OPAQUE_MASK);
    }
    known |= select(0u, INTERIOR, inside) | select(0u, CLEAR, outside);

    // Nothing is known of a tile that reaches the horizon, or whose paint comes from elsewhere.
    if has(row.flags, PROJECTIVE) {
        let weights = vec4f(weight_at(row, start), weight_at(row, right), weight_at(row, below), weight_at(row, end));
        known = select(0u, known, all(weights > vec4f(1e-9)));
    }
    return select(0u, known, row.displacement == 0);
}

// Whether nothing behind it would show, where its paint, its mask and its shape are opaque.
fn may_hide(row: Row) -> bool {
    var last_step = 0;
    for (var entry = row.steps; kind_of(entry) != 0; entry = entry_after(entry)) {
        last_step = max(last_step, kind_of(entry));
    }
    let is_over = row.op == OP_BLEND && row.mode == NORMAL && row.blend_func == 0 && !has(row.flags, ATOP | KNOCKOUT);
    let is_gated = row.gate != 0 && !has(row.flags, SAMPLED_EDGES);
    let is_whole = row.opacity == 1.0 && last_step <= LAST_OPAQUE_STEP && !is_gated && !has(row.flags, FILLS_COVERAGE);
    return is_over && is_whole && row.cutoff < 1.0 && !has(job.flags, BY_DEPTH);
}

fn mark_entries(first: i32) {
    for (var entry = first; kind_of(entry) != 0; entry = entry_after(entry)) {
        write_output(texture_of(entry), 1u);
    }
}

// Marks a row's textures, and counts those that may yet turn out to hide something.
fn survey(row: Row) -> i32 {
    write_output(row.texture, 1u);
    write_output(row.mask, 1u);
    write_output(row.gate, 1u);
    mark_entries(row.displacement);
    mark_entries(row.depths);
    mark_entries(row.steps);
    let unknown = vec2u(textures[row.texture].flags, textures[row.mask].flags) & vec2u(LOADED | HAS_CELLS);
    return i32(any(unknown == vec2u(HAS_CELLS)) && may_hide(row));
}

@compute @workgroup_size(TILE, 1)
fn occlude(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) invocation: vec3u) {
    let band = i32(group.y);
    let tile = i32(invocation.x);
    if tile >= tiles_across() {
        return;
    }
    let corner = first_px() + vec2i(tile, band) * TILE;
    var head = 0u;
    var ends_aligned = false;
    var is_covered = false;
    var patience = job.patience;
    // Rows of this slot and above are hidden, up to the first that has a lower one.
    var hidden = NOTHING_HIDDEN;
    for (var word = bin_words() - 1; word >= 0; word--) {
        let marked = scratch[bin_word_at(band, word, i32(group.x))];
        for (var bits = marked; bits != 0u; bits &= 0x7fffffffu >> countLeadingZeros(bits)) {
            let index = 32 * word + 31 - i32(countLeadingZeros(bits));
            let row = rows[index];
            if row.slot < hidden && all(row.bounds.xy < corner + TILE) && all(row.bounds.zw > corner) {
                hidden = NOTHING_HIDDEN;
                let known = classify(row, corner);
                // Coverage is listed only with the row that fills it, and that row only with coverage.
                let shows = select(!has(known, CLEAR), is_covered, has(row.flags, FILLS_COVERAGE));
                is_covered = row.op == OP_COVERAGE;
                if shows || has(row.flags, UNBOUNDED) || row.paint == PAINT_GROUP {
                    head++;
                    head |= select(0u, HAS_SAMPLED_EDGE, has(row.flags, SAMPLED_EDGES) && !has(known, INTERIOR));
                    head |= needs_of(row);
                    scratch[list_entry_at(band, i32(head & INDEX_BITS), tile)] = u32(index) | known;
                    if has(job.flags, SURVEY) {
                        patience -= survey(row);
                    }
                    let hides = may_hide(row) && is_solid(row, known);
                    hidden = select(NOTHING_HIDDEN, row.slot, hides || patience <= 0);
                    ends_aligned = hides && row.paint == PAINT_ALIGNED;
                }
            }
        }
        if hidden == 0 {
            break;
        }
    }
    if has(head, HAS_SPECIAL_ROW) {
        scratch[special_mark_at()] = 1u;
    }
    let may_copy = job.record == RECORD_BYTES && head == 1u && ends_aligned;
    scratch[list_entry_at(band, 0, tile)] = head | select(0u, IS_COPY, may_copy);
}
