// The id map without a rasteriser. An invocation is a pixel, and keeps the nearest hit of its tile's list.
// uses: tiles/lists, lib/hit

@compute @workgroup_size(TILE, TILE)
fn hits(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) invocation: vec3u) {
    let tile = vec2i(group.xy);
    let px = px_of(invocation);
    if px.y < job.rect.y || px.y >= job.rect.w {
        return;
    }
    var nearest = vec4u(0u, bitcast<u32>(1.0), 0u, 0u);
    for (var n = i32(scratch[list_entry_at(tile.y, 0, tile.x)] & INDEX_BITS); n > 0; n--) {
        let entry = scratch[list_entry_at(tile.y, n, tile.x)];
        let hit = hit_at(rows[entry & INDEX_BITS], px, entry);
        let passes = !has(job.flags, BY_DEPTH) || bitcast<f32>(hit.words.y) <= bitcast<f32>(nearest.y);
        nearest = select(nearest, hit.words, hit.counts && passes);
    }
    if px.x >= job.rect.x && px.x < job.rect.z {
        if job.record == RECORD_HIT {
            let first = wide_index_in(job.output, px);
            write_output(first, nearest.x);
            write_output(first + 1, nearest.y);
            write_output(first + 2, nearest.z);
            write_output(first + 3, nearest.w);
        } else {
            write_output(index_in(job.output, px), recorded(nearest));
        }
    }
}
