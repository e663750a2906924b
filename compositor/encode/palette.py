"""A GIF's palette. It is kept for as long as it serves, since a colour that changes its stand-in flickers.

Colours are words: red in the lowest byte, and the highest passed over.
"""

from mmap import mmap

import numpy as np
from numpy.typing import NDArray

from compositor.util.morphology import Mask
from compositor.util.pixels import Pixels

Words = NDArray[np.uint32]
Floats = NDArray[np.float32]

CLEAR = 0
"""The index that no colour has."""
DEFAULT_QUALITY = 80
_MOST_COLORS, _FEWEST_COLORS = 255, 32
_MOST_POINTS, _SAMPLE = 4096, 2048
_ALL_BITS, _SIX_BITS, _HALF_A_STEP = np.uint32(0xFFFFFF), np.uint32(0xFCFCFC), np.uint32(0x020202)
_FAR = 48**2  # Errors are squared distances.
_MOST_MULTIPLICATIONS = 1 << 18  # Past this, OpenBLAS wakes threads of its own.


class Palette:
    def __init__(self, quality: int) -> None:
        self._quality = quality
        self._indices = np.frombuffer(mmap(-1, 1 << 24), np.uint8)
        """By colour, filled as they are met. Few pages are touched, while `np.zeros` would clear them all."""
        self._met: list[Words] = []
        self._mask, self._error, self._farthest, self._dithers = _ALL_BITS, 0.0, 0.0, False
        self.words: Words = np.zeros(1, np.uint32)
        """By index."""

    def indices_of(self, words: Words, wanted: Mask, corner: tuple[int, int]) -> Pixels:
        """Of the `wanted` among H×W colours, which lie at that (left, top). It renews itself if it does not serve."""
        indices, farthest = self._looked_up(words, wanted)
        if farthest > self._farthest or self._has_worsened(words, wanted, indices):
            self._renew(words, wanted)
            indices, _ = self._looked_up(words, wanted)
        if self._dithers:
            self._dither(words, wanted, corner, indices)
        return indices

    def _has_worsened(self, words: Words, wanted: Mask, indices: Pixels) -> bool:
        if not self._farthest:
            return False
        step = _stride(words.size)
        some = np.flatnonzero(wanted.flat[::step]) * step
        errors = _errors(words.flat[some], self.words.take(indices.take(some)))
        return len(some) > _FEWEST_COLORS and bool(errors.mean() > 1.5 * self._error + 2)

    def _renew(self, words: Words, wanted: Mask) -> None:
        for keys in self._met:
            self._indices[keys] = CLEAR
        colors, counts = _counted(words[wanted] & _ALL_BITS)
        self._met, self._mask, self._error, self._farthest, self._dithers = [], _ALL_BITS, 0, 0, False
        if len(colors) <= (_MOST_COLORS if self._quality == 100 else _FEWEST_COLORS):
            self.words, self._met = np.append(np.uint32(0), colors), [colors]
            self._indices[colors] = np.arange(1, len(self.words))
            return
        if is_rich := len(colors) > _MOST_POINTS:
            self._mask = _SIX_BITS
            colors, counts = _thinned(colors, counts)
        # Fewer colours make a smaller file, and grain hides their errors. A picture with few has been through this
        # before, and spends most of them on that grain; a rich one needs all that it can get.
        grain = _grain(words)
        loss = max((DEFAULT_QUALITY if is_rich else 100) - self._quality, 0) / 20
        self.words = np.insert(_clustered(colors, counts, min(8 + 4 * grain, 70) * loss), CLEAR, 0)
        self._farthest = max(_FAR, 1.5 * self._meet(np.unique(colors & self._mask)))
        errors = _errors(colors, self.words.take(self._indices.take(colors & self._mask)))
        self._error = float(np.average(errors, weights=counts))
        self._dithers = is_rich and not loss and self._error > grain

    def _meet(self, keys: Words) -> float:
        """Finds their nearest colours, and gives the greatest error."""
        middles = keys | (_ALL_BITS ^ self._mask) & _HALF_A_STEP
        nearest = 1 + _nearest(_points(middles), _points(self.words[1:]))
        self._indices[keys] = nearest
        self._met.append(keys)
        return float(_errors(middles, self.words.take(nearest)).max())

    def _looked_up(self, words: Words, wanted: Mask) -> tuple[Pixels, float]:
        """With the greatest error among the colours that it had not met."""
        keys = np.bitwise_and(words, self._mask, dtype=np.intp)
        indices = self._indices.take(keys)
        if not len(unmet := np.flatnonzero((indices == CLEAR) & wanted)):
            return indices, 0
        if not self._farthest:  # It holds exact colours only.
            return indices, np.inf
        new = keys.take(unmet)
        farthest = self._meet(_counted(new.astype(np.uint32))[0])
        indices.put(unmet, self._indices.take(new))
        return indices, farthest

    def _dither(self, words: Words, wanted: Mask, corner: tuple[int, int], indices: Pixels) -> None:
        """Every other pixel makes up for the error of its nearest colour. A fixed pattern does not crawl."""
        for row in 0, 1:
            squares = np.s_[row::2, (row + sum(corner)) % 2 :: 2]
            own, given = (
                words[squares].copy().view(np.uint8),
                self.words.take(indices[squares]).view(np.uint8),
            )
            beyond = (2 * own.astype(np.int16) - given).clip(0, 255).astype(np.uint8).view(np.uint32)
            indices[squares], _ = self._looked_up(beyond, wanted[squares])


