"""TIFF by tifffile, which gives every kind of sample as it is stored. What they mean is worked out here."""

import io
import logging
import math
import struct
from typing import Any

import imagecodecs
import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL.ExifTags import Base as Tag
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from compositor.assets.color import Colors, Profile, cmyk_to_srgb, lab_to_srgb, straight
from compositor.assets.color.spaces import LINEAR, ColorSpace, space_of
from compositor.assets.color.transfer import Curve
from compositor.assets.formats.exif import orientation_in
from compositor.assets.formats.reader import Reader, check_pixels, check_samples, whole_numbers, widened
from compositor.encode.profiles import SRGB_PRIMARIES
from compositor.errors import UnsupportedFile
from compositor.settings import Settings
from compositor.util.pixels import Pixels, quantised
from compositor.util.srgb import decode_srgb

logging.getLogger("tifffile").addHandler(logging.NullHandler())

_COLORS = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.CIELAB: 3,
    PHOTOMETRIC.ICCLAB: 3,
    PHOTOMETRIC.SEPARATED: 4,
}
_LAB = (PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB)
_NEEDED_FOR_PIXELS = {Tag.BitsPerSample, Tag.SampleFormat, Tag.ExtraSamples, Tag.ColorMap, Tag.JPEGTables}
_OVERSHOOT = 1.25  # What sharpening can make of floats that run from 0 to 1.
_TOO_BRIGHT_FOR_LIGHT = 16


class Tiff(Reader):
    name, media_type = "TIFF", "image/tiff"

    def __init__(self, data: bytes, settings: Settings) -> None:
        self._data = data
        self._page = page = tifffile.TiffFile(io.BytesIO(data)).pages.first
        if page.is_reduced or "DNGVersion" in page.tags:
            raise UnsupportedFile(
                "the file starts with a preview, as camera raw files do; export the picture"
            )
        self.size = int(page.imagewidth), int(page.imagelength)
        for size in self.size, (page.tilewidth, page.tilelength):
            check_pixels(size, settings)
        check_samples(max(math.prod(page.shaped), math.prod(page.chunks)), settings)
        _check_whole(page, data)
        _check_readable(page)
        self._colors = _COLORS[PHOTOMETRIC(page.photometric)]
        # A fourth channel of RGB that the file does not explain is alpha too, as old programs wrote it.
        is_rgba = page.samplesperpixel == 4 and self._colors == 3
        kinds = dict(enumerate([*page.extrasamples] or [EXTRASAMPLE.UNASSALPHA] * is_rgba, self._colors))
        self._alpha = [at for at, kind in kinds.items() if kind != EXTRASAMPLE.UNSPECIFIED][:1]
        self._is_premultiplied = any(kinds[at] == EXTRASAMPLE.ASSOCALPHA for at in self._alpha)
        others = range(self._colors, page.samplesperpixel)
        self.spare_channels = [f"channel {at + 1}" for at in others if at not in self._alpha]
        self.may_be_only_a_map = page.sampleformat == tifffile.SAMPLEFORMAT.IEEEFP
        is_converted = page.photometric in (*_LAB, PHOTOMETRIC.SEPARATED, PHOTOMETRIC.PALETTE)
        self.is_deep = np.max(page.bitspersample).item() > 8 and not is_converted
        self.is_light = self.may_be_only_a_map and page.photometric in (
            PHOTOMETRIC.RGB,
            PHOTOMETRIC.MINISBLACK,
        )
        self.profile = page.iccprofile or _space_in(page.tags)
        stated, xmp = page.tags.valueof("Orientation"), page.tags.valueof("XMP", b"")
        self.orientation = int(stated) if stated in range(1, 9) else orientation_in(b"", xmp)

    def samples(self) -> NDArray[Any]:
        if self._page.photometric in (*_LAB, PHOTOMETRIC.SEPARATED):
            return self.colors(self.size).samples
        stored = self._straight()
        return stored if stored.dtype in (np.uint8, np.uint16, np.float32) else whole_numbers(stored)

    def colors(self, size: tuple[int, int]) -> Colors:
        if self.is_light:
            stored = self._stored()
            return Colors(stored, self.profile or _space_of_floats(stored), self._is_premultiplied)
        stored, kind = self._straight(), self._page.photometric
        if kind in _LAB:
            pixels = lab_to_srgb(_lab_of(stored[..., :3], signed=kind == PHOTOMETRIC.CIELAB))
        elif kind == PHOTOMETRIC.SEPARATED:
            pixels = cmyk_to_srgb(_unsigned(stored[..., :4], floats=False), self._page.iccprofile)
        else:
            return Colors(_unsigned(stored), self.profile)
        if stored.shape[2] == self._colors:
            return Colors(pixels)
        return Colors(np.dstack([pixels[..., :3], quantised(_unsigned(stored[..., -1:]), 8)]))

    def _straight(self) -> NDArray[Any]:
        stored = self._stored()
        return straight(stored) if self._is_premultiplied and self._page.photometric not in _LAB else stored

    def _stored(self) -> NDArray[Any]:
        """H×W×C: the colours, and then alpha if there is any."""
        page = self._page
        if page.photometric == PHOTOMETRIC.YCBCR:  # Only libtiff knows all of its subsamplings.
            return _as_stored(imagecodecs.tiff_decode(self._data, asrgb=True)[..., :3], page)
        planes = page.asarray(squeeze=False)[:, 0]
        stored = planes[0] if len(planes) == 1 else np.dstack(list(planes))
        if self.spare_channels:
            stored = stored[..., [*range(self._colors), *self._alpha]]
        if page.photometric == PHOTOMETRIC.PALETTE:
            assert page.colormap is not None
            colors = (page.colormap.T >> 8 * (page.colormap.max() > 255)).astype(np.uint8)
            opacity = stored[..., 1:] >> max(page.bitspersample - 8, 0)
            return np.dstack([colors.take(stored[..., 0], axis=0), opacity.astype(np.uint8)])
        if stored.dtype.kind == "f":
            with np.errstate(over="ignore"):
                stored = stored.astype(np.float32, copy=False)
        elif stored.dtype.kind in "ub" and stored.itemsize <= 2 and isinstance(page.bitspersample, int):
            stored = widened(stored, page.bitspersample)
        if page.photometric == PHOTOMETRIC.MINISWHITE:
            grey = stored[..., :1]
            stored = np.dstack([1 - grey if grey.dtype.kind == "f" else ~grey, stored[..., 1:]])
        return stored


