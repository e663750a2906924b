// Occlusion. An invocation is a tile. It walks its bin from near to far, and lists the prims that show there. Behind a
// prim that is opaque all over the tile, the rest of that prim's group is passed over. Each prim costs a few reads of
// its images' summed-area tables, however large they are.
// uses: tiles/hiding, lib/ranges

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
    let sum = cell_word(texture, bottom + end.x) - cell_word(texture, bottom + start.x)
        - cell_word(texture, top + end.x) + cell_word(texture, top + start.x);
    return select(CLEAR, select(if_opaque, 0u, has(sum, NOT_OPAQUE)), has(sum, NOT_CLEAR));
}

// What is known of a prim in the tile whose top left is `corner`.
fn classify(prim: Prim, corner: vec2i) -> u32 {
    var known = select(0u, OPAQUE_PAINT, prim.paint == PAINT_SOLID && prim.color.a == 1.0);
    if !has(prim.flags, BOUNDED | ROUNDED) && prim.mask == 0 {
        let is_image = prim.paint >= PAINT_BILINEAR && prim.paint <= PAINT_FOOTPRINT;
        return known | INTERIOR | select(0u, OPAQUE_PAINT, is_image && has(textures[prim.texture].flags, ALL_OPAQUE));
    }
    let start = vec2f(corner - prim.shift);
    let end = start + f32(TILE);
    let right = vec2f(end.x, start.y);
    let below = vec2f(start.x, end.y);
    let a = unit_at(prim, start);
    let b = unit_at(prim, right);
    let c = unit_at(prim, below);
    let d = unit_at(prim, end);
    let low = min(min(a, b), min(c, d));
    let high = max(max(a, b), max(c, d));

    // A tile's corners are half a pixel beyond its pixels' centres, which is as far as a soft edge reaches.
    let slack = (high - low) * 1e-4;
    var inside = !has(prim.flags, TRIANGLE);
    var outside = false;
    if has(prim.flags, BOUNDED) {
        inside = inside && all(low >= -slack) && all(high <= 1.0 + slack);
        outside = any(high <= slack) || any(low >= 1.0 - slack);
    }
    if has(prim.flags, ROUNDED) {
        let one = mapped(low, prim.to_box) - 0.5;
        let other = mapped(high, prim.to_box) - 0.5;
        inside = inside && length(into_corner(prim, max(abs(one), abs(other)))) <= 1.0;
    }
    if prim.paint >= PAINT_BILINEAR && prim.paint <= PAINT_FOOTPRINT {
        var texels = vec4f(in_paint(prim, low), in_paint(prim, high));
        var reach = select(0.501, MOST_TAPS / 2.0 + 0.501, prim.paint == PAINT_FOOTPRINT);
        if prim.paint == PAINT_ALIGNED {
            texels = vec4f(start + 0.5, end - 0.5) + vec2f(prim.to_s.z, prim.to_t.z).xyxy;
            reach = 0.0;
        }
        known |= alpha_within(prim.texture, texels.xy, texels.zw, reach, OPAQUE_PAINT);
    }
    if prim.mask != 0 {
        let reach = select(0.501, MOST_TAPS / 2.0 + 0.501, has(prim.flags, UNEVEN));
        known |= alpha_within(prim.mask, mapped(low, prim.to_mask), mapped(high, prim.to_mask), reach, OPAQUE_MASK);
    }
    known |= select(0u, INTERIOR, inside) | select(0u, CLEAR, outside);

    // Nothing is known of a tile that reaches the horizon, or whose paint comes from elsewhere.
    if has(prim.flags, PROJECTIVE) {
        let weights = vec3f(weight_at(prim, start), weight_at(prim, right), weight_at(prim, below));
        known = select(0u, known, all(vec4f(weights, weight_at(prim, end)) > vec4f(1e-9)));
    }
    return select(0u, known, prim.displacement == 0);
}

// A tile's list so far.
struct List {
    count: i32,
    needs: u32,
    // The place of the last cluster's end, until that cluster or one in it has begun; or else 0.
    cluster: i32,
}

// Whether its depth gives it its place, so that it hides nothing by its place in the list.
fn goes_by_depth(prim: Prim) -> bool { return has(prim.flags, FRAGMENT) || has(config.flags, BY_DEPTH); }

