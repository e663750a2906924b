"""What every format's reader offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from textwrap import shorten
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from compositor.assets.animation import Cel, Timing, composed
from compositor.assets.color import Colors, Profile, is_srgb
from compositor.assets.color.spaces import NAMED
from compositor.assets.source import Reading
from compositor.encode.timeline import Sound
from compositor.errors import InvalidInput, LimitExceeded
from compositor.settings import Settings

Part = TypeVar("Part")
Shown = Callable[[bool], Colors]
"""Gives a frame: with all that it holds, or else as is quickest. Those that are passed over are spared this work."""
_MOST_PARTS = 200_000


class Reader(ABC):
    """One file, for one use. Sizes and pixels are as stored, before `orientation` is applied."""

    name: ClassVar[str]
    media_type: ClassVar[str]
    vector: ClassVar[bool] = False

    size: tuple[int, int]
    orientation: int = 1
    """As in EXIF."""
    profile: Profile = None
    is_deep: bool = False
    """Its colours have more than eight bits."""
    is_light: bool = False
    """They are floats that may pass white."""
    is_opaque: bool = False
    """It cannot have alpha."""
    may_be_only_a_map: bool = False
    """Its samples are floats, or it has only depth, which need not make a picture."""
    spare_channels: Sequence[str] = ()
    """The names of those that `samples` leaves out."""

    @abstractmethod
    def __init__(self, data: bytes, settings: Settings) -> None:
        """Read the header, and decode nothing."""

    @abstractmethod
    def samples(self) -> NDArray[Any]:
        """H×W×C with 1 to 4 channels, as uint8, uint16 or float32. Alpha is straight."""

    def read_as(self, reading: Reading) -> None:
        if reading.render_pass:
            raise InvalidInput(
                f"only an OpenEXR file has passes, and this is {self.name}", field="render_pass"
            )
        if reading.color_space:
            self.profile = NAMED[reading.color_space]

    @property
    def is_wide(self) -> bool:
        """Whether eight bits of sRGB may lose some of its colours."""
        return not is_srgb(self.profile)

    def colors(self, size: tuple[int, int]) -> Colors:
        """`size` is the file's own, unless the format can be read at others."""
        return Colors(self.samples(), self.profile)

    def check(self) -> None:
        """Decodes a file that `may_be_only_a_map`, to see that it is whole."""
        self.samples()

    def has_depth(self) -> bool:
        return False

    def depth(self) -> NDArray[Any]:
        """H×W×1 of any size, growing with distance. Integers span their type's range; floats are distances."""
        raise NotImplementedError

    def cels(self) -> tuple[list[Cel], int]:
        """An animation's frames, undecoded, and how many times it plays."""
        return [], 0

    def timing(self) -> Timing | None:
        cels, plays = self.cels()
        return Timing.of(cels, plays) if len(cels) > 1 else None

    def frames(self, first: int) -> Iterator[Shown]:
        """From one of its timing's `keys` on."""
        return (as_shown(Colors(frame, self.profile)) for frame in composed(self.cels()[0], self.size))

    def sound(self, start: float) -> Sound | None:
        """From that second on, if it has any."""
        return None


def as_shown(colors: Colors) -> Shown:
    return lambda _: colors


def check_pixels(size: tuple[int, int], settings: Settings) -> None:
    if size[0] * size[1] > settings.max_image_pixels:
        limit = settings.max_image_pixels
        raise LimitExceeded(f"the image is {size[0]:,}×{size[1]:,}; the limit is {limit:,} pixels")


def check_samples(count: int, settings: Settings) -> None:
    """For the formats that may hold any number of channels, which are all decoded."""
    if count > (limit := 5 * settings.max_image_pixels):
        raise LimitExceeded(f"the file's channels hold {count:,} samples; the limit is {limit:,}")


def check_parts(count: int) -> None:
    """Of a file's chunks or frames. A few bytes make one, and each takes far more than that to read and keep."""
    if count > _MOST_PARTS:
        raise LimitExceeded(f"the file has more than {_MOST_PARTS:,} frames or chunks")


def limited(parts: Iterable[Part]) -> Iterator[Part]:
    for count, part in enumerate(parts, 1):
        check_parts(count)
        yield part


def named_channels(names: Sequence[str]) -> str:
    """For an error. The channels of one pass count as one."""
    passes = dict.fromkeys(f"{name.rpartition('.')[0]}.*" if "." in name else name for name in names)
    return shorten(", ".join(passes), 300, placeholder=" …")


def widened(samples: NDArray[Any], bits: int) -> NDArray[Any]:
    """Unsigned samples of that many bits, stretched to fill 8 or 16."""
    if bits == 8 * samples.itemsize:
        return samples
    dtype = np.uint8 if bits <= 8 else np.uint16
    levels = np.linspace(0, np.iinfo(dtype).max, 1 << bits).round().astype(dtype)
    return levels.take(samples, mode="clip")


def whole_numbers(samples: NDArray[Any]) -> NDArray[Any]:
    """Signed or wide integers: as 16-bit samples if they could be, and else as floats."""
    return samples.astype(np.uint16 if 0 <= samples.min() <= samples.max() <= 65535 else np.float32)
