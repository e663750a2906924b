"""A text or a QR code as prims. Each glyph and bar adds to a coverage, and one more prim fills that with its paint.

So letters that join leave no seam, and where translucent ones overlap they are blended once.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from compositor.devices.declarations import PRIM, WGSL
from compositor.devices.protocol import Record
from compositor.errors import LimitExceeded, blaming
from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import BLANK, Draw
from compositor.render.display_list.gradients import with_gradient
from compositor.render.layout.geometry import Point, as_matrix
from compositor.scene.values import LEAST, parse_color
from compositor.util.rects import EVERYWHERE, area_of

if TYPE_CHECKING:
    from compositor.text.block import Fill

# Marks heaped on each other may cover the window this often, beyond an allowance that is quick anyway.
_MAX_OVERDRAW, _FREE_PIXELS = 16, 1 << 26
_COVERAGE = Draw(BLANK, EVERYWHERE).but(op=WGSL.OP_COVERAGE).prims.tobytes()
_PICTURE = Draw(BLANK, EVERYWHERE).but(paint=WGSL.PAINT_SPRITE).prims.tobytes()


def lettered(
    node: Node, over: Draw, scale: Point, corner: tuple[int, int], to_text: tuple[float, float, float, float]
) -> list[Draw]:
    """The layer's text, magnified by `scale`, in the bounds and the quad of a draw.

    Pixel (0, 0) shows the text's pixel `corner`, and the span `to_text` leads there from the draw's unit square.
    """
    block, letterer = node.content.boxes.texts[node.at], _Letterer(node, over, scale, corner)
    draws = []
    with blaming(node.layer.id, "text"):
        for fill in block.fills(scale):
            paint = fill.paint
            if isinstance(paint, tuple):
                (red, green, blue, alpha), gradient = paint, None
            else:  # Colour glyphs take only its first colour.
                (red, green, blue, _), alpha, gradient = (
                    parse_color(paint.gradient.placed_stops[0][1]),
                    1,
                    paint.gradient,
                )
            if fill.runs and fill.runs[0].font.colored:
                rgb = round(red * 255), round(green * 255), round(blue * 255)
                if group := node.group(letterer.sprites(fill, _PICTURE, rgb), inlined=True):
                    draws.append(group.faded(alpha))
            elif inside := letterer.bars(fill) + letterer.sprites(fill, _COVERAGE):
                color = red * alpha, green * alpha, blue * alpha, alpha
                draw = over.but(set_flags=WGSL.FILLS_COVERAGE, clear_flags=WGSL.BOUNDED, color=color)
                if gradient:
                    box = np.maximum(np.multiply((block.width, block.height), scale), LEAST)
                    draw = with_gradient(draw, gradient, box, as_matrix(to_text / np.tile(box, 2)))
                draws.append(Draw(draw.prims, draw.bounds, draw.links, inside, push=None))
    return draws


class _Letterer:
    def __init__(self, node: Node, over: Draw, scale: Point, corner: tuple[int, int]) -> None:
        self._node, self._bounds, self._scale, self._shift = node, over.bounds, scale, corner * 2
        (left, top, right, bottom), (x, y) = over.bounds, corner
        self._window = left + x, top + y, right + x, bottom + y
        self._allowance: float = _FREE_PIXELS + _MAX_OVERDRAW * area_of(over.bounds)

    def sprites(self, fill: "Fill", prim: bytes, color: tuple[int, int, int] | None = None) -> list[Draw]:
        draws, cache = [], self._node.content.boxes.files.library.cache
        for run in fill.runs:
            if found := run.sprites(self._scale, self._window, color, cache, self._spend):
                atlas, places = found
                prims = _repeated(prim, places)
                prims["bounds"] = bounds = places[:, :4] - self._shift
                prims["shift"], prims["sprite"] = bounds[:, :2], places[:, 4:]
                draws.append(Draw(prims, self._bounds, {"texture": atlas}))
        return draws

    def bars(self, fill: "Fill") -> list[Draw]:
        if not len(fill.bars):
            return []
        edges = np.subtract(fill.bars, self._shift, dtype=float).clip(
            self._bounds[:2] * 2, self._bounds[2:] * 2
        )
        edges = edges[(edges[:, :2] < edges[:, 2:]).all(1)]
        self._spend((edges[:, 2:] - edges[:, :2]).prod(1).sum())
        prims = _repeated(_COVERAGE, edges)
        prims["to_box"], prims["bounds"] = edges, np.hstack([np.floor(edges[:, :2]), np.ceil(edges[:, 2:])])
        return [Draw(prims, self._bounds)] if len(prims) else []

    def _spend(self, pixels: float) -> None:
        self._allowance -= pixels
        if self._allowance < 0:
            raise LimitExceeded(
                "too many of the text's glyphs and colours lie on top of each other", field="text"
            )


def _repeated(prim: bytes, items: NDArray[Any]) -> Record:
    return np.frombuffer(bytearray(prim) * len(items), PRIM)
