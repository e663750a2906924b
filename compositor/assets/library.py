"""Images by content hash: described, decoded and reduced once, and kept under a byte budget."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from math import ceil
from typing import Any, NamedTuple

from numpy.typing import NDArray

from compositor.assets.animation import Timing
from compositor.assets.derived import Derived, Size, is_frame
from compositor.assets.formats import check_pixels, open_image, reading
from compositor.assets.formats.reader import Reader, named_channels
from compositor.assets.orientation import extent_of, turned_size, upright
from compositor.assets.player import Player
from compositor.assets.resize import resize
from compositor.assets.source import Source
from compositor.errors import InvalidInput, LimitExceeded
from compositor.scene.content import EstimateKind
from compositor.settings import Settings
from compositor.util.cache import ByteCache
from compositor.util.pixels import Pixels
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
            return ImageInfo(*derived.size, self.describe(derived.origin).vector, "image/png")

        def read() -> ImageInfo:
            reader = open_image(source.read(), self._settings)
            size = turned_size(reader.size, reader.orientation)
            return ImageInfo(*size, reader.vector, reader.media_type, reader.orientation)

        return self.cache_for(source).get(("info", source.id), read)

    def check(self, source: Source) -> ImageInfo:
        """Decodes the file, so that a damaged one is refused now. It may serve only as a map."""
        info = self.describe(source)
        with self._opened(source) as reader:
            reader.timing()
        if reader.may_be_only_a_map:
            (self.depth if reader.has_depth() else self.samples)(source)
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

            size, timing = self.describe(source)[:2], self.timing(source)
            frames = (self.frame(source, start) for start in (0, *(timing.ends[:-1] if timing else ())))
            boxes = [box for frame in frames if (box := content_box(self.pixels(frame, size)))]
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
            ("spare", source.id),
            lambda: named_channels(open_image(source.read(), self._settings).spare_channels),
        )

    def timing(self, source: Source) -> Timing | None:
        """None for a still."""
        if isinstance(derived := source.read, Derived):
            return None if derived.is_frame else self.timing(derived.origin)

        def read() -> Timing | None:
            with self._opened(source) as reader:
                timing = reader.timing()
            pixels = reader.size[0] * reader.size[1] * len(timing.ends) if timing else 0
            if pixels > (limit := self._settings.max_work):
                raise LimitExceeded(f"the animation's frames have {pixels:,} pixels; max_work is {limit:,}")
            return timing

        return self.cache_for(source).get(("timing", source.id), read)

    def frame(self, source: Source, seconds: float) -> Source:
        """What it shows at that time. The first frame, like a still, is the source itself."""
        if (timing := self.timing(source)) is None or (index := timing.index_at(seconds)) == 0:
            return source
        if isinstance(derived := source.read, Derived):
            return replace(derived, origin=self.frame(derived.origin, seconds), is_frame=True).source
        size = self.describe(source)[:2]
        return Derived(
            source, f"frame={index}", size, lambda *_: self._played(source, index), is_frame=True
        ).source

    def _played(self, source: Source, index: int) -> Pixels:
        def frames() -> Iterator[Pixels]:
            with self._opened(source) as reader:
                yield from (upright(frame, reader.orientation) for frame in reader.frames())

        width, height, *_ = self.describe(source)
        # Too large a claim would keep it out of the cache, and then every frame would be played from the start.
        claim = min(4 * width * height * _FRAMES_IN_A_PLAYER, self.cache.budget // 4)
        return self.cache_for(source).get(("player", source.id), lambda: Player(frames, claim)).frame(index)

    def _decoded(self, source: Source, size: Size, is_draft: bool = False) -> Pixels:
        def decode() -> Pixels:
            check_pixels(size, self._settings)
            if isinstance(derived := source.read, Derived):
                pixels = derived.paint(derived.origin, size)
            else:
                with self._opened(source) as reader:
                    pixels = upright(
                        reader.picture(turned_size(size, reader.orientation)), reader.orientation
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
        reader = open_image(source.read(), self._settings)
        with reading(reader.name):
            yield reader


def _draft_factor(info: ImageInfo, wanted: Size) -> int:
    spare = min(info.width / wanted[0], info.height / wanted[1]) / _DRAFT_GAP
    factors = (8, 4, 2) if info.media_type == "image/jpeg" else ()
    return next((factor for factor in factors if factor <= spare), 1)


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
