"""Gives a cut-out its soft edge, with no fringe.

A pixel on the outline is a mix of the background and a purer colour close by. Its share of that colour is its alpha,
and it takes the colour too. Where the edge is soft, as in fur, that colour is a mix in turn: the outline is followed
inwards for as long as it keeps getting purer.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.assets.cutouts.background import Background
from compositor.util.morphology import Mask, grown
from compositor.util.pixels import Pixels

Places = NDArray[np.intp]
"""Of pixels, counted along the rows."""
Floats = NDArray[np.float32]

_SHARP_PIXELS, _SOFTEST_PIXELS = 2, 20
_SIDE_FOR_A_WIDER_OUTLINE = 1500
# The share below which a pixel is surely a mix. On white or grey, a product's own shading looks much like one.
_MIXED, _MIXED_ON_A_SCREEN = 0.5, 0.95
_LEAST_SATURATION_OF_A_SCREEN = 96
# JPEG keeps lightness sharp and smears colour, so lightness is trusted more.
_TO_OPPONENTS = np.array([[0.299, 0.587, 0.114], [-0.06, -0.115, 0.175], [0.175, -0.147, -0.028]], np.float32)
_NEIGHBOURS = np.mgrid[-1:2, -1:2].reshape(2, -1, 1)
_NEARBY = np.concatenate([_NEIGHBOURS, 2 * np.delete(_NEIGHBOURS, 4, 1)], 1)
_ITSELF = 4
_REMOTENESS = 1.5 * np.hypot(*_NEARBY, dtype=np.float32)


class _Picture(NamedTuple):
    pixels: Pixels
    background: Background

    def around(self, places: Places, offsets: NDArray[np.intp]) -> Places:
        height, width, _ = self.pixels.shape
        rows, columns = np.divmod(places, width)
        return np.asarray(
            (rows + offsets[0]).clip(0, height - 1) * width + (columns + offsets[1]).clip(0, width - 1)
        )

    def at(self, places: Places) -> Pixels:
        return self.pixels.view(np.uint32).take(places)[..., None].view(np.uint8)

    def behind(self, places: Places) -> Floats:
        colors = np.broadcast_to(self.background.colors, (3, *self.pixels.shape[:2]))
        return colors[:, *np.divmod(places, self.pixels.shape[1])].T.astype(np.float32)


def unmix_outline(
    pixels: Pixels, background: Background, clear: Mask, like: Mask, distances: Pixels, result: Pixels
) -> None:
    """Writes into `result`. `like` marks what has the background's colour, and `distances` how far all is from it."""
    picture, step = _Picture(pixels, background), 1 + max(pixels.shape) // _SIDE_FOR_A_WIDER_OUTLINE
    saturation = int(np.ptp(background.colors[:, 0, 0]))
    is_screen = saturation >= _LEAST_SATURATION_OF_A_SCREEN
    # What is nearer than this to a green or blue screen is a veil, even if nothing purer is in reach.
    veil = saturation // 3 if is_screen and not background.is_exact else 0
    seen = grown(clear, 1)
    front, rings = np.flatnonzero(seen & ~clear), list[tuple[Places, Places, Mask]]()
    while len(front) and len(rings) < _SOFTEST_PIXELS * step:
        purer, shares = _purer(picture, front, step)
        mixed = (shares < (_MIXED_ON_A_SCREEN if is_screen else _MIXED)) | (distances.take(front) < veil)
        rings.append((front, purer, mixed))
        leads = front[mixed | (len(rings) < _SHARP_PIXELS * step)]
        onward = picture.around(leads, _NEIGHBOURS)
        goes_on = (distances.take(onward) > distances.take(leads)) | (distances.take(onward) < veil)
        goes_on |= like.take(onward) & like.take(
            leads
        )  # Into the gaps that are too narrow to have been cleared.
        front, _ = np.unique_counts(onward[goes_on & ~seen.take(onward)])
        seen.put(front, True)
    if not rings:
        return
    places, purer, mixed = (np.concatenate(parts) for parts in zip(*rings, strict=True))
    order = places.argsort()
    places, purer, mixed = places[order], purer[order], mixed[order]
    for _ in range(5):  # Each round doubles the length of the chains that are followed.
        index = np.searchsorted(places, purer).clip(max=len(places) - 1)
        purer = np.where((places[index] == purer) & mixed[index], purer[index], purer)
    result.reshape(-1, 4)[places] = _unmixed(
        picture, places, purer, ((distances.take(purer) + 1.0) / (veil + 1)).clip(0, 1)
    )
    if is_screen:
        _remove_spill(picture, np.flatnonzero(grown(seen, 2 * step) & ~clear), step, result)


def _remove_spill(picture: _Picture, places: Places, step: int, result: Pixels) -> None:
    """Leaves each no more of the screen's hue than the subject has a little farther in."""
    screen = picture.background.colors[:, 0, 0].astype(np.float32)
    tint, measure = screen - screen @ _TO_OPPONENTS[0], screen - screen.mean()
    measure /= measure @ tint
    inside = (picture.at(picture.around(places, _NEIGHBOURS * 4 * step))[..., :3] @ measure).min(0)
    colors = result.reshape(-1, 4)[places, :3]
    spill = np.maximum(colors @ measure - np.maximum(inside, 0), 0)
    result.reshape(-1, 4)[places, :3] = (colors - spill[:, None] * tint + 0.5).clip(0, 255)


def _purer(picture: _Picture, places: Places, step: int) -> tuple[Places, Floats]:
    """For each, the pixel nearby that is farthest from the background and that it is a mix of; and its share."""
    nearby, behind = picture.around(places, _NEARBY * step), _TO_OPPONENTS @ picture.behind(places).T
    planes = np.moveaxis(picture.at(nearby), 2, 1)[:, :3].astype(np.float32, order="C")
    others = _TO_OPPONENTS @ planes - behind
    own = others[_ITSELF]
    squares, overlaps = np.einsum("kcn,kcn->kn", others, others) + 1e-3, np.einsum("kcn,cn->kn", others, own)
    shares = (overlaps / squares).clip(0, 1)
    misses = np.sqrt(np.maximum(squares[_ITSELF] - shares * (2 * overlaps - shares * squares), 0))
    best = (np.sqrt(squares) - 2 * misses - _REMOTENESS).argmax(0), np.arange(len(places))
    return nearby[best], shares[best]


def _unmixed(picture: _Picture, places: Places, purest: Places, solidity: NDArray[np.floating]) -> Pixels:
    own, behind = picture.at(places), picture.behind(places)
    mixed, pure = own[:, :3] - behind, picture.at(purest)[:, :3] - behind
    along = pure @ _TO_OPPONENTS.T
    shares = (((mixed @ _TO_OPPONENTS.T) * along).sum(1) / ((along**2).sum(1) + 1e-3)).clip(0, 1)[:, None]
    # Stretched a little, so that noise leaves neither a veil outside nor one inside.
    alpha = np.where((purest == places)[:, None], 1, shares * 1.15 - 0.07).clip(0, 1)
    colors = behind + pure + (mixed - shares * pure) * alpha**2
    return np.asarray(
        np.concatenate([colors.clip(0, 255), alpha * own[:, 3:] * solidity[:, None] ** 2], 1) + 0.5, np.uint8
    )
