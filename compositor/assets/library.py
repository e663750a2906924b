"""Images by content hash: described, decoded and reduced once, and kept under a byte budget."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.assets.animation import Timing
from compositor.assets.color import Colors
from compositor.assets.color.planes import Working, to_planes
from compositor.assets.color.spaces import ColorSpace
from compositor.assets.derived import Derived, Size, is_frame
from compositor.assets.formats import check_pixels, open_image, reading
from compositor.assets.formats.reader import Reader, Shown, named_channels
from compositor.assets.orientation import extent_of, turned_size, upright
from compositor.assets.player import Player
from compositor.assets.resize import resize
from compositor.assets.source import Source
from compositor.assets.stills import Stills
from compositor.encode.timeline import Sound
from compositor.errors import InvalidInput, LimitExceeded
from compositor.scene.content import EstimateKind
from compositor.settings import Settings
from compositor.util.cache import ByteCache
from compositor.util.pixels import Pixels, fractions
from compositor.util.rects import Rect

# A JPEG is decoded small only as far as leaves the real filter this much to reduce.
_DRAFT_GAP = 3
_FRAMES_IN_A_PLAYER = 8
_CLEAR_BORDER = 0.25  # More than round corners take, and less than is left around a bust.


class ImageInfo(NamedTuple):
    """The size is the upright one."""

    width: int
    height: int
    vector: bool
    media_type: str
    orientation: int = 1
    is_opaque: bool = False
    is_deep: bool = False
    is_light: bool = False
    is_wide: bool = False
    """These four are as a `Reader` has them."""


class Library:
    """Thread-safe. Every array is contiguous and read-only, and depends on the arguments alone.

    The sources that it derives serve wherever a file's does.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.transient = ByteCache(settings.image_cache_bytes // 16)
        """For what is quick to make and seldom wanted twice, such as an animation's frames."""
        self.cache = ByteCache(settings.image_cache_bytes - self.transient.budget)
        self.caches = self.cache, self.transient

    def describe(self, source: Source) -> ImageInfo:
        """From the header alone, once the limits are checked."""
        if isinstance(derived := source.read, Derived):
            origin = self.describe(derived.origin)
            if derived.colors:
                return origin._replace(orientation=1)
            # It is made in eight bits, and gets the rest back only where the output can show that.
            has_more = (
                (origin.is_deep or origin.is_wide) and derived.size == origin[:2] and not derived.is_map
            )
            is_light = has_more and origin.is_light
            return ImageInfo(*derived.size, origin.vector, "image/png", is_light=is_light, is_wide=has_more)

        def read() -> ImageInfo:
            with self._opened(source) as reader:
                size = turned_size(reader.size, reader.orientation)
                tones = (
                    reader.is_opaque,
                    reader.is_deep,
                    reader.is_light,
                    reader.is_wide and not reader.vector,
                )
            return ImageInfo(*size, reader.vector, reader.media_type, reader.orientation, *tones)

        return self.cache_for(source).get(("info", source.id), read)

    def check(self, source: Source) -> ImageInfo:
        """Decodes the file, so that a damaged one is refused now. It may serve only as a map."""
        info = self.describe(source)
        with self._opened(source) as reader:
            reader.timing()
            if reader.may_be_only_a_map:
                reader.check()
            elif info.is_deep:
                self.colors(source, Working())
            else:
                self.pixels(source, info[:2])
        return info

    def pixels(self, source: Source, size: Size) -> Pixels:
        """Upright, straight RGBA8 in sRGB, at exactly `size` (width, height)."""
        if (info := self.describe(source)).vector or size == info[:2]:
            return self._decoded(source, size)

        def reduce() -> Pixels:
            factor = _draft_factor(info, size)
            width, height = info.width / factor, info.height / factor
            draft = self._decoded(source, (ceil(width), ceil(height)), is_draft=True)
            return _frozen(resize(draft, size, extent_of(width, height, info.orientation)))

        return self.cache_for(source).get(("resized", source.id, size), reduce)

    def colors(self, source: Source, working: Working) -> Colors:
        """Upright, with all that its file holds. A derived image has that wherever it left the colour as it was."""
        if not isinstance(derived := source.read, Derived):

            def decode() -> Colors:
                with self._opened(source) as reader:
                    return _upright(reader.colors(reader.size), reader)

            return self.cache_for(source).get(("colors", source.id), decode)
        if derived.colors:
            return derived.colors(True)
        own, before = (self.pixels(each, derived.size) for each in (source, derived.origin))
        planes = to_planes(
            self.colors(derived.origin, working), working._replace(is_linear=False), derived.size
        )
        samples, is_kept = fractions(own), (own[..., :3] == before[..., :3]).all(2) & (planes[3] > 0)
        samples[is_kept, :3] = (planes[:3, is_kept] / planes[3, is_kept]).T
        return Colors(samples, ColorSpace())

    def samples(self, source: Source) -> NDArray[Any]:
        """For masks and maps: upright H×W×C (L, LA, RGB or RGBA), at full depth, never colour-managed."""
        if isinstance(derived := source.read, Derived) and not derived.is_map:
            return self.pixels(source, derived.size)

        def decode() -> NDArray[Any]:
            if isinstance(derived, Derived):
                return _frozen(derived.paint(derived.origin, derived.size))
            with self._opened(source) as reader:
                return _frozen(upright(reader.samples(), reader.orientation))

        return self.cache_for(source).get(("samples", source.id), decode)

    def cache_for(self, source: Source, shared: ByteCache | None = None) -> ByteCache:
        """Where to keep what is made from it. Neither a row's own file nor an animation's frames crowd out the rest."""
        return self.transient if is_frame(source) else source.cache or shared or self.cache

    def keyed(
        self,
        source: Source,
        color: tuple[int, int, int] | None = None,
        tolerance: float | None = None,
        holes: bool = False,
    ) -> Source:
        """With its plain background cleared. The colour and tolerance default to what the border shows."""

        def paint(origin: Source, size: Size) -> Pixels:
            from compositor.assets.cutouts.key import keyed

            return keyed(self.pixels(origin, size), color, tolerance, holes)

        label = f"key={color},{tolerance},{holes}"
        return Derived(source, label, self.describe(source)[:2], paint, is_frame(source)).source

    def is_cut_out(self, source: Source) -> bool:
        """Whether its own alpha shows its subject."""

        def look() -> bool:
            from compositor.assets.cutouts.background import border_of

            pixels = self.pixels(source, info[:2])
            return bool((pixels[*border_of(pixels.shape), 3] < 128).mean() >= _CLEAR_BORDER)

        info = self.describe(source)
        return info.media_type != "image/jpeg" and self.cache_for(source).get(("is cut out", source.id), look)

    def estimate(self, kind: EstimateKind, source: Source) -> Source:
        """A model's result, as a PNG: see `Estimates.of`."""
        from compositor.assets.models.estimates import Estimates

        size, pixels_at = self.describe(source)[:2], partial(self.pixels, source)
        return Estimates(self._settings).of(kind, source, size, pixels_at, self.cache_for(source))

    def content_box(self, source: Source) -> Rect:
        """What lies within its clear or plain margin, in any frame. A blank image is kept whole."""

        def find() -> Rect:
            from compositor.assets.cutouts.trim import content_box

            size = self.describe(source)[:2]
            boxes = [box for frame in self.frames(source) if (box := content_box(self.pixels(frame, size)))]
            left, top, right, bottom = zip(*boxes or [(0, 0, *size)], strict=True)
            return min(left), min(top), max(right), max(bottom)

        return self.cache_for(source).get(("content", source.id), find)

    def has_depth(self, source: Source) -> bool:
        if isinstance(source.read, Derived):
            return not source.read.is_map and self.has_depth(source.read.origin)

        def look() -> bool:
            with self._opened(source) as reader:
                return reader.has_depth()

        return self.cache_for(source).get(("has depth", source.id), look)

    def depth(self, source: Source) -> NDArray[Any]:
        """The depth in the file itself: H×W×1 over the picture's whole box, growing with distance.

        A phone's is uint16, from its nearest to its farthest. A render's is its own Z, with infinity for nothing.
        """

        def read() -> NDArray[Any]:
            with self._opened(source) as reader:
                values = upright(reader.depth(), reader.orientation)
            return _frozen(values if values.dtype.kind == "f" else self.enlarged(values, source))

        if not self.has_depth(source):
            raise InvalidInput(
                "the file holds no depth; a phone's portrait photo does, unless it was edited or shared without it, "
                "and so does an OpenEXR file with one channel named Z or Depth"
            )
        if isinstance(source.read, Derived):
            return self.depth(source.read.origin)
        return self.cache_for(source).get(("depth", source.id), read)

    def enlarged(self, depths: NDArray[Any], photo: Source) -> NDArray[Any]:
        from compositor.assets.depth.enlarge import enlarged

        return enlarged(depths, self.pixels(photo, self.describe(photo)[:2]))

    def depth_map(self, source: Source, by_brightness: bool = False) -> NDArray[Any]:
        """The samples of a file that is used as a depth map: its own depth if it has any, and else its greys."""
        from compositor.assets.depth.false_color import in_order

        if self.has_depth(source):
            return self.depth(source)
        if by_brightness:
            return self.samples(source)
        if spare := self._spare_channels(source):
            raise InvalidInput(
                f"the depth map has channels beside its picture ({spare}), and it is not clear which is its depth; "
                'save that one by itself, or give "channel": "luminance" to go by the picture\'s brightness'
            )
        if (samples := self.samples(source)).shape[2] < 3:
            return samples
        return self.cache_for(source).get(("greys", source.id), lambda: _frozen(in_order(samples)))

    def _spare_channels(self, source: Source) -> str:
        if isinstance(source.read, Derived):
            return "" if source.read.is_map else self._spare_channels(source.read.origin)
        return self.cache_for(source).get(
            ("spare", source.id), lambda: named_channels(self._open(source).spare_channels)
        )

    def timing(self, source: Source) -> Timing | None:
        """None for a still."""
        if isinstance(derived := source.read, Derived):
            return None if derived.is_frame else self.timing(derived.origin)
        if isinstance(stills := source.read, Stills):
            return Timing(tuple(range(1, len(stills.files) + 1)), 1, kind="stills")

        def read() -> Timing | None:
            with self._opened(source) as reader:
                timing = reader.timing()
            # The most that must be decoded to show one frame.
            frames = max(np.diff([*timing.keys, len(timing.ends)]).tolist()) if timing else 0
            pixels = reader.size[0] * reader.size[1] * frames
            if pixels > (limit := self._settings.max_work):
                raise LimitExceeded(f"the animation's frames have {pixels:,} pixels; max_work is {limit:,}")
            return timing

        return self.cache_for(source).get(("timing", source.id), read)

    def frame(self, source: Source, index: int) -> Source:
        """The first, like a still, is the source itself."""
        if index == 0 or (timing := self.timing(source)) is None:
            return source
        if isinstance(derived := source.read, Derived):
            return replace(derived, origin=self.frame(derived.origin, index), is_frame=True).source
        if isinstance(stills := source.read, Stills):
            return Source(f"{source.id}#frame={index}", stills.files[index], self.transient, source.reading)

        def colors(is_exact: bool) -> Colors:
            return self._player(source).frame(index, timing.key_before(index))(is_exact)

        size = self.describe(source)[:2]
        return Derived(
            source, f"frame={index}", size, lambda *_: colors(False).pixels(), True, colors=colors
        ).source

    def frames(self, source: Source) -> Iterator[Source]:
        timing = self.timing(source)
        return (self.frame(source, index) for index in range(len(timing.ends) if timing else 1))

    def sound(self, source: Source, start: float) -> Sound | None:
        def read(parts: Sound) -> Sound:
            with reading(reader.name):
                yield from parts

        with self._opened(source) as reader:
            return (parts := reader.sound(start)) and read(parts)

    def _player(self, source: Source) -> Player:
        def frames_from(first: int) -> Iterator[Shown]:
            def turned(shown: Shown, is_exact: bool) -> Colors:
                with reading(reader.name):
                    return _upright(shown(is_exact), reader)

            with self._opened(source) as reader:
                yield from (partial(turned, shown) for shown in reader.frames(first))

        width, height, *_ = self.describe(source)
        # Too large a claim would keep it out of the cache, and then every frame would be played from the start.
        claim = min(4 * width * height * _FRAMES_IN_A_PLAYER, self.cache.budget // 4)
        return self.cache_for(source).get(("player", source.id), lambda: Player(frames_from, claim))

    def _decoded(self, source: Source, size: Size, is_draft: bool = False) -> Pixels:
        def decode() -> Pixels:
            check_pixels(size, self._settings)
            if isinstance(derived := source.read, Derived):
                pixels = derived.paint(derived.origin, size)
            else:
                with self._opened(source) as reader:
                    pixels = upright(
                        reader.colors(turned_size(size, reader.orientation)).pixels(), reader.orientation
                    )
            # Some containers state one size and hold a stream of another.
            return _frozen(resize(pixels, size))

        key, cache = ("decoded", source.id, size), self.cache_for(source)
        # Kept for long, what only serves to be reduced would take more memory than all that is drawn.
        is_cheap = not isinstance(source.read, Derived) and 4 * size[0] * size[1] <= self.transient.budget / 2
        if cache is self.cache and key not in cache and (key in self.transient or (is_draft and is_cheap)):
            cache = self.transient
        return cache.get(key, decode)

    @contextmanager
    def _opened(self, source: Source) -> Iterator[Reader]:
        with reading((reader := self._open(source)).name):
            yield reader

    def _open(self, source: Source) -> Reader:
        read = source.read.files[0] if isinstance(source.read, Stills) else source.read
        reader = open_image(read(), self._settings)
        if source.reading:
            reader.read_as(source.reading)
        return reader


def _draft_factor(info: ImageInfo, wanted: Size) -> int:
    spare = min(info.width / wanted[0], info.height / wanted[1]) / _DRAFT_GAP
    factors = (8, 4, 2) if info.media_type == "image/jpeg" else ()
    return next((factor for factor in factors if factor <= spare), 1)


def _upright(colors: Colors, reader: Reader) -> Colors:
    return colors._replace(samples=_frozen(upright(colors.samples, reader.orientation)))


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
