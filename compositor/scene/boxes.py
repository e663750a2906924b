"""What a layer's size and place depend on, and the fields that would contradict each other over it."""

from itertools import chain
from operator import attrgetter

from compositor.errors import InvalidInput
from compositor.scene.document import Layer
from compositor.scene.flow import Alignment, Flex
from compositor.scene.units import Share, number_in

POSITIONS, SIZES = ("x", "y"), ("width", "height")
MINIMA, MAXIMA = ("min_width", "min_height"), ("max_width", "max_height")
FLOW_FIELDS = ("grow", "shrink", "align_self")
BOX_FIELDS = frozenset(("layout", "pin", "padding", "background", *MINIMA, *MAXIMA, *FLOW_FIELDS))

Hugs = tuple[bool, bool]
"""Whether a box takes its width, and its height, from what is in it."""

_GEOMETRY = attrgetter(*POSITIONS, *SIZES)


def has_percentages(layers: list[Layer]) -> bool:
    """In a position or a size. It makes no Python call for a layer."""
    return str in map(type, chain.from_iterable(map(_GEOMETRY, layers)))


def can_flow(layer: Layer) -> bool:
    """Whether it takes a place in a row or column, when it has something to show."""
    return layer.pin is None and layer.clipped_to is None and layer.kind != "adjust"


def main_axis(flex: Flex) -> int:
    return int(flex.direction == "column")


def alignment(layer: Layer, flex: Flex) -> Alignment:
    return layer.align_self or flex.align


def states_size(layer: Layer, axis: int) -> bool:
    return getattr(layer, SIZES[axis]) is not None or bool(layer.pin and None not in layer.pin.along(axis))


def hugs(layer: Layer, flex: Flex | None, parent_hugs: Hugs) -> Hugs:
    """`flex` is the parent's layout."""

    def along(axis: int) -> bool:
        if states_size(layer, axis):
            return False
        if flex is None or not can_flow(layer):
            return True
        if axis == main_axis(flex):
            return parent_hugs[axis] or not layer.grow
        return alignment(layer, flex) != "stretch"

    return along(0), along(1)


def check_box(layer: Layer, flex: Flex | None, parent_hugs: Hugs) -> None:
    flows = flex is not None and can_flow(layer)
    if not flows and (layer.grow or layer.shrink != 1 or layer.align_self):
        field = "grow" if layer.grow else "align_self" if layer.align_self else "shrink"
        reason = "pin, clip and adjust leave the flow" if flex else "its parent has no layout"
        raise InvalidInput(f"applies only to a layer in a row or column, and {reason}", layer.id, field)
    if layer.corners and (flows or layer.pin):
        other = "pin" if layer.pin else "the parent's layout"
        raise InvalidInput(f"cannot be used beside {other}, which also places the layer", layer.id, "corners")
    for axis, (position, size, least, most) in enumerate(zip(POSITIONS, SIZES, MINIMA, MAXIMA, strict=True)):
        edges = ("top", "bottom") if axis else ("left", "right")
        pins = [f"pin.{edge}" for edge in edges if getattr(layer.pin, edge, None) is not None]
        if getattr(layer, position) and (flows or pins):
            other = pins[0] if pins else "the parent's layout"
            hint = "" if pins else "; a pin takes it out of the flow"
            raise InvalidInput(
                f"cannot be used beside {other}, which also sets {position}{hint}", layer.id, position
            )
        if len(pins) == 2 and getattr(layer, size) is not None:
            raise InvalidInput(
                f"cannot be used beside both {' and '.join(pins)}, which set it", layer.id, size
            )
        low, high = getattr(layer, least), getattr(layer, most)
        if low is not None and type(low) is type(high) is not Share and number_in(low) > number_in(high):
            raise InvalidInput(f"must not be greater than {most}", layer.id, least)
        if parent_hugs[axis] and layer.pin is None and (flows or flex is None):
            for field in position, size, least, most:
                if type(getattr(layer, field)) is str:
                    cause = f"is a percentage of a box that hugs this layer: give the parent a {size}"
                    raise InvalidInput(cause, layer.id, field)
