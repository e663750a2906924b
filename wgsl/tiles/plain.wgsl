// Blending, for the tiles that have only plain prims. An invocation is a pixel. With nothing but "over" to do, it can
// go from near to far, and stop once it is opaque. As a kernel of its own it also needs far fewer registers.
// uses: tiles/prefetch, tiles/output, lib/material

fn laid_over(tile: vec2i, count: i32, px: vec2i, is_simple: bool) -> vec4f {
    var color = vec4f(0.0);
    var covered = 0.0;
    for (var n = 1; n <= count && !in_every_lane(color.a >= OPAQUE); n++) {
        let entry = scratch[list_entry_at(tile.y, n, tile.x)];
        let prim = plain_prim(entry, is_simple);
        if prim.op == OP_COVERAGE {
            covered += coverage_at(prim, px);
        } else {
            let painted = painted_at(prim, px, entry, vec4f(0.0));
            color += painted.color * (painted.coverage * filled_share(prim, covered) * prim.opacity * (1.0 - color.a));
            covered = 0.0;
        }
    }
    return color;
}

fn copy_texel(prim: Prim, px: vec2i) {
    if px.x >= config.rect.x && px.x < config.rect.z {
        let word = image_word(prim.texture, px + vec2i(vec2f(prim.to_s.z, prim.to_t.z)));
        write_output(index_in(config.output, px), word);
    }
}

@compute @workgroup_size(TILE, TILE)
fn blend_plain(
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(global_invocation_id) invocation: vec3u,
) {
    let tile = vec2i(group.xy);
    let px = px_of(invocation);
    let head = scratch[list_entry_at(tile.y, 0, tile.x)];
    if has(head, HAS_SPECIAL_PRIM) || px.y < config.rect.y || px.y >= config.rect.w {
        return;
    }
    prefetch_after(tile, vec2i(local.xy), false);
    if has(head, IS_COPY) {
        copy_texel(prims[scratch[list_entry_at(tile.y, 1, tile.x)] & INDEX_BITS], px);
        return;
    }
    var color = vec4f(0.0);
    if has(head, HAS_ELABORATE_PRIM) {
        color = laid_over(tile, i32(head & INDEX_BITS), px, false);
    } else {
        color = laid_over(tile, i32(head), px, true);
    }
    write_color(px, color + config.background * (1.0 - color.a));
}
