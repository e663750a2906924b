"""What every importer keeps track of: the ids given out, what it cannot draw, and the limits."""

from collections import Counter
from typing import Any

from compositor.errors import DamagedFile, LimitExceeded, Unsupported
from compositor.scene.document import Layer
from compositor.scene.naming import id_from_name
from compositor.settings import Settings
from compositor.util.watch import checkpoint

Fields = dict[str, Any]
"""A layer or a scene, before it is validated."""


class Draft:
    def __init__(self, settings: Settings, outer: "Draft | None" = None) -> None:
        self.settings, self._outer = settings, outer
        self._nesting: int = outer._nesting + 1 if outer else 0
        self.unsupported: dict[Unsupported, bool] = {}
        """Each with whether its layer shows."""
        self._ids: set[str] = set()
        self._repeats: Counter[str] = Counter()
        self._pixels = 0

    def inner(self, size: int) -> "Draft":
        """For a file of so many bytes within this one. It has ids of its own, and the same budget of pixels."""
        self.check_depth(self._nesting + 1)
        self.spend(size // 4)
        return Draft(self.settings, self)

    def new_id(self, name: str) -> str:
        """The name, with `-2` on a repeat."""
        checkpoint()
        self.check_layers(len(self._ids) + 1)
        layer_id = stem = id_from_name(name, ())
        while layer_id in self._ids:
            self._repeats[stem] += 1
            layer_id = f"{stem}-{self._repeats[stem] + 1}"
        self._ids.add(layer_id)
        return layer_id

    def report(self, layer_id: str, feature: str, shown: bool = True) -> None:
        self.unsupported[Unsupported(layer_id, feature)] = shown

    def spend(self, pixels: int) -> None:
        """Call it before decoding or making that many."""
        if self._outer:
            self._outer.spend(pixels)
        self._pixels += pixels
        if 4 * self._pixels > (limit := self.settings.max_decoded_bytes):
            raise LimitExceeded(f"the file unpacks to more than {limit:,} bytes (max_decoded_bytes)")

    def check_layers(self, count: int) -> None:
        if count > (limit := self.settings.max_layers):
            raise LimitExceeded(f"the file has more than {limit:,} layers (max_layers)")

    def check_depth(self, depth: int) -> None:
        if depth > (limit := self.settings.max_group_depth):
            raise LimitExceeded(f"the file's groups are nested more than {limit} deep (max_group_depth)")

    def check_canvas(self, width: int, height: int) -> None:
        if min(width, height) < 1:
            raise DamagedFile("the file's canvas has no pixels")
        side, pixels = self.settings.max_output_side, self.settings.max_output_pixels
        if max(width, height) > side or width * height > pixels:
            raise LimitExceeded(
                f"the canvas is {width:,}×{height:,}; the limit is {pixels:,} pixels and {side:,} a side"
            )


def given(**fields: Any) -> Fields:
    """Those that differ from a layer's defaults, so that an imported scene reads as a written one."""
    return {name: value for name, value in fields.items() if value != Layer.model_fields[name].default}