def _check_readable(page: tifffile.TiffPage) -> None:
    if page.photometric not in _COLORS:
        kind = getattr(page.photometric, "name", page.photometric)
        raise UnsupportedFile(f"this TIFF's colours are of the kind {kind}; save it as RGB")
    if page.compression not in tifffile.TIFF.DECOMPRESSORS:
        kind = getattr(page.compression, "name", page.compression)
        raise UnsupportedFile(f"this TIFF's compression is {kind}; save it with LZW or ZIP")
    inks = page.samplesperpixel - len(page.extrasamples)
    if (
        page.dtype is None
        or page.dtype.kind == "c"
        or inks < _COLORS[PHOTOMETRIC(page.photometric)]
        or inks > 4
    ):
        raise UnsupportedFile("this TIFF's channels cannot be read; save it as RGB or PNG")


def _check_whole(page: tifffile.TiffPage, data: bytes) -> None:
    """tifffile makes up for lost strips and tags, and for a tile that is cut short."""
    layout = page.parent.tiff
    (count,) = struct.unpack_from(layout.tagnoformat, data, page.offset)
    entries = (page.offset + layout.tagnosize + index * layout.tagsize for index in range(count))
    listed = {struct.unpack_from(f"{layout.byteorder}H", data, entry)[0] for entry in entries}
    ends = [start + length for start, length in zip(page.dataoffsets, page.databytecounts, strict=True)]
    # Writers overstate the last of plain strips, and tifffile does notice when those are short.
    is_plain = page.is_contiguous and page.photometric != PHOTOMETRIC.YCBCR
    has_lost_tags = any(code not in page.tags for code in listed & _NEEDED_FOR_PIXELS)
    if has_lost_tags or len(ends) < math.prod(page.chunked) or (max(ends) > len(data) and not is_plain):
        raise EOFError("some of its pixels are missing")


def _as_stored(pixels: Pixels, page: tifffile.TiffPage) -> Pixels:
    """libtiff has flipped them as far as the orientation asks, and transposed nothing."""
    down, across = divmod((0, 1, 3, 2)[(int(page.tags.valueof("Orientation", 1)) - 1) % 4], 2)
    return pixels[:: -1 if down else 1, :: -1 if across else 1]


def _unsigned(stored: NDArray[Any], floats: bool = True) -> NDArray[Any]:
    """As a picture's samples. Signed ones run from black at their least to white at their greatest."""
    if stored.dtype in (np.uint8, np.uint16):
        return stored
    if stored.dtype.kind == "f":
        return stored if floats else (np.nan_to_num(stored).clip(0, 1) * 65535 + 0.5).astype(np.uint16)
    if stored.itemsize > 2 and 0 <= stored.min() <= stored.max() <= 65535:  # As Pillow writes 16 bits.
        return stored.astype(np.uint16)
    bounds = np.iinfo(stored.dtype)
    return np.asarray((stored - float(bounds.min)) * (65535 / (bounds.max - bounds.min)) + 0.5).astype(
        np.uint16
    )


def _space_of_floats(stored: NDArray[Any]) -> Profile:
    """Colours that go well past 1 are linear light. Those that are too bright even for that are refused."""
    known = np.nan_to_num(stored)
    if known.max() <= _OVERSHOOT:
        return ColorSpace()
    return LINEAR if np.median(known[::8, ::8]) < _TOO_BRIGHT_FOR_LIGHT else None


def _lab_of(stored: NDArray[Any], signed: bool) -> NDArray[np.float32]:
    if stored.dtype.kind == "f":
        return stored
    size = stored.itemsize
    lightness = stored[..., :1].view(f"u{size}") * np.float32(100 / (256**size - 1))
    if signed:
        return np.dstack([lightness, stored[..., 1:].view(f"i{size}") / np.float32(256 ** (size - 1))])
    return np.dstack([lightness, stored[..., 1:] / np.float32(256 ** (size - 1)) - 128])


def _space_in(tags: tifffile.TiffTags) -> Profile:
    """By the tags that TIFF had before ICC profiles."""

    def fractions(name: str, count: int) -> list[float]:
        pairs = np.ravel(tags.valueof(name, ()))
        return list(pairs[::2] / np.maximum(pairs[1::2], 1)) if len(pairs) == 2 * count else []

    primaries, white = fractions("PrimaryChromaticities", 6), fractions("WhitePoint", 2)
    table = tags.valueof("TransferFunction")
    if table is None and not primaries:
        return None
    decode = decode_srgb if table is None else _tabled(np.atleast_2d(table)[0] / 65535)
    return space_of(decode, (*primaries, *(white or SRGB_PRIMARIES[6:])) if primaries else None)


def _tabled(light: NDArray[Any]) -> Curve:
    return lambda values: np.asarray(np.interp(values, np.linspace(0, 1, len(light)), light))
