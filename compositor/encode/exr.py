"""OpenEXR: linear light with sRGB's primaries, premultiplied, in halves unless 32 bits are asked for."""

import io
from typing import Any

import numpy as np
import OpenEXR
from numpy.typing import NDArray

from compositor.encode.options import Options
from compositor.encode.profiles import SRGB_PRIMARIES
from compositor.util.srgb import light_in


def encode_exr(pixels: NDArray[Any], options: Options) -> bytes:
    header = {
        "type": OpenEXR.scanlineimage,
        "compression": OpenEXR.ZIP_COMPRESSION,
        "chromaticities": SRGB_PRIMARIES,
        "colorInteropID": "lin_rec709_scene",
    }
    channels = {"RGBA": light_in(pixels, np.float32 if options.bits == 32 else np.float16)}
    if options.dpi:
        header["xDensity"] = float(options.dpi)
    if options.distances is not None:
        channels["Z"] = options.distances
    OpenEXR.File(header, channels).write(file := io.BytesIO())
    return file.getvalue()
