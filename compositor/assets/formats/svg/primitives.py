"""Filter primitives that resvg lacks or gets wrong, put as others that come out right."""

import math
from copy import deepcopy
from itertools import product
from xml.etree.ElementTree import Element

from fontTools.misc.transform import Transform

from compositor.assets.formats.svg.limits import not_drawn
from compositor.assets.formats.svg.nodes import Node, placed
from compositor.assets.formats.svg.tree import numbers_in

_OF_EVERY_STEP = ("x", "y", "width", "height", "color-interpolation-filters")
_UPRIGHT_ONLY = (
    "feTurbulence", "feDiffuseLighting", "feSpecularLighting", "feDisplacementMap", "feConvolveMatrix", "feTile",
    "feImage",
)  # fmt: skip


def mend(element: Element) -> None:
    """Changes a `filter`."""
    _connect(element)
    steps: list[Element] = []
    for at, step in enumerate(element):
        if step.tag == "feDropShadow":  # It takes the colour for linear light.
            steps += _drop_shadow(step, f"shadow {at}")
        elif step.tag == "feMorphology":
            steps += _morphology(step)
        else:
            if step.tag == "feComposite" and step.get("operator") == "lighter":
                step.attrib.update(operator="arithmetic", k1="0", k2="1", k3="1", k4="0")
            elif step.tag == "feDisplacementMap":  # It applies the scale twice.
                if (scale := sum(numbers_in(step.get("scale", ""))[:1])) < 0:
                    raise not_drawn("an feDisplacementMap with a negative scale")
                step.set("scale", str(math.sqrt(scale)))
            steps.append(step)
    element[:] = steps


def _connect(element: Element) -> None:
    """Names each input and result. In a browser an unknown name, even `BackgroundImage`, means the last result."""
    known, last = {name: name for name in ("SourceGraphic", "SourceAlpha")}, "SourceGraphic"
    for at, step in enumerate(element):
        for part, name in product(step.iter(), ("in", "in2")):
            part.set(name, known.get(part.get(name, ""), last))
        last = f"step {at}"
        if given := step.get("result"):
            known[given] = last
        step.set("result", last)


def _drop_shadow(step: Element, name: str) -> list[Element]:
    shared = {key: value for key, value in step.items() if key in _OF_EVERY_STEP}
    paint = {key: value for key, value in step.items() if key.startswith("flood")}
    source, result = step.attrib["in"], {"result": step.attrib["result"]}
    return [
        Element("feGaussianBlur", shared | {"in": source}, stdDeviation=step.get("stdDeviation", "2")),
        Element("feOffset", shared, dx=step.get("dx", "2"), dy=step.get("dy", "2"), result=name),
        Element("feFlood", shared | paint),
        Element("feComposite", shared, in2=name, operator="in", result=name),
        Element("feComposite", shared | result | {"in": source}, in2=name),
    ]


def _morphology(step: Element) -> list[Element]:
    """resvg's window lacks its last pixel each way. A second, least window and a move of one pixel make it up."""
    if min(numbers_in(step.get("radius", "")) or [0]) <= 0:
        return [Element("feOffset", step.attrib)]
    shared = {key: value for key, value in step.items() if key in (*_OF_EVERY_STEP, "operator")}
    result = {"result": step.attrib.pop("result")}
    return [
        step,
        Element("feMorphology", shared, radius="0.001"),
        Element("feOffset", shared | result, by="pixel"),
    ]


def fit_to_pixels(root: Node, frame: Transform, definitions: Element) -> None:
    """resvg filters along the picture's rows and columns, however the element is turned, and in whole pixels.

    So each use of a filter gets a copy with lengths that allow for that, once the picture's size is known.
    """
    filters = {f"url(#{each.get('id')})": each for each in definitions.iterfind("filter")}
    for node, matrix in placed(root, frame.transform(root.matrix)):
        names = []
        for name in node.written.get("filter", "").split():
            definitions.append(copy := deepcopy(filters[name]))
            copy.set("id", f"fitted{len(definitions)}")
            names.append(f"url(#{copy.get('id')})")
            for step in copy if matrix.xx * matrix.yy != matrix.xy * matrix.yx else ():
                _fit(step, matrix, in_user_units=copy.get("primitiveUnits") != "objectBoundingBox")
        node.written.attrib.update({"filter": " ".join(names)} if names else {})


def _fit(step: Element, matrix: Transform, in_user_units: bool) -> None:
    scales = math.hypot(matrix.xx, matrix.xy), math.hypot(matrix.yx, matrix.yy)
    if step.tag in _UPRIGHT_ONLY and (
        min(matrix.xx, matrix.yy) < 0 or abs(matrix.xy) + abs(matrix.yx) > 0.01 * scales[0]
    ):
        raise not_drawn(f"an {step.tag} on something that is turned or mirrored")
    if step.tag == "feOffset" and in_user_units:
        x, y = (sum(numbers_in(step.get(name, ""))[:1]) for name in ("dx", "dy"))
        pixels = (-1, -1) if step.get("by") else map(round, matrix.transformVector((x, y)))
        for name, move, scale in zip(("dx", "dy"), pixels, scales, strict=True):
            step.set(name, str((move + math.copysign(0.01, move)) / scale))
    elif step.tag == "feGaussianBlur" and len(sigmas := numbers_in(step.get("stdDeviation", ""))) == 2:
        across = math.hypot(sigmas[0] * matrix.xx, sigmas[1] * matrix.yx) / scales[0]
        down = math.hypot(sigmas[0] * matrix.xy, sigmas[1] * matrix.yy) / scales[1]
        step.set("stdDeviation", f"{across} {down}")
    elif step.tag == "feMorphology" and in_user_units:
        radii = (numbers_in(step.attrib["radius"]) * 2)[:2]
        whole = [
            max(math.floor(radius * scale + 0.5), 1) for radius, scale in zip(radii, scales, strict=True)
        ]
        step.set("radius", f"{(whole[0] - 0.5) / scales[0]} {(whole[1] - 0.5) / scales[1]}")
