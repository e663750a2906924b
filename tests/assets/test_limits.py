"""A limit is checked as the file is read. Memory stands for the work, since all of it is kept in Python's objects."""

import gzip
import struct
import tracemalloc
import zipfile

import pytest
from PIL import Image

from compositor.errors import CompositorError
from compositor.layered import import_file
from compositor.settings import MIB, Settings
from tests.assets.helpers import noise, opened, saved
from tests.layered.helpers import zipped

SVG = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">%b</svg>'
GIF, JPEG, AVIF = (saved(noise(8, 8), format) for format in ("GIF", "JPEG", "AVIF"))


def uses_of_uses():
    """Each copy of a filtered shape is written by itself."""
    groups = (b'<g id="a%d">%b</g>' % (n + 1, b'<use href="#a%d"/>' % n * 10) for n in range(4))
    shape = b'<filter id="f"><feOffset/></filter><rect id="a0" width="1" height="1" filter="url(#f)"/>'
    return SVG % (b'<defs>%b</defs><use href="#a4"/>' % b"".join([shape, *groups]))


def many_entries():
    data, count = zipped({"a.npy": b""}), 200_001
    start, end = data.index(b"PK\1\2"), data.index(b"PK\5\6")
    size = struct.pack("<I", (end - start) * count)
    return data[:start] + data[start:end] * count + data[end : end + 12] + size + data[end + 16 :]


def inserted(data, at, more):
    return data[:at] + more + data[at:]


def avif_sequence():
    first, *rest = (Image.new("L", (8, 8), level) for level in (0, 99, 200))
    data = saved(first, "AVIF", save_all=True, append_images=rest)
    at = data.index(b"stsz") + 12
    return data[:at] + struct.pack(">I", 200_001) + data[at + 4 :]


IMAGES = {
    "SVG elements": (lambda: SVG % (b'<g id="a"/>' * 50_000), "more than 5,000 elements"),
    "svgz elements": (lambda: gzip.compress(SVG % (b'<g id="a"/>' * 50_000)), "more than 5,000 elements"),
    "UTF-16 elements": (
        lambda: (SVG % (b"<g/>" * 50_000)).decode().encode("utf-16"),
        "more than 5,000 elements",
    ),
    "SVG depth": (
        lambda: SVG % (b'<g x="1.5" y="2.5" a="10" b="20" c="30" d="40" e="50">' * 4900 + b"</g>" * 4900),
        "nests more than",
    ),
    "SVG uses": (uses_of_uses, "more than 5,000 elements"),
    "GIF comments": (
        lambda: inserted(GIF, GIF.index(b",\0\0\0\0"), b"!\xfe\0" * 20_000),
        "frames or chunks",
    ),
    "JPEG segments": (lambda: inserted(JPEG, 2, b"\xff\xe5\0\2" * 20_000), "frames or chunks"),
    "AVIF boxes": (lambda: inserted(AVIF, AVIF[3], b"\0\0\0\x08free" * 20_000), "5,000 boxes"),
    "AVIF frames": (avif_sequence, "frames or chunks"),
    "cube rows": (lambda: b"LUT_3D_SIZE 2\n" + b"0 0 0\n" * 200_000, "damaged"),
    "npz entries": (many_entries, "more than 200,000 files"),
    "npz header": (lambda: zipped({"a.npy": b"\x93NUMPY\2\0\0\0\0\1" + b" " * 2**24}), "damaged"),
    "npz method": (lambda: zipped({"a.npy": bytes(2**23)}, zipfile.ZIP_BZIP2), "another method"),
}
STACK = b'<image w="1" h="1"><stack>%b</stack></image>'
LAYERED = {
    "OpenRaster layers": (lambda: zipped({"stack.xml": STACK % (b'<layer x=""/>' * 50_000)}), "max_layers"),
    "OpenRaster depth": (
        lambda: zipped({"stack.xml": STACK % (b"<stack>" * 40_000 + b"</stack>" * 40_000)}),
        "max_group_depth",
    ),
    "zip entries": (many_entries, "more than 200,000 files"),
    "scene's layers": (lambda: zipped({"scene.json": b'{"layers": [%b{}]}' % (b"{}," * 200)}), "max_layers"),
}


@pytest.mark.parametrize("name", IMAGES | LAYERED)
def test_a_refusal_takes_little_memory(monkeypatch, name):
    for limit in (
        "assets.formats.svg.limits.MAX_ELEMENTS",
        "assets.formats.reader._MOST_PARTS",
        "util.heif._MOST_BOXES",
    ):
        monkeypatch.setattr(f"compositor.{limit}", 5000, raising=False)
    make, cause = (IMAGES | LAYERED)[name]
    settings = Settings(max_layers=100)
    library, source = opened(data := make(), max_upload_bytes=max(len(data), MIB))

    def refuse():
        with pytest.raises(CompositorError, match=cause):
            library.check(source) if name in IMAGES else import_file(data, settings)

    refuse()  # It imports the reader.
    tracemalloc.start()
    refuse()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3 * MIB
