// A polygon's coverage, at the cost of its edges' lengths plus its area. An invocation is a column of pixels. Each edge
// that crosses the column adds to the pixels it touches how much it changes the signed area; a sum down the column then
// gives the coverage. The table holds the edges from its second value on: `params.x` of them. With `params.y`, a
// pixel's centre decides.
// uses: lib/bindings

// Areas are summed as integers, so that the part of an edge above the output counts exactly as it would within it.
const WHOLE = 65536.0;

// The mean of how much of the pixel in line `y` lies below a segment that falls from `top` to `bottom`.
fn below(y: f32, top: f32, bottom: f32) -> f32 {
    let ends = vec2f(top, bottom) - y;
    let inner = saturate(ends);
    let area = max(min(ends.y, 0.0) - ends.x, 0.0) + (inner.y - inner.x) * (1.0 - 0.5 * (inner.x + inner.y));
    return select(area / (bottom - top), saturate(1.0 - 0.5 * (ends.x + ends.y)), bottom - top < 1e-3);
}

fn add_edge(column: i32, edge: vec4f) {
    let hard = config.params.y > 0.0;
    let left = f32(column);
    let middle = left + 0.5;
    let xs = select(clamp(edge.xz, vec2f(left), vec2f(left + 1.0)), vec2f(middle), hard);
    let width = round(WHOLE * select(xs.y - xs.x, f32(edge.z > middle) - f32(edge.x > middle), hard));
    if width != 0.0 {
        let exact = edge.y + (xs - edge.x) * ((edge.w - edge.y) / (edge.z - edge.x));
        let ys = select(exact, ceil(exact - 0.5), hard);
        let top = min(ys.x, ys.y);
        let bottom = max(ys.x, ys.y);
        var covered = 0.0;
        for (var y = max(floor(top), f32(config.rect.y)); covered != width && y < f32(config.rect.w); y += 1.0) {
            let now = select(round(width * below(y, top, bottom)), width, y >= bottom);
            let at = index_in(config.output, vec2i(column, i32(y)));
            write_output(at, bitcast<u32>(bitcast<i32>(read_output(at)) + i32(now - covered)));
            covered = now;
        }
    }
}

@compute @workgroup_size(TILE, 1)
fn polygon(@builtin(workgroup_id) group: vec3u, @builtin(global_invocation_id) invocation: vec3u) {
    let column = column_of(invocation);
    let left = f32(first_px().x + i32(group.y) * TILE);
    if column >= config.rect.x && column < config.rect.z {
        for (var y = config.rect.y; y < config.rect.w; y++) {
            write_output(index_in(config.output, vec2i(column, y)), 0u);
        }
        for (var n = 1; n <= i32(config.params.x); n++) {
            let edge = table[n];
            if max(edge.x, edge.z) > left && min(edge.x, edge.z) < left + f32(TILE) {
                add_edge(column, edge);
            }
        }
        var area = 0;
        for (var y = config.rect.y; y < config.rect.w; y++) {
            area += bitcast<i32>(read_output(index_in(config.output, vec2i(column, y))));
            write_plane(vec2i(column, y), 0, saturate(abs(f32(area)) / WHOLE));
        }
    }
}
