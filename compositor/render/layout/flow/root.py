"""The box of a scene itself: the size of its canvas, and where its layers lie."""

import math
from functools import cached_property

from compositor.errors import InvalidInput
from compositor.render.layout.files import SceneFiles
from compositor.render.layout.flow.box import NO_ROOM, Area
from compositor.render.layout.flow.groups import FlexBox, GroupBox
from compositor.render.layout.flow.used import Used, used_inside
from compositor.render.layout.geometry import HAIR
from compositor.scene.boxes import states_size
from compositor.scene.canvas import sizing_layer
from compositor.scene.document import EMPTY, Scene


class Root:
    def __init__(self, scene: Scene, files: SceneFiles, before: "Root | None" = None) -> None:
        """Of the layers that it shares with the scene `before`, no box is measured again."""
        fields = {name: getattr(scene, name) for name in ("layers", "layout", "padding", "width", "height")}
        group, width, height = EMPTY.model_copy(update=fields), scene.width, scene.height
        if scene.layout:
            self._box: GroupBox = FlexBox(
                group, files, (not width, not height), before._box if before else None
            )
            width = width or _whole(self._box.width_in(NO_ROOM, math.inf, height))
            self.size = width, height or _whole(self._box.height_in(NO_ROOM, width))
        else:
            self._box = GroupBox(group, files, (False, False))
            self.size = (width, height) if width and height else self._size_by_image(scene)

    @cached_property
    def used(self) -> tuple[Used | None, ...]:
        return used_inside(self._box, Area(0, 0, *self.size, not self._box.hugs[1]))

    def _size_by_image(self, scene: Scene) -> tuple[int, int]:
        first, missing = sizing_layer(scene), "height" if scene.width else "width"
        box, room, padded = self._box.child(first), (scene.width, scene.height), self._box.padded
        if any(
            states_size(first, axis) and not room[axis] and box.given(axis, room) is None for axis in (0, 1)
        ):
            cause = f"the canvas takes its size from {first.id!r}, whose size depends on the canvas's"
            raise InvalidInput(f"must be given, since {cause}", field=missing)
        width = box.width_in(room, math.inf, box.given_height(room))
        size = width + padded[0], box.height_in(room, width) + padded[1]
        across, down = (max(1, math.floor(side + 0.5 + HAIR)) for side in size)
        return scene.width or across, scene.height or down


def _whole(size: float) -> int:
    return max(1, math.ceil(round(size, 6)))
