"""What a fill, an overlay or a stroke is painted with: a colour, a gradient or a pattern."""

from typing import Any

import numpy as np
from psd_tools.constants import ColorMode, Tag

from compositor.assets.formats import check_pixels
from compositor.encode.png import encode_png
from compositor.layered.draft import Fields
from compositor.layered.psd.channels import Box
from compositor.layered.psd.descriptors import Descriptor, block
from compositor.layered.psd.document import Document, Subject
from compositor.layered.psd.gradients import gradient_of, undrawn_gradient


def paint_of(subject: Subject, fill: Descriptor, box: Box, bounds: Box) -> str | Fields | None:
    """For a layer with this box, whose shape has these bounds. None once it is reported."""
    document, is_aligned = subject.document, fill.get("Algn", fill.get("Lnkd", True))
    kind = fill.get("PntT") or ("GrFl" if "Grad" in fill else "Ptrn" if "Ptrn" in fill else "SClr")
    if kind == "SClr":
        return document.colors.css(fill["Clr"])
    if kind == "GrFl":
        if not (feature := undrawn_gradient(fill)):
            return gradient_of(fill, document.colors, box, bounds if is_aligned else document.canvas)
    elif (tile := _tile(document, fill["Ptrn"]["Idnt"].rstrip("\0"))) is not None:
        x, y = block(subject.layer, Tag.REFERENCE_POINT, default=(0, 0)) if is_aligned else (0, 0)
        phase, scale = fill.get("phase", {}), fill.get("Scl", 100) / 100
        # Photoshop magnifies about the middle of the first texel.
        x, y = (
            at + phase.get(name, 0) + (1 - scale) / 2 * (scale > 1) for at, name in ((x, "Hrzn"), (y, "Vrtc"))
        )
        return {
            "pattern": tile,
            "scale": scale,
            "rotation": -fill.get("Angl", 0),
            "x": x - box.left,
            "y": y - box.top,
        }
    else:
        feature = "pattern that is not in the file, or is not RGB, grey or indexed"
    subject.report(feature)
    return None


def _tile(document: Document, pattern_id: str) -> bytes | None:
    if pattern_id not in document.tiles:
        blocks = document.psd.tagged_blocks
        tags = (Tag.PATTERNS1, Tag.PATTERNS2, Tag.PATTERNS3)
        patterns = (each for tag in tags if blocks and tag in blocks for each in blocks.get_data(tag))
        pattern = next((each for each in patterns if each.pattern_id == pattern_id), None)
        document.tiles[pattern_id] = None if pattern is None else _picture(document, pattern)
    return document.tiles[pattern_id]


def _picture(document: Document, pattern: Any) -> bytes | None:
    count = {ColorMode.RGB: 3, ColorMode.GRAYSCALE: 1, ColorMode.INDEXED: 1}.get(pattern.image_mode)
    channels = [channel for channel in pattern.data.channels if channel.is_written]
    if count is None or any(channel.depth not in (8, 16) for channel in channels):
        return None
    top, left, bottom, right = channels[0].rectangle
    check_pixels(size := (right - left, bottom - top), document.draft.settings)
    document.draft.spend(size[0] * size[1])
    planes = [
        np.frombuffer(channel.get_data(max_output_bytes=2 * size[0] * size[1]), np.uint8)[
            :: channel.depth // 8
        ]
        for channel in channels[: count + 1]
    ]
    samples = np.column_stack(planes).reshape(*size[::-1], -1)
    rgb = (
        np.array(pattern.color_table, np.uint8)[samples[..., 0]]
        if pattern.color_table
        else samples[..., :count]
    )
    pixels = document.colors.of_pattern(rgb)
    return encode_png(np.dstack([pixels[..., :3], samples[..., count]]) if len(planes) > count else pixels)
