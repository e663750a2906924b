"""resvg rounds a pattern's tile to whole pixels, and the error adds up from one tile to the next.

So several tiles become one larger tile, whose size is nearer to a whole number of pixels.
"""

import math
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise, product
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from fontTools.misc.transform import Identity, Transform

from compositor.assets.formats.svg.nodes import Node, placed
from compositor.assets.formats.svg.transforms import Box, attribute_as_css, written
from compositor.assets.formats.svg.tree import numbers_in

# resvg draws each copy anew for each shape, so there are only so many along a side, and in a document.
_MOST_ALONG_A_SIDE, _MOST_COPIES = 16, 20_000
_LONGEST_SIDE_PX = 512


class _Tile(NamedTuple):
    box: Box
    matrix: Transform


def keep_spacing(root: Node, frame: Transform, definitions: Element) -> None:
    """`frame` leads from the canvas to the picture's pixels."""
    patterns = {each.attrib["id"]: each for each in definitions.iterfind("pattern")}
    tiles = {f"url(#{name})": _tile_of(name, patterns) for name in patterns}
    uses = [
        (node.written, paint, tile, matrix.transform(tile.matrix))
        for node, matrix in placed(root, frame.transform(root.matrix))
        for paint in ("fill", "stroke")
        if (tile := tiles.get(node.written.get(paint, "")))
    ]
    most = min(math.isqrt(_MOST_COPIES // max(len(uses), 1)), _MOST_ALONG_A_SIDE)
    repeated = cache(partial(_repeated, definitions))
    for element, paint, tile, (xx, xy, yx, yy, _, _) in uses:
        columns = _edges(tile.box[2] * math.hypot(xx, yx), most)
        rows = _edges(tile.box[3] * math.hypot(xy, yy), most)
        if len(columns) + len(rows) > 4:
            element.set(paint, repeated(element.attrib[paint], tile, columns, rows))


def _tile_of(name: str, patterns: dict[str, Element]) -> _Tile | None:
    """None unless it is measured in user units. A pattern takes what it lacks from the one that it links to."""
    given: dict[str, str] = {}
    seen = set()
    while name in patterns and name not in seen:
        seen.add(name)
        given = patterns[name].attrib | given
        name = patterns[name].get("href", "")[1:]
    if (
        given.get("patternUnits") != "userSpaceOnUse"
        or given.get("patternContentUnits") == "objectBoundingBox"
    ):
        return None
    try:
        x, y, width, height = (
            float(given.get(key, "0").removesuffix("px")) for key in ("x", "y", "width", "height")
        )
    except ValueError:
        return None
    matrix = Transform(*numbers_in(attribute_as_css(given.get("patternTransform", ""))))
    return _Tile((x, y, width, height), matrix)


def _edges(px: float, most: int) -> tuple[float, ...]:
    """Of some tiles in a row, counted in tiles. Each lies between two pixels, so that no seam shows."""
    if not 1 <= px <= _LONGEST_SIDE_PX:
        return 0, 1
    whole, count = (
        Fraction(px).limit_denominator(max(1, min(most, int(_LONGEST_SIDE_PX / px)))).as_integer_ratio()
    )
    return tuple(round(at * whole / count) * count / whole for at in range(count + 1))


def _repeated(
    definitions: Element, link: str, tile: _Tile, columns: tuple[float, ...], rows: tuple[float, ...]
) -> str:
    (x, y, width, height), name = tile.box, f"repeated{len(definitions)}"
    upright = {"href": link[4:-1], "patternTransform": written(Identity)}
    SubElement(definitions, "pattern", upright, id=f"{name}-tile")
    box = {"x": str(x), "y": str(y), "width": str(width), "height": str(height)}
    whole = box | {"width": str(width * columns[-1]), "height": str(height * rows[-1])}
    pattern = SubElement(
        definitions,
        "pattern",
        whole,
        id=name,
        patternUnits="userSpaceOnUse",
        patternTransform=written(tile.matrix),
    )
    for (left, right), (top, bottom) in product(pairwise(columns), pairwise(rows)):
        place = (
            Identity.translate(left * width, top * height).scale(right - left, bottom - top).translate(-x, -y)
        )
        SubElement(pattern, "rect", box, fill=f"url(#{name}-tile)", transform=written(place))
    return f"url(#{name})"
