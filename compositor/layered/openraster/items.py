"""A scene as what any editor can show: pictures in nested stacks, each with an opacity and a blend mode.

A layer's placement, mask, effects and clipped layers are drawn into its pixels. What acts on the layers
behind it in a way that editors lack, such as an adjustment, becomes a layer of the pixels that it changed.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from compositor.encode.png import encode_png
from compositor.layered.draft import Draft
from compositor.layered.openraster.modes import OPERATIONS
from compositor.layered.openraster.stacking import (
    families_of,
    inside,
    is_self_contained,
    is_stack,
    opened,
    sees_behind,
    stackable,
)
from compositor.messages.queries import Layout, View
from compositor.scene.document import Layer, Scene
from compositor.util.morphology import window_of
from compositor.util.pixels import Pixels
from compositor.util.rects import Rect, area_of, size_of

Draw = Callable[[Scene, View], Pixels]
Measure = Callable[[Scene], Rect | None]
"""The part of the canvas that a scene's layers can reach."""
_FLAT = {"blend_space": "srgb", "fog": None, "lens": None, "camera": None}
"""Without what acts on all of a scene's layers together."""


@dataclass
class Item:
    """A layer or a stack of the file."""

    name: str
    content: "bytes | list[Item]"
    """A PNG, or a stack from the back to the front."""
    x: int = 0
    y: int = 0
    opacity: float = 1
    blend: str = "normal"
    visible: bool = True


class Items:
    def __init__(self, scene: Scene, layout: Layout, draw: Draw, measure: Measure, draft: Draft) -> None:
        self._scene = scene.model_copy(update={"width": layout.width, "height": layout.height})
        self._canvas = 0, 0, layout.width, layout.height
        self._draw, self._measure = draw, measure
        self._draft = draft

    def of_scene(self, merged: Pixels) -> list[Item]:
        scene = self._scene
        simple = scene.model_copy(update={"layers": stackable(scene.layers), **_FLAT})
        families = families_of(simple)
        if scene.background:  # No layer of the scene can have an id with a slash.
            families.insert(0, [Layer(fill=scene.background).model_copy(update={"id": "/Background"})])
        items = self._stack(families, Layer(layers=[], blend="pass-through"))
        apart = self._draw(simple, View())
        return (
            items if np.array_equal(apart, merged) else _with_changes(items, "Across layers", apart, merged)
        )

    def _stack(self, families: list[list[Layer]], frame: Layer) -> list[Item]:
        items: list[Item] = []
        so_far: list[Layer] = []
        for family, around in opened(families, frame):
            base = family[0]
            name, own = base.name.removeprefix("/"), base.blend in OPERATIONS or is_self_contained(base)
            placed = around.model_copy(update={"id": f"{base.id}/", "layers": family})
            if base.kind != "adjust" and ((own and not sees_behind(base)) or not base.visible):
                blend = base.blend if base.blend in OPERATIONS else "normal"
                item = self._alone(name, family, around)
                items.append(replace(item, opacity=base.opacity, blend=blend, visible=base.visible))
            elif base.visible:
                items = _with_changes(items, name, self._picture(so_far), self._picture([*so_far, placed]))
            so_far.append(placed)
        return items

    def _alone(self, name: str, family: list[Layer], around: Layer) -> Item:
        base, *clipped = family
        if not clipped and is_stack(base):
            return Item(name, self._stack(families_of(base), inside(base, around)))
        bare = base.model_copy(update={"opacity": 1, "blend": "normal", "visible": True})
        placed = around.model_copy(update={"id": "/", "layers": [bare, *clipped]})
        rect = self._measure(self._only([placed])) or (0, 0, 1, 1)
        return _trimmed(name, self._picture([placed], rect), *rect[:2])

    def _picture(self, layers: list[Layer], rect: Rect | None = None) -> Pixels:
        self._draft.spend(area_of(rect := rect or self._canvas))
        return self._draw(self._only(layers), View(region=(*rect[:2], *size_of(rect))))

    def _only(self, layers: list[Layer]) -> Scene:
        return self._scene.model_copy(
            update={"layers": layers, "background": None, "order": "depth", **_FLAT}
        )


def _with_changes(items: list[Item], name: str, before: Pixels, after: Pixels) -> list[Item]:
    """Only opaque pixels can cover others. Where that will not do, one merged picture stands for them all."""
    changed = (before.view(np.uint32) != after.view(np.uint32))[..., 0]
    if (after[..., 3][changed] == 255).all():
        return [*items, _trimmed(name, after * changed[..., None])]
    return [*(replace(item, visible=False) for item in items), _trimmed(name, after)]


def _trimmed(name: str, pixels: Pixels, x: int = 0, y: int = 0) -> Item:
    rows, columns = window_of(pixels.view("<u4")[..., 0] >= 1 << 24) or np.s_[0:1, 0:1]
    return Item(
        name, encode_png(np.ascontiguousarray(pixels[rows, columns])), x + columns.start, y + rows.start
    )