def _clustered(colors: Words, counts: NDArray[np.intp], allowed: float) -> Words:
    """Splits the groups with the most error at their means, until the mean error is within `allowed`."""
    points, groups, count = _points(colors), np.zeros(len(colors), np.intp), 1
    weights = counts**0.7  # So that a small thing of another colour is not outvoted.
    while True:
        means = _means(points, weights, groups, count)
        offsets = points - means[groups]
        squares = offsets**2
        spreads = np.stack([np.bincount(groups, weights * square, count) for square in squares.T], 1)
        losses = spreads.sum(1)
        if count == _MOST_COLORS or (count >= _FEWEST_COLORS and losses.sum() <= allowed * weights.sum()):
            break
        worst = losses.argsort()[::-1][: min(count if count < 8 else count // 3, _MOST_COLORS - count)]
        halves = np.arange(count)
        halves[worst] = count + np.arange(len(worst))
        upper = offsets[np.arange(len(points)), spreads.argmax(1)[groups]] > 0
        groups, count = np.where(upper, halves[groups], groups), count + len(worst)
    groups = _nearest(points, means)
    means = _means(points, counts, groups, count)
    # A flat colour stays exact.
    flat = counts > np.bincount(groups, counts)[groups] / 2
    means[groups[flat]] = points[flat]
    return np.unique(
        (means[np.unique(groups)] + 0.5).astype(np.uint32) @ np.array([1, 1 << 8, 1 << 16], np.uint32)
    )


def _means(points: Floats, weights: NDArray[np.number], groups: NDArray[np.intp], count: int) -> Floats:
    sums = np.stack([np.bincount(groups, weights * plane, count) for plane in points.T], 1)
    return (sums / np.maximum(np.bincount(groups, weights, count), 1e-9)[:, None]).astype(np.float32)


def _nearest(points: Floats, centres: Floats) -> NDArray[np.intp]:
    halved, step = (centres**2).sum(1) / 2, _MOST_MULTIPLICATIONS // centres.size
    return np.concatenate(
        [(points[at : at + step] @ centres.T - halved).argmax(1) for at in range(0, len(points), step)]
    )


def _thinned(colors: Words, counts: NDArray[np.intp]) -> tuple[Words, NDArray[np.intp]]:
    """The commonest colour of each cell stands for it, in as fine a grid as leaves few enough."""
    for mask in 0xFCFCFC, 0xF8F8F8, 0xF0F0F0:
        order = ((colors & mask).astype(np.int64) << 32 | counts).argsort()
        lasts = np.flatnonzero(np.diff(colors[order] & mask, append=1))
        colors, counts = colors[order[lasts]], np.diff(counts[order].cumsum()[lasts], prepend=0)
        if len(colors) <= 2 * _MOST_POINTS:
            break
    return colors, counts


def _grain(words: Words) -> float:
    """How much neighbours usually differ."""
    step = _stride(words.size)
    return (
        float(np.quantile(_errors(words.flat[:-1:step], words.flat[1::step]), 0.6)) if words.size > 1 else 0
    )


def _counted(words: Words) -> tuple[Words, NDArray[np.intp]]:
    return np.unique(words, return_counts=True)


def _stride(count: int) -> int:
    return count // _SAMPLE | 1


def _points(words: Words) -> Floats:
    return np.ascontiguousarray(words)[:, None].view(np.uint8)[:, :3].astype(np.float32)


def _errors(some: Words, others: Words) -> Floats:
    apart = _points(some) - _points(others)
    return np.asarray(np.einsum("nc,nc->n", apart, apart))
