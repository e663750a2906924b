"""Where the pictures of two versions of a scene can differ."""

from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

from compositor.plan.canvas import Item
from compositor.plan.geometry import Rect, area_of, overlap, union
from compositor.plan.nodes import Node
from compositor.plan.stage import Stage
from compositor.scene.paint import Stretched

# Past these, the whole is drawn about as soon.
_MOST_LAYERS, _MOST_PARTS, _LARGEST_SHARE = 16, 3, 0.6
# What a plan and a trip to the device cost, in pixels.
_PART_AREA = 300 * 300
_COMPARED_APART = {"image", "font", "layers"}


class Version(NamedTuple):
    setting: Hashable
    """All that bears on every pixel."""
    layers: dict[str, tuple[Node, Rect]]
    """Those that draw anything, from far to near, with where they do."""


def version_of(stage: Stage, items: Mapping[Node, list[Item]]) -> Version:
    scene = stage.tree.scene
    return Version(
        (stage.rect, stage.to_output, stage.tuning, scene.background, scene.antialias, scene.blend_space),
        {
            node.layer.name: (
                node,
                union(item.sprite.bounds for item in own) if own[1:] else own[0].sprite.bounds,
            )
            for node, own in items.items()
            if own
        },
    )


def changed_parts(stage: Stage, before: Version, after: Version) -> list[Rect]:
    """Whole tiles, so that they come out just as in a picture of the whole."""
    old, new = before.layers, after.layers
    same = [name for name, (node, _) in old.items() if name in new and _is_same(node, new[name][0])]
    changed = (old.keys() | new.keys()).difference(same).union(_out_of_order(same, list(new)))
    if before.setting != after.setting or len(changed) > _MOST_LAYERS:
        return [stage.rect]
    reached = (layers[name][1] for layers in (old, new) for name in changed & layers.keys())
    parts = _joined([tiles for rect in reached if (tiles := _tiles_under(stage, rect))])
    return parts if sum(map(area_of, parts)) <= _LARGEST_SHARE * area_of(stage.rect) else [stage.rect]


def _is_same(old: Node, new: Node) -> bool:
    if old.casters or new.casters:  # What falls on it comes from other layers.
        return False
    if (old.box, old.frame, _files_of(old)) != (new.box, new.frame, _files_of(new)):
        return False
    if old.layer is not new.layer:
        for name in (old.layer.model_fields_set | new.layer.model_fields_set) - _COMPARED_APART:
            was, now = getattr(old.layer, name), getattr(new.layer, name)
            # Masks and maps may hold arrays, which cannot be compared.
            if was is not now and (isinstance(was, Stretched) or was != now):
                return False
    if (len(old.children), len(old.clipped)) != (len(new.children), len(new.clipped)):
        return False
    return all(map(_is_same, old.children, new.children)) and all(map(_is_same, old.clipped, new.clipped))


def _files_of(node: Node) -> Hashable:
    assets = node.image, node.mask, node.depth_map, node.displacement
    return node.text and node.text.key, *(asset and asset.source.id for asset in assets)


def _out_of_order(old: list[str], new: list[str]) -> list[str]:
    """Few names, without which the others are in the same order in both."""
    place = {name: at for at, name in enumerate(new)}

    def passed(names: list[str], sign: int) -> Iterator[str]:
        furthest = -len(new)
        for name in names:
            if sign * place[name] < furthest:
                yield name
            furthest = max(furthest, sign * place[name])

    return min(list(passed(old, 1)), list(passed(old[::-1], -1)), key=len)


def _tiles_under(stage: Stage, rect: Rect) -> Rect | None:
    (left, top, right, bottom), tile = rect, stage.tuning.tile
    return overlap(
        (left - left % tile, top - top % tile, right + -right % tile, bottom + -bottom % tile), stage.rect
    )


def _joined(rects: list[Rect]) -> list[Rect]:
    parts: list[Rect] = []
    for rect in rects:
        while near := next((part for part in parts if _is_near(part, rect)), None):
            parts.remove(near)
            rect = union([near, rect])
        parts.append(rect)
    return parts if len(parts) <= _MOST_PARTS else [union(parts)]


def _is_near(one: Rect, other: Rect) -> bool:
    return area_of(union([one, other])) <= area_of(one) + area_of(other) + _PART_AREA
