// What Python and the kernels share. Python takes its dtypes and constants from this file.

// A tile is a workgroup, a band is a row of tiles, and a bin is as many tiles of a band as a workgroup is wide.
const TILE = 16;
const TILE_PIXELS = TILE * TILE;

// One run of the kernels.
struct Config {
    // The pixels to write: left, top, right, bottom. Tiles lie on multiples of TILE, whatever this is.
    rect: vec4i,
    // Premultiplied, under all the prims.
    background: vec4f,
    // Each filter says what it takes.
    params: vec4f,
    output: Texture,
    // Where pixel (0, 0) lies on the scaled canvas.
    origin: vec2i,
    prims: i32,
    // Where the later prims are clear, `output` has the picture of so many already.
    drawn_prims: i32,
    flags: u32,
    // Unless it is 0, `output` has pictures of this height one below the other. Each prim's `shift` leads to its own.
    page_height: i32,
    // What `output` holds.
    record: u32,
    // The least coverage that is a hit.
    threshold: f32,
    // The `start` of a second output, which tiles/masks.wgsl adds to.
    masks: i32,
    // How many images that are not loaded a survey may look through, in a tile.
    lookahead: i32,
    // Where the tile lists and the stacks begin in `scratch`, after the bins; and the words of a tile's stacks.
    lists: i32,
    stacks: i32,
    stack_words: i32,
    // How many samples of a pixel decide which layer is in front, where layers cross in it. With none, its centre does.
    depth_samples: i32,
}

// Offscreens and stacks hold linear light. Paints and colour steps are always in sRGB.
const LINEAR_LIGHT_BLENDING = 1u;
// Draws nothing, and marks in `output` the textures that would be read.
const SURVEY = 2u;
// Hits are ordered by their depth, and not by their place in the list.
const BY_DEPTH = 4u;
// Opacity counts towards the threshold.
const OPACITY_COUNTS = 8u;
// The list has a cluster, fog or parallax.
const HAS_DEPTHS = 16u;
// A prim is listed even where it is hidden.
const LISTS_HIDDEN = 32u;
// Colours may leave the range from 0 to 1 until they are written.
const UNCLIPPED = 64u;
// They are written through the tone map `soft`.
const SOFT_TONES = 128u;

// Straight sRGB, in a word.
const RECORD_BYTES = 0u;
// Planes of f32: premultiplied red, green, blue and alpha, or alpha alone.
const RECORD_PLANES = 1u;
const RECORD_NUMBER = 2u;
const RECORD_DEPTH = 3u;
// A fragment's depth, or NO_FRAGMENT.
const RECORD_FRAGMENT = 4u;
// Four words side by side: the number with the alpha above it, the depth, and the spot in the unit square.
const RECORD_HIT = 5u;
const NO_FRAGMENT = -1.0;
// Straight sRGB again: 16 bits a channel in two words side by side, or f32 with no bounds in four.
const RECORD_SHORTS = 6u;
const RECORD_FLOATS = 7u;

struct Texture {
    // The pixel that its first texel lies on, if it is an offscreen.
    corner: vec2i,
    size: vec2i,
    // Words from one row to the next, and from one plane to the next.
    stride: i32,
    plane: i32,
    planes: i32,
    flags: u32,
    // It is judged in square cells, of which a row has this many words. Those of an image are a summed-area table of
    // its alpha. That of a depth map's cell holds the least and the greatest value, as 16-bit fractions.
    cell_side: f32,
    cell_stride: i32,
    // Where the texels and the table lie, on a device that keeps them all in one buffer.
    start: i32,
    cell_start: i32,
}

// A glow adds light and hides nothing. It gets this alpha, which no output shows, so that it has a straight colour.
const GLOW_ALPHA = 1e-8;

const LOADED = 1u;
const ALL_OPAQUE = 2u;
// It has cells, or will have once it is loaded.
const HAS_CELLS = 4u;
// A word of the table counts the cells that are not opaque in its low half, and those not clear in its high half.
const NOT_OPAQUE = 0xffffu;
const NOT_CLEAR = 0xffff0000u;

