"""The four order moves.

Siblings are drawn by falling depth, then by place in the list. A move gives a layer the depth of the sibling
that it passes and the place beside it, so it never needs room between two depths and the others stay put.
"""

from bisect import bisect_left
from operator import attrgetter, indexOf
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from compositor.errors import Conflict, InvalidInput
from compositor.scene.document import Layer, Scene
from compositor.scene.links import clip_bases
from compositor.scene.tree import Parent, children, ids, lineage, places, with_children

Move = Literal["front", "back", "forward", "backward"]


def move_layer(scene: Scene, layer_id: str, to: Move) -> Scene:
    """`front` and `back` also move each group around the layer."""
    if to not in get_args(Move):
        raise InvalidInput(f"should be one of {', '.join(get_args(Move))}, not {to!r}", field="to")
    *groups, _ = lineage(scene, layer_id)
    scene = with_children(scene, groups, moved_among(groups[-1] if groups else scene, layer_id, to))
    return move_layer(scene, groups[-1].name, to) if groups and to in ("front", "back") else scene


def moved_among(parent: Parent, layer_id: str, to: Move) -> list[Layer]:
    """The parent's children after the move. A base and the layers clipped to it move as one."""
    siblings = children(parent)
    at = indexOf(ids(siblings), layer_id)
    clipped = [
        place for field in ("clip", "printed_on") for place in places(map(attrgetter(field), siblings))
    ]
    moving = [at]
    if clipped:
        bases = clip_bases(siblings)
        at = indexOf(ids(siblings), bases[layer_id].id)
        moving = sorted([at, *(place for place in clipped if bases[siblings[place].name] is siblings[at])])
    base = siblings[at]
    if parent.order == "listed":
        raise Conflict('its place is fixed by "order": "listed"', base.id, "order")
    if base.depth_varies:
        raise Conflict("its depth varies, and a move would flatten it", base.id, "depth")

    # Going back is going forward in a mirrored list, with depths negated.
    forward = to in ("front", "forward")
    nearness = -_depths(siblings, 0) if forward else _depths(siblings, 1)
    nearness[clipped] = -np.inf
    order = np.arange(len(siblings)) * (1 if forward else -1)
    if to in ("front", "back"):
        reach, passed = nearness.max(), order.argmax()
    else:
        ahead = np.flatnonzero((nearness > nearness[at]) | ((nearness == nearness[at]) & (order > order[at])))
        if not len(ahead):
            return siblings
        passed = ahead[np.lexsort((order[ahead], nearness[ahead]))[0]]
        reach = nearness[passed]

    depth, others, gap = abs(float(reach)), list(siblings), int(passed) + forward
    others[at] = base if depth == base.depth else base.model_copy(update={"depth": depth})
    block = [others.pop(place) for place in reversed(moving)][::-1]
    gap -= bisect_left(moving, gap)
    others[gap:gap] = block
    return others


def _depths(layers: list[Layer], end: int) -> NDArray[np.float64]:
    """That end of each one's `depth_range`. Most have one number, and are spared the call."""
    depths = list(map(attrgetter("depth"), layers))
    if set(map(type, depths)) != {float}:
        depths = [layer.depth_range[end] for layer in layers]
    return np.fromiter(depths, np.float64, len(depths))
