"""Takes the place where a photo was taken out of its file, and leaves its pixels as they are.

EXIF and XMP are blanked where they lie, so no offset moves, and previews and other pictures within the file are reached
too. Only what a container has packed or encoded needs a rule of its own.
"""

import base64
import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from urllib.parse import unquote_to_bytes

from compositor.encode.png import SIGNATURE, chunk
from compositor.layered.location.exif import blank_exif
from compositor.layered.location.xmp import PLACE, blank_xmp
from compositor.util.heif import read_items
from compositor.util.watch import checkpoint

_OF_A_VIDEO = re.compile(
    rb"(?<=\xa9xyz....)[-+][-+.\d]+/|(?<=data\0\0\0\x01....)[-+]\d\d\.\d+[-+][-+.\d]+/", re.DOTALL
)
_OF_3GPP = re.compile(rb"\0\0\0([\x1d-\xff])loci\0\0\0\0")
_OF_MATROSKA = re.compile(rb"\x44\x87.{1,8}?([-+]\d\d\.\d+[-+][-+.\d]+/)", re.DOTALL)
_OF_OPENEXR = re.compile(rb"(?i:GPS:\w{1,60}|latitude|longitude|altitude)\0\w{1,12}\0(..)\0\0", re.DOTALL)
_BASE64 = rb"(?:[\w+/=\s%]|&#\w+;)++"
_IN_SVG = re.compile(rb"(data:[\w+.;=/-]{0,200}+(?<=;base64),)(%b)" % _BASE64)
_IN_XMP = re.compile(rb"()(/9j/%b)" % _BASE64)  # A JPEG: a preview, or the photo before it was blurred.
_PNG_KEYWORD = re.compile(rb"(?:.*:)?%b" % PLACE)
_PNG_ORIENTATION = (b"XML:com.adobe.xmp", b"Raw profile type exif")
_LONGEST_PNG_TEXT = 1 << 20  # Pillow reads no more.


