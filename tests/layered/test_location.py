"""Exports do not say where a photo was taken."""

import base64
import io
import struct

import numpy as np
import pytest
from PIL import Image, PngImagePlugin
from PIL.TiffImagePlugin import IFDRational

from tests.assets.helpers import noise, saved
from tests.layered.helpers import unzipped

SECONDS = 47_113
XMP = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF><rdf:Description exif:GPSLatitude="51,30.47113N">'
    b"<exif:GPSLongitude>0,7.47113W</exif:GPSLongitude></rdf:Description></rdf:RDF></x:xmpmeta>"
)


def photo(format):
    exif = Image.Exif()
    exif[0x0112] = 6
    exif[0x8825] = {1: "N", 2: (IFDRational(51), IFDRational(30), IFDRational(SECONDS, 1000))}
    if format == "SVG":
        url = f"data:image/jpeg;base64,{base64.b64encode(photo('JPEG')).decode()}"
        return f'<svg width="32" height="48"><image width="32" height="48" href="{url}"/></svg>'.encode()
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", XMP.decode())
    return saved(
        noise(32, 48, 3),
        format,
        exif=exif.tobytes(),
        **{"pnginfo": text} if format == "PNG" else {"xmp": XMP},
    )


def tells_the_place(data):
    if data.startswith(b"<svg"):
        data = base64.b64decode(data.partition(b"base64,")[2].partition(b'"')[0])
    return any(trace in data for trace in (b"47113", struct.pack("<I", SECONDS), struct.pack(">I", SECONDS)))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "SVG"])
def test_exports_keep_the_picture_and_lose_the_place(compositor, tmp_path, format):
    scene = {"layers": [{"image": (data := photo(format))}]}
    assert tells_the_place(data)
    for name in "scene.zip", "scene.ora":
        compositor.export(scene, tmp_path / name)
        assert not any(map(tells_the_place, unzipped((tmp_path / name).read_bytes()).values()))
    assert np.array_equal(compositor.render(tmp_path / "scene.zip").array, compositor.render(scene).array)
    if format != "SVG":
        _, packed = unzipped((tmp_path / "scene.zip").read_bytes()).values()
        assert not Image.open(io.BytesIO(packed)).getexif().get_ifd(0x8825)


def test_real_files_keep_their_pixels(compositor, corpus, tmp_path):
    for path in [*corpus.glob("formats/**/arrow.heic"), *sorted(corpus.glob("photos/**/*.jpg"))[:2]]:
        scene = {"width": 64, "height": 64, "layers": [{"image": path, "width": 64, "height": 64}]}
        compositor.export(scene, tmp_path / "scene.zip")
        assert np.array_equal(compositor.render(tmp_path / "scene.zip").array, compositor.render(scene).array)
