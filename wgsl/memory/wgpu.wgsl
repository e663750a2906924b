// Where texels lie on wgpu: in one heap, since WebGPU has no arrays of buffers. All workgroups share the scratch.

@group(0) @binding(6) var<storage, read_write> heap: array<u32>;

// A patch is a whole tile.
const PATCH_WIDTH = TILE;
const PATCH_HEIGHT = TILE;

const PREFETCHES = false;
const DRAWS_IN_PLACE = false;

fn texel(texture: i32, at: i32) -> u32 { return heap[textures[texture].start + at]; }
fn two_texels(texture: i32, at: i32) -> vec2u { return vec2u(texel(texture, at), texel(texture, at + 1)); }
fn cell_word(texture: i32, at: i32) -> u32 { return heap[textures[texture].cell_start + at]; }
fn prefetch(texture: i32, at: i32) {}
fn prefetch_output(at: i32) {}
fn read_output(at: i32) -> u32 { return heap[config.output.start + at]; }
fn write_output(at: i32, word: u32) { heap[config.output.start + at] = word; }
fn add_to_masks(at: i32, bits: u32) { heap[config.masks + at] |= bits; }

fn in_every_lane(test: bool) -> bool { return test; }

// Which share of `scratch` a workgroup has.
fn share_of(workgroup: i32) -> i32 { return workgroup; }
