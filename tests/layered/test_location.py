"""Exports do not say where a photo was taken."""

import base64
import hashlib
import io
import struct
import zlib
from xml.etree import ElementTree

import numpy as np
import OpenEXR
import pytest
from PIL import Image, PngImagePlugin
from PIL.TiffImagePlugin import IFDRational

from tests.assets.helpers import chunk, exr, noise, saved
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


def exported(compositor, tmp_path, data):
    """The file as the zip has it, which draws as the original does."""
    compositor.export(scene := {"layers": [{"image": data}]}, tmp_path / "scene.zip")
    assert np.array_equal(compositor.render(tmp_path / "scene.zip").array, compositor.render(scene).array)
    _, packed = unzipped((tmp_path / "scene.zip").read_bytes()).values()
    return packed


def packet(properties="", attributes="", rdf="rdf"):
    names = f'xmlns:{rdf}="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:tiff="http://ns.adobe.com/tiff/1.0/"'
    names += "".join(f' xmlns:{each}="http://ns.adobe.com/exif/1.0/"' for each in ("exif", "é.1", "gps"))
    return (
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><{rdf}:RDF {names}><{rdf}:Description tiff:Orientation="6"{attributes}>'
        f"{properties}<tiff:Make>Kept</tiff:Make></{rdf}:Description></{rdf}:RDF></x:xmpmeta>"
    ).encode()


OWN_LINE = packet("<exif:GPSLatitude>\r\n\t51,30.47113N\n</exif:GPSLatitude\n>")
SPELLINGS = {
    "on its own line": OWN_LINE,
    "an attribute over lines": packet(attributes="\nexif:GPSLatitude\n=\n'\n51,30.47113N'"),
    "other prefixes": packet("<é.1:GPSLatitude>51°47113</é.1:GPSLatitude>", ' gps:GPSLongitude="47113"', "r"),
    "no prefix": packet('<GPSLatitude xmlns="http://ns.adobe.com/exif/1.0/">47113</GPSLatitude>'),
    "qualified": packet(
        '<exif:GPSLatitude rdf:parseType="Resource"><rdf:value>47113</rdf:value></exif:GPSLatitude>'
        '<exif:GPSLongitude rdf:value="47113"/>'
    ),
    "CDATA": packet(f"<exif:GPSLatitude>{' ' * 300}<![CDATA[47113]]></exif:GPSLatitude>"),
    "a drone's": packet("<gps:lat>47113</gps:lat>", ' gps:LRFTargetLon="47113"'),
}


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "AVIF"])
@pytest.mark.parametrize("name", SPELLINGS)
def test_xmp_loses_the_place_however_it_is_spelt_and_keeps_the_rest(compositor, tmp_path, name, format):
    packed = exported(compositor, tmp_path, saved(noise(32, 48, 3), format, xmp=SPELLINGS[name]))
    assert not tells_the_place(packed)
    assert (
        "".join(ElementTree.fromstring(Image.open(io.BytesIO(packed)).info["xmp"]).itertext()).strip()
        == "Kept"
    )


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-be"])
def test_xmp_in_wide_characters(compositor, tmp_path, encoding):
    data = saved(noise(32, 48, 3), "WEBP", xmp=OWN_LINE.decode().encode(encoding))
    assert not tells_the_place(exported(compositor, tmp_path, data).replace(b"\0", b""))


