"""Gives a cut-out its soft edge, with no fringe.

A pixel on the outline is a mix of the background and a purer colour close by. Its share of that colour is its alpha,
and it takes the colour too. Where the edge is soft, as in fur, that colour is a mix in turn: the outline is followed
inwards for as long as it keeps getting purer.
"""

import numpy as np
from numpy.typing import NDArray

from compositor.assets.cutouts.background import Background
from compositor.devices.cpu.filters import as_texels, run_filter
from compositor.devices.protocol import Texels
from compositor.util.morphology import Mask, grown
from compositor.util.pixels import Pixels

Places = NDArray[np.intp]
"""Of pixels, counted along the rows."""

_SHARP_PIXELS, _SOFTEST_PIXELS = 2, 20
_SIDE_FOR_A_WIDER_OUTLINE = 1500
# The share below which a pixel is surely a mix. On white or grey, a product's own shading looks much like one.
_MIXED, _MIXED_ON_A_SCREEN = 0.5, 0.95
_ONE_EACH_WAY = np.arange(-1, 2)[:, None]


def unmix_outline(
    pixels: Pixels, background: Background, clear: Mask, like: Mask, distances: Pixels, result: Pixels
) -> None:
    """Writes into `result`. `like` marks what has the background's colour, and `distances` how far all is from it."""
    inputs, step = (
        (as_texels(pixels), as_texels(background.colors)),
        1 + max(pixels.shape) // _SIDE_FOR_A_WIDER_OUTLINE,
    )
    is_screen = background.is_screen
    # What is nearer than this to a green or blue screen is a veil, even if nothing purer is in reach.
    veil = background.saturation // 3 if is_screen and not background.is_exact else 0

    def run(kernel: str, output: Texels, *rows: NDArray[np.integer]) -> None:
        chosen = as_texels(np.array(rows, np.uint32))
        run_filter(kernel, (0, 0, len(rows[0]), 1), output, *inputs, chosen, params=(step,))

    seen = grown(clear, 1)
    front, rings = np.flatnonzero(seen & ~clear), list[tuple[Places, Places, Mask]]()
    while len(front) and len(rings) < _SOFTEST_PIXELS * step:
        run("key_purer", found := Texels.empty((0, 0, len(front), 2)), front)
        purer, shares = found.words[0, 0].astype(np.intp), found.words[0, 1].view(np.float32)
        mixed = (shares < (_MIXED_ON_A_SCREEN if is_screen else _MIXED)) | (distances.take(front) < veil)
        rings.append((front, purer, mixed))
        leads = front[mixed | (len(rings) < _SHARP_PIXELS * step)]
        onward = _around(leads, *clear.shape)
        ahead = distances.take(onward)
        # It also goes into the gaps that are too narrow to have been cleared.
        goes_on = (ahead > distances.take(leads)) | (ahead < veil) | (like.take(onward) & like.take(leads))
        front, _ = np.unique_counts(onward[goes_on & ~seen.take(onward)])
        seen.put(front, True)
    if not rings:
        return
    places, purest = _followed(*map(np.concatenate, zip(*rings, strict=True)))
    solidity = np.minimum((distances.take(purest) + np.float32(1)) / (veil + 1), 1)
    run("key_unmix", as_texels(result), places, purest, solidity.view(np.uint32))
    if is_screen:
        run("key_despill", as_texels(result), np.flatnonzero(grown(seen, 2 * step) & ~clear))


def _around(places: Places, height: int, width: int) -> Places:
    """3×3 for each."""
    rows, columns = np.divmod(places, width)
    starts = (rows + _ONE_EACH_WAY).clip(0, height - 1) * width
    return np.asarray(starts[:, None] + (columns + _ONE_EACH_WAY).clip(0, width - 1))


def _followed(places: Places, purer: Places, mixed: Mask) -> tuple[Places, Places]:
    """The places, each with the first along its chain of purer ones that is not itself a mix."""
    order = places.argsort(kind="stable")
    places, purer, mixed = places[order], purer[order], mixed[order]
    index = np.searchsorted(places, purer).clip(max=len(places) - 1)
    onward = np.where((places[index] == purer) & mixed[index], index, np.arange(len(places)))
    for _ in range(5):  # Each round doubles the length of the chains that are followed.
        onward = onward[onward]
    return places, purer[onward]
