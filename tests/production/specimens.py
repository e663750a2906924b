"""Small, valid files and scenes of every kind, made here, to be damaged or drawn by other tests."""

import io
import json
import zipfile
from base64 import b64encode
from functools import cache

import numpy as np
from fontTools import subset
from fontTools.ttLib import TTFont
from PIL import Image, ImageCms

from compositor.text.fonts import BUILT_IN_FONT
from tests.assets.helpers import saved
from tests.layered import photoshop
from tests.layered.helpers import ora, zipped

SVG = b"""<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30" viewBox="0 0 40 30">
<linearGradient id="g"><stop stop-color="red"/><stop offset="1" stop-color="blue"/></linearGradient>
<filter id="f"><feGaussianBlur stdDeviation="2"/></filter>
<path id="p" d="M2 2L30 5C20 20 9 28 2 20z" fill="url(#g)" stroke="#000" stroke-dasharray="3 1"/>
<use href="#p" x="9" filter="url(#f)"/><text y="25" font-size="12">Hi</text></svg>"""


def picture():
    """40 × 30 of gradients, with a soft edge and a hole."""
    y, x = np.mgrid[:30, :40]
    alpha = np.clip(40 * (np.hypot(x - 20, y - 15) - 4), 0, 255)
    return Image.fromarray(np.dstack([6 * x, 8 * y, 255 - 3 * (x + y), alpha]).astype(np.uint8))


@cache
def images():
    rgba = picture()
    rgb, array = rgba.convert("RGB"), io.BytesIO()
    np.save(array, np.asarray(rgb.convert("F")) / 255)
    exif = Image.Exif()
    exif[0x0112] = 6
    tags = {"exif": exif, "icc_profile": ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()}
    return {
        "rgba.png": saved(rgba, "PNG"),
        "tagged.png": saved(rgb.quantize(16), "PNG", transparency=3, **tags),
        "deep.png": saved(np.asarray(rgb.convert("L")).astype(np.uint16) * 257, "PNG"),
        "tagged.jpg": saved(rgb, "JPEG", **tags),
        "progressive.jpg": saved(rgb.convert("CMYK"), "JPEG", progressive=True),
        "lossy.webp": saved(rgba, "WEBP", **tags),
        "lossless.webp": saved(rgba, "WEBP", lossless=True),
        "rgba.avif": saved(rgba, "AVIF"),
        "rgb.heic": saved(rgb, "HEIF"),
        "lzw.tiff": saved(rgba, "TIFF", compression="tiff_lzw"),
        "plain.tiff": saved(rgb, "TIFF"),
        "moving.gif": saved(rgb, "GIF", save_all=True, append_images=[rgb.rotate(90)]),
        "rgb.bmp": saved(rgb, "BMP"),
        "drawing.svg": SVG,
        "float.npy": array.getvalue(),
    }


@cache
def fonts():
    font, subsetter = TTFont(BUILT_IN_FONT, recalcTimestamp=False), subset.Subsetter()
    subsetter.populate(text="Hafi ")
    subsetter.subset(font)
    files = {}
    for font.flavor in (None, "woff", "woff2"):
        font.save(file := io.BytesIO())
        files[f"font.{font.flavor or 'ttf'}"] = file.getvalue()
    return files


@cache
def layered():
    pixels, canvas = np.asarray(picture()), (64, 48)
    shape = photoshop.path((1, [(1, 1), (30, 5), (9, 30)]), canvas=canvas)
    slot = photoshop.smart_object([(4, 4), (50, 8), (44, 40), (8, 30)])
    masked = photoshop.Layer(
        "masked", pixels[:4, :4], shape, mask=photoshop.Mask(pixels[:3, :3, 0], feather=1)
    )
    layers = photoshop.Layer("group", children=[masked], blend="mul "), photoshop.Layer("slot", None, slot)
    art = {"art": images()["rgba.png"]}
    return {
        "rle.psd": photoshop.psd(*layers, files=art),
        "deep.psb": photoshop.psd(*layers, files=art, packing=photoshop.ZIP, depth=16, big=True),
        "stack.ora": ora('<stack opacity="0.5"><layer src="a" x="3"/></stack>', {"a": pixels}),
        "scene.zip": zipped({"scene.json": json.dumps(scenes("art")[0]), **art}, zipfile.ZIP_STORED),
    }


def scenes(image):
    """Between them they use nearly every field."""
    box = {"x": 8, "y": 6, "width": 60, "height": 40}
    greys = "data:;base64," + b64encode(saved(picture().convert("L"), "PNG")).decode()
    stencil = {"compare": "equal", "ref": 0, "pass": "increment-clamp"}
    layer_lists = [
        [
            {"image": image, **box, "fit": "cover", "focus": [0.2, 0.8], "crop": [2, 2, 30, 20], "radius": 5},
            {
                "image": image,
                "anchor": "center",
                "x": 50,
                "y": 30,
                "rotation": 20,
                "scale": [2, 1],
                "flip": "x",
            },
            {"image": image, "corners": [[5, 5], [80, 10], [70, 60], [10, 50]], "opacity": 0.5, "label": "a"},
        ],
        [
            {"id": "floor", "fill": "teal", "y": 40, "height": 24, "width": 96},
            {"image": image, "x": 20, "shadow": {"x": 3, "y": 3, "blur": 2, "color": "#0008"}, "snap": False},
            {
                "text": "Half of it",
                "size": 14,
                **box,
                "align": "center",
                "outline": {"width": 2, "color": "red"},
            },
            {"image": image, "y": 10, "blur": 1.5, "reflection": {"onto": "floor", "gap": 2}},
        ],
        [
            {"id": "base", "fill": "gold", "shape": "ellipse", **box},
            {"image": image, "clip": "base", "blend": "multiply", "displace": {"map": image, "amount": 3}},
            {"layers": [{"fill": "blue", "shape": [[0, 0], [40, 9], [9, 40]]}], "mask": {"image": image}},
            {"adjust": [{"saturation": 0.5}, {"hue": 40}]},
        ],
        [
            {"image": image, **box, "depth": {"map": greys, "white": "near"}, "sampling": "nearest"},
            {"fill": "#f008", **box, "depth": [0, 1, 1, 0]},
            {"fill": "#00f8", "depth": 0.4, "blend": "screen"},
        ],
    ]
    canvas = {"width": 96, "height": 64, "background": "white"}
    listed = [
        {"image": image, "x": x, "state": {"depth_test": "less-equal", "stencil": stencil}} for x in (0, 20)
    ]
    return [
        *(canvas | {"layers": layers} for layers in layer_lists),
        canvas | {"layers": layer_lists[0], "antialias": "msaa", "blend_space": "linear"},
        canvas | {"layers": listed, "order": "listed"},
    ]
