"""TIFF, compressed without loss."""

import io
from typing import Any

import tifffile
from numpy.typing import NDArray

from compositor.encode.options import Options
from compositor.encode.profiles import linear_profile, srgb_profile
from compositor.util.pixels import is_opaque
from compositor.util.srgb import light_in


def encode_tiff(array: NDArray[Any], options: Options) -> bytes:
    """Colour, or ids or depth as they are. Colours in floats are linear and premultiplied, as programs expect."""
    tags: dict[str, Any] = {"resolution": (options.dpi,) * 2, "resolutionunit": "inch"} if options.dpi else {}
    if array.ndim == 3:
        profile, alpha = options.profile or srgb_profile(), "unassalpha"
        if array.dtype.kind == "f":
            array, profile, alpha = light_in(array), linear_profile(), "assocalpha"
        tags |= {"iccprofile": profile, "predictor": True}
        if options.cmyk:
            tags |= {"photometric": "separated"}
        elif is_opaque(array):
            array, tags = array[..., :3], tags | {"photometric": "rgb"}
        else:
            tags |= {"photometric": "rgb", "extrasamples": [alpha]}
    file = io.BytesIO()
    tifffile.imwrite(
        file, array, compression="zlib", compressionargs={"level": 1}, metadata=None, software=False, **tags
    )
    return file.getvalue()
