// Hierarchical Z. An invocation is a tile. It orders the siblings of each cluster by their ranges of depth there, and
// drops those that are hidden. Only a *run* of siblings whose ranges overlap is left to be ordered at each pixel.
//
// An *item* is the entries of one sibling. Items are counted as a tile's list has them, from the display list's last.
// Their keys and their words lie in the tile's stack, which nothing else needs yet.
// uses: tiles/hiding, tiles/stack

// An item's words: the places in the list of its first entry, and of the one that carries its depth; and that entry.
const START = 0;
const CARRIER = 1;
const CARRIER_ENTRY = 2;
// Not of any one item: the items that show, from far to near.
const BY_FARTHEST = 3;

const BEYOND = 3.0;

struct Items {
    tile: vec2i,
    stack: i32,
}

fn top_slot() -> i32 { return config.stack_words / TILE_PIXELS; }

fn word_of(items: Items, item: i32, word: i32) -> i32 {
    return i32(stack_word(items.stack, fragment_slot(top_slot(), item) + word));
}

fn put_word(items: Items, item: i32, word: i32, value: i32) {
    put_stack_word(items.stack, fragment_slot(top_slot(), item) + word, u32(value));
}

fn note_of(tile: vec2i, entry: u32, note: i32) -> f32 { return bitcast<f32>(scratch[note_at(tile, entry, note)]); }

fn note_on(items: Items, item: i32, note: i32) -> f32 {
    return note_of(items.tile, u32(word_of(items, item, CARRIER_ENTRY)), note);
}

fn item_mode(items: Items, item: i32) -> u32 {
    return prims[u32(word_of(items, item, CARRIER_ENTRY)) & INDEX_BITS].mode;
}

// Of equal depths, the one that is earlier in the display list is behind.
fn item_key(depth: f32, item: i32) -> Key { return Key(depth, ~u32(item)); }
fn key_of_rank(items: Items, rank: i32) -> Key { return key_at(items.stack, top_slot(), rank); }
fn item_of_rank(items: Items, rank: i32) -> i32 { return i32(~key_of_rank(items, rank).tag); }

// Copies a cluster's entries aside, and counts its items. The carrier comes first in a group, and else last.
fn find_items(items: Items, slot: i32, start: i32, end: i32) -> i32 {
    var count = 0;
    put_word(items, 0, START, start);
    for (var place = start; place < end; place++) {
        let entry = entry_of(items.tile, place);
        let index = entry & INDEX_BITS;
        scratch[copy_at(items.tile, place)] = entry;
        if prims[index].slot == slot {
            let carries = has(prims[index].flags, FRAGMENT);
            if carries {
                put_word(items, count, CARRIER, place);
                put_word(items, count, CARRIER_ENTRY, i32(entry));
            }
            if select(prims[index].op == OP_PUSH_CLEAR, prims[index].paint != PAINT_GROUP, carries) {
                count++;
                put_word(items, count, START, place + 1);
            }
        }
    }
    return count;
}

// Sorts them by their farthest depths, and gives the key behind which nothing shows.
fn find_limit(items: Items, count: i32) -> Key {
    for (var item = 0; in_any_lane(item < count); item++) {
        if item < count {
            put_key(items.stack, top_slot(), item, item_key(note_on(items, item, NOTE_FARTHEST), item));
        }
    }
    sort_fragments(items.stack, top_slot(), count);
    var alpha = 0.0;
    var limit = item_key(BEYOND, 0);
    // A list that stops at a layer may stop before the items that would hide others.
    let is_whole = item_mode(items, item_of_rank(items, 0)) != LAST_FRAGMENT;
    for (var rank = count - 1; rank >= 0 && alpha < OPAQUE && is_whole; rank--) {
        alpha += (1.0 - alpha) * note_on(items, item_of_rank(items, rank), NOTE_ALPHA);
        if alpha >= OPAQUE {
            limit = key_of_rank(items, rank);
        }
    }
    return limit;
}

// Ranks the items that show by their runs, and within a run as the display list has them. Gives their count.
fn find_runs(items: Items, count: i32, limit: Key) -> i32 {
    var shown = 0;
    var run = 0.0;
    var nearest = item_key(BEYOND, 0);
    for (var rank = 0; in_any_lane(rank < count); rank++) {
        let item = item_of_rank(items, rank);
        let own = item_key(note_on(items, item, NOTE_NEAREST), item);
        if rank < count && !is_behind(own, limit) {
            run -= f32(is_behind(nearest, key_of_rank(items, rank)));
            if is_behind(nearest, own) {
                nearest = own;
            }
            put_key(items.stack, top_slot(), shown, item_key(run, item));
            put_word(items, shown, BY_FARTHEST, item);
            shown++;
        }
    }
    sort_fragments(items.stack, top_slot(), shown);
    return shown;
}

// Appends some entries of an item to the list at `end`, and gives the new end.
fn put_back(items: Items, end: i32, item: i32, places: vec2i, carrier_flags: u32) -> i32 {
    let carrier = word_of(items, item, CARRIER);
    for (var place = places.x; place < places.y; place++) {
        let entry = scratch[copy_at(items.tile, place)] | select(0u, carrier_flags, place == carrier);
        scratch[entry_at(items.tile, end + place - places.x)] = entry;
    }
    return end + places.y - places.x;
}

