"""Images by content hash: described, decoded and reduced once, and kept under a byte budget."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from compositor.assets.cache import ByteCache
from compositor.assets.formats import check_pixels, open_image, reading
from compositor.assets.orientation import turned_size, upright
from compositor.assets.resize import resize
from compositor.assets.source import Source
from compositor.settings import Settings
from compositor.util.pixels import Pixels

# A JPEG is decoded small only as far as leaves the real filter this much to reduce.
_DRAFT_GAP = 3


class ImageInfo(NamedTuple):
    """The size is the upright one."""

    width: int
    height: int
    vector: bool
    media_type: str


class Library:
    """Thread-safe. Every array is contiguous and read-only, and depends on the arguments alone."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.cache = ByteCache(settings.image_cache_bytes)
        self.passing = ByteCache(settings.image_cache_bytes // 16)
        """For what is quick to make and seldom wanted twice, such as the picture of a text."""

    def describe(self, source: Source) -> ImageInfo:
        """From the header alone, once the limits are checked."""

        def read() -> ImageInfo:
            reader = open_image(source.read(), self._settings)
            return ImageInfo(*turned_size(reader.size, reader.orientation), reader.vector, reader.media_type)

        return self.cache.get(("info", source.id), read)

    def check(self, source: Source) -> ImageInfo:
        """Decodes the file, so that a damaged one is refused now. It may serve only as a map."""
        info = self.describe(source)
        if open_image(source.read(), self._settings).may_be_only_a_map:
            self.samples(source)
        else:
            self.picture(source, (info.width, info.height))
        return info

    def picture(self, source: Source, size: tuple[int, int]) -> Pixels:
        """Upright, straight RGBA8 in sRGB, at exactly `size` (width, height)."""
        decoded_size = _size_to_decode(self.describe(source), size)
        if size == decoded_size:
            return self._decoded(source, size)
        return self.cache.get(
            ("resized", source.id, size), lambda: _frozen(resize(self._decoded(source, decoded_size), size))
        )

    def samples(self, source: Source) -> NDArray[Any]:
        """For masks and maps: upright H×W×C (L, LA, RGB or RGBA), at full depth, never colour-managed."""

        def decode() -> NDArray[Any]:
            reader = open_image(source.read(), self._settings)
            with reading(reader.name):
                return _frozen(upright(reader.samples(), reader.orientation))

        return self.cache.get(("samples", source.id), decode)

    def _decoded(self, source: Source, size: tuple[int, int]) -> Pixels:
        def decode() -> Pixels:
            check_pixels(size, self._settings)
            reader = open_image(source.read(), self._settings)
            with reading(reader.name):
                pixels = reader.picture(turned_size(size, reader.orientation))
            # Some containers state one size and hold a stream of another.
            return _frozen(resize(upright(pixels, reader.orientation), size))

        return self.cache.get(("decoded", source.id, size), decode)


def _size_to_decode(info: ImageInfo, wanted: tuple[int, int]) -> tuple[int, int]:
    if info.vector:
        return wanted
    if info.media_type == "image/jpeg":
        spare = min(info.width / wanted[0], info.height / wanted[1]) / _DRAFT_GAP
        for factor in (8, 4, 2):
            if factor <= spare and info.width % factor == info.height % factor == 0:
                return info.width // factor, info.height // factor
    return info.width, info.height


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
