// Where texels lie on the CPU: each texture is read from its own array, and each thread has its own scratch.

@group(0) @binding(6) var<storage> texels: binding_array<array<u32>>;
@group(0) @binding(7) var<storage> cells: binding_array<array<u32>>;
@group(0) @binding(8) var<storage, read_write> output: array<u32>;
@group(0) @binding(9) var<storage, read_write> mask_words: array<u32>;

// A patch is one vector, or two if that leaves a word too few bits for all of a tile's. See `ir_of` in cpu/kernels.py.
const PATCH_WIDTH = VECTOR_WIDTH;
const PATCH_HEIGHT = 1;

// A GPU hides its own cache misses.
const PREFETCHES = true;
// The output is the picture itself, with what was drawn there before.
const DRAWS_IN_PLACE = true;

fn texel(texture: i32, at: i32) -> u32 { return texels[texture][at]; }
fn two_texels(texture: i32, at: i32) -> vec2u { return vec2u(texels[texture][at], texels[texture][at + 1]); }
fn cell_word(texture: i32, at: i32) -> u32 { return cells[texture][at]; }
fn prefetch(texture: i32, at: i32) { _ = texels[texture][at]; }
fn prefetch_output(at: i32) { _ = output[at]; }
fn read_output(at: i32) -> u32 { return output[at]; }
fn write_output(at: i32, word: u32) { output[at] = word; }
fn add_to_masks(at: i32, bits: u32) { mask_words[at] |= bits; }

// A loop that all lanes leave together needs no masks.
fn in_every_lane(test: bool) -> bool { return subgroupAll(test); }

// Which share of `scratch` a workgroup has.
fn share_of(workgroup: i32) -> i32 { return 0; }
