"""A depth map is read by its brightness, which only some palettes keep in order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from compositor.assets.maps import LUMINANCE
from compositor.errors import InvalidInput

# Evenly spaced colours of those of Matplotlib's palettes that only ever get brighter (CC0).
_PALETTES = {
    "viridis": "440154 482878 3e4989 31688e 26828e 1f9e89 35b779 6ece58 b5de2b fde725",
    "inferno": "000004 1b0c41 4a0c6b 781c6d a52c60 cf4446 ed6925 fb9b06 f7d13d fcffa4",
    "magma": "000004 180f3d 440f76 721f81 9e2f7f cd4071 f1605d fd9668 feca8d fcfdbf",
    "plasma": "0d0887 46039f 7201a8 9c179e bd3786 d8576b ed7953 fb9f3a fdca26 f0f921",
}
_TINGE, _STRAY = 0.08, 0.12  # How far compression may move a pixel off grey, and off a palette.
_MOST_LOOKED_AT = 1 << 16


def in_order(samples: NDArray[Any]) -> NDArray[Any]:
    """RGB or RGBA samples whose brightness can stand for depth, or else the place of each in its palette."""
    some = samples.reshape(-1, samples.shape[2])[:: 1 + samples[..., 0].size // _MOST_LOOKED_AT, :3]
    some = some[np.isfinite(some).all(1) & (some != some[:, :1]).any(1)].astype(np.float32)
    if not len(some):
        return samples
    full = max(float(np.abs(some).max()), 1) if samples.dtype.kind == "f" else np.iinfo(samples.dtype).max
    colors, brightness = some / full, some @ LUMINANCE / full

    def follows(palette: NDArray[Any], tolerance: float) -> bool:
        expected = np.stack([np.interp(brightness, palette @ LUMINANCE, plane) for plane in palette.T], 1)
        return bool(np.quantile(np.abs(colors - expected).max(1), 0.98, method="higher") <= tolerance)

    # Grey, or one colour from black up, as when the depth is in the red channel alone.
    if any(follows(np.array([(0, 0, 0), top]), _TINGE) for top in ((1, 1, 1), colors[brightness.argmax()])):
        return samples
    for stops in _PALETTES.values():
        palette = np.frombuffer(bytes.fromhex(stops), np.uint8).reshape(-1, 3) / 255
        if follows(palette, _STRAY):
            levels = np.linspace(0, 65535, len(palette))
            places = np.interp(samples[..., :3] @ LUMINANCE / full, palette @ LUMINANCE, levels)
            return np.asarray(np.nan_to_num(places) + 0.5, np.uint16)[..., None]
    raise InvalidInput(
        "the depth map is not grey, so the order of its colours is unknown; save it as grey or as numbers, "
        'or give "channel": "luminance" to go by its brightness'
    )
