"""A Gaussian blur that costs about the same at any width.

A wide one is done on a copy shrunk by whole blocks, and magnified again as it is drawn. Shrinking and magnifying
blur a little themselves, so the Gaussian between them is that much narrower.
"""

from math import ceil, exp, sqrt

from compositor.render.display_list.builder import Node
from compositor.render.display_list.draws import Draw, Graphic
from compositor.render.display_list.lists import Filter, Offscreen, Shrunk, filtered
from compositor.render.effects.borders import spread
from compositor.render.layout.geometry import Floats, Point, as_matrix
from compositor.util.rects import Rect, grown, in_blocks, overlap

# The least sigma, in shrunk pixels, at which the blocks do not show.
_SHRUNK_SIGMA = 3.2
_LARGEST_BLOCK = 128
_SIGMAS = 3.7
_LEAST_SIGMA = 0.2


def blurred(node: Node, below: Graphic, rect: Rect) -> Draw | None:
    sigma = sigma_of(node, node.layer.blur, "blur")

    def softened(source: Offscreen, within: Rect, endless: bool) -> Draw | None:
        offscreen, to_output = blur(source, sigma, within, endless=endless)
        return node.showing(offscreen, within, to_output)

    return spread(node, below, rect, (reach_of(sigma[0]), reach_of(sigma[1])), softened)


def margin_of(node: Node) -> float:
    return max(map(reach_of, sigma_of(node, node.layer.blur, "blur")))


def sigma_of(node: Node, given: float, field: str) -> Point:
    node.check_reach(given * max(node.zoom), field)
    return given * node.zoom[0], given * node.zoom[1]


def reach_of(sigma: float) -> float:
    return _SIGMAS * sigma + 4 * block_of(sigma) - 2


def needed_for(rect: Rect, sigma: Point) -> Rect:
    return grown(rect, *map(reach_of, sigma))


def blur(
    source: Offscreen, sigma: Point, rect: Rect, planes: int = 4, endless: bool = False
) -> tuple[Offscreen, Floats | None]:
    """It is right within `rect`. If it is shrunk, the map from its pixels to those of the source comes with it.

    The edge pixels of an `endless` source go on beyond it.
    """
    block = block_of(sigma[0]), block_of(sigma[1])
    # Down first, which reads whole rows and leaves little to be gathered across.
    for step in (1, block[1]), (block[0], 1):
        if step != (1, 1):
            # One more block on each side holds nothing but the edge.
            blocks = grown(in_blocks(source.rect, *step), *(endless and side > 1 for side in step))
            source = Offscreen(blocks, planes, Shrunk(source, step, endless))
    wanted, part, filters = grown(in_blocks(rect, *block), 2), source.rect, []
    narrow = [_shrunk_sigma(along, side) for along, side in zip(sigma, block, strict=True)]
    reach = [ceil(_SIGMAS * along) if along > _LEAST_SIGMA else 0 for along in narrow]
    if endless:
        filters.append(Filter("repeat_edges", part := grown(wanted, *reach), planes))
    for axis, (x, y) in enumerate(((1, 0), (0, 1))):
        spread = grown(part, max(reach[axis] * x, 1), max(reach[axis] * y, 1))
        part = grown(overlap(spread, grown(wanted, 0, reach[1] * x)) or wanted, 1)
        filters.append(
            Filter(
                "convolve",
                part,
                planes,
                (x, y, reach[axis], exp(-0.5 / max(narrow[axis], _LEAST_SIGMA) ** 2)),
            )
        )
    return filtered([source], filters), None if block == (1, 1) else as_matrix((*block, 0, 0))


def block_of(sigma: float) -> int:
    return max(1, min(int(sigma / _SHRUNK_SIGMA), _LARGEST_BLOCK))


def _shrunk_sigma(sigma: float, block: int) -> float:
    return sigma if block == 1 else sqrt(sigma**2 - (block**2 - 1) / 12 - block**2 / 6) / block
