// The buffers that every kernel has, beside those in memory/.
// uses: lib/types

@group(0) @binding(0) var<uniform> config: Config;
@group(0) @binding(1) var<storage> prims: array<Prim>;
// The prims' bounds again, packed for binning.
@group(0) @binding(2) var<storage> bounds: array<vec4i>;
@group(0) @binding(3) var<storage> table: array<vec4f>;
@group(0) @binding(4) var<storage> textures: array<Texture>;
@group(0) @binding(5) var<storage, read_write> scratch: array<u32>;

// Of a line in the CPU's cache.
const LINE_WORDS = 16;

fn has(flags: u32, flag: u32) -> bool {
    return (flags & flag) != 0u;
}

fn in_any_lane(test: bool) -> bool { return !in_every_lane(!test); }

fn in_rect(px: vec2i, rect: vec4i) -> bool {
    return all(px >= rect.xy) && all(px < rect.zw);
}

// The corner of the first tile.
fn first_px() -> vec2i {
    return config.rect.xy & vec2i(-TILE);
}

fn px_of(invocation: vec3u) -> vec2i {
    return first_px() + vec2i(invocation.xy);
}

// A processor foresees reads along rows, and not from tile to tile. So these workgroups take their band row by row.
fn px_by_rows(group: vec3u, local: vec3u) -> vec2i {
    let across = u32(config.rect.z - first_px().x + TILE - 1) / u32(TILE);
    let n = group.x * u32(TILE) + local.y;
    return first_px() + vec2i(vec2u(n % across, group.y)) * TILE + vec2i(vec2u(local.x, n / across));
}

// For a kernel whose workgroups are one line high: each has a strip of columns, all the way down.
fn column_of(invocation: vec3u) -> i32 {
    return first_px().x + i32(invocation.y) * TILE + i32(invocation.x);
}

fn index_in(texture: Texture, px: vec2i) -> i32 {
    return (px.y - texture.corner.y) * texture.stride + (px.x - texture.corner.x);
}

// In a texture that has four words to a pixel.
fn wide_index_in(texture: Texture, px: vec2i) -> i32 {
    return (px.y - texture.corner.y) * texture.stride + 4 * (px.x - texture.corner.x);
}

// A filter's writes. They pass over the pixels of a tile that are outside the rectangle.
fn write_word(px: vec2i, plane: i32, word: u32) {
    if in_rect(px, config.rect) {
        write_output(index_in(config.output, px) + plane * config.output.plane, word);
    }
}

fn write_plane(px: vec2i, plane: i32, value: f32) { write_word(px, plane, bitcast<u32>(value)); }

// As many as the output has planes.
fn write_planes(px: vec2i, values: vec4f) {
    var rest = values;
    for (var plane = 0; plane < min(config.output.planes, 4); plane++) {
        write_plane(px, plane, rest.x);
        rest = rest.yzwx;
    }
}

// `span` is a scale and an offset.
fn mapped(point: vec2f, span: vec4f) -> vec2f {
    return point * span.xy + span.zw;
}

// The parts of an entry of the table. Its values begin at `entry + 1`.
fn kind_of(entry: i32) -> i32 { return i32(table[entry].x); }
fn entry_after(entry: i32) -> i32 { return entry + 1 + i32(table[entry].y); }
fn texture_of(entry: i32) -> i32 { return i32(table[entry].z); }
