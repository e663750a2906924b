"""From a document's colour mode and profile to the scene's sRGB.

Photoshop blends and adjusts a document's own numbers, and applies its profile to the result. So where layers
mix colours, they keep their numbers and a last adjustment layer does the profile's work. Elsewhere each layer
is converted by itself.
"""

import colorsys
import io
from functools import cached_property

import numpy as np
from PIL import ImageCms
from psd_tools import PSDImage
from psd_tools.constants import ColorMode, Resource

from compositor.assets.color import cmyk_to_srgb, lab_to_srgb, to_srgb
from compositor.errors import UnsupportedFile
from compositor.layered.psd.descriptors import Descriptor
from compositor.layered.psd.tones import LEVELS, Step, Values, curve
from compositor.util.pixels import Pixels
from compositor.util.srgb import decode_srgb, encode_srgb

_CHANNELS = {
    ColorMode.BITMAP: 1, ColorMode.GRAYSCALE: 1, ColorMode.DUOTONE: 1, ColorMode.INDEXED: 1,
    ColorMode.RGB: 3, ColorMode.LAB: 3, ColorMode.CMYK: 4,
}  # fmt: skip
LUMA = [0.3, 0.59, 0.11]


class Colors:
    def __init__(self, psd: PSDImage, mixes: bool) -> None:
        if psd.color_mode not in _CHANNELS:
            raise UnsupportedFile("the PSD file is multichannel: save it as RGB, grey or CMYK")
        self._psd = psd
        self.channels = _CHANNELS[psd.color_mode]
        # Thirty-two bits are linear light, and come out of their channels as sRGB.
        self._profile = None if psd.depth == 32 else psd.image_resources.get_data(Resource.ICC_PROFILE)
        self.foreign: str | None = None
        """The name of the document's colours, if the scene cannot mix colours as it does."""
        self.keeps_numbers = False
        if psd.color_mode in (ColorMode.CMYK, ColorMode.LAB):
            self.foreign = "CMYK" if psd.color_mode == ColorMode.CMYK else "Lab"
        elif mixes and not self._is_srgb():
            self.keeps_numbers = self.channels == 1 or self._to_srgb_light is not None
            self.foreign = None if self.keeps_numbers else "this colour profile"

    @property
    def layer_profile(self) -> bytes | None:
        """What each layer is converted by."""
        return None if self.keeps_numbers else self._profile

    def picture(self, planes: list[Pixels], alpha: Pixels | None = None) -> Pixels:
        samples = np.dstack(planes)
        if self._psd.color_mode == ColorMode.CMYK:  # It stores what is left of white, not ink.
            pixels = cmyk_to_srgb(~samples, self._profile)
        elif self._psd.color_mode == ColorMode.LAB:
            pixels = _lab_to_srgb(samples)
        else:
            if self._psd.color_mode == ColorMode.INDEXED:
                palette = np.frombuffer(self._psd.low_level.color_mode_data.value, np.uint8, 768)
                samples = palette.reshape(3, 256).T[planes[0]]
            pixels = to_srgb(samples, self.layer_profile)
        if alpha is not None:
            pixels = np.require(pixels, requirements="W")
            pixels[..., 3] = alpha
        return pixels

    def of_pattern(self, samples: Pixels) -> Pixels:
        """Grey or RGB, as the document's numbers."""
        if self.channels == 1 and samples.shape[2] == 3:
            samples = np.asarray(samples @ LUMA + 0.5, np.uint8)[..., None]
        return to_srgb(
            samples.repeat(3, 2) if self.channels > samples.shape[2] == 1 else samples, self.layer_profile
        )

    def rgb(self, color: Descriptor) -> Pixels:
        """A colour from the picker, in whichever model it was picked, as the scene is to hold it."""
        if "Cyn" in color:
            inks = _bytes([color[ink] / 100 for ink in ("Cyn", "Mgnt", "Ylw", "Blck")])
            pixel = cmyk_to_srgb(inks, self._profile)
        elif "Lmnc" in color:
            pixel = lab_to_srgb(np.array([[[color["Lmnc"], color["A"], color["B"]]]], np.float32))
        else:
            values = _picked_rgb(color)
            numbers = _bytes([np.dot(values, LUMA)] if self.channels == 1 else values)
            pixel = to_srgb(numbers, self.layer_profile)
        return np.asarray(pixel[0, 0, :3])

    def css(self, color: Descriptor, opacity: float = 1) -> str:
        alpha = round(min(max(opacity, 0), 1) * 255)
        return f"#{self.rgb(color).tobytes().hex()}{'' if alpha == 255 else f'{alpha:02x}'}"

    def steps_to_srgb(self) -> list[Step]:
        if not self.keeps_numbers:
            return []
        if self.channels == 1:
            return [curve(self._greys)]
        return [curve(decode_srgb(self._greys)), _matrix(self._to_srgb_light), curve(encode_srgb(LEVELS))]

    def steps_from_srgb(self) -> list[Step]:
        """For artwork, which comes as sRGB."""
        steps = [_matrix(np.array([LUMA] * 3))] if self.channels == 1 else []
        if not self.keeps_numbers:
            return steps
        if self.channels == 3 and self._to_srgb_light is not None:
            back = np.linalg.inv(self._to_srgb_light)
            steps = [curve(decode_srgb(LEVELS)), _matrix(back), curve(encode_srgb(LEVELS))]
        return [*steps, curve(np.interp(LEVELS, self._greys, LEVELS))]

    def _is_srgb(self) -> bool:
        corners = np.indices((3,) * self.channels).reshape(self.channels, -1).T[None]
        probe = np.array([24, 128, 232], np.uint8)[corners]
        return bool(np.abs(to_srgb(probe, self._profile).astype(int) - to_srgb(probe, None)).max() <= 1)

    @cached_property
    def _greys(self) -> Values:
        """Each of the document's greys, in sRGB."""
        ramp = np.arange(256, dtype=np.uint8).reshape(1, 256, 1).repeat(self.channels, axis=2)
        return np.asarray(to_srgb(ramp, self._profile)[0, :, 1] / 255)

    @cached_property
    def _to_srgb_light(self) -> Values | None:
        """The matrix from the document's primaries, if its profile is no more than a curve and those."""
        own = ImageCms.ImageCmsProfile(io.BytesIO(self._profile or b"")).profile
        if not own.is_matrix_shaper:
            return None
        to_xyz, srgb_to_xyz = (
            np.array([getattr(profile, f"{name}_colorant")[0] for name in ("red", "green", "blue")]).T
            for profile in (own, ImageCms.createProfile("sRGB"))
        )
        return np.linalg.solve(srgb_to_xyz, to_xyz)


def _picked_rgb(color: Descriptor) -> list[float]:
    if "Gry" in color:
        return [1 - color["Gry"] / 100] * 3
    if "H" in color:
        return list(colorsys.hsv_to_rgb(color["H"] / 360 % 1, color["Strt"] / 100, color["Brgh"] / 100))
    if "redFloat" in color:
        light = np.array([color[f"{name}Float"] for name in ("red", "green", "blue")])
        return list(encode_srgb(light.clip(0, 1)))
    return [color[name] / 255 for name in ("Rd", "Grn", "Bl")]


def _bytes(values: list[float]) -> Pixels:
    return np.asarray(np.clip([[values]], 0, 1) * 255 + 0.5, np.uint8)


def _matrix(rows: Values | None) -> Step:
    assert rows is not None
    return {"matrix": [[*row, 0] for row in rows.round(6).tolist()]}


def _lab_to_srgb(samples: Pixels) -> Pixels:
    levels = samples / np.float32(np.iinfo(samples.dtype).max / 255)
    return lab_to_srgb(np.dstack([levels[..., 0] / np.float32(2.55), levels[..., 1:] - 128]))
