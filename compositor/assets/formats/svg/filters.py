"""CSS's filter functions, as `filter` elements. resvg's own cut off what reaches far from the element's box."""

from xml.etree.ElementTree import Element, SubElement

from compositor.assets.formats.svg.colors import hex_color
from compositor.assets.formats.svg.primitives import mend
from compositor.assets.formats.svg.transforms import Box
from compositor.assets.formats.svg.values import (
    Context,
    Token,
    degrees,
    function,
    length,
    number,
    significant,
)

_SEPIA = ((0.393, 0.769, 0.189), (0.349, 0.686, 0.168), (0.272, 0.534, 0.131))


def filter_of(calls: list[Token], box: Box, context: Context) -> Element:
    """`box` holds all that the element paints."""
    element = Element("filter", {"filterUnits": "userSpaceOnUse", "color-interpolation-filters": "sRGB"})
    reach = max(box[2:]) / 10 + sum(_add(element, call, context) for call in calls)
    region = box[0] - reach, box[1] - reach, box[2] + 2 * reach, box[3] + 2 * reach
    element.attrib.update(zip(("x", "y", "width", "height"), map(str, region), strict=True))
    mend(element)
    return element


def _add(parent: Element, call: Token, context: Context) -> float:
    """Gives how far the step spreads the picture."""
    name, arguments = function(call), significant(call.arguments)
    if name in ("blur", "drop-shadow"):
        lengths = [
            each for each in arguments if each.type in ("number", "dimension") or function(each) == "calc"
        ]
        sizes = [length(each, context) for each in lengths]
        if name == "blur":
            SubElement(parent, "feGaussianBlur", stdDeviation=str(sum(sizes)))
            return 3 * sum(sizes)
        x, y, sigma = [*sizes, 0][:3]
        color = next((hex_color(each, context) for each in arguments if each not in lengths), context.color)
        SubElement(
            parent, "feDropShadow", {"flood-color": color}, dx=str(x), dy=str(y), stdDeviation=str(sigma)
        )
        return max(abs(x), abs(y)) + 3 * sigma
    if name == "hue-rotate":
        SubElement(parent, "feColorMatrix", type="hueRotate", values=str(sum(map(degrees, arguments))))
        return 0
    amount = number(arguments[0]) if arguments else 1
    matrix = " ".join(str(value) for row in _matrix(name, amount) for value in row)
    SubElement(parent, "feColorMatrix", values=matrix)
    return 0


def _matrix(name: str, amount: float) -> list[list[float]]:
    """Each function moves the colour some way from where it is to where a matrix would put it."""
    share, grey = min(amount, 1), ((0.2126, 0.7152, 0.0722),) * 3
    black, negative = ((0, 0, 0),) * 3, ((-1, 0, 0), (0, -1, 0), (0, 0, -1))
    targets = {
        "grayscale": (share, grey, 0), "saturate": (1 - amount, grey, 0), "sepia": (share, _SEPIA, 0),
        "brightness": (1 - amount, black, 0), "contrast": (1 - amount, black, 0.5), "invert": (share, negative, 1),
        "opacity": (0, black, 0),
    }  # fmt: skip
    if name not in targets or amount < 0:
        raise ValueError(name)
    way, target, lift = targets[name]
    rows = [
        [*(way * value + (1 - way) * (at == column) for column, value in enumerate(row)), 0, way * lift]
        for at, row in enumerate(target)
    ]
    return [*rows, [0, 0, 0, share if name == "opacity" else 1, 0]]
