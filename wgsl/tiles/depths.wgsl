// Blending, for the tiles that would be plain but for depth: prims cross there, or fog or a camera acts on one.
// uses: tiles/plain, tiles/weighing

// All that has been laid so far. `colors` has the prim at hand alone.
var<private> fronts: array<vec4f, PATCHES>;

// Gives the patches in which it is not clear.
fn lay_alone(tile: Tile, entry: u32, open: u32, inked: u32) -> u32 {
    let prim = prims[entry & INDEX_BITS];
    for (var rest = open; rest != 0u; rest &= rest - 1u) {
        let n = countTrailingZeros(rest);
        colors[n] = vec4f(0.0);
        centers[n] = vec2f(px_in(tile, n)) + 0.5;
        if prim.displacement != 0 {
            centers[n] += parallax_at(prim.displacement, px_in(tile, n));
        }
    }
    let patches = shaped(plain_prim(entry), entry, reached_by(tile, prim, open, inked));
    _ = lay(tile, plain_prim(entry), entry, patches);
    for (var rest = select(0u, patches, prim.steps != 0); rest != 0u; rest &= rest - 1u) {
        let n = countTrailingZeros(rest);
        colors[n] = fogged(prim, prim.steps, px_in(tile, n), colors[n]);
    }
    return patches;
}

fn defer(tile: Tile, prim: Prim, place: i32, open: u32, patches: u32) {
    for (var rest = open; rest != 0u; rest &= rest - 1u) {
        let n = countTrailingZeros(rest);
        put_stacked_color(stack_of(tile, n), fragment_slot(prim.slot, place), colors[n]);
    }
    for (var rest = patches; rest != 0u; rest &= rest - 1u) {
        let n = countTrailingZeros(rest);
        let depth = central_depth(prim, px_in(tile, n));
        put_key(stack_of(tile, n), prim.slot, place, key_of(depth.x, place, depth.y, NORMAL));
    }
}

// Gives the patch if it has become opaque.
fn put_behind(n: u32, color: vec4f) -> u32 {
    fronts[n] += color * (1.0 - fronts[n].a);
    return u32(in_every_lane(fronts[n].a >= OPAQUE)) << n;
}

// What the next tile will read of depth maps, and of where a camera moves its pixels.
fn prefetch_depths(tile: Tile) {
    let next = tile.at + vec2i(1, 0);
    let count = min(i32(entry_of(next, 0) & INDEX_BITS), MOST_PRIMS_AHEAD);
    for (var place = 1; place <= count && next.x < tiles_across() && PREFETCHES; place++) {
        let prim = prims[entry_of(next, place) & INDEX_BITS];
        if prim.displacement != 0 {
            prefetch_offscreen(texture_of(prim.displacement), tile.corner + vec2i(TILE, 0) + TILE / 2, false);
        }
        if kind_of(prim.depths) == DEPTH_MAP && (has(entry_of(next, place), DEFERRED) || prim.steps != 0) {
            let one = depth_spot(prim, vec2f(tile.corner + vec2i(TILE, 0)));
            let other = depth_spot(prim, vec2f(tile.corner + vec2i(2 * TILE, TILE)));
            prefetch_around(texture_of(prim.depths), (one + other) / 2.0, (other - one) / 2.0);
        }
    }
}

@compute @workgroup_size(PATCH_WIDTH, PATCH_HEIGHT)
fn blend_depths(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let tile = tile_of(group, local);
    if (tile.head & (NEEDS_DEPTHS | HAS_SPECIAL_PRIM)) != NEEDS_DEPTHS {
        return;
    }
    prefetch_after(tile.at, false);
    prefetch_depths(tile);
    for (var n = 0u; n < PATCHES; n++) {
        fronts[n] = vec4f(0.0);
    }
    var open = patches_in(tile, config.rect);
    var inked = 0u;
    var run = Run();
    for (var place = 1; place <= i32(tile.head & INDEX_BITS) && open != 0u; place++) {
        let entry = entry_of(tile.at, place);
        let prim = prims[entry & INDEX_BITS];
        if prim.op == OP_COVERAGE {
            inked = add_coverage(tile, prim, open, inked);
        } else if prim.op == OP_BLEND && prim.paint != PAINT_GROUP {
            let patches = lay_alone(tile, entry, open, inked);
            inked = 0u;
            if has(entry, ENDS_RUN) {
                run = Run(place, 0u);
            }
            if has(entry, DEFERRED) {
                defer(tile, prim, i32(countOneBits(run.members)), open, patches);
                run.members |= 1u << u32(place - run.start);
            }
            for (var rest = select(patches, 0u, has(entry, DEFERRED)); rest != 0u; rest &= rest - 1u) {
                let n = countTrailingZeros(rest);
                open ^= put_behind(n, colors[n]);
            }
            for (var rest = select(0u, open, has(entry, BEGINS_RUN)); rest != 0u; rest &= rest - 1u) {
                let n = countTrailingZeros(rest);
                open ^= put_behind(n, run_color(tile, n, run, prim.slot, 1.0 - fronts[n].a));
            }
        }
    }
    for (var n = 0u; n < PATCHES; n++) {
        colors[n] = fronts[n];
    }
    write_colors(tile, patches_in(tile, config.rect), config.background);
}