fn put_note(tile: vec2i, index: u32, note: i32, value: f32) {
    scratch[note_at(tile, index, note)] = bitcast<u32>(value);
}

// Leaves what tiles/order.wgsl will want to know of the prim that was listed last.
fn noted(given: List, tile: vec2i, index: u32, alpha: f32) -> List {
    let prim = prims[index];
    var list = given;
    let is_alone = list.cluster > 0 && list.count == list.cluster + 1 && prims[index - 1u].op == OP_BEGIN_CLUSTER;
    let may_cull = !has(config.flags, LISTS_HIDDEN);
    if goes_by_depth(prim) && !is_alone {
        // A mark at which the list stops is sorted against all the others.
        let range = select(depth_range(prim, first_px() + tile * TILE), vec2f(-1.0, 2.0), prim.mode == LAST_FRAGMENT);
        put_note(tile, index, NOTE_NEAREST, range.x);
        put_note(tile, index, NOTE_FARTHEST, range.y);
        put_note(tile, index, NOTE_ALPHA, alpha);
        list.needs |= select(0u, NEEDS_ORDER, has(config.flags, BY_DEPTH) && list.count > 1 && may_cull);
    }
    if prim.op == OP_END_CLUSTER {
        list.cluster = list.count;
    } else if prim.op == OP_BEGIN_CLUSTER {
        if list.cluster > 0 && list.count - list.cluster <= 2 {
            // With one prim or none, it is no cluster here.
            scratch[entry_at(tile, list.cluster)] = entry_of(tile, list.count - 1);
            list.count -= 2;
        } else {
            list.needs |= NEEDS_ORDER;
        }
        list.cluster = 0;
    }
    return list;
}

@compute @workgroup_size(TILE, 1)
fn occlude(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) invocation: vec3u) {
    let tile = vec2i(i32(invocation.x), i32(group.y));
    if tile.x >= tiles_across() {
        return;
    }
    let corner = first_px() + tile * TILE;
    var list = List();
    var is_covered = false;
    var lookahead = config.lookahead;
    // Prims of this slot and above are hidden, up to the first that has a lower one.
    var hidden = NOTHING_HIDDEN;
    for (var word = bin_words() - 1; word >= 0; word--) {
        let marked = scratch[bin_word_at(tile.y, word, i32(group.x))];
        for (var bits = marked; bits != 0u; bits &= 0x7fffffffu >> countLeadingZeros(bits)) {
            let index = u32(32 * word) + 31u - countLeadingZeros(bits);
            let prim = prims[index];
            if prim.slot < hidden && all(prim.bounds.xy < corner + TILE) && all(prim.bounds.zw > corner) {
                hidden = NOTHING_HIDDEN;
                let known = classify(prim, corner);
                // Coverage is listed only with the prim that fills it, and that prim only with coverage.
                let shows = select(!has(known, CLEAR), is_covered, has(prim.flags, FILLS_COVERAGE));
                is_covered = prim.op == OP_COVERAGE;
                if shows || has(prim.flags, UNBOUNDED) || prim.paint == PAINT_GROUP {
                    let needs = needs_of(prim, known);
                    list.count++;
                    list.needs |= needs;
                    scratch[entry_at(tile, list.count)] = index | known;
                    var alpha = least_alpha(prim, known);
                    if has(config.flags, SURVEY) && is_unknown(prim) {
                        lookahead--;
                        alpha = f32(select(lookahead <= 0, config.lookahead == 1, goes_by_depth(prim)));
                    }
                    let hides = alpha == 1.0 && !goes_by_depth(prim) && !has(config.flags, LISTS_HIDDEN);
                    hidden = select(NOTHING_HIDDEN, prim.slot, hides);
                    if is_ordered() {
                        scratch[note_at(tile, index, NOTE_NEEDS)] = needs;
                        list = noted(list, tile, index, alpha);
                    } else if has(config.flags, SURVEY) {
                        mark_textures(index);
                    }
                }
            }
        }
        if hidden == 0 {
            break;
        }
    }
    put_head(tile, list.count, list.needs);
}
