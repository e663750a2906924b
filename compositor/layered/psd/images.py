"""A layer's pixels as an image file, with as little work as will do.

Photoshop packs a channel just as TIFF packs a plane. So most layers get a TIFF header around their own bytes, and are
first decoded when they are drawn: never, if they stay hidden or covered.
"""

import struct
from collections.abc import Callable
from itertools import accumulate
from typing import Any

from psd_tools.constants import ColorMode, Compression

from compositor.encode.png import encode_png
from compositor.errors import blaming
from compositor.layered.draft import Fields
from compositor.layered.psd.channels import ALPHA, Box, check_length, has_channel
from compositor.layered.psd.document import Subject
from compositor.util.bands import in_parallel

# TIFF's numbers for each compression, and for its predictor.
_PACKINGS = {
    Compression.RLE: (32773, 1), Compression.ZIP: (8, 1), Compression.ZIP_WITH_PREDICTION: (8, 2),
}  # fmt: skip
_SHORT, _LONG, _BYTES = 3, 4, 7


def image_of(subject: Subject, box: Box) -> bytes | Callable[[], bytes]:
    return _wrapped(subject, box) or later(
        subject, lambda: encode_png(subject.document.pixels_of(subject.layer, box))
    )


def later(subject: Subject, make: Callable[[], bytes]) -> Callable[[], bytes]:
    """It stands for a file in a layer's fields until `make_files`."""

    def named() -> bytes:
        with blaming(subject.id):
            return make()

    return named


def make_files(scene: Fields) -> None:
    """On all cores."""
    places: list[tuple[Fields, str]] = []

    def find(value: Any) -> None:
        if isinstance(value, dict):
            places.extend((value, name) for name, item in value.items() if callable(item))
        for item in value.values() if isinstance(value, dict) else value:
            if isinstance(item, dict) or (isinstance(item, list) and item and isinstance(item[0], dict)):
                find(item)

    find(scene)
    files = in_parallel(lambda make: make(), [fields[name] for fields, name in places], "layer")
    for (fields, name), file in zip(places, files, strict=True):
        fields[name] = file


def _wrapped(subject: Subject, box: Box) -> bytes | None:
    document, layer, psd = subject.document, subject.layer, subject.document.psd
    if psd.depth != 8 or psd.color_mode != ColorMode.RGB:
        return None
    channels = [
        document.stored_channel(layer, each) for each in (0, 1, 2, *[ALPHA] * has_channel(layer, ALPHA))
    ]
    packing = channels[0].compression
    # Only decoding tells whether a zipped channel is whole, and a damaged file is best refused at once.
    is_checked = packing == Compression.RLE or not subject.shown
    if packing not in _PACKINGS or not is_checked or any(each.compression != packing for each in channels):
        return None
    planes = [memoryview(each.data)[check_length(psd, each, *box.size) :] for each in channels]
    file = _tiff(planes, box.size, *_PACKINGS[packing], document.colors.layer_profile)
    return file if len(file) <= document.draft.settings.max_upload_bytes else None


def _tiff(
    planes: list[memoryview], size: tuple[int, int], compression: int, predictor: int, profile: bytes | None
) -> bytes:
    """Pillow writes no TIFF from planes that are already packed."""
    *starts, end = accumulate(map(len, planes), initial=8)
    tags: dict[int, tuple[int, Any]] = {
        256: (_LONG, size[:1]), 257: (_LONG, size[1:]), 258: (_SHORT, [8] * len(planes)),
        259: (_SHORT, [compression]), 262: (_SHORT, [2]), 273: (_LONG, starts), 277: (_SHORT, [len(planes)]),
        278: (_LONG, size[1:]), 279: (_LONG, [len(plane) for plane in planes]), 284: (_SHORT, [2]),
        317: (_SHORT, [predictor] * (predictor > 1)), 338: (_SHORT, [2] * (len(planes) - 3)),
        34675: (_BYTES, profile or b""),
    }  # fmt: skip
    entries, values = [], bytes(end % 2)
    for tag, (kind, items) in tags.items():
        data = (
            items if kind == _BYTES else struct.pack(f"<{len(items)}{'H' if kind == _SHORT else 'I'}", *items)
        )
        if len(data) > 4:
            data, values = struct.pack("<I", end + len(values)), values + data + bytes(len(data) % 2)
        if items:
            entries.append(struct.pack("<HHI4s", tag, kind, len(items), data))
    directory = [struct.pack("<H", len(entries)), *entries, bytes(4)]
    return b"".join([b"II*\0", struct.pack("<I", end + len(values)), *planes, values, *directory])
