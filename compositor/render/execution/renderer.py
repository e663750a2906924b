"""Runs a display list on a device, once the textures that it will really read are there.

A survey runs occlusion alone, and marks the textures of the prims that show. It stops at an image that is not loaded,
since that may hide the rest, so it is repeated until nothing new is wanted. A hidden image is thus never decoded, and
a hidden effect never drawn. A GPU would have to be waited for, so there a survey is made only to spare a decoding.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import count, repeat
from math import ceil

import numpy as np

from compositor.devices.declarations import WGSL
from compositor.devices.gates import Gates
from compositor.devices.protocol import (
    BAND_WORK,
    NOTHING,
    Device,
    Dispatch,
    OutOfRoom,
    Texels,
    Texture,
    placeholder,
)
from compositor.render.display_list.bitmaps import UNLOADED_FLAGS
from compositor.render.display_list.lists import (
    Bitmap,
    Chain,
    DisplayList,
    Offscreen,
    Rastered,
    Shrunk,
    TextureSource,
)
from compositor.render.execution.textures import Textures
from compositor.render.layout.geometry import as_rect
from compositor.util.bands import in_parallel
from compositor.util.rects import Rect, area_of, in_blocks, of_blocks, overlap, parts_of, size_of
from compositor.util.watch import checkpoint, stage

Rasteriser = Callable[[Gates, Texels | None], Texels]

_UNLOADED = {kind: placeholder(flags) for kind, flags in UNLOADED_FLAGS.items()}
# After this many surveys, each looks through twice as many unknown images as the last.
_STRICT_SURVEYS = 4
_SHRINK_SIDE = 1024


class Renderer:
    """For one list. Its offscreens may take `room` bytes at a time."""

    def __init__(self, device: Device, textures: Textures, rasterise: Rasteriser, room: float) -> None:
        self._device, self._textures, self._rasterise, self._room = device, textures, rasterise, room
        self._made: dict[Offscreen, Texture] = {}
        self._readers = Counter[Offscreen]()
        self._undecoded: set[Bitmap] = set()

    def draw(self, made: DisplayList, out: Texels, rects: Sequence[Rect]) -> None:
        """Only the parts of the list that are in some rectangles."""
        pending = list(made.textures)
        while pending:
            if isinstance(texture := pending.pop(), Offscreen):
                self._readers[texture] += 1
                pending += texture.inputs if self._readers[texture] == 1 else ()
            elif self._device.resident and isinstance(texture, Bitmap) and not self._textures.has(texture):
                self._undecoded.add(texture)
        textures = self._wanted(made)
        for part in filter(None, (overlap(rect, made.rect) for rect in rects)):
            with stage("draw"), self._writing(out, part) as output, self._adding_to(made.masks) as masks:
                self._run(made._replace(rect=part), textures, output, masks)

    def _writing(self, out: Texels, rect: Rect) -> AbstractContextManager[Texture]:
        """Masks may be drawn where there is no picture."""
        shown = overlap(rect, out.rect)
        return self._device.writing(out, shown) if shown else nullcontext(self._device.upload(NOTHING))

    def _adding_to(self, masks: Texels | None) -> AbstractContextManager[Texture | None]:
        return self._device.writing(masks, masks.rect, keep=True) if masks else nullcontext()

    def _wanted(self, made: DisplayList) -> list[Texture]:
        """Those that no tile reads stay placeholders."""
        upload, sources = self._device.upload, dict(enumerate(made.textures, 1))
        found = dict(zip(sources, self._textures.found(made.textures), strict=True))
        held = [upload(NOTHING), *(found[n] or upload(_placeholder(sources[n])) for n in sources)]
        missing = [n for n in sources if found[n] is None]
        for surveys in count():
            may_spare = missing and len(made.prims) > 1 and (self._undecoded or not self._device.resident)
            wanted = self._survey(made, held, missing, surveys) if may_spare else missing
            if not wanted:
                break
            bitmaps = {n: source for n in wanted if isinstance(source := sources[n], Bitmap)}
            with stage("decode"):
                loaded = in_parallel(self._textures.load, list(bitmaps.values()), "decode")
                for n, texels in zip(bitmaps, loaded, strict=True):
                    held[n] = upload(texels)
            self._undecoded.difference_update(bitmaps.values())
            for n in wanted:
                if isinstance(source := sources[n], Offscreen):
                    held[n] = self._offscreen(source)
            missing = sorted(set(missing) - set(wanted))
            if not any(UNLOADED_FLAGS.get(bitmap.kind) == WGSL.HAS_CELLS for bitmap in bitmaps.values()):
                break
        return held

    def _survey(
        self, made: DisplayList, held: Sequence[Texture], missing: list[int], before: int
    ) -> list[int]:
        marks = Texels((0, 0, len(held), 1), np.zeros((1, 1, len(held)), np.uint32))
        config = {
            "flags": made.config["flags"] | WGSL.SURVEY,
            "lookahead": 1 << min(max(before - _STRICT_SURVEYS, 0), 20),
        }
        with self._device.writing(marks, marks.rect, keep=True) as output:
            lists = made.table, made.prims, made.stack_planes
            self._device.run(Dispatch("occlude", made.rect, output, held, config, *lists))
        return [n for n in missing if marks.words[0, 0, n]]

    def _run(
        self, made: DisplayList, held: Sequence[Texture], output: Texture, masks: Texture | None = None
    ) -> None:
        config = {"lookahead": 1, **made.config}
        whole = Dispatch(
            made.kernel, made.rect, output, held, config, made.table, made.prims, made.stack_planes, masks
        )
        bands = [whole]
        if len(made.prims) * area_of(made.rect) > BAND_WORK:
            height = size_of(made.rect)[1] * BAND_WORK / whole.work()
            parts = parts_of(made.rect, 2**30, 8 * WGSL.TILE * ceil(height / (8 * WGSL.TILE)))
            bands = [whole._replace(rect=part) for part in parts]
        for band in bands:
            checkpoint()
            self._device.run(band)

    def _offscreen(self, offscreen: Offscreen) -> Texture:
        """It is made once, and let go with its last reader."""
        if offscreen not in self._made:
            make = partial(self._make, offscreen)
            self._made[offscreen] = self._textures.cached(offscreen.key, make) if offscreen.key else make()
            if sum(map(_bytes_of, self._made.values())) > self._room:
                raise OutOfRoom
        self._readers[offscreen] -= 1
        return self._made[offscreen] if self._readers[offscreen] > 0 else self._made.pop(offscreen)

    def _make(self, offscreen: Offscreen) -> Texture:
        checkpoint()
        match offscreen.recipe:
            case DisplayList() as made:
                held = self._wanted(made)
                output = self._allocate(made.rect, made.planes, made.pixel_words)
                self._run(made, held, output)
            case Chain() as chain:
                output = self._filter(chain)
            case Shrunk() as shrunk:
                output = self._allocate(offscreen.rect, offscreen.planes)
                self._shrink(shrunk, offscreen.rect, output)
            case Rastered(gates, fragments):
                depths = self._in_memory(fragments) if fragments else None
                output = self._device.upload(self._rasterise(gates, depths))
        return output

    def _filter(self, chain: Chain) -> Texture:
        nothing = self._device.upload(NOTHING)
        last, *others = list(map(self._offscreen, chain.inputs)) or [nothing]
        for each in chain.filters:
            result = last if each.in_place else self._allocate(each.rect, each.planes)
            inputs, config = [nothing, last, *others], {"params": each.params}
            self._device.run(Dispatch(each.kernel, each.rect, result, inputs, config, each.table))
            last = result
        return last

    def _shrink(self, shrunk: Shrunk, rect: Rect, output: Texture) -> None:
        source, block, endless = shrunk
        nothing, config = self._device.upload(NOTHING), {"params": (*block, endless, 0)}
        sides = (max(_SHRINK_SIDE // side, 1) for side in block)
        parts = list(parts_of(blocks := in_blocks(source.rect, *block), *sides))
        for part, pixels in zip(parts, self._in_parts(source, parts, block), strict=True):
            with_rim = as_rect(np.where(np.equal(part, blocks), rect, part))
            self._device.run(Dispatch("shrink", with_rim, output, [nothing, pixels], config))

    def _in_parts(self, source: Offscreen, parts: list[Rect], block: tuple[int, int]) -> Iterator[Texture]:
        """If nothing else reads it, it is never whole in memory."""
        made = source.recipe
        if not isinstance(made, DisplayList) or self._readers[source] != 1 or source in self._made:
            yield from repeat(self._offscreen(source), len(parts))
            return
        held = self._wanted(made)
        for part in parts:
            rect = overlap(of_blocks(part, *block), source.rect)
            assert rect
            pixels = self._allocate(rect, made.planes)
            self._run(made._replace(rect=rect), held, pixels)
            yield pixels

    def _in_memory(self, offscreen: Offscreen) -> Texels:
        made, texels = offscreen.recipe, Texels.empty(offscreen.rect)
        assert isinstance(made, DisplayList)
        with self._device.writing(texels, texels.rect) as output:
            self._run(made, self._wanted(made), output)
        return texels

    def _allocate(self, rect: Rect, planes: int, pixel_words: int = 1) -> Texture:
        if 4 * area_of(rect) * planes * pixel_words > self._room:
            raise OutOfRoom
        return self._device.allocate(rect, planes, pixel_words)


def _placeholder(source: TextureSource) -> Texels:
    return _UNLOADED.get(source.kind, NOTHING) if isinstance(source, Bitmap) else NOTHING


def _bytes_of(texture: Texture) -> int:
    return 4 * int(texture.header.plane * texture.header.planes)