fn places_of(items: Items, item: i32) -> vec2i {
    return vec2i(word_of(items, item, START), word_of(items, item + 1, START));
}

// The blend kernel meets a run's fragments first, with the marks of its pauses. The rest of each pause follows in turn.
fn put_pauses(items: Items, end: i32, last: i32) -> i32 {
    var next = end;
    let run = key_of_rank(items, last).depth;
    for (var rank = last; rank >= 0 && key_of_rank(items, rank).depth == run; rank--) {
        let item = word_of(items, rank, BY_FARTHEST);
        if item_mode(items, item) == PAUSE {
            next = put_back(items, next, item, places_of(items, item) - vec2i(0, 1), 0u);
        }
    }
    return next;
}

// Puts the items that show into the list at `start`, and gives their end.
fn put_runs(items: Items, start: i32, count: i32) -> i32 {
    var end = start;
    for (var rank = count - 1; rank >= 0; rank--) {
        let run = key_of_rank(items, rank).depth;
        let item = item_of_rank(items, rank);
        let mode = item_mode(items, item);
        let begins = rank == 0 || key_of_rank(items, rank - 1).depth != run;
        let ends = rank == count - 1 || key_of_rank(items, rank + 1).depth != run;
        var places = places_of(items, item);
        var flags = 0u;
        if begins && ends {
            // With nothing to wait for, a pause is only its layer.
            places += vec2i(1, -1) * i32(mode == PAUSE);
        } else {
            if ends {
                end = put_pauses(items, end, rank);
            }
            places.x = select(places.x, places.y - 1, mode == PAUSE);
            flags = DEFERRED | select(0u, BEGINS_RUN, begins) | select(0u, ENDS_RUN, ends);
        }
        end = put_back(items, end, item, places, flags);
    }
    return end;
}

// Inner clusters first. While one is open, the place of its end holds that of the cluster around it.
fn order_clusters(items: Items, count: i32) -> i32 {
    var end = 1;
    var open = 0;
    for (var place = 1; place <= count; place++) {
        // A loop of its own, so that the lanes meet again to order their clusters.
        for (; place <= count && prims[entry_of(items.tile, place) & INDEX_BITS].op != OP_BEGIN_CLUSTER; place++) {
            let entry = entry_of(items.tile, place);
            let opens = prims[entry & INDEX_BITS].op == OP_END_CLUSTER;
            scratch[entry_at(items.tile, end)] = select(entry, u32(open), opens);
            open = select(open, end, opens);
            end++;
        }
        if place <= count {
            let start = open;
            open = i32(entry_of(items.tile, start));
            let found = find_items(items, prims[entry_of(items.tile, place) & INDEX_BITS].slot, start + 1, end);
            end = put_runs(items, start, find_runs(items, found, find_limit(items, found)));
        }
    }
    return end - 1;
}

// A list of hits needs no order, since the nearest wins. It only loses those that lie behind an opaque one.
fn drop_hidden_hits(tile: vec2i, count: i32) -> i32 {
    var limit = BEYOND;
    for (var place = 1; place <= count; place++) {
        let entry = entry_of(tile, place);
        if note_of(tile, entry, NOTE_ALPHA) == 1.0 {
            limit = min(limit, note_of(tile, entry, NOTE_FARTHEST));
        }
    }
    var kept = 0;
    for (var place = 1; place <= count; place++) {
        let entry = entry_of(tile, place);
        if note_of(tile, entry, NOTE_NEAREST) <= limit {
            kept++;
            scratch[entry_at(tile, kept)] = entry;
        }
    }
    return kept;
}

fn needs_of_list(tile: vec2i, count: i32) -> u32 {
    var needs = 0u;
    var run_start = 0;
    for (var place = 1; place <= count; place++) {
        let entry = entry_of(tile, place);
        needs |= scratch[note_at(tile, entry, NOTE_NEEDS)];
        if has(entry, DEFERRED) {
            run_start = select(run_start, place, has(entry, ENDS_RUN));
            let can_weigh = place - run_start < MOST_WEIGHED && prims[entry & INDEX_BITS].paint != PAINT_GROUP;
            needs |= select(HAS_SPECIAL_PRIM, NEEDS_DEPTHS, can_weigh);
        }
    }
    return needs;
}

@compute @workgroup_size(TILE, 1)
fn order(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(global_invocation_id) invocation: vec3u,
) {
    let tile = vec2i(i32(invocation.x), i32(group.y));
    let head = select(0u, entry_of(tile, 0), tile.x < tiles_across());
    var count = i32(head & INDEX_BITS);
    if has(head, NEEDS_ORDER) {
        if has(config.flags, BY_DEPTH) {
            count = drop_hidden_hits(tile, count);
        } else {
            count = order_clusters(Items(tile, stacks_of(tile) + i32(local.x)), count);
        }
        put_head(tile, count, needs_of_list(tile, count));
    }
    for (var place = 1; place <= count && has(config.flags, SURVEY); place++) {
        mark_textures(entry_of(tile, place) & INDEX_BITS);
    }
}
