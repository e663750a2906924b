"""What cannot be drawn is let pass if it lies beside the canvas, where people keep their notes and spare parts."""

from xml.etree.ElementTree import Element

from fontTools.misc.transform import Transform

from compositor.assets.formats.svg.cascade import Style
from compositor.assets.formats.svg.nodes import Node, placed
from compositor.assets.formats.svg.transforms import Box
from compositor.assets.formats.svg.tree import numbers_in

_WIDEST_LETTER = 1.5


def reach_of(element: Element, style: Style) -> Box | None:
    """A box that is sure to hold a text, an image or a `foreignObject`, if its attributes tell one."""
    given = {name: " ".join(each.get(name, "") for each in element.iter()) for name in ("x", "y", "dx", "dy")}
    box = [element.get(name, "") for name in ("width", "height")]
    if any(mark.isalpha() or mark == "%" for mark in "".join([*given.values(), *box])):
        return None
    xs, ys, *shifts = (numbers_in(text) or [0] for text in given.values())
    if element.tag in ("image", "foreignObject") and all(box):
        return xs[0], ys[0], float(box[0]), float(box[1])
    if element.tag != "text" or element.find(".//textPath") is not None:
        return None
    inner = [
        numbers_in(each.get("font-size", "") + each.get("style", "").partition("font-size")[2])[:1]
        for each in element.iter()
    ]
    size = _WIDEST_LETTER * max([style.context.font_size, *(size for sizes in inner for size in sizes)])
    length = size * len("".join(element.itertext()))
    is_upright = style.values.get("writing-mode", "").startswith(("vertical", "tb"))
    across, down = (
        reach + sum(map(abs, moves))
        for reach, moves in zip((length, length if is_upright else size), shifts, strict=True)
    )
    return min(xs) - across, min(ys) - down, max(xs) - min(xs) + 2 * across, max(ys) - min(ys) + 2 * down


def refuse_what_shows(root: Node, size: tuple[float, float] | None) -> None:
    """With no canvas to go by, all of it counts."""
    for node, matrix in placed(root, root.matrix):
        if node.refusal and (size is None or _is_seen(node.refusal[1], matrix, size)):
            raise node.refusal[0]


def _is_seen(box: Box, to_canvas: Transform, size: tuple[float, float]) -> bool:
    corners = [(box[0] + across, box[1] + down) for across in (0, box[2]) for down in (0, box[3])]
    along = zip(*to_canvas.transformPoints(corners), strict=True)
    return all(min(places) < side and max(places) > 0 for places, side in zip(along, size, strict=True))