// A prim of the display list. It paints a unit square and blends that, unless its `op` says otherwise.
struct Prim {
    // The rows of the map from pixels to the unit square, and of that from there to the paint's texels.
    to_u: vec3f,
    flags: u32,
    to_v: vec3f,
    paint: u32,
    to_s: vec3f,
    texture: i32,
    to_t: vec3f,
    opacity: f32,
    to_w: vec3f,
    mode: u32,
    op: u32,
    // The first plane of the stack that is free. It grows with each group around the prim.
    slot: i32,
    // These four are places in the table, or 0 for none.
    steps: i32,
    displacement: i32,
    depths: i32,
    blend_func: i32,
    // Like `texture` and `gate`, it is 0 for none.
    mask: i32,
    // A bit of a texture, which says where the rasteriser let it pass.
    gate: i32,
    bounds: vec4i,
    // Premultiplied sRGB.
    color: vec4f,
    // From the unit square to the mask's texels, and to the box's own unit square: a scale and an offset.
    to_mask: vec4f,
    to_box: vec4f,
    // Of its triangle, or of its unit square for the rasteriser.
    corners_x: vec4f,
    corners_y: vec4f,
    // Of its corners, as fractions of the box.
    radii: vec2f,
    // How far it is moved in the output, so that many can lie apart; or a sprite's top left.
    shift: vec2i,
    depth: f32,
    // Photoshop's fill opacity, where it is more than a fade.
    fill: f32,
    // In the id map.
    number: u32,
    // A hit needs more alpha than this.
    cutoff: f32,
    // Each plane of the gate has 32.
    gate_bit: u32,
    // The slot of what a knockout cuts down to.
    ground: i32,
    // A place in the table, or 0. It replaces the colour of PAINT_SOLID.
    gradient: i32,
    // A place in the table, or 0. It says how a PASS_THROUGH prim fades from the backdrop to its group.
    fade: i32,
    // Where its words begin in the atlas, and how many there are to a line.
    sprite: vec2i,
    // The labelled object whose masks it adds to, from 1.
    labelled: i32,
}

const OP_BLEND = 0u;
// These save the picture so far, and begin a group: on nothing, on that picture, or on it made opaque.
const OP_PUSH_CLEAR = 1u;
const OP_PUSH_COPY = 2u;
const OP_PUSH_OPAQUE = 3u;
// This one begins on the picture that the group around it saved.
const OP_PUSH_OUTER = 4u;
// It ends a pause, and blends the fragments up to the next.
const OP_RESOLVE = 5u;
// A cluster is siblings whose depths may cross. Its fragments wait in the planes below its slot.
const OP_BEGIN_CLUSTER = 6u;
const OP_END_CLUSTER = 7u;
// It adds a glyph to the coverage that an earlier prim fills. With no texture, it adds the rectangle `to_box`.
const OP_COVERAGE = 8u;
// What a prim takes of the scratch in each tile, if the list has depths or is BY_DEPTH.
const ORDERED_WORDS = 6;
const GROUP_PLANES = 4;
const FRAGMENT_PLANES = 6;

const PAINT_SOLID = 0u;
const PAINT_BILINEAR = 1u;
// Its texels lie on the pixels. The offsets of `to_s` and `to_t` lead from a pixel to its texel.
const PAINT_ALIGNED = 2u;
const PAINT_NEAREST = 3u;
// The mean of as many bilinear reads as a pixel spans texels, up to MOST_TAPS each way.
const PAINT_FOOTPRINT = 4u;
// The prim's colour, with the alpha of an offscreen that is read as for PAINT_MOVED.
const PAINT_SHADOW = 5u;
const PAINT_OFFSCREEN = 6u;
const PAINT_SPRITE = 7u;
// Read bilinearly. `to_s` and `to_t` begin from pixels, not from the unit square.
const PAINT_MOVED = 8u;
// The group that ends here.
const PAINT_GROUP = 9u;
const PAINT_BACKDROP = 10u;
// An offscreen of RECORD_HIT.
const PAINT_HITS = 11u;
const MOST_TAPS = 16.0;
// How far a contact shadow spreads, as a share of its shape's size.
const CONTACT_REACH = 0.36;

// A lens notes which depths are in a cell, with a bit for each of so many bins.
const DEPTH_BINS = 32;
const SAMPLES = 4;
const MOST_DEPTH_SAMPLES = 16;

