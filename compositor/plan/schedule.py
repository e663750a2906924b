"""Puts the steps behind a surface into the order that they run in.

Depth first, so that a surface is made just before it is read, and its texture can soon serve again.
"""

from collections.abc import Iterator
from dataclasses import replace

from compositor.assets.bitmap import Bitmap
from compositor.plan.geometry import size_of
from compositor.plan.steps import Copy, Oversized, Pass, Surface

# A pass is cut in two rather than keep more than this waiting for it.
_WAITING_BYTES = 64 * 2**20


def schedule(result: Surface, max_side: int) -> list[Pass | Copy]:
    ordered: list[Pass | Copy] = []
    made: set[Surface] = set()

    def make(surface: Surface) -> None:
        if max(size_of(surface.rect)) > max_side:
            raise Oversized
        made.add(surface)
        for step in surface.steps:
            if isinstance(step, Pass):
                add_pass(step)
            else:
                ordered.append(step)

    def add_pass(step: Pass) -> None:
        first = waiting = 0
        for at, draw in enumerate(step.draws):
            for source in draw.sources:
                if isinstance(source, Surface) and source not in made:
                    if waiting > _WAITING_BYTES and at > first:
                        ordered.append(replace(step, draws=step.draws[first:at]))
                        step = Pass(step.target, step.draws, depth=step.depth)
                        first, waiting = at, 0
                    make(source)
                    waiting += source.nbytes * bool(source.steps)
        ordered.append(replace(step, draws=step.draws[first:]) if first else step)

    make(result)
    return ordered


def touched_by(step: Pass | Copy) -> Iterator[Surface | Bitmap]:
    yield step.target
    if isinstance(step, Copy):
        yield step.source
        return
    if step.depth:
        yield step.depth
    for draw in step.draws:
        yield from draw.sources
