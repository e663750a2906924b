"""An OpenEXR file's colour space. The Color Interop Forum names one by its curve, its gamut and its image state."""

from typing import Any

from compositor.assets.color import spaces
from compositor.assets.color.spaces import PRIMARIES, ColorSpace, space_of
from compositor.assets.color.transfer import Curve, linear, power
from compositor.util.srgb import decode_srgb

_CURVES: dict[str, Curve] = {
    "lin": linear,
    "srgb": decode_srgb,
    **{f"g{tenths}": power(tenths / 10) for tenths in (18, 22, 24, 26)},
}
_GAMUTS = {
    "rec709": PRIMARIES[1],
    "p3d65": PRIMARIES[12],
    "rec2020": PRIMARIES[9],
    "adobergb": spaces.ADOBE_PRIMARIES,
    "ap0": spaces.AP0_PRIMARIES,
    "ap1": spaces.AP1_PRIMARIES,
    "ciexyzd65": (*PRIMARIES[10][:6], *spaces.D65),
}


def space_in(header: dict[str, Any]) -> ColorSpace | None:
    """None if it names one that is not known here."""
    if header.get("acesImageContainerFlag") == 1:
        return space_of(linear, spaces.AP0_PRIMARIES)
    name = str(header.get("colorInteropID") or "unknown")
    curve, gamut, *_ = f"{name.rpartition(':')[2]}_".split("_")
    if curve in _CURVES and gamut in _GAMUTS:
        return space_of(_CURVES[curve], _GAMUTS[gamut])
    if name in ("unknown", "data") or (curve == "lin" and "chromaticities" in header):
        return space_of(linear, header.get("chromaticities"))
    return None
