"""How much of its files' precision, gamut and light a picture keeps: see docs/light.md."""

from collections.abc import Sequence
from typing import NamedTuple

from compositor.assets.color.planes import Working
from compositor.assets.library import ImageInfo
from compositor.messages.queries import View, WideView
from compositor.scene.document import Scene


class Tones(NamedTuple):
    bits: int = 8
    """Of the picture that is written."""
    is_unclipped: bool = False
    """Colours have no bounds until they are written."""
    is_fine: bool = False
    """No step on the way may round to eight bits."""
    keeps_hdr: bool = False
    """Photos and videos in PQ or HLG are not tone-mapped by themselves."""
    is_soft: bool = False
    is_linear: bool = False

    def working_for(self, image: ImageInfo) -> Working | None:
        """None if eight bits of sRGB hold all that the picture can show of it."""
        if not (image.is_deep or (image.is_wide and (self.is_unclipped or self.bits > 8))):
            return None
        return Working(self.is_linear and image.is_light, self.is_unclipped, self.keeps_hdr)


def unclips(image: ImageInfo, view: View) -> bool:
    """Whether it takes the bounds from a whole scene."""
    return image.is_light or (image.is_wide and isinstance(view, WideView))


def tones_of(scene: Scene, view: View, images: Sequence[ImageInfo]) -> Tones:
    has_more = any(unclips(image, view) for image in images)
    keeps_hdr = view.bits == 32 or scene.tone_map != "auto"
    return Tones(
        32 if has_more and isinstance(view, WideView) else view.bits,
        is_unclipped=has_more or keeps_hdr,
        is_fine=has_more or keeps_hdr or view.bits > 8 or any(image.is_deep for image in images),
        keeps_hdr=keeps_hdr,
        is_soft=scene.tone_map == "soft" and view.bits < 32,
        is_linear=scene.blend_space == "linear",
    )
