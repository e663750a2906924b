"""The ICC profile in a JPEG XL file. It is stored as commands that rebuild it from what profiles usually hold."""

import io
import struct

from compositor.assets.formats.jxl.bits import Bits, Numbers

_CONTEXTS, _HEADER_BYTES, _MOST_BYTES = 41, 128, 1 << 19
_USUAL_HEADER = struct.pack(">8xB3x12s12x4s28x3I48x", 4, b"mntrRGB XYZ ", b"acsp", 0xF6D6, 0x10000, 0xD32D)
_PLATFORMS = (b"APPL", 1), (b"MSFT", 1), (b"SGI ", 2), (b"SUNW", 2)
_TAGS = b"rTRCrXYZcprtwtptbkptrXYZgXYZbXYZkXYZrTRCgTRCbTRCkTRCchaddescchrmdmnddmddlumi"
_POINT_TAGS = b"rXYZ", b"gXYZ", b"bXYZ", b"kXYZ", b"wtpt", b"bkpt", b"lumi"
_TYPES = b"XYZ ", b"desc", b"text", b"mluc", b"para", b"curv", b"sf32", b"gbd "
_ANY_TAG, _THREE_CURVES, _THREE_POINTS = 1, 2, 3
_COPY, _INTERLEAVE_2, _INTERLEAVE_4, _PREDICT, _POINT, _FIRST_TYPE = 1, 2, 3, 4, 10, 16
_PREDICTORS = (1,), (2, -1), (3, -3, 1)


def read_profile(bits: Bits) -> bytes:
    """Raises NotImplementedError if it is coded otherwise than libjxl does it, or is very large."""
    if (count := bits.long()) > _MOST_BYTES:
        raise NotImplementedError
    numbers, packed = Numbers(bits, _CONTEXTS), bytearray()
    for index in range(count):
        packed.append(numbers.take(_context(packed[-1], packed[-2]) if index > _HEADER_BYTES else 0))
    data = _Stream(packed)
    size, commands = data.number(), _Stream(data.read(data.number()))
    profile = _header(size, data.read(_HEADER_BYTES))
    profile += _tag_table(commands, data)
    while command := commands.read(1):
        _run(command[0], commands, data, profile)
    if len(profile) != size:
        raise ValueError("its profile is not of the size that it states")
    return bytes(profile)


class _Stream(io.BytesIO):
    def number(self) -> int:
        value = 0
        for shift in range(0, 63, 7):
            value |= ((byte := self.read(1)[0]) & 127) << shift
            if byte < 128:
                break
        return value


def _context(last: int, before: int) -> int:
    def text_kind(byte: int) -> int | None:
        return 0 if bytes([byte]).isalpha() else 1 if byte in b"0123456789.," else None

    if (first := text_kind(last)) is None:
        first = 2 + last if last < 2 else 4 if last < 16 else 6 if last == 255 else 5 if last > 240 else 7
    if (second := text_kind(before)) is None:
        second = 2 if before < 16 else 3 if before > 240 else 4
    return 1 + first + 8 * second


def _header(size: int, differences: bytes) -> bytearray:
    header = bytearray(size.to_bytes(4) + _USUAL_HEADER[4:])
    for index, difference in enumerate(differences):
        header[index] = (header[index] + difference) & 255
        if index == 7:  # Its maker is usually that of its colour engine.
            header[80:84] = header[4:8]
        for name, known in _PLATFORMS:
            if index == 39 + known and header[40 : 40 + known] == name[:known]:
                header[40:44] = name
    return header


def _tag_table(commands: _Stream, data: _Stream) -> bytearray:
    if (count := commands.number() - 1) < 0:
        return bytearray()
    table, start, size = bytearray(count.to_bytes(4)), _HEADER_BYTES + 12 * count, 0
    while (command := int.from_bytes(commands.read(1))) & 63:
        kind = command & 63
        name = data.read(4) if kind == _ANY_TAG else _TAGS[4 * (kind - 2) :][:4]
        start = commands.number() if command & 64 else start + size
        size = commands.number() if command & 128 else 20 if name in _POINT_TAGS else size
        names = (
            [color + name[1:] for color in (b"r", b"g", b"b")]
            if kind in (_THREE_CURVES, _THREE_POINTS)
            else [name]
        )
        for index, each in enumerate(names):
            table += struct.pack(">4sII", each, start + index * size * (kind == _THREE_POINTS), size)
    return table


def _run(command: int, commands: _Stream, data: _Stream, profile: bytearray) -> None:
    if command in (_COPY, _INTERLEAVE_2, _INTERLEAVE_4):
        profile += _interleaved(data.read(commands.number()), 1 << command - 1)
    elif command == _POINT:
        profile += b"XYZ " + bytes(4) + data.read(12)
    elif command != _PREDICT:
        profile += _TYPES[command - _FIRST_TYPE] + bytes(4)
    else:
        flags = commands.read(1)[0]
        width, weights = 1 + (flags & 3), _PREDICTORS[flags >> 2 & 3]
        stride = commands.number() if flags & 16 else width
        differences = _interleaved(data.read(commands.number()), width)
        for at in range(0, len(differences), width):
            earlier = (len(profile) - stride * back for back in (1, 2, 3))
            guess = sum(
                w * int.from_bytes(profile[e : e + width]) for w, e in zip(weights, earlier, strict=False)
            )
            guessed = (guess % 256**width).to_bytes(width)
            profile += bytes(
                (a + b) & 255 for a, b in zip(guessed, differences[at : at + width], strict=False)
            )


def _interleaved(planes: bytes, width: int) -> bytes:
    count = -(-len(planes) // width)
    return b"".join(planes[index::count] for index in range(count))
