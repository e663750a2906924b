"""AVIF and HEIC, which share a container."""

import struct
from collections.abc import Iterator
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from compositor.assets.color import Profile, straight
from compositor.assets.color.spaces import of_video
from compositor.assets.formats.reader import Reader, check_pixels, widened
from compositor.assets.orientation import upright
from compositor.errors import LimitExceeded, UnsupportedFile
from compositor.settings import Settings
from compositor.util.heif import Box, Item, read_items

_MOST_AVIF_PIXELS, _LONGEST_AVIF_SIDE = 16_384**2, 32_768
_DEPTH_TYPES = (b"urn:mpeg:hevc:2015:auxid:2", b"urn:mpeg:mpegB:cicp:systems:auxiliary:depth")
_UNIFORM_IN_DISTANCE = 2
# The EXIF orientation for 0 to 3 quarter turns to the left: alone, then with each kind of mirroring after them.
_ORIENTATIONS = {None: (1, 8, 3, 6), 0: (4, 5, 2, 7), 1: (2, 7, 4, 5)}


def profile_in(properties: list[Box]) -> Profile:
    """An ICC profile goes before numbers."""
    colors = {body[:4]: body[4:] for kind, body in reversed(properties) if kind == b"colr"}
    if profile := colors.get(b"prof") or colors.get(b"rICC"):
        return profile
    if len(numbers := colors.get(b"nclx", b"")) < 4:
        return None
    primaries, transfer = struct.unpack_from(">HH", numbers)
    light = dict(properties)
    peak = (
        int.from_bytes(light.get(b"clli", b"")[:2]) or int.from_bytes(light.get(b"mdcv", b"")[16:20]) / 10_000
    )
    return of_video(primaries, transfer, peak)


def check_avif_size(size: tuple[int, int], settings: Settings) -> None:
    check_pixels(size, settings)
    if size[0] * size[1] > _MOST_AVIF_PIXELS or max(size) > _LONGEST_AVIF_SIDE:
        limit = f"{_MOST_AVIF_PIXELS:,} pixels, and {_LONGEST_AVIF_SIDE:,} a side"
        raise LimitExceeded(f"the image is {size[0]:,}×{size[1]:,}; AVIF's decoder takes at most {limit}")


class _Heif(Reader):
    def __init__(self, data: bytes, settings: Settings) -> None:
        self._settings = settings
        self._items, self._primary_id = read_items(data)
        if self._primary_id not in self._items:
            raise EOFError("it has no main image")
        self._primary = self._items[self._primary_id]
        parts = list(self._parts_of(self._primary_id))
        self._check(
            parts + [part for item_id in self._auxiliaries(depth=False) for part in self._parts_of(item_id)]
        )
        self.size = _size_of(self._primary)
        self.profile = profile_in([box for item in parts[:2] for box in item.properties])
        self._data = self._without_lost_metadata(data)

    def _parts_of(self, item_id: int) -> Iterator[Item]:
        """An image, and then the tiles or other images that it is made from."""
        seen, waiting = {item_id}, [item_id]
        for current in waiting:
            yield self._items[current]
            sources = [source for source in self._items[current].links.get(b"dimg", []) if source not in seen]
            seen.update(sources)
            waiting += sources

    def _auxiliaries(self, depth: bool) -> list[int]:
        """The main image's depth images, or else its alpha."""
        kinds = (
            _DEPTH_TYPES
            if depth
            else (b"urn:mpeg:hevc:2015:auxid:1", b"urn:mpeg:mpegB:cicp:systems:auxiliary:a")
        )
        return [
            item_id
            for item_id, item in self._items.items()
            if self._primary_id in item.links.get(b"auxl", [])
            and any(body[4:].startswith(kinds) for body in item.bodies(b"auxC"))
        ]

    def _check(self, items: list[Item]) -> None:
        """libheif would paint lost tiles green. A download that broke off may also leave them as zeros."""
        for item in items:
            if item.bodies(b"ispe"):
                check_pixels(_size_of(item), self._settings)
            if item.missing or (item.kind == b"hvc1" and not any(item.parts[-1][-32:])):
                raise EOFError("some of its pixels are missing")

    def _without_lost_metadata(self, data: bytes) -> bytes:
        """Decoders refuse a file that is cut within its EXIF or XMP, unless those are of a kind unknown to them."""
        for kind in {item.kind for item in self._items.values() if item.missing} & {b"Exif", b"mime"}:
            data = data.replace(
                b"\0\0" + kind, b"\0\0lost", sum(item.kind == kind for item in self._items.values())
            )
        return data


