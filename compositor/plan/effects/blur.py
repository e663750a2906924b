"""A Gaussian blur that costs about the same at any width.

A wide one is done on a copy shrunk by whole blocks, and magnified again as it is drawn. Shrinking and magnifying
blur a little themselves, so the Gaussian between them is that much narrower.
"""

from math import ceil, sqrt

import numpy as np

from compositor.plan.geometry import Matrix, Point, Rect, grown, overlap
from compositor.plan.nodes import Node
from compositor.plan.sheets import surface_of
from compositor.plan.sprite import Picture, Sprite, moving
from compositor.plan.stage import Stage
from compositor.plan.steps import Program, Surface

# The least sigma, in shrunk pixels, at which the blocks do not show.
_SHRUNK_SIGMA = 2.5
_LARGEST_BLOCK = 128
_SIGMAS = 3.3


def blurred(stage: Stage, node: Node, below: Picture, rect: Rect) -> list[Sprite]:
    sigma = sigma_of(stage, node, node.layer.blur, "blur")
    surface = surface_of(stage, below(needed_for(rect, sigma)))
    return moving(*blur(stage, surface, sigma, rect), rect, node) if surface else []


def sigma_of(stage: Stage, node: Node, given: float, field: str) -> Point:
    stage.check_reach(given * max(node.zoom), node, field)
    return given * node.zoom[0], given * node.zoom[1]


def needed_for(rect: Rect, sigma: Point) -> Rect:
    return grown(rect, *(_SIGMAS * along + 3 * _block(along) - 2 for along in sigma))


def blur(stage: Stage, surface: Surface, sigma: Point, rect: Rect) -> tuple[Surface, Matrix]:
    """The blurred surface, right within `rect`, and the map from its pixels to those of the one given."""
    across, down = block = _block(sigma[0]), _block(sigma[1])
    if block != (1, 1):
        inputs, shrunk = {"paint": surface}, _shrunk(surface.rect, block)
        surface = stage.computed(
            shrunk, "rgba16float", Program("blur", "shrink"), inputs, {"extra": block}, across * down
        )
    wanted = grown(_shrunk(rect, block), 1)
    kernels = [_kernel(along, side) for along, side in zip(sigma, block, strict=True)]
    for direction, kernel, later in (((1, 0), kernels[0], len(kernels[1])), ((0, 1), kernels[1], 0)):
        spread = grown(surface.rect, *((len(kernel) - 1) * step for step in direction))
        if len(kernel) > 1 and (part := overlap(spread, grown(wanted, 0, later))):
            params = {"extra": direction, "weights": np.tile(kernel[:, None], 4)}
            surface = stage.computed(
                part, "rgba16float", Program("blur", "convolve"), {"paint": surface}, params, 2 * len(kernel)
            )
    return surface, (across, 0, 0, 0, down, 0, 0, 0, 1)


def _block(sigma: float) -> int:
    return max(1, min(int(sigma / _SHRUNK_SIGMA), _LARGEST_BLOCK))


def _shrunk(rect: Rect, block: tuple[int, int]) -> Rect:
    return rect[0] // block[0], rect[1] // block[1], -(-rect[2] // block[0]), -(-rect[3] // block[1])


def _kernel(sigma: float, block: int) -> np.ndarray[tuple[int], np.dtype[np.float64]]:
    """Weights from the middle outwards."""
    if block > 1:
        sigma = sqrt(sigma**2 - (block**2 - 1) / 12 - block**2 / 6) / block
    if sigma < 0.2:
        return np.ones(1)
    weights = np.exp(-0.5 * (np.arange(ceil(_SIGMAS * sigma) + 1) / sigma) ** 2)
    return weights / float(2 * weights.sum() - 1)
