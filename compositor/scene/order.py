"""The four order moves.

Siblings are drawn by falling depth, then by place in the list. A move gives a layer the depth of the sibling
that it passes and the place beside it, so it never needs room between two depths and the others stay put.
"""

from typing import Literal, get_args

from compositor.errors import Conflict, InvalidInput
from compositor.scene.document import Layer, Scene
from compositor.scene.links import clip_bases
from compositor.scene.tree import Parent, children, lineage, with_children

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
    bases = clip_bases(siblings)
    base = bases[layer_id]
    if parent.order == "listed":
        raise Conflict('its place is fixed by "order": "listed"', base.id, "order")
    if not isinstance(base.depth, float | int):
        raise Conflict("its depth varies, and a move would flatten it", base.id, "depth")

    # Going back is going forward in a mirrored list, with depths negated.
    sign = 1 if to in ("front", "forward") else -1
    siblings = siblings[::sign]
    nearness = {
        layer.name: (max(-sign * depth for depth in layer.depth_range), place)
        for place, layer in enumerate(siblings)
        if layer.clip is None
    }
    if to in ("front", "back"):
        reach, last_passed = max(nearness.values())[0], len(siblings) - 1
    elif ahead := [rank for rank in nearness.values() if rank > nearness[base.name]]:
        reach, last_passed = min(ahead)
    else:
        return children(parent)

    depth = abs(reach)
    placed = base if depth == base.depth else base.model_copy(update={"depth": depth})
    moving = [placed if layer is base else layer for layer in siblings if bases[layer.name] is base]
    behind = [layer for layer in siblings[: last_passed + 1] if bases[layer.name] is not base]
    before = [layer for layer in siblings[last_passed + 1 :] if bases[layer.name] is not base]
    return [*behind, *moving, *before][::sign]
