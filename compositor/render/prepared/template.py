"""What is kept of a template in one view, and how each picture's values are bound to it."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import groupby
from operator import attrgetter, not_
from typing import NamedTuple

from compositor.messages.queries import View
from compositor.render.arranging import Still, boxes_of, still_of
from compositor.render.in_view import SceneInView
from compositor.render.layout.boxes import Boxes
from compositor.render.layout.files import SceneFiles
from compositor.render.layout.tree import ROOT
from compositor.render.prepared.bound import Bound, Part, as_one_part, lay_out
from compositor.render.prepared.keys import key_of
from compositor.render.prepared.links import has_links, is_indivisible, linked
from compositor.scene.document import Layer, Scene
from compositor.scene.tree import places
from compositor.util.watch import stage

SceneAt = tuple[Scene, float]
"""A scene that nobody changes, and a time in it."""

# Parts keep alive all that was laid out with them. Past these, a picture's are laid out together again.
_MOST_VIEWS, _SPARE_LAYERS = 32, 256
# Keys for more layers than this would slow the first picture, and an edit finds them by identity anyway.
_MOST_FIRST_KEYS = 64


class _Matched(NamedTuple):
    still: Still
    parts: list[Part | None]
    """Of the layers that the last picture had, as the same objects in the same boxes."""
    unknown: list[int]
    """The places of the others."""


class Prepared:
    """The parts of a template's last picture. It never changes, so threads may share it.

    The next picture takes the parts of the layers that are the same objects, or have the same content. Only the
    others are laid out: a row's values, an edit, or what keyframes have moved.
    """

    def __init__(self, view: View, moment: SceneAt | None = None, last: Bound | None = None) -> None:
        self.view, self._moment, self.last = view, moment, last
        self.nbytes = sum(each.nbytes for each in last.views) if last else 0
        self.parts = last.parts if last and last.parts[0].at != ROOT else []

    def is_of(self, moment: SceneAt) -> bool:
        return self._moment is not None and self._moment[0] is moment[0] and self._moment[1] == moment[1]

    def bind(
        self, moments: Sequence[SceneAt], files: SceneFiles, most_keys: int = _MOST_FIRST_KEYS
    ) -> list[Bound]:
        """Their new layers are laid out together, in little more time than one picture's."""
        if self.last and len(moments) == 1 and self.is_of(moments[0]):
            return [self.last]
        with stage("plan"):
            pictures = [self._still(*each, files) for each in moments]
            bound = []
            for fields, alike in groupby(pictures, lambda picture: _fields_of(picture.still.scene)):
                if self.last and _fields_of(self.last.scene) == fields:
                    bound += _Binder(self, files, most_keys).bind(list(alike))
                else:
                    fresh = Prepared(self.view)
                    bound += _Binder(fresh, files, most_keys).bind(
                        [fresh._matched(each.still) for each in alike]
                    )
            return bound

    @cached_property
    def _by_identity(self) -> dict[int, Part]:
        return dict(zip(map(id, self.last.scene.layers), self.parts, strict=False)) if self.last else {}

    def _matched(self, still: Still) -> _Matched:
        parts = list(map(self._by_identity.get, map(id, still.scene.layers)))
        if still.root:
            parts = [part if part and part.used == still.used(at) else None for at, part in enumerate(parts)]
        return _Matched(still, parts, list(places(map(not_, parts))))

    def _still(self, scene: Scene, time: float, files: SceneFiles) -> _Matched:
        picture, before = self._matched(Still(scene)), self.last.still.root if self.last else None
        new = [scene.layers[at] for at in picture.unknown]
        still = still_of(scene, files, time, new=new, before=before)
        return picture if still.scene is scene else self._matched(still)


def bind_once(moments: Sequence[SceneAt], files: SceneFiles, view: View) -> list[Bound]:
    """For scenes of no template. One that has no others to be laid out with is a single part."""
    if len(moments) > 1 and view.output == "color":
        return Prepared(view).bind(moments, files, most_keys=0)
    with stage("plan"):
        stills = [still_of(scene, files, time) for scene, time in moments]
        return [
            Bound(each, files, [as_one_part(SceneInView(each.boxes(files), view))], None) for each in stills
        ]


def _fields_of(scene: Scene) -> dict[str, object]:
    return {**vars(scene), "layers": None}


class _Binder:
    """For some pictures on one canvas."""

    def __init__(self, prepared: Prepared, files: SceneFiles, most_keys: int) -> None:
        self._prepared, self._files, self._most_keys, last = prepared, files, most_keys, prepared.last
        self._canvas, self._linked = (last.canvas, last.linked) if last and prepared.parts else (object(), [])
        self._waiting: dict[Part, tuple[Still, int]] = {}
        views = last.views if last else ()
        laid_out = sum(len(each.boxes.tree.scene.layers) for each in views)
        self._is_scattered = len(views) > _MOST_VIEWS or laid_out > 2 * len(prepared.parts) + _SPARE_LAYERS

    @cached_property
    def _by_key(self) -> dict[Hashable, Part]:
        return dict(zip(map(attrgetter("key"), self._prepared.parts), self._prepared.parts, strict=True))

    def bind(self, pictures: list[_Matched]) -> list[Bound]:
        new = [each.still.scene.layers[at] for each in pictures for at in each.unknown]
        # Asked once for all, since it is seldom so.
        may_link = self._is_indivisible(pictures[0].still, new) or has_links(new)
        bound = [(each.still, self._parts_of(*each, may_link)) for each in pictures]
        if self._waiting:
            boxes = boxes_of(self._waiting.values(), pictures[0].still, self._files)
            lay_out(list(self._waiting), self._in_view(boxes))
        return [Bound(still, self._files, parts, self._canvas) for still, parts in bound]

    def _parts_of(
        self, still: Still, parts: list[Part | None], unknown: list[int], may_link: bool
    ) -> list[Part]:
        layers, keys = still.scene.layers, dict[int, Hashable]()
        if not layers or (may_link and self._is_indivisible(still, [layers[at] for at in unknown])):
            return [as_one_part(self._in_view(still.boxes(self._files)))]
        has_keys = self._prepared.parts or len(unknown) <= self._most_keys
        for at in unknown:
            keys[at] = (key_of(layers[at], self._files), still.used(at)) if has_keys else object()
            parts[at] = self._by_key.get(keys[at])
        if (may_link and has_links([layers[at] for at in unknown if not parts[at]])) or (
            self._linked and self._linked != [part for part in parts if part and part.is_linked]
        ):
            keys |= {at: part.key for at, part in enumerate(parts) if part}
            parts = [None if part and part.is_linked else part for part in parts]
            joined = {at: Part(keys[at], is_linked=True) for at in linked(layers)}
            if joined:
                lay_out(list(joined.values()), self._in_view(still.boxes(self._files, joined)))
            parts = [joined.get(at, part) for at, part in enumerate(parts)]
        if self._is_scattered:
            for at, part in enumerate(parts):
                if part and not part.is_linked and part not in self._waiting:
                    keys[at], parts[at] = part.key, None
        for at in sorted(at for at in keys if not parts[at]):
            if self._by_key.get(key := keys[at]) not in self._waiting:
                self._by_key[key] = Part(key)
                self._waiting[self._by_key[key]] = still, at
            parts[at] = self._by_key[key]
        return parts  # type: ignore[return-value]

    def _is_indivisible(self, still: Still, layers: list[Layer]) -> bool:
        return is_indivisible(still.scene, layers, self._files, self._prepared.view)

    def _in_view(self, boxes: Boxes) -> SceneInView:
        return SceneInView(boxes, self._prepared.view)
