// Texture 1 at another size, by a separable filter on premultiplied values. Both are straight RGBA8, of which
// `config.params.x` says whether it is opaque. With `config.params.y`, they are one plane of f32.
//
// Textures 2 and 3 are the filters across and down. Each has a column for every output: its first input, then its
// weights. An invocation goes down one column, and keeps the last rows that it has filtered in a ring.
// uses: lib/bindings

const SOURCE = 1;
const ACROSS = 2;
const DOWN = 3;

@compute @workgroup_size(TILE, 1)
fn resample(@builtin(global_invocation_id) invocation: vec3u) {
    if column_of(invocation) < config.rect.z {
        // Each call is compiled for its own case.
        if config.params.y > 0.0 {
            resample_column(invocation, true, true);
        } else if config.params.x > 0.0 {
            resample_column(invocation, true, false);
        } else {
            resample_column(invocation, false, false);
        }
    }
}

fn resample_column(invocation: vec3u, opaque: bool, is_plane: bool) {
    let x = column_of(invocation);
    let ring = share_of(i32(invocation.y)) * config.stack_words + i32(invocation.x);
    let left = first_input(ACROSS, x);
    let next_strip = min(column_of(vec3u(0u, invocation.y + 1u, 0u)) + vec2i(0, TILE), vec2i(config.rect.z - 1));
    let ahead = vec2i(first_input(ACROSS, next_strip.x), first_input(ACROSS, next_strip.y)) + taps_of(ACROSS);
    var unread = 0;
    for (var y = config.rect.y; y < config.rect.w; y++) {
        let top = first_input(DOWN, y);
        for (unread = max(unread, top); unread < top + taps_of(DOWN); unread++) {
            let line = unread * textures[SOURCE].stride;
            // The next strip will want these, and the processor does not foresee reads down a column.
            for (var at = ahead.x; at < ahead.y; at += LINE_WORDS) {
                prefetch(SOURCE, line + at);
            }
            let filtered = bitcast<vec4u>(filtered_across(x, line + left, opaque, is_plane));
            let at = ring + slot_of(unread);
            scratch[at] = filtered.r;
            scratch[at + TILE] = filtered.g;
            scratch[at + 2 * TILE] = filtered.b;
            if !opaque {
                scratch[at + 3 * TILE] = filtered.a;
            }
        }
        var sum = vec4f();
        for (var tap = 0; tap < taps_of(DOWN); tap++) {
            let at = ring + slot_of(top + tap);
            let filtered = vec4u(scratch[at], scratch[at + TILE], scratch[at + 2 * TILE], scratch[at + 3 * TILE]);
            sum += bitcast<vec4f>(filtered) * weight_of(DOWN, y, tap);
        }
        let color = sum.rgb * vec3f(1.0, 1.0 / 256.0, 1.0 / 65536.0);
        let gain = select(0.0, 1.0 / sum.a, sum.a >= 0.5);
        let straight = select(vec4f(color * gain, sum.a), vec4f(color, 255.0), opaque);
        let word = select(pack4x8unorm(straight * (1.0 / 255.0)), bitcast<u32>(sum.r), is_plane);
        write_output(index_in(config.output, vec2i(x, y)), word);
    }
}

// The taps come in pairs, which take one read.
fn filtered_across(x: i32, start: i32, opaque: bool, is_plane: bool) -> vec4f {
    var sum = vec4f();
    for (var tap = 0; tap < taps_of(ACROSS); tap += 2) {
        let pair = two_texels(SOURCE, start + tap);
        sum += weighted(pair.x, weight_of(ACROSS, x, tap), opaque, is_plane);
        sum += weighted(pair.y, weight_of(ACROSS, x, tap + 1), opaque, is_plane);
    }
    return sum;
}

// Premultiplied. Colours keep their places in the word, which saves a shift for each.
fn weighted(word: u32, weight: f32, opaque: bool, is_plane: bool) -> vec4f {
    let bytes = vec3f(vec3i(vec3u(word) & vec3u(0xffu, 0xff00u, 0xff0000u)));
    let color = select(bytes, vec3f(bitcast<f32>(word), 0.0, 0.0), is_plane);
    return select(vec4f(color, 1.0) * (f32(i32(word >> 24u)) * weight), vec4f(color * weight, 0.0), opaque);
}

// The ring holds a power of two of rows.
fn slot_of(row: i32) -> i32 { return (row * 4 * TILE) & (config.stack_words - 1); }

fn taps_of(axis: i32) -> i32 { return textures[axis].size.y - 1; }
fn first_input(axis: i32, at: i32) -> i32 { return i32(texel(axis, index_in(textures[axis], vec2i(at, 0)))); }

fn weight_of(axis: i32, at: i32, tap: i32) -> f32 {
    return bitcast<f32>(texel(axis, index_in(textures[axis], vec2i(at, 1 + tap))));
}
