"""A scene's layers as a table: a level of groups at a time, so that siblings are neighbours.

Fields are read a column at a time, and only those that some layer sets. So a layer costs no Python of its own.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np

from compositor.render.layout.flow.used import Used, children_of
from compositor.render.layout.geometry import Floats, Indices
from compositor.scene.document import DEFAULTS, Layer, Scene
from compositor.scene.links import clip_bases, receivers_of
from compositor.scene.tree import given_fields

ROOT = -1


class Tree:
    def __init__(self, scene: Scene, used: Sequence[Used | None] | None = None) -> None:
        """`used` is what flow has worked out for the scene's own layers."""
        self.scene, self.layers = scene, list(scene.layers)
        self.flowed = list(used or ())
        self.given: set[str] = set()
        """The fields that any layer sets."""
        self.children = {ROOT: range(len(self.layers))}
        self.levels: list[slice] = []
        self._having: dict[str, list[int]] = {}
        start = 0
        while start < (end := len(self.layers)):
            self.levels.append(level := slice(start, end))
            self.given |= given_fields(self.layers[level])
            if "layers" in self.given:
                for at, inner in enumerate(map(attrgetter("layers"), self.layers[level]), start):
                    if inner is not None:
                        if used:
                            inner, inside = children_of(self.layers[at], self.flowed[at])
                            self.flowed += inside
                        self.children[at] = range(len(self.layers), len(self.layers) + len(inner))
                        self.layers += inner
            start = end
        self.used: Sequence[Used | Layer] = self.layers
        """Where each layer's fields of `Used` are read."""
        if used:
            self.used = [own or layer for own, layer in zip(self.flowed, self.layers, strict=True)]
            self.given |= {"width", "height", "fit", "snap", "visible"}

    @property
    def groups(self) -> list[int]:
        return list(self.children)[1:]

    def __len__(self) -> int:
        return len(self.layers)

    def column(self, field: str) -> list[Any]:
        return list(map(attrgetter(field), self._holding(field)))

    def numbers(self, *fields: str) -> Floats:
        """Layer × field, with NaN for None."""
        return np.array(list(map(self.column, fields)), float).T

    def having(self, field: str) -> list[int]:
        """The layers in which it differs from its default."""
        if field not in self.given:
            return []
        if field not in self._having:
            values, default = enumerate(self.column(field)), DEFAULTS[field]
            if default is None:
                self._having[field] = [at for at, value in values if value is not None]
            else:
                self._having[field] = [at for at, value in values if value != default]
        return self._having[field]

    def of(self, indices: list[int], field: str) -> list[Any]:
        return list(map(attrgetter(field), map(self._holding(field).__getitem__, indices)))

    def _holding(self, field: str) -> Sequence[Used | Layer]:
        return self.used if field in Used._fields else self.layers

    @cached_property
    def parents(self) -> Indices:
        return np.repeat(list(self.children), list(map(len, self.children.values())))

    def groups_of(self, at: int) -> list[int]:
        """From the outermost."""
        parent = ROOT if at < len(self.children[ROOT]) else int(self.parents[at])
        return [] if parent == ROOT else [*self.groups_of(parent), parent]

    def inside(self, group: int = ROOT) -> list[int]:
        """All its layers in document order."""
        return self.with_insides(self.children[group])

    def with_insides(self, layers: Iterable[int]) -> list[int]:
        """Each is followed by all that is in it."""
        if len(self.children) == 1:
            return list(layers)
        return [each for at in layers for each in (at, *(self.inside(at) if at in self.children else ()))]

    def is_shown(self, at: int) -> bool:
        """Not if it, a group around it, or the base of one of them is hidden."""
        return all(
            self.used[each].visible and self.used[self.bases.get(each, each)].visible
            for each in (*self.groups_of(at), at)
        )

    def shown_leaves(self, at: int) -> list[int]:
        """Those that give a layer its shape: itself, or what is visible in it and neither clipped nor an adjustment."""
        if not self.used[at].visible or self.layers[at].kind == "adjust":
            return []
        if at not in self.children:
            return [at]
        return [
            leaf
            for child in self.children[at]
            if child not in self.bases
            for leaf in self.shown_leaves(child)
        ]

    @cached_property
    def leaves(self) -> list[int]:
        """In document order. The place of each, from 1, is its number in the id map."""
        return [at for at in self.inside() if at not in self.children]

    @cached_property
    def leaf_numbers(self) -> dict[int, int]:
        return {at: number for number, at in enumerate(self.leaves, 1)}

    @cached_property
    def by_id(self) -> dict[str, int]:
        return dict(zip(self.column("id"), range(len(self)), strict=True))

    @cached_property
    def bases(self) -> dict[int, int]:
        """What each clipped layer is clipped to, at the end of its chain."""
        found: dict[int, int] = {}
        clipped = self.having("clip") + self.having("printed_on")
        for group in dict.fromkeys(self.parents[clipped].tolist()) if clipped else ():
            bases = clip_bases([self.layers[at] for at in self.children[group]])
            found |= {
                self.by_id[name]: self.by_id[base.name] for name, base in bases.items() if name != base.name
            }
        return dict(sorted(found.items()))

    @cached_property
    def clipped(self) -> dict[int, list[int]]:
        """The visible layers that are clipped to each base, in list order."""
        found: dict[int, list[int]] = {}
        for at, base in self.bases.items():
            if self.used[at].visible:
                found.setdefault(base, []).append(at)
        return found

    @cached_property
    def casters(self) -> dict[int, list[int]]:
        """For each layer, those whose shadows or reflections fall on it, in document order."""
        falls = {
            at: names
            for at in (*self.having("shadow"), *self.having("reflection"))
            if (names := receivers_of(self.layers[at]))
        }
        found: dict[int, list[int]] = {}
        for at in self.inside() if falls else ():
            for name in falls.get(at, ()):
                found.setdefault(self.by_id[name], []).append(at)
        return found

    def fields_of(self, group: int) -> Scene | Layer:
        return self.scene if group == ROOT else self.layers[group]

    def owners(self, field: str) -> list[int]:
        """The scene and the groups that set a field for their children, from the outermost."""
        return [ROOT, *self.having(field)] if getattr(self.scene, field) else self.having(field)

    def ground_of(self, at: int) -> int:
        """The group that a layer's knockout cuts down to."""
        knockout = self.layers[at].knockout
        return self.by_id[knockout] if isinstance(knockout, str) else int(self.parents[at])

    @cached_property
    def grounds(self) -> set[int]:
        return set(map(self.ground_of, self.having("knockout")))
