"""Gathers the quads of neighbouring sprites into as few draws as their looks allow."""

from collections.abc import Sequence

import numpy as np

from compositor.plan.quads import Cut
from compositor.plan.sprite import Look, Sprite
from compositor.plan.stage import Edges, Stage
from compositor.plan.steps import Draw, Program

_NOTHING_MORE = Look({})


def draws_of(
    stage: Stage,
    sprites: Sequence[Sprite],
    part: Cut,
    program: Program,
    more: Look = _NOTHING_MORE,
    sampled: bool = False,
) -> list[Draw]:
    """`more` is what the pass adds to each sprite's own look."""
    if not len(part.owner):
        return []
    starts = [0, *(np.flatnonzero(part.owner[1:] != part.owner[:-1]) + 1).tolist()]
    owners = [sprites[at] for at in part.owner[starts].tolist()]
    starts.append(len(part.owner))
    draws, first = [], 0
    for end, sprite in enumerate(owners, 1):
        if end < len(owners) and _share_a_draw(sprite, owners[end]):
            continue
        look = sprite.look
        edges = Edges.SAMPLED if sampled and sprite.pixel else stage.edges
        switches = {"EDGES": edges, "LINEAR": stage.linear, **look.switches, **more.switches}
        draws.append(
            Draw(
                program._replace(switches=tuple(sorted(switches.items()))),
                part.quads[starts[first] : starts[end]],
                {**look.inputs, **more.inputs},
                {**look.params, **more.params},
                [
                    (owner.bitmap, starts[at + 1] - starts[at])
                    for at, owner in enumerate(owners[first:end], first)
                    if owner.bitmap
                ],
            )
        )
        first = end
    return draws


def _share_a_draw(one: Sprite, other: Sprite) -> bool:
    return one.look is other.look and (one.pixel is None) == (other.pixel is None)
