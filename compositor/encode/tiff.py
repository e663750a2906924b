"""TIFF, compressed without loss."""

import io
from typing import Any

import tifffile
from numpy.typing import NDArray

from compositor.encode.options import Options
from compositor.encode.profiles import srgb_profile
from compositor.util.pixels import is_opaque


def encode_tiff(array: NDArray[Any], options: Options) -> bytes:
    """Colour, or ids or depth as they are."""
    tags: dict[str, Any] = {"resolution": (options.dpi,) * 2, "resolutionunit": "inch"} if options.dpi else {}
    if array.ndim == 3:
        tags |= {"iccprofile": options.profile or srgb_profile(), "predictor": True}
        if options.cmyk:
            tags |= {"photometric": "separated"}
        elif is_opaque(array):
            array, tags = array[..., :3], tags | {"photometric": "rgb"}
        else:
            tags |= {"photometric": "rgb", "extrasamples": ["unassalpha"]}
    file = io.BytesIO()
    tifffile.imwrite(
        file, array, compression="zlib", compressionargs={"level": 1}, metadata=None, software=False, **tags
    )
    return file.getvalue()
