// Each row of texture 1, taken as bytes, becomes a deflate block that ends on a whole byte. It has literals and runs of
// zeros, and nothing is searched for. A row of the output gets the number of its bytes, and then the bytes.
//
// Texture 2 is the Huffman code. Each of its entries holds some bits, above five for their number. There is one for
// every pair of bytes, then one for each length of run, then the block's end, and then its header in as many as it
// takes.
// uses: lib/bindings

const BYTES = 1;
const CODE = 2;

// Bytes are taken eight at a time, and runs are counted in eights.
const LONGEST_RUN = 32;
const FIRST_RUN = 0x10000;
const BLOCK_END = FIRST_RUN + LONGEST_RUN;

struct Writer {
    at: i32,
    // The word that is not yet full, and how many bits it has.
    word: u32,
    bits: u32,
}

@compute @workgroup_size(TILE, 1)
fn deflate(@builtin(global_invocation_id) invocation: vec3u) {
    let row = column_of(invocation);
    let start = row * config.output.stride;
    var writer = Writer(start + 1, 0u, 0u);
    for (var part = BLOCK_END + 1; part < textures[CODE].stride; part++) {
        writer = with_entries(writer, texel(CODE, part), 0u);
    }
    var run = 0;
    var follows_zero = false;
    for (var at = 0; at < textures[BYTES].stride; at += 2) {
        let words = two_texels(BYTES, row * textures[BYTES].stride + at);
        // A run repeats the byte before it.
        let repeats = follows_zero && (words.x | words.y) == 0u;
        follows_zero = words.y >> 24u == 0u;
        run += i32(repeats);
        if run == LONGEST_RUN || (run > 0 && !repeats) {
            writer = with_entries(writer, entry_of_run(run), 0u);
            run = 0;
        }
        if !repeats {
            writer = with_bytes(with_bytes(writer, words.x), words.y);
        }
    }
    writer = with_entries(writer, entry_of_run(run), texel(CODE, BLOCK_END));
    // An empty stored block: three zero bits, more up to a whole byte, and a length of 0 with its complement.
    writer = with_entries(writer, 3u + ((5u - writer.bits) & 7u), 0u);
    writer = with_entries(writer, 16u, (0xffffu << 5u) | 16u);
    write_output(writer.at, writer.word);
    write_output(start, u32(writer.at - start - 1) * 4u + (writer.bits >> 3u));
}

fn entry_of_run(run: i32) -> u32 { return select(0u, texel(CODE, FIRST_RUN + run - 1), run > 0); }

fn with_bytes(writer: Writer, bytes: u32) -> Writer {
    return with_entries(writer, texel(CODE, i32(bytes & 0xffffu)), texel(CODE, i32(bytes >> 16u)));
}

// Two at once, since a store to a different place for each lane is slow.
fn with_entries(writer: Writer, one: u32, other: u32) -> Writer {
    let low = (one >> 5u) | ((other >> 5u) << (one & 31u));
    let high = overflow(other >> 5u, one & 31u);
    let first = writer.word | (low << writer.bits);
    let second = overflow(low, writer.bits) | (high << writer.bits);
    let bits = writer.bits + (one & 31u) + (other & 31u);
    write_output(writer.at, first);
    var word = select(first, second, bits >= 32u);
    if bits >= 64u {
        write_output(writer.at + 1, second);
        word = overflow(high, writer.bits);
    }
    return Writer(writer.at + i32(bits >> 5u), word, bits & 31u);
}

// What `word << shift` loses.
fn overflow(word: u32, shift: u32) -> u32 { return (word >> 1u) >> (31u - shift); }
