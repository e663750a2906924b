import io
import math
from copy import copy
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen

from compositor import Compositor
from compositor.assets.library import Library
from compositor.assets.source import Source
from compositor.scene.document import Layer
from compositor.settings import Settings
from compositor.text.typesetter import Typesetter

typesetter = partial(Typesetter, Settings(), Library(Settings()))


def typeset(text, fonts=(), **fields):
    by_id = {font.id: font for font in fonts}
    layer = Layer(text=text, font=list(by_id) or None, **fields)
    box = layer.width, layer.height, layer.min_height, layer.padding
    block = copy(typesetter(by_id.__getitem__).set(layer, box))
    block.layer = {"text": text, "font": [font.read() for font in fonts] or None, **fields}
    return block


class Glyph(NamedTuple):
    font: str
    colored: bool
    glyph: int
    x: float
    y: float


def glyphs(block):
    """Those of each paint and font together."""
    runs = (run for fill in block.fills((1, 1)) for run in fill.runs)
    return [Glyph(run.font.key[0], run.font.colored, *glyph[:3]) for run in runs for glyph in run.glyphs]


@cache
def _compositor():
    return Compositor()


def drawn(block, scale=1, window=None, compositor=None, **fields):
    """A window on the magnified box."""
    across, down = (scale, scale) if isinstance(scale, int | float) else scale
    left, top, right, bottom = window or (
        0,
        0,
        math.ceil(block.width * across),
        math.ceil(block.height * down),
    )
    layer = block.layer | {"scale": (across, down), "x": -left, "y": -top} | fields
    scene = {"width": right - left, "height": bottom - top, "layers": [layer]}
    return (compositor or _compositor()).render(scene).array


@cache
def noto(name):
    for path in Path("/usr/share/fonts").glob(f"**/Noto{name}.tt[fc]"):
        return Source.of(path.read_bytes())
    pytest.skip(f"needs Noto{name}, from Debian's fonts-noto-core, fonts-noto-cjk or fonts-noto-color-emoji")


def squares(characters, flavor=None, cff=False, colr=None):
    """A font in which each character is one em wide and paints the lower left quarter of its em."""
    names = [".notdef", "space", "layer", *(f"g{number}" for number in range(len(characters)))]
    builder = FontBuilder(1000, isTTF=not cff)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({32: "space"} | dict(zip(map(ord, characters), names[3:], strict=True)))
    pens = {name: T2CharStringPen(1000, None) if cff else TTGlyphPen(None) for name in names}
    for name in names[2:]:
        pens[name].moveTo((0, 0))
        for corner in (0, 500), (500, 500), (500, 0):
            pens[name].lineTo(corner)
        pens[name].closePath()
    if cff:
        builder.setupCFF("Squares", {}, {name: pen.getCharString() for name, pen in pens.items()}, {})
    else:
        builder.setupGlyf({name: pen.glyph() for name, pen in pens.items()})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
    builder.setupHorizontalHeader(ascent=1000, descent=0)
    builder.setupNameTable({"familyName": "Squares", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    if colr is not None:
        solid = {"Format": 2, "PaletteIndex": 0, "Alpha": 1}
        paint = [("layer", 0)] if colr == 0 else {"Format": 10, "Glyph": "layer", "Paint": solid}
        builder.setupCOLR(dict.fromkeys(names[3:], paint))
        builder.setupCPAL([[(1, 0.4, 0, 1)]])
    builder.font.flavor, file = flavor, io.BytesIO()
    builder.save(file)
    return file.getvalue()
