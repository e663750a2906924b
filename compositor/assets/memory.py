"""Pillow images and NumPy arrays as files, so that they take the same way in as any other image."""

import io
import struct
from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from compositor.assets.formats import reading
from compositor.assets.formats.arrays import image_shape
from compositor.assets.formats.exif import orientation_of
from compositor.assets.formats.pillow import samples_of
from compositor.assets.orientation import upright
from compositor.encode.formats import encode_npy
from compositor.encode.png import chunk

# Half of the default limit on a file's bytes.
_WORTH_COMPRESSING = 32 * 2**20
_AFTER_PNG_HEADER = 33
_OWN_SAMPLES = {"CMYK": "separated", "LAB": "cielab"}


def to_file(image: Image.Image | NDArray[Any], compact: bool = False) -> bytes:
    """Lossless bytes. An opened file gives what the file would: its orientation and colour space count.

    `compact` spends time on compressing a large picture, so that it can be uploaded.
    """
    if isinstance(image, np.ndarray):
        samples = np.ascontiguousarray(image).reshape(image_shape(image.shape, image.dtype))
        profile, model = None, None
    else:
        with reading(image.format or "image"):
            image.load()
        image_shape((image.height, image.width), np.dtype(np.uint8))
        profile, model = image.info.get("icc_profile"), _OWN_SAMPLES.get(image.mode)
        samples = upright(np.asarray(image) if model else samples_of(image), orientation_of(image))
        if not profile and not model and samples.dtype.kind == "u" and (notes := _color_chunks(image)):
            plain = bytes(imagecodecs.png_encode(samples, level=1))
            return plain[:_AFTER_PNG_HEADER] + notes + plain[_AFTER_PNG_HEADER:]
    large = samples.nbytes > _WORTH_COMPRESSING
    if profile or model or (compact and large and samples.dtype == np.uint8):
        return _tiff(samples, model or ("rgb" if samples.shape[2] > 2 else "minisblack"), profile, large)
    return encode_npy(samples)


def _tiff(samples: NDArray[Any], model: str, profile: bytes | None, compress: bool) -> bytes:
    """Of the formats that hold a profile, it is the quickest to write and the only lossless one for CMYK."""
    import tifffile

    file, channels = io.BytesIO(), samples.shape[2]
    tifffile.imwrite(
        file,
        samples[..., 0] if channels == 1 else samples,
        photometric=model,
        extrasamples=["unassalpha"] if channels in (2, 4) and model != "separated" else None,
        iccprofile=profile,
        compression="zlib" if compress else None,
        compressionargs={"level": 1} if compress else None,
        predictor=compress,
        metadata=None,
    )
    return file.getvalue()


def _color_chunks(image: Image.Image) -> bytes:
    """What Pillow has kept of a colour space that was given by number, as PNG has it."""
    if nclx := image.info.get("nclx_profile"):
        primaries, transfer = nclx["color_primaries"], nclx["transfer_characteristics"]
        return chunk(b"cICP", bytes([primaries, transfer if transfer in (4, 5, 8, 16, 18) else 13, 0, 1]))
    if "srgb" in image.info:
        return b""
    stated = {b"gAMA": image.info.get("gamma"), b"cHRM": image.info.get("chromaticity")}
    return b"".join(
        chunk(kind, *(struct.pack(">I", round(value * 100_000)) for value in np.ravel(values)))
        for kind, values in stated.items()
        if values
    )