// It ends at the edges of its unit square.
const BOUNDED = 1u;
// A pixel's centre decides, for those edges; or for its shape too; or the rasteriser's samples do.
const HARD_EDGES = 2u;
const HARD_SHAPE = 4u;
const SAMPLED_EDGES = 8u;
const PROJECTIVE = 16u;
const ROUNDED = 32u;
// Only the part in its triangle is drawn.
const TRIANGLE = 64u;
// Its paint is sRGB, while the blending is in linear light.
const TO_LINEAR = 128u;
// Only the paint's alpha counts, and the colour is the prim's.
const TINTED = 256u;
// It has an effect even where it is clear.
const UNBOUNDED = 512u;
// It blends as though the backdrop were opaque, and keeps that one's alpha.
const ATOP = 1024u;
const KNOCKOUT = 2048u;
// Some pixels span several texels.
const UNEVEN = 4096u;
// Its alpha at each pixel takes the place of its `fill`, as in a layer style.
const FILL_BY_ALPHA = 8192u;
// It shows only as far as the prims of OP_COVERAGE that follow it cover a pixel, together.
const FILLS_COVERAGE = 16384u;
// It carries the depth of one sibling in a cluster.
const FRAGMENT = 32768u;

// The table is a list of vec4f. An entry begins with (kind, how many more follow, a texture, 0), and a list of entries
// ends with the kind 0. First come the steps that change straight sRGB.
const STEP_MATRIX = 1;
const STEP_LEVELS = 2;
const STEP_EXPOSURE = 3;
const STEP_CURVES = 4;
const STEP_HUE = 5;
const STEP_GRADIENT_MAP = 6;
const STEP_VIBRANCE = 7;
const STEP_SELECTIVE_COLOR = 8;
const STEP_PHOTO_FILTER = 9;
const STEP_BLACK_AND_WHITE = 10;
const STEP_LOOKUP = 11;
const STEP_TO_SRGB = 64;
const STEP_OPAQUE = 65;
const STEP_FOG = 66;
const STEP_NOISE = 67;
const STEP_MATCH = 68;
const STEP_SHARPEN = 69;
const STEP_SHADE = 70;
const LAST_OPAQUE_STEP = 127;
// These can take coverage away.
const STEP_SHAPE = 128;
const STEP_MATTE = 129;
const STEP_FADE = 130;
const STEP_BENT_SHAPE = 131;
const STEP_PATTERN = 132;
const STEP_IF_IN_RANGE = 133;
// These stand alone.
const DEPTH_CORNERS = 192;
const DEPTH_MAP = 193;
const PARAMETERS = 194;
// A pass-through prim has one of these as its `fade`.
const FADE_IN_GAMMA = 195;
const FADE_IF_BEHIND = 196;
const FADE_IN_LIGHT = 197;
// An offscreen whose planes say, for each pixel, how far off its paint is read, and what its depth is.
const PARALLAX = 198;
const LINEAR_GRADIENT = 199;
const RADIAL_GRADIENT = 200;
const ANGULAR_GRADIENT = 201;
const DIAMOND_GRADIENT = 202;
// A displacement by the light in an offscreen. Its values are the push of the deepest fold, and the offscreen's scale.
const FOLDS = 203;

// Blend modes, under their names in a scene.
const NORMAL = 0u;
const MULTIPLY = 1u;
const SCREEN = 2u;
const OVERLAY = 3u;
const DARKEN = 4u;
const LIGHTEN = 5u;
const COLOR_DODGE = 6u;
const COLOR_BURN = 7u;
const HARD_LIGHT = 8u;
const SOFT_LIGHT = 9u;
const DIFFERENCE = 10u;
const EXCLUSION = 11u;
const HUE = 12u;
const SATURATION = 13u;
const COLOR = 14u;
const LUMINOSITY = 15u;
const LINEAR_BURN = 16u;
const LINEAR_DODGE = 17u;
const DARKER_COLOR = 18u;
const LIGHTER_COLOR = 19u;
const VIVID_LIGHT = 20u;
const LINEAR_LIGHT = 21u;
const PIN_LIGHT = 22u;
const HARD_MIX = 23u;
const SUBTRACT = 24u;
const DIVIDE = 25u;
const DISSOLVE = 26u;
// Porter and Duff's operators.
const SOURCE_IN = 27u;
const SOURCE_OUT = 28u;
const SOURCE_ATOP = 29u;
const DESTINATION_OVER = 30u;
const DESTINATION_IN = 31u;
const DESTINATION_OUT = 32u;
const DESTINATION_ATOP = 33u;
const XOR = 34u;
const LIGHTER = 35u;
const COPY = 36u;
const PASS_THROUGH = 37u;
// Marks among sorted fragments: where a layer that needs all behind it has its turn, and where they end.
const PAUSE = 38u;
const LAST_FRAGMENT = 39u;

// How far from its contour a shape may still be fading in or out.
const SOFT_EDGE = 2.0;
// The length of the table that colours a style.
const TINTS = 1024.0;
