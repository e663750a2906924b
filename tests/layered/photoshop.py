"""Writes small PSD and PSB files, straight from Adobe's specification."""

import struct
import zlib
from dataclasses import dataclass, field

import imagecodecs
import numpy as np

GREY, INDEXED, RGB, CMYK, LAB = 1, 2, 3, 4, 9
RAW, RLE, ZIP, PREDICTED = range(4)


class Enum(str):
    pass


def _sized(data, size="I", multiple=1):
    return struct.pack(f">{size}", len(data)) + data + bytes(-len(data) % multiple)


def _text(text):
    return struct.pack(">I", len(data := text.encode("utf-16-be")) // 2) + data


def _key(name):
    return bytes(4) + name.ljust(4).encode() if len(name) <= 4 else _sized(name.encode())


def _value(value):
    match value:
        case dict():
            items = [_key(key) + _value(item) for key, item in value.items() if key != "class"]
            return b"Objc" + _text("") + _key(value.get("class", "null")) + _counted(items)
        case list():
            return b"VlLs" + _counted([_value(item) for item in value])
        case tuple():
            return b"UnFl#Pxl" + _counted([struct.pack(">d", number) for number in value])
        case Enum():
            return b"enum" + _key("null") + _key(value)
        case str():
            return b"TEXT" + _text(value + "\0")
        case bytes():
            return b"tdta" + _sized(value)
        case bool():
            return b"bool" + bytes([value])
        case int():
            return b"long" + struct.pack(">i", value)
    return b"doub" + struct.pack(">d", value)


def _counted(items):
    return struct.pack(">I", len(items)) + b"".join(items)


def descriptor(fields):
    return struct.pack(">I", 16) + _value(fields)[4:]


def color(red, green, blue):
    return {"class": "RGBC", "Rd": float(red), "Grn": float(green), "Bl": float(blue)}


def effects(**by_class):
    listed = {name: {"class": name, "enab": True, **fields} for name, fields in by_class.items()}
    return {"lfx2": bytes(4) + descriptor({"masterFXSwitch": True, **listed})}


def path(*subpaths, canvas, flags=0):
    """Each subpath is an operation and its knots. A knot is a point, or three: arriving, anchor, leaving."""
    records = [struct.pack(">H24x", 6), struct.pack(">HH22x", 8, 0)]
    for operation, knots in subpaths:
        records.append(struct.pack(">HHhH18x", 0, len(knots), operation, 1))
        for knot in knots:
            fixed = np.broadcast_to(knot, (3, 2)) / canvas * 2**24
            records.append(struct.pack(">H6i", 1, *fixed[:, ::-1].round().astype(int).ravel()))
    return {"vmsk": struct.pack(">II", 3, flags) + b"".join(records)}


def smart_object(corners, file="art", **more):
    flat = [float(number) for number in np.ravel(corners)]
    placed = {"Idnt": file, "Trnf": flat, "nonAffineTransform": flat, **more}
    return {"SoLd": b"soLD" + struct.pack(">I", 4) + descriptor(placed)}


def _engine(value):
    match value:
        case dict():
            return (
                b"<<\n"
                + b"".join(b"/%s %s\n" % (key.encode(), _engine(item)) for key, item in value.items())
                + b">>"
            )
        case list() | tuple():
            return b"[ " + b" ".join(map(_engine, value)) + b" ]"
        case str():
            return b"(\xfe\xff" + value.encode("utf-16-be") + b")"
    return str(value).lower().encode()


def type_layer(text, at=(30, 50), matrix=(1, 0, 0, 1), box=None, **settings):
    """Settings are those of both the characters and the paragraph."""
    style = {
        "Font": 0,
        "FontSize": 20.0,
        "FillColor": {"Type": 1, "Values": [1.0, 0.0, 0.502, 1.0]},
        **settings,
    }
    shape = {"ShapeType": 1, "BoxBounds": box} if box else {"ShapeType": 0}
    engine = {
        "EngineDict": {
            "StyleRun": {
                "RunArray": [{"StyleSheet": {"StyleSheetData": style}}],
                "RunLengthArray": [len(text) + 1],
            },
            "ParagraphRun": {"RunArray": [{"ParagraphSheet": {"Properties": settings}}]},
            "Rendered": {"Shapes": {"Children": [{"Cookie": {"Photoshop": shape}}]}},
        },
        "ResourceDict": {
            "FontSet": [{"Name": "Brand-Regular"}],
            "StyleSheetSet": [{"StyleSheetData": {}}],
            "ParagraphSheetSet": [{"Properties": {}}],
        },
    }
    words = descriptor({"Txt": text, "EngineData": _engine(engine)})
    flat = descriptor({"warpStyle": Enum("warpNone")})
    return {"TySh": struct.pack(">H6dH", 1, *matrix, *at, 50) + words + b"\0\1" + flat + bytes(16)}


@dataclass
class Mask:
    values: np.ndarray
    x: int = 0
    y: int = 0
    beyond: int = 0
    disabled: bool = False
    density: int = 255
    feather: float = 0


@dataclass
class Layer:
    name: str
    pixels: np.ndarray | None = None
    """H × W × the document's channels and, but for a Background, alpha."""
    blocks: dict = field(default_factory=dict)
    x: int = 0
    y: int = 0
    blend: str = "norm"
    opacity: int = 255
    fill: int = 255
    knockout: int = 0
    visible: bool = True
    clipped: bool = False
    mask: Mask | None = None
    children: list | None = None
    blend_if: bytes = b""


def _flattened(layers):
    for layer in layers:
        if layer.children is not None:
            yield Layer("</Layer group>", blocks={"lsct": struct.pack(">I", 3)})
            yield from _flattened(layer.children)
            layer.blocks = layer.blocks | {"lsct": struct.pack(">I4s4s", 1, b"8BIM", layer.blend.encode())}
        yield layer


def _packed(plane, depth, packing, big):
    samples = {8: plane, 16: plane.astype(np.uint16) * (257 if plane.itemsize == 1 else 1), 32: plane / 255}[
        depth
    ]
    if packing == PREDICTED:
        samples = np.diff(samples, prepend=0)
    rows = [row.tobytes() for row in samples.astype({8: "u1", 16: ">u2", 32: ">f4"}[depth])]
    if packing == RLE:
        rows = [bytes(imagecodecs.packbits_encode(row)) for row in rows]
        rows.insert(0, np.array([len(row) for row in rows], ">u4" if big else ">u2").tobytes())
    return struct.pack(">H", packing) + (zlib.compress(b"".join(rows)) if packing >= ZIP else b"".join(rows))


def _box(values, x, y):
    return struct.pack(">4i", y, x, y + values.shape[0], x + values.shape[1])


def _record(layer, colors, pack, long):
    pixels = np.zeros((0, 0, colors + 1), np.uint8) if layer.pixels is None else layer.pixels
    planes = dict(zip([*range(colors), -1], np.moveaxis(pixels, 2, 0), strict=False))
    mask = b""
    if given := layer.mask:
        planes[-2] = given.values
        settings = given.beyond, 16 + 2 * given.disabled, 3, given.density, given.feather
        mask = _box(given.values, given.x, given.y) + struct.pack(">4Bd", *settings)
    channels = {number: pack(plane) if plane.size else bytes(2) for number, plane in planes.items()}
    blocks = {"luni": _text(layer.name), "iOpa": bytes([layer.fill]), "knko": bytes([layer.knockout])}
    extra = _sized(mask) + _sized(layer.blend_if) + bytes(4)
    for key, data in (blocks | layer.blocks).items():
        extra += b"8BIM" + key.encode() + _sized(data + bytes(-len(data) % 4))
    record = _box(pixels, layer.x, layer.y) + struct.pack(">H", len(channels))
    record += b"".join(struct.pack(f">h{long}", number, len(data)) for number, data in channels.items())
    record += (
        b"8BIM" + layer.blend.encode() + bytes([layer.opacity, layer.clipped, 2 * (not layer.visible), 0])
    )
    return record + _sized(extra), b"".join(channels.values())


def psd(
    *layers, size=(64, 48), mode=RGB, depth=8, packing=RLE, big=False, profile=None, files=None, merged=None
):
    """Layers go from the bottom up. Unless given, the merged picture is flat grey, which no test expects.

    If it is False, the file says that it has none.
    """
    version = struct.pack(">I?", 1, False) + _text("") * 2 + struct.pack(">I", 1) if merged is False else b""
    colors, long = {GREY: 1, INDEXED: 1, CMYK: 4}.get(mode, 3), "Q" if big else "I"
    merged = np.full((*size[::-1], colors), 77, np.uint8) if merged is None or merged is False else merged

    def pack(plane):
        return _packed(plane, depth, packing, big)

    records = [_record(layer, colors, pack, long) for layer in _flattened(layers)]
    count = len(records) * (-1 if merged.shape[2] > colors else 1)
    info = struct.pack(">h", count) + b"".join(part for parts in zip(*records, strict=True) for part in parts)
    info += bytes(-len(info) % 4)
    section = _sized(info if depth == 8 else b"", long) + bytes(4)
    if depth > 8:
        section += b"8BIMLr%d" % depth + _sized(info, long)
    if files:
        entries = [
            b"liFD\0\0\0\2"
            + _sized(name.encode(), "B")
            + _text(name)
            + struct.pack(">8xQx", len(data))
            + data
            for name, data in files.items()
        ]
        section += b"8BIMlnk2" + _sized(b"".join(_sized(entry, "Q", 4) for entry in entries), long)
    header = struct.pack(">4sH6xHIIHH", b"8BPS", 1 + big, merged.shape[2], *merged.shape[:2], depth, mode)
    palette = np.array([range(256), range(255, -1, -1), [9] * 256], np.uint8).tobytes() * (mode == INDEXED)
    resources = b"8BIM\x04\x0f\0\0" + _sized(profile, multiple=2) if profile else b""
    resources += b"8BIM\x04\x21\0\0" + _sized(version, multiple=2) if version else b""
    picture = pack(np.vstack(np.moveaxis(merged, 2, 0)))
    return header + _sized(palette) + _sized(resources) + _sized(section, long) + picture
