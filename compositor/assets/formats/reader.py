"""What every format's reader offers."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from numpy.typing import NDArray

from compositor.assets.color import to_srgb
from compositor.settings import Settings
from compositor.util.pixels import Pixels


class Reader(ABC):
    """One file, for one use. Sizes and pixels are as stored, before `orientation` is applied."""

    name: ClassVar[str]
    media_type: ClassVar[str]
    vector: ClassVar[bool] = False

    size: tuple[int, int]
    orientation: int = 1
    """As in EXIF."""
    profile: bytes | None = None
    """ICC."""

    @abstractmethod
    def __init__(self, data: bytes, settings: Settings) -> None:
        """Read the header, and decode nothing."""

    @abstractmethod
    def samples(self) -> NDArray[Any]:
        """H×W×C with 1 to 4 channels, as uint8, uint16 or float32."""

    def picture(self, size: tuple[int, int]) -> Pixels:
        """Straight RGBA8 in sRGB. `size` is the file's own, unless the format can be read at others."""
        return to_srgb(self.samples(), self.profile)
