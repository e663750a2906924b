"""From a tree of draws to a display list."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from compositor.devices.declarations import PRIM, WGSL
from compositor.devices.protocol import NO_PRIMS, NO_TABLE, Record, record
from compositor.render.display_list.draws import TABLE_FIELDS, Draw, Entry
from compositor.render.display_list.lists import Bitmap, DisplayList, TextureSource
from compositor.util.rects import EVERYWHERE, Rect, overlap

_PUSHES = {
    op: record(PRIM, op=op, bounds=EVERYWHERE).tobytes()
    for op in range(WGSL.OP_PUSH_CLEAR, WGSL.OP_PUSH_OUTER + 1)
}


class Flattener:
    """`bitmaps` are those that the prims of the layers' content count, from 1."""

    def __init__(self, bitmaps: Sequence[Bitmap]) -> None:
        self._bitmaps = [(0, bitmaps)]
        """Each with the first prim that counts them."""
        self._chunks: list[bytes] = []
        self._places: list[tuple[int, ...]] = []
        """Of each chunk: its prims, their slot, and the bounds that they are cut to."""
        self._links: list[tuple[slice, Mapping[str, Any]]] = []
        self._count = self._stack_planes = 0
        self._slots: dict[Hashable, int] = {}
        self._textures: dict[TextureSource | None, int] = {None: 0}
        self._table = [NO_TABLE]
        self._table_length = 1
        self._has_depths = False

    def flatten(
        self, draws: Sequence[Draw], rect: Rect, kernel: Literal["blend", "hits"], config: Mapping[str, Any]
    ) -> DisplayList:
        for draw in draws:
            self._add(draw, 0, rect)
            if draw.is_drawn:
                config = {**config, "drawn_prims": self._count}
        prims = np.frombuffer(bytearray().join(self._chunks), PRIM) if self._chunks else NO_PRIMS
        if self._chunks:
            self._place(prims)
            self._link(prims)
        if self._has_depths:
            config = {**config, "flags": config["flags"] | WGSL.HAS_DEPTHS}
        table = np.concatenate(self._table, dtype=np.float32) if self._table_length > 1 else NO_TABLE
        return DisplayList(
            kernel, rect, prims, table, [each for each in self._textures if each], config, self._stack_planes
        )

    def _add(self, draw: Draw, slot: int, within: Rect) -> None:
        if draw.bitmaps is not None:
            self._bitmaps.append((self._count, draw.bitmaps))
        if (bounds := overlap(draw.bounds, within)) is None:
            return
        if draw.inside and draw.push is not None:
            inner = slot + (draw.reserved if draw.inlined else WGSL.GROUP_PLANES)
            self._slots[draw.name], self._stack_planes = slot, max(self._stack_planes, inner)
            self._has_depths |= draw.is_cluster
            if not draw.inlined:
                self._append(_PUSHES[draw.push], 1, slot, bounds)
            for each in draw.inside:
                self._add(each, inner, bounds)
            if draw.inlined:
                return
        if draw.links:
            self._links.append((slice(self._count, self._count + len(draw.prims)), draw.links))
        self._append(draw.prims.tobytes(), len(draw.prims), slot, bounds)
        for each in draw.inside if draw.push is None else ():
            self._add(each, slot, bounds)

    def _append(self, prims: bytes, count: int, slot: int, bounds: Rect) -> None:
        self._chunks.append(prims)
        self._places.append((count, slot, *bounds))
        self._count += count

    def _place(self, prims: Record) -> None:
        places = np.array(self._places, np.int32)
        if 1 < len(places) < len(prims):
            places = places.repeat(places[:, 0], 0)
        prims["slot"], bounds = places[:, 1], prims["bounds"]
        np.maximum(bounds[:, :2], places[:, 2:4], out=bounds[:, :2])
        np.minimum(bounds[:, 2:], places[:, 4:], out=bounds[:, 2:])

    def _link(self, prims: Record) -> None:
        for span, links in self._links:
            for field in links.keys() & {"texture", "mask"}:
                prims[field][span] = 0
        for field in ("texture", "mask"):
            column, end = prims[field].tolist(), len(prims)
            for start, bitmaps in reversed(self._bitmaps if any(column) else []):
                numbers = {n: n and self._number(bitmaps[n - 1]) for n in dict.fromkeys(column[start:end])}
                column[start:end], end = map(numbers.__getitem__, column[start:end]), start
            prims[field] = column
        for span, links in self._links:
            for field, target in links.items():
                if field == "ground":
                    prims[field][span] = self._slots.get(target, -1)
                elif field in TABLE_FIELDS:
                    prims[field][span] = self._entries(target)
                else:
                    prims[field][span] = self._number(target)

    def _number(self, texture: TextureSource | None) -> int:
        return self._textures.setdefault(texture, len(self._textures))

    def _entries(self, entries: Sequence[Entry]) -> int:
        if not entries:
            return 0
        start = self._table_length
        for kind, given, texture in entries:
            self._has_depths |= kind in (WGSL.STEP_FOG, WGSL.PARALLAX)
            values = np.reshape(given, (-1, 4))
            self._table += np.array([(kind, len(values), self._number(texture), 0)]), values
            self._table_length += 1 + len(values)
        self._table.append(NO_TABLE)
        self._table_length += 1
        return start
