"""A Gaussian blur that costs about the same at any width.

A wide one is done on a copy shrunk by whole blocks, and magnified again as it is drawn. Shrinking and magnifying
blur a little themselves, so the Gaussian between them is that much narrower.
"""

from math import ceil, exp, sqrt

from compositor.plan.geometry import Matrix, Point, Rect, grown, overlap
from compositor.plan.nodes import Node
from compositor.plan.sheets import surface_of
from compositor.plan.sprite import Picture, Sprite, moving
from compositor.plan.stage import Stage
from compositor.plan.steps import Program, Surface

# The least sigma, in shrunk pixels, at which the blocks do not show.
_SHRUNK_SIGMA = 3.2
_LARGEST_BLOCK = 128
_SIGMAS = 3.7
_LEAST_SIGMA = 0.2


def blurred(stage: Stage, node: Node, below: Picture, rect: Rect) -> list[Sprite]:
    sigma = sigma_of(stage, node, node.layer.blur, "blur")
    surface = surface_of(stage, below(needed_for(rect, sigma)))
    return moving(*blur(stage, surface, sigma, rect), rect, node) if surface else []


def sigma_of(stage: Stage, node: Node, given: float, field: str) -> Point:
    stage.check_reach(given * max(node.zoom), node, field)
    return given * node.zoom[0], given * node.zoom[1]


def needed_for(rect: Rect, sigma: Point) -> Rect:
    return grown(rect, *(_SIGMAS * along + 3 * block_of(along) - 2 for along in sigma))


def blur(stage: Stage, surface: Surface, sigma: Point, rect: Rect) -> tuple[Surface, Matrix]:
    """The blurred surface, right within `rect`, and the map from its pixels to those of the one given."""
    across, down = block = block_of(sigma[0]), block_of(sigma[1])
    if block != (1, 1):
        inputs, small = {"paint": surface}, shrunk(surface.rect, block)
        surface = stage.computed(
            small, "rgba16float", Program("blur", "shrink"), inputs, {"extra": block}, across * down
        )
    wanted = grown(shrunk(rect, block), 1)
    narrow = [_shrunk_sigma(along, side) for along, side in zip(sigma, block, strict=True)]
    reach = [ceil(_SIGMAS * along) if along > _LEAST_SIGMA else 0 for along in narrow]
    for axis, direction in enumerate(((1, 0), (0, 1))):
        spread = grown(surface.rect, *(reach[axis] * step for step in direction))
        if reach[axis] and (part := overlap(spread, grown(wanted, 0, reach[1] * direction[0]))):
            params = {"extra": (*direction, reach[axis], exp(-0.5 / narrow[axis] ** 2))}
            surface = stage.computed(
                part,
                "rgba16float",
                Program("blur", "convolve"),
                {"paint": surface},
                params,
                2 * reach[axis] + 1,
            )
    return surface, (across, 0, 0, 0, down, 0, 0, 0, 1)


def block_of(sigma: float) -> int:
    return max(1, min(int(sigma / _SHRUNK_SIGMA), _LARGEST_BLOCK))


def shrunk(rect: Rect, block: tuple[int, int]) -> Rect:
    return rect[0] // block[0], rect[1] // block[1], -(-rect[2] // block[0]), -(-rect[3] // block[1])


def _shrunk_sigma(sigma: float, block: int) -> float:
    return sigma if block == 1 else sqrt(sigma**2 - (block**2 - 1) / 12 - block**2 / 6) / block
