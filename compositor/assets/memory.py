"""Pillow images and NumPy arrays as files, so that they take the same way in as any other image."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ExifTags import Base as Tag

from compositor.assets.formats import reading
from compositor.assets.formats.npy import check_array
from compositor.assets.formats.pillow import orientation_of, samples_of
from compositor.assets.orientation import upright
from compositor.encode.formats import encode_npy

# Half of the default limit on a file's bytes.
_WORTH_COMPRESSING = 32 * 2**20
_BY_DIFFERENCES = 2


def to_file(image: Image.Image | NDArray[Any], compact: bool = False) -> bytes:
    """Lossless bytes. An opened file gives what the file would: its orientation and profile count.

    `compact` spends time on compressing a large picture, so that it can be uploaded.
    """
    profile, cmyk = None, False
    if isinstance(image, np.ndarray):
        check_array(image.shape, image.dtype)
        samples = np.ascontiguousarray(np.atleast_3d(image))
    else:
        with reading(image.format or "image"):
            image.load()
        check_array((image.height, image.width), np.dtype(np.uint8))
        profile, cmyk = image.info.get("icc_profile"), image.mode == "CMYK"
        samples = upright(np.asarray(image) if cmyk else samples_of(image), orientation_of(image))
    large = samples.nbytes > _WORTH_COMPRESSING
    if samples.dtype != np.uint8 or not (profile or cmyk or (compact and large)):
        return encode_npy(samples)

    # Of the formats that hold a profile, TIFF is the quickest to write and the only lossless one for CMYK.
    mode = "CMYK" if cmyk else ("L", "LA", "RGB", "RGBA")[samples.shape[2] - 1]
    tagged = Image.frombuffer(mode, (samples.shape[1], samples.shape[0]), samples, "raw", mode, 0, 1)
    packing = {"compression": "tiff_lzw", "tiffinfo": {Tag.Predictor: _BY_DIFFERENCES}} if large else {}
    file = io.BytesIO()
    tagged.save(file, "TIFF", icc_profile=profile, **packing)
    return file.getvalue()
