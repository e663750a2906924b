"""A text or a QR code as prims. Each glyph and bar adds to a coverage, and one more prim fills that with its paint.

So letters that join leave no seam, and where translucent ones overlap they are blended once.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from compositor.devices.declarations import PRIM, WGSL
from compositor.devices.protocol import Record
from compositor.errors import LimitExceeded, blaming
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import BLANK, Draw
from compositor.render.display_list.gradients import with_gradient
from compositor.render.layout.geometry import Point, as_matrix, pixels_under
from compositor.scene.values import LEAST
from compositor.util.rects import EVERYWHERE, area_of

if TYPE_CHECKING:
    from compositor.text.block import Fill

# Marks heaped on each other may cover the window this often, beyond an allowance that is quick anyway.
_MAX_OVERDRAW, _FREE_PIXELS = 16, 1 << 26
_COVERAGE = Draw(BLANK, EVERYWHERE).but(op=WGSL.OP_COVERAGE).prims.tobytes()
_COLORED = Draw(BLANK, EVERYWHERE).but(paint=WGSL.PAINT_SPRITE).prims.tobytes()


def lettered(
    node: Node, over: Draw, scale: Point, corner: tuple[int, int], to_text: tuple[float, float, float, float]
) -> list[Draw]:
    """The layer's text, magnified by `scale`, in the bounds and the quad of a draw.

    Pixel (0, 0) shows the text's pixel `corner`, and the span `to_text` leads there from the draw's unit square.
    """
    block, cache = node.content.boxes.texts[node.at], node.content.boxes.files.library.cache
    (left, top, right, bottom), (x, y) = over.bounds, corner
    allowance: float = _FREE_PIXELS + _MAX_OVERDRAW * area_of(over.bounds)

    def spend(pixels: float) -> None:
        nonlocal allowance
        if (allowance := allowance - pixels) < 0:
            cause = "too many of the text's glyphs and colours lie on top of each other"
            raise LimitExceeded(cause, field="text")

    def sprites(fill: "Fill", prim: bytes, color: tuple[int, int, int] | None = None) -> Iterator[Draw]:
        for run in fill.runs:
            if found := run.sprites(scale, (left + x, top + y, right + x, bottom + y), color, cache, spend):
                prims, (atlas, places) = _repeated(prim, len(found[1])), found
                prims["bounds"] = bounds = places[:, :4] - (x, y, x, y)
                prims["shift"], prims["sprite"] = bounds[:, :2], places[:, 4:]
                yield Draw(prims, over.bounds, {"texture": atlas})

    def bars(fill: "Fill") -> Iterator[Draw]:
        if len(fill.bars):
            edges = np.asarray(fill.bars, float) - (x, y, x, y)
            edges = np.minimum(np.maximum(edges, (left, top) * 2), (right, bottom) * 2)
            areas = np.maximum(edges[:, 2] - edges[:, 0], 0) * (edges[:, 3] - edges[:, 1])
            spend(areas.sum())
            if len(edges := edges[areas > 0]):
                prims = _repeated(_COVERAGE, len(edges))
                prims["to_box"], prims["bounds"] = edges, pixels_under(edges, 0)
                yield Draw(prims, over.bounds)

    draws = []
    with blaming(node.layer.id, "text"):
        for fill in block.fills(scale, node.placed.to_output[0, 0]):
            red, green, blue, alpha = fill.paint if isinstance(fill.paint, tuple) else fill.paint.first_color
            if fill.runs and fill.runs[0].font.colored:
                rgb = round(red * 255), round(green * 255), round(blue * 255)
                if group := node.group(list(sprites(fill, _COLORED, rgb)), inlined=True):
                    draws.append(group.faded(alpha))
            elif inside := [*bars(fill), *sprites(fill, _COVERAGE)]:
                color = red * alpha, green * alpha, blue * alpha, alpha
                draw = over.but(set_flags=WGSL.FILLS_COVERAGE, clear_flags=WGSL.BOUNDED, color=color)
                if not isinstance(fill.paint, tuple):
                    box = np.maximum(np.multiply((block.width, block.height), scale), LEAST)
                    draw = with_gradient(draw, fill.paint.gradient, box, as_matrix(to_text / np.tile(box, 2)))
                draws.append(Draw(draw.prims, draw.bounds, draw.links, inside, push=None))
    return draws


def _repeated(prim: bytes, count: int) -> Record:
    return np.frombuffer(bytearray(prim) * count, PRIM)
