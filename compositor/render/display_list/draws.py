"""A display list while it is built: a tree of prims, whose textures and table entries are still objects."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from compositor.devices.declarations import PRIM, WGSL
from compositor.devices.protocol import Record, record
from compositor.render.display_list.lists import Bitmap, TextureSource
from compositor.scene.values import Blend, Rgba, parse_color
from compositor.util.rects import EVERYWHERE, NOWHERE, Rect, overlap

MODES: dict[str, int] = {name: getattr(WGSL, name.upper().replace("-", "_")) for name in get_args(Blend)}
UNBOUNDED = frozenset({"source-in", "source-out", "destination-in", "destination-atop", "copy"})
"""These change the backdrop even where the layer is clear."""
CLEAR: Rgba = (0, 0, 0, 0)
WHITE: Rgba = (1, 1, 1, 1)
BLANK = record(PRIM, to_u=(1, 0, 0), to_v=(0, 1, 0), to_w=(0, 0, 1), opacity=1, fill=1, bounds=EVERYWHERE)[
    None
]
"""A prim that has no edges, and whose unit is a pixel."""


class Entry(NamedTuple):
    """Of the table: see wgsl/lib/types.wgsl. Its values come in fours."""

    kind: int
    values: ArrayLike = ()
    texture: TextureSource | None = None


TEXTURE_FIELDS = "texture", "mask", "gate"
TABLE_FIELDS = "steps", "displacement", "depths", "blend_func", "fade", "gradient"
_LINKS = frozenset({*TEXTURE_FIELDS, *TABLE_FIELDS, "ground"})


@dataclass(slots=True, eq=False)
class Draw:
    """One prim, a run of prims that are treated alike, or a group. It is never changed, so it can be used twice."""

    prims: Record
    bounds: Rect
    """Outside them it is clear, or not wanted."""
    links: Mapping[str, Any] = field(default_factory=dict)
    """The fields of its prims that point elsewhere: to a texture, to entries, or to the `name` of a group."""
    inside: Sequence["Draw"] = ()
    """If it is a group. Its own prim then paints the result."""
    push: int | None = WGSL.OP_PUSH_CLEAR
    """None if what is inside only gives coverage, for its own prim to fill."""
    inlined: bool = False
    """Whether what is inside can just as well be blended straight onto the backdrop."""
    reserved: int = 0
    """Planes of the stack that it holds for itself."""
    name: Hashable = None
    shape: "Draw | None" = None
    """A single prim with the same alpha, if it is a group that has been drawn once already."""
    bitmaps: Sequence[Bitmap] | None = None
    """Those that the prims inside it count, if they come from another layout than the list does."""
    is_drawn: bool = False
    """Whether the output already holds the picture as far as this one, wherever the later ones are clear."""

    @property
    def is_cluster(self) -> bool:
        return self.reserved > 1

    def but(self, *, set_flags: int = 0, clear_flags: int = 0, **fields: Any) -> "Draw":
        """A group is no longer `inlined` after this, since its own prim then has to paint it."""
        prims, links = copied(self.prims), dict(self.links)
        if set_flags or clear_flags:
            flags = prims["flags"]
            flags &= 0xFFFFFFFF ^ clear_flags
            flags |= set_flags
        for name, value in fields.items():
            (links if name in _LINKS else prims)[name] = value
        return Draw(prims, fields.get("bounds", self.bounds), links, self.inside, self.push, name=self.name)

    def as_shape(self) -> "Draw":
        """For when only alpha is wanted."""
        if self.shape:
            return self.shape.cut_to(self.bounds)
        return replace(self, inside=[each.as_shape() for each in self.inside]) if self.inside else self

    def cut_to(self, rect: Rect) -> "Draw":
        bounds = overlap(self.bounds, rect) or NOWHERE
        return self if bounds == self.bounds else replace(self, bounds=bounds)

    def faded(self, opacity: float) -> "Draw":
        return self if opacity == 1 else self.but(opacity=self.prims["opacity"] * opacity)

    def blended(self, mode: str) -> "Draw":
        return self if mode == "normal" else self.but(mode=MODES[mode])

    def then(self, *steps: Entry, set_flags: int = 0) -> "Draw":
        return self.but(set_flags=set_flags, steps=(*self.links.get("steps", ()), *steps))

    def within(self, matte: TextureSource | None) -> "Draw":
        """Only as far as the matte has alpha."""
        return self.then(Entry(WGSL.STEP_MATTE, texture=matte)) if matte else self

    def everywhere(self, rect: Rect) -> "Draw":
        """For one that has an effect where it is clear too."""
        return self.but(set_flags=WGSL.UNBOUNDED, bounds=rect)


Graphic = Callable[[Rect], Draw | None]
"""A layer's own pixels so far, right within the rectangle that is asked for. None is a clear one."""


def copied(prims: Record) -> Record:
    """NumPy would copy them a field at a time."""
    return np.frombuffer(bytearray(prims.tobytes()), PRIM)


def premultiplied(css: str) -> Rgba:
    red, green, blue, alpha = parse_color(css)
    return red * alpha, green * alpha, blue * alpha, alpha