def without_location(data: bytes, media_type: str) -> bytes:
    if media_type == "image/svg+xml":
        return _of_svg(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
    if data.startswith(SIGNATURE):
        return SIGNATURE + b"".join(_png_chunks(data))
    if data.startswith(b"\0\0\0\x0cJXL "):
        return b"".join(_jxl_boxes(data))
    if data.startswith(b"\x76\x2f\x31\x01"):
        return _blanked(_of_openexr(data))
    if media_type.startswith("video/"):
        return _of_video(data)
    if data.startswith(b"ftyp", 4):
        return _blanked(_of_heif(data))
    return _blanked(data) if media_type.startswith("image/") else data


def _blanked(data: bytes) -> bytes:
    blank_exif(file := bytearray(data))
    blank_xmp(file, partial(_IN_XMP.sub, _in_place))
    for found in _OF_A_VIDEO.finditer(data) if b"moov" in data else ():
        file[found.start() : found.end()] = b" " * len(found[0])
    return bytes(file)


def _of_base64(found: re.Match[bytes]) -> bytes:
    """Of an introduction and the file that follows it."""
    with suppress(ValueError, EOFError, OSError, zlib.error):
        image = base64.b64decode(unquote_to_bytes(re.sub(rb"&#\w+;", b"", found[2])) + b"==")
        if (clean := without_location(image, "image/svg+xml" if b"svg" in found[1] else "image/")) != image:
            return found[1] + base64.b64encode(clean)
    return found[0]


def _in_place(found: re.Match[bytes]) -> bytes:
    return _of_base64(found).ljust(length := len(found[0]))[:length]


def _png_chunks(data: bytes) -> Iterator[bytes]:
    at, kind = len(SIGNATURE), b""
    while at < len(data) and kind != b"IEND":
        checkpoint()
        end = at + 12 + int.from_bytes(data[at : at + 4])
        kind, body = data[at + 4 : at + 8], data[at + 8 : end - 4]
        if kind in (b"tEXt", b"zTXt", b"iTXt"):
            with suppress(ValueError, zlib.error):  # What cannot be read cannot be cleaned, and is left out.
                yield _png_text(kind, body)
        elif kind.lower() != b"zxif":  # An early draft of compressed EXIF.
            is_kept = kind in (b"IDAT", b"fdAT") or (clean := _blanked(body)) == body
            yield data[at:end] if is_kept else chunk(kind, clean)
        at = end


def _png_text(kind: bytes, body: bytes) -> bytes:
    """A text that is packed, or is hexadecimal as ImageMagick's profiles are, stays only if it may turn the picture."""
    keyword, text = body.split(b"\0", 1)
    is_packed, is_hex = kind == b"zTXt", keyword.startswith(b"Raw profile")
    if kind == b"iTXt":
        is_packed, (_language, _translation, text) = text.startswith(b"\1"), text[2:].split(b"\0", 2)
    if _PNG_KEYWORD.fullmatch(keyword[:80]) or ((is_packed or is_hex) and keyword not in _PNG_ORIENTATION):
        return b""
    if is_packed:
        text = zlib.decompressobj().decompress(text[kind == b"zTXt" :], _LONGEST_PNG_TEXT)
    if is_hex:
        *heading, digits = text.split(b"\n", 3)
        text = b"\n".join([*heading, _blanked(bytes.fromhex(digits.decode())).hex().encode(), b""])
    if kind == b"iTXt":
        return chunk(kind, keyword, bytes(5), _blanked(text))
    return chunk(b"tEXt", keyword, b"\0", _blanked(text))


def _jxl_boxes(data: bytes) -> Iterator[bytes]:
    """Its orientation is in the code stream, so its metadata, which is often compressed, can go whole."""
    at = 0
    while at < len(data):
        size = int.from_bytes(data[at : at + 4])
        size = int.from_bytes(data[at + 8 : at + 16]) if size == 1 else size
        end = at + size if size >= 8 else len(data)
        if data[at + 4 : at + 8] not in (b"Exif", b"xml ", b"brob", b"jbrd"):
            yield data[at:end]
        at = end


def _of_heif(data: bytes) -> bytes:
    """XMP that is compressed or in pieces goes whole. Decoders pass over an item of a kind unknown to them."""
    with suppress(EOFError):  # A sequence need have no items.
        items, _ = read_items(file := bytearray(data))
        notes = [item.parts for item in items.values() if item.kind == b"mime"]
        if any(len(parts) > 1 or b"RDF" not in b"".join(parts) for parts in notes):
            for part in (part for parts in notes for part in parts):
                part[:] = bytes(len(part))
            return bytes(file).replace(b"\0\0mime", b"\0\0gone", len(notes))
    return data


def _of_openexr(data: bytes) -> bytes:
    """It has attributes of its own for the place. Each gets a name that means nothing, and zeros."""
    file = bytearray(data)
    for found in _OF_OPENEXR.finditer(data):
        value = slice(found.end(), found.end() + int.from_bytes(found[1], "little"))
        file[found.start()], file[value] = ord("_"), bytes(len(data[value]))
    return bytes(file)


def _of_video(data: bytes) -> bytes:
    """3GPP's box for the place becomes free space, and a Matroska tag for it is blanked."""
    file = bytearray(_blanked(data))
    for found in _OF_3GPP.finditer(data):
        file[found.start() + 4 : found.start() + found[1][0]] = b"free".ljust(found[1][0] - 4, b"\0")
    for found in _OF_MATROSKA.finditer(data):
        file[found.start(1) : found.end(1)] = b" " * len(found[1])
    return bytes(file)


def _of_svg(data: bytes) -> bytes:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = re.sub(r"\A<\?xml\s.*?\?>", "", data.decode("utf-16"), flags=re.DOTALL).encode()
    return _blanked(_IN_SVG.sub(_of_base64, data))