class Avif(_Heif):
    name, media_type = "AVIF", "image/avif"

    def __init__(self, data: bytes, settings: Settings) -> None:
        super().__init__(data, settings)
        check_avif_size(self.size, settings)
        self.orientation = _orientation_of(self._primary)
        self._window = _clean_aperture(self._primary)
        self.size = self._window[1].stop - self._window[1].start, self._window[0].stop - self._window[0].start
        coding = next(body for part in self._parts_of(self._primary_id) for body in part.bodies(b"av1C"))
        self._bits = 8 if not coding[2] & 0x40 else 12 if coding[2] & 0x20 else 10
        self.is_deep = self._bits > 8

    def samples(self) -> NDArray[Any]:
        return widened(
            np.atleast_3d(imagecodecs.avif_decode(self._data, 0, numthreads=0))[self._window], self._bits
        )


class Heic(_Heif):
    """libheif crops and turns the pixels itself."""

    name, media_type = "HEIC", "image/heic"

    def __init__(self, data: bytes, settings: Settings) -> None:
        super().__init__(data, settings)
        try:
            from pillow_heif import open_heif
        except ModuleNotFoundError:
            cause = "this is a HEIC file, whose decoder is not installed: in Compositor's folder, pip install '.[heic]'"
            raise UnsupportedFile(cause) from None
        file = open_heif(self._data, convert_hdr_to_8bit=False, hdr_to_16bit=False)
        self._image: Any = file[file.primary_index]
        self.size, self.is_deep = self._image.size, ";" in self._image.mode

    def samples(self) -> NDArray[Any]:
        samples = _decoded(self._image)
        return straight(samples) if self._image.premultiplied_alpha else samples

    def has_depth(self) -> bool:
        return bool(self._auxiliaries(depth=True))

    def depth(self) -> NDArray[Any]:
        item_id = self._auxiliaries(depth=True)[0]
        self._check(list(self._parts_of(item_id)))
        image = self._image.info["depth_images"][0]
        values = _decoded(image)[..., :1]
        if _orientation_of(self._items[item_id]) == 1:
            values = upright(values, _orientation_of(self._primary))
        return (
            values if image.info["metadata"].get("representation_type") == _UNIFORM_IN_DISTANCE else ~values
        )


def _decoded(image: Any) -> NDArray[Any]:
    samples = np.atleast_3d(np.asarray(image))[:, : image.size[0]]
    return widened(samples, int(image.mode.partition(";")[2].rstrip("L") or 8))


def _size_of(item: Item) -> tuple[int, int]:
    width, height = struct.unpack(">4xII", item.bodies(b"ispe")[0])
    return width, height


def _orientation_of(item: Item) -> int:
    turns, mirror = item.bodies(b"irot"), item.bodies(b"imir")
    return _ORIENTATIONS[mirror[0][0] & 1 if mirror else None][turns[0][0] & 3 if turns else 0]


def _clean_aperture(item: Item) -> tuple[slice, slice]:
    """The rows and columns that are shown. As in browsers, a crop that does not fit is passed over."""
    width, height = _size_of(item)
    for body in item.bodies(b"clap"):
        across, down, right, lower = (top / (bottom or 1) for top, bottom in struct.iter_unpack(">iI", body))
        left, top = round((width - across) / 2 + right), round((height - down) / 2 + lower)
        if 0 <= left < left + round(across) <= width and 0 <= top < top + round(down) <= height:
            return slice(top, top + round(down)), slice(left, left + round(across))
    return slice(0, height), slice(0, width)
