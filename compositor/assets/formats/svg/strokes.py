"""Stroke settings that resvg lacks, put as those that it has."""

import math

from fontTools.misc.transform import Identity, Transform

from compositor.assets.formats.svg.limits import not_drawn
from compositor.assets.formats.svg.nodes import SHAPES, Node, placed
from compositor.assets.formats.svg.transforms import written
from compositor.assets.formats.svg.tree import numbers_in

_DASHES = ("stroke-dasharray", "stroke-dashoffset")


def measure_dashes(node: Node) -> None:
    """Dashes are in units of the `pathLength` that the shape claims to have."""
    stated = numbers_in(node.source.get("pathLength", ""))
    if stated and stated[0] > 0 and "stroke-dasharray" in node.written.attrib:
        from fontTools.pens.perimeterPen import PerimeterPen

        node.draw(pen := PerimeterPen(tolerance=0.0005))
        _scale(node, _DASHES, pen.value / stated[0])


def is_fixed(node: Node) -> bool:
    return (
        node.style.values.get("vector-effect") == "non-scaling-stroke"
        and node.written.get("stroke", "none") != "none"
    )


def keep_from_scaling(root: Node) -> None:
    """Under `non-scaling-stroke`, a stroke is measured on the canvas."""
    for node, to_canvas in placed(root, Identity):
        if is_fixed(node) and node.source.tag != "use":
            _fix(node, to_canvas)


def _fix(node: Node, to_canvas: Transform) -> None:
    xx, xy, yx, yy = to_canvas[:4]
    across, down = math.hypot(xx, xy), math.hypot(yx, yy)
    if abs(xx * yy - xy * yx) < 1e-12:
        return
    node.written.attrib.setdefault("stroke-width", "1")
    if math.isclose(across, down, rel_tol=1e-3) and abs(xx * yx + xy * yy) < 1e-3 * across * down:
        _scale(node, ("stroke-width", *_DASHES), 1 / across)
        return
    # No one width would do. So the outline is put on the canvas, and the element undoes its ancestors' transforms.
    if node.source.tag not in SHAPES or any(
        value.startswith("url(") for value in node.written.attrib.values()
    ):
        raise not_drawn(
            "non-scaling-stroke on stretched text, or with a gradient, pattern, marker, mask or filter"
        )
    from fontTools.pens.svgPathPen import SVGPathPen
    from fontTools.pens.transformPen import TransformPen

    node.draw(TransformPen(pen := SVGPathPen(None), to_canvas))
    node.written.tag = "path"
    node.written.attrib.update(
        d=pen.getCommands(), transform=written(node.matrix.transform(to_canvas.inverse()))
    )


def _scale(node: Node, names: tuple[str, ...], factor: float) -> None:
    for element in node.written.iter():
        for name in names:
            if lengths := numbers_in(element.get(name, "")):
                element.set(name, " ".join(str(each * factor) for each in lengths))