def test_extended_xmp_in_parts_with_a_photo_inside(compositor, tmp_path):
    inner = base64.encodebytes(photo("JPEG")).decode().replace("\n", "&#xA;")
    whole = packet(f"<exif:GPSLatitude>47113</exif:GPSLatitude><exif:Data>{inner}</exif:Data>")
    digest, cut = hashlib.md5(whole).hexdigest().upper().encode(), whole.index(b"Latitude")
    data = saved(noise(32, 48, 3), "JPEG")
    for start, end in (0, cut), (cut, None):  # The second part comes first.
        body = (
            b"http://ns.adobe.com/xmp/extension/\0"
            + digest
            + struct.pack(">II", len(whole), start)
            + whole[start:end]
        )
        data = data[:2] + b"\xff\xe1" + struct.pack(">H", len(body) + 2) + body + data[2:]
    image = Image.open(io.BytesIO(exported(compositor, tmp_path, data)))
    second, first = (body[35:] for kind, body in image.applist if kind == "APP1")
    after = first[40:] + second[40:]
    assert first[:32] == hashlib.md5(after).hexdigest().upper().encode()
    inside = base64.b64decode(ElementTree.fromstring(after).findtext(".//{*}Data"))
    assert not tells_the_place(after + inside)
    assert np.array_equal(*(Image.open(io.BytesIO(each)) for each in (inside, photo("JPEG"))))


def as_hex(data):
    return b"\nexif\n%8d\n%b\n" % (len(data), data.hex("\n", -36).encode())


EXIF = Image.open(io.BytesIO(photo("JPEG"))).info["exif"]
PNG_NOTES = {
    "packed iTXt": chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0en\0\0" + zlib.compress(OWN_LINE)),
    "zTXt": chunk(b"zTXt", b"XML:com.adobe.xmp\0\0" + zlib.compress(OWN_LINE)),
    "another keyword": chunk(b"zTXt", b"xmp\0\0" + zlib.compress(OWN_LINE)),
    "a raw profile": chunk(b"zTXt", b"Raw profile type exif\0\0" + zlib.compress(as_hex(EXIF))),
    "tag by tag": chunk(b"tEXt", b"GPS:Latitude\x0047113"),
    "an early chunk": chunk(b"exIf", EXIF[6:]),
}


@pytest.mark.parametrize("name", PNG_NOTES)
def test_a_png_s_notes_lose_the_place_and_still_turn_it(compositor, tmp_path, name):
    data = saved(noise(32, 48, 3), "PNG")
    packed = exported(compositor, tmp_path, data[:33] + PNG_NOTES[name] + data[33:] + OWN_LINE)
    image = Image.open(io.BytesIO(packed))
    assert not tells_the_place(packed + "".join(image.text.values()).encode())
    assert not image.getexif().get_ifd(0x8825)


def test_compressed_xmp_in_avif(compositor, tmp_path):
    data = saved(noise(32, 48, 3), "AVIF", xmp=(hidden := zlib.compress(OWN_LINE)))
    assert hidden in data
    assert hidden not in exported(compositor, tmp_path, data)


def test_openexr_s_own_attributes(compositor, tmp_path):
    header = {"latitude": 51.47113, "longitude": 0.5, "GPS:Latitude": "47113", "owner": "Kept"}
    packed = exported(compositor, tmp_path, exr({"RGB": np.float16(noise(4, 4, 3) / 255)}, **header))
    assert header.keys() & OpenEXR.File(io.BytesIO(packed)).header().keys() == {"owner"}
    assert not tells_the_place(packed)
    assert struct.pack("<f", 51.47113) not in packed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_an_svg_s_metadata_and_a_photo_of_no_stated_type(compositor, tmp_path, encoding):
    text = (
        photo("SVG")
        .replace(b"image/jpeg", b"")
        .replace(b"</svg>", b"<metadata>%b</metadata></svg>" % OWN_LINE)
    )
    data = f'<?xml version="1.0" encoding="{encoding}"?>{text.decode()}'.encode(encoding)
    root = ElementTree.fromstring(exported(compositor, tmp_path, data))
    assert not tells_the_place("".join(root.itertext()).encode() + base64.b64decode(root[0].get("href")[13:]))


def test_real_files_keep_their_pixels(compositor, corpus, tmp_path):
    for path in [*corpus.glob("formats/**/arrow.heic"), *sorted(corpus.glob("photos/**/*.jpg"))[:2]]:
        scene = {"width": 64, "height": 64, "layers": [{"image": path, "width": 64, "height": 64}]}
        compositor.export(scene, tmp_path / "scene.zip")
        assert np.array_equal(compositor.render(tmp_path / "scene.zip").array, compositor.render(scene).array)
