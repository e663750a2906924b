"""Runs a display list on a device, once the textures that it will really read are there.

A survey runs occlusion alone, and marks the textures of the rows that show. It stops at an image that is not loaded,
since that may hide the rest, so it is repeated until nothing new is wanted. A hidden image is thus never decoded, and
a hidden effect never drawn.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import count
from math import ceil

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.devices.gates import Gates
from compositor.devices.protocol import Device, Dispatch, OutOfRoom, Texels, placeholder
from compositor.devices.protocol import Texture as Held
from compositor.render.display_list.bitmaps import UNLOADED_FLAGS
from compositor.render.display_list.lists import Bitmap, Chain, DisplayList, Offscreen, Rastered, Shrunk
from compositor.render.tiles.textures import Textures
from compositor.util.bands import in_parallel
from compositor.util.rects import Rect, area_of, in_blocks, of_blocks, overlap, parts_of, size_of
from compositor.util.watch import checkpoint, stage

Rasteriser = Callable[[Gates, Texels | None], Texels]

_NOTHING = placeholder(0)
_UNLOADED = {kind: placeholder(flags) for kind, flags in UNLOADED_FLAGS.items()}
# After this many surveys, each looks through twice as many unknown images as the last.
_STRICT_SURVEYS = 4
# Between bands of about this work, a render can be stopped and others get their turn.
_BAND_WORK = 100_000_000
_SHRINK_SIDE = 1024


class Executor:
    """For one list. Its offscreens may take `room` bytes at a time."""

    def __init__(self, device: Device, textures: Textures, rasterise: Rasteriser, room: float) -> None:
        self._device, self._textures, self._rasterise, self._room = device, textures, rasterise, room
        self._made: dict[Offscreen, Held] = {}
        self._readers = Counter[Offscreen]()

    def draw(self, made: DisplayList, out: Texels) -> None:
        pending = list(made.textures)
        while pending:
            if isinstance(texture := pending.pop(), Offscreen):
                self._readers[texture] += 1
                pending += texture.inputs if self._readers[texture] == 1 else ()
        textures = self._wanted(made)
        with stage("draw"), self._device.writing(out, made.rect) as output:
            self._run(made, textures, output)

    def _wanted(self, made: DisplayList) -> list[Held]:
        upload = self._device.upload
        found = self._textures.found(made.textures)
        held = [
            upload(_NOTHING),
            *(
                upload(each or _UNLOADED.get(getattr(texture, "kind", ""), _NOTHING))
                for each, texture in zip(found, made.textures, strict=True)
            ),
        ]
        missing = [n for n, each in enumerate(found, 1) if each is None]
        for surveys in count():
            wanted = (
                missing if len(made.rows) == 1 or not missing else self._survey(made, held, missing, surveys)
            )
            if not wanted:
                break
            bitmaps = {n: texture for n in wanted if isinstance(texture := made.textures[n - 1], Bitmap)}
            with stage("decode"):
                loaded = dict(
                    zip(
                        bitmaps,
                        in_parallel(self._textures.load, list(bitmaps.values()), "decode"),
                        strict=True,
                    )
                )
            for n in wanted:
                texture = made.textures[n - 1]
                held[n] = upload(loaded[n]) if isinstance(texture, Bitmap) else self._offscreen(texture)
            missing = sorted(set(missing) - set(wanted))
            if not any(UNLOADED_FLAGS.get(bitmap.kind) == WGSL.HAS_CELLS for bitmap in bitmaps.values()):
                break
        return held

    def _survey(self, made: DisplayList, held: Sequence[Held], missing: list[int], before: int) -> list[int]:
        marks = Texels((0, 0, len(held), 1), np.zeros((1, 1, len(held)), np.uint32))
        job = {
            "flags": made.job["flags"] | WGSL.SURVEY,
            "patience": 1 << min(max(before - _STRICT_SURVEYS, 0), 20),
        }
        with self._device.writing(marks, marks.rect, keep=True) as output:
            self._device.run(Dispatch("occlude", made.rect, output, held, job, made.table, made.rows))
        return [n for n in missing if marks.words[0, 0, n]]

    def _run(self, made: DisplayList, held: Sequence[Held], output: Held) -> None:
        width, height = size_of(made.rect)
        bands: Sequence[Rect] = [made.rect]
        if len(made.rows) * width * height > _BAND_WORK:
            bounds = made.rows["bounds"].astype(float)
            share = _BAND_WORK / (np.maximum(bounds[:, 2:] - bounds[:, :2], 0).prod(1).sum() + 1)
            bands = list(parts_of(made.rect, 2**30, 8 * WGSL.TILE * ceil(height * share / (8 * WGSL.TILE))))
        for band in bands:
            checkpoint()
            job = {"patience": 1, **made.job}
            self._device.run(
                Dispatch(made.kernel, band, output, held, job, made.table, made.rows, made.stack_planes)
            )

    def _offscreen(self, offscreen: Offscreen) -> Held:
        """It is made once, and let go with its last reader."""
        if offscreen not in self._made:
            self._made[offscreen] = self._cached(offscreen) if offscreen.key else self._make(offscreen)
            if (
                sum(int(each.header["plane"]) * int(each.header["planes"]) for each in self._made.values())
                * 4
                > self._room
            ):
                raise OutOfRoom
        self._readers[offscreen] -= 1
        return self._made[offscreen] if self._readers[offscreen] > 0 else self._made.pop(offscreen)

    def _cached(self, offscreen: Offscreen) -> Held:
        def make() -> Texels:
            texels = Texels.empty(offscreen.rect, offscreen.planes, key=offscreen.key)
            with self._device.writing(texels, texels.rect) as output:
                self._make(offscreen, output)
            return texels

        return self._device.upload(self._textures.cache.get(offscreen.key, make))

    def _make(self, offscreen: Offscreen, output: Held | None = None) -> Held:
        checkpoint()
        match offscreen.recipe:
            case DisplayList() as made:
                held = self._wanted(made)
                self._run(
                    made, held, output := output or self._allocate(made.rect, made.planes, made.pixel_words)
                )
            case Chain(inputs, filters):
                held = [self._device.upload(_NOTHING), *map(self._offscreen, inputs)]
                for each in filters:
                    given = held[1] if each.in_place else each is filters[-1] and output
                    result = given or self._allocate(each.rect, each.planes)
                    self._device.run(
                        Dispatch(each.kernel, each.rect, result, held, {"params": each.params}, each.table)
                    )
                    held[1:2] = [result]
                output = held[1]
            case Shrunk(source, block):
                self._shrink(
                    source, block, output := output or self._allocate(offscreen.rect, offscreen.planes)
                )
            case Rastered(gates, fragments):
                output = self._device.upload(
                    self._rasterise(gates, self._in_memory(fragments) if fragments else None)
                )
        return output

    def _shrink(self, source: Offscreen, block: tuple[int, int], output: Held) -> None:
        nothing, made = self._device.upload(_NOTHING), source.recipe
        whole = (
            None
            if isinstance(made, DisplayList) and self._readers[source] == 1 and source not in self._made
            else self._offscreen(source)
        )
        held = self._wanted(made) if isinstance(made, DisplayList) and not whole else []
        for part in parts_of(
            in_blocks(source.rect, *block), *(max(_SHRINK_SIDE // side, 1) for side in block)
        ):
            pixels, rect = whole, overlap(of_blocks(part, *block), source.rect)
            if pixels is None:
                assert isinstance(made, DisplayList) and rect
                self._run(made._replace(rect=rect), held, pixels := self._allocate(rect, made.planes))
            self._device.run(Dispatch("shrink", part, output, [nothing, pixels], {"params": (*block, 0, 0)}))

    def _in_memory(self, offscreen: Offscreen) -> Texels:
        texels = Texels.empty(offscreen.rect)
        with self._device.writing(texels, texels.rect) as output:
            self._make(offscreen, output)
        return texels

    def _allocate(self, rect: Rect, planes: int, pixel_words: int = 1) -> Held:
        if 4 * area_of(rect) * planes * pixel_words > self._room:
            raise OutOfRoom
        return self._device.allocate(rect, planes, pixel_words)
