// Binning. An invocation marks which of 32 prims reach into one bin.
// uses: tiles/lists

@compute @workgroup_size(TILE, 1)
fn bin(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let word = i32(group.x);
    let band = i32(group.y);
    let top = first_px().y + band * TILE;
    for (var first_bin = 0; first_bin < bins_across(); first_bin += TILE) {
        let own_bin = first_bin + i32(local.x);
        let left = first_px().x + own_bin * BIN_SIDE;
        var bits = 0u;
        for (var bit = 0; bit < min(32, config.prims - 32 * word); bit++) {
            let rect = bounds[32 * word + bit];
            if rect.y < top + TILE && rect.w > top {
                bits |= select(0u, 1u << u32(bit), rect.x < left + BIN_SIDE && rect.z > left);
            }
        }
        if own_bin < bins_across() {
            scratch[bin_word_at(band, word, own_bin)] = bits;
        }
    }
}
