"""What a picture's border tells of its background."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compositor.devices.cpu.filters import as_texels, run_filter
from compositor.devices.protocol import Texels
from compositor.util.morphology import Window
from compositor.util.pixels import Pixels

_ALIKE = 24  # Levels within which a border pixel is taken for the background, and not for the subject.
_LEAST_TOLERANCE = 3
_TINT = 4  # Levels by which more light may raise one channel over another.
_LEAST_SHARE = 0.4
_MOST_FITTED = 500
_LEAST_SATURATION_OF_A_SCREEN = 96


class Background(NamedTuple):
    colors: Pixels
    """H×W×4, since a studio's light is seldom even; or 1×W×4 if it is. Alpha means nothing."""
    tolerance: int
    """The levels by which its noise strays from that."""
    is_exact: bool = False
    """The tolerance was asked for, and not measured."""

    @property
    def saturation(self) -> int:
        return int(np.ptp(self.colors[0, 0, :3]))

    @property
    def is_screen(self) -> bool:
        """Green, blue or the like, as no subject is."""
        return self.saturation >= _LEAST_SATURATION_OF_A_SCREEN

    def within(self, window: Window) -> "Background":
        rows, columns = window
        colors = self.colors[rows if len(self.colors) > 1 else slice(None), columns]
        return self._replace(colors=np.ascontiguousarray(colors))

    def lit(self, pixels: Pixels, most: int) -> "Background":
        """Brightened to match the pixels that are lighter and have its tint, by so many levels at most."""
        red, green, blue = np.moveaxis(pixels[..., :3].astype(np.int16) - self.colors[..., :3], -1, 0)
        same_tint = np.maximum(abs(red - green), abs(blue - green)) <= _TINT
        lit = self.colors + (green.clip(0, most) * same_tint)[..., None]
        return self._replace(colors=lit.clip(0, 255).astype(np.uint8))

    def contrast(self, pixels: Pixels) -> tuple[Pixels, NDArray[np.int32]]:
        """Each pixel's distance from it, and the whole words of `key_contrast`."""
        picture = as_texels(np.ascontiguousarray(pixels))
        words = Texels.empty(picture.rect)
        run_filter("key_contrast", words.rect, words, picture, as_texels(self.colors))
        return words.words[0].astype(np.uint8), words.words[0].view(np.int32)


def border_of(shape: tuple[int, ...]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows and columns of the outermost pixels."""
    down, across = np.arange(shape[0]), np.arange(shape[1])
    rows = np.concatenate([across * 0, across * 0 + down[-1], down, down])
    return rows, np.concatenate([across, across, down * 0, down * 0 + across[-1]])


def background_of(pixels: Pixels, color: tuple[int, int, int] | None = None) -> Background | None:
    """Of that colour, or else of the border's. None if too little of the border has one colour."""
    height, width, _ = pixels.shape
    rows, columns = border_of(pixels.shape)
    solid = pixels[rows, columns, 3] > 127
    rows, columns = rows[solid], columns[solid]
    border = pixels[rows, columns, :3].astype(np.float32)
    if color is None and solid.mean() < _LEAST_SHARE:
        return None
    plain = np.asarray(color or _commonest(border), np.float32)
    errors = _farthest(border - plain)
    colors = np.tile(np.append(plain.round(), 0).astype(np.uint8), (1, width, 1))

    alike = errors[errors < _ALIKE]
    if len(alike) >= _LEAST_SHARE * len(solid) and np.quantile(alike, 0.75) > 2:
        x, y = np.linspace(-1, 1, width, dtype=np.float32), np.linspace(-1, 1, height, dtype=np.float32)
        across, down = x[columns], y[rows]
        terms = np.stack([across**0, across, across**2, down, down**2, across * down], 1)
        # The first fits take in more of a gradient, and the last leave out a pale subject.
        for turn in range(8):
            fits = np.flatnonzero(errors < (_ALIKE if turn < 3 else _reach(errors)))
            fits = fits[:: 1 + len(fits) // _MOST_FITTED]
            weights = np.linalg.lstsq(terms[fits], border[fits], rcond=0.01)[0].astype(np.float32)
            errors = _farthest(border - terms @ weights)
        colors = np.zeros(pixels.shape, np.uint8)
        for channel, (a, b, c, d, e, f) in enumerate(weights.T):
            plane = np.add.outer(e * y, d + f * x)
            plane *= y[:, None]
            plane += a + 0.5 + b * x + c * x * x
            colors[..., channel] = plane.clip(0, 255, out=plane)

    alike = errors[errors < _ALIKE]
    if len(alike) < _LEAST_SHARE * len(solid):
        return Background(colors, _ALIKE) if color else None
    return Background(colors, _LEAST_TOLERANCE + int(2 * np.quantile(alike[alike < _reach(errors)], 0.75)))


def _reach(errors: NDArray[np.float32]) -> float:
    """Of the background's own noise. Beyond it lies a subject that meets the border."""
    return min(_ALIKE, 2 + 3 * float(np.median(errors[errors < _ALIKE])))


def _farthest(differences: NDArray[np.float32]) -> NDArray[np.float32]:
    """Of the three channels. NumPy's own `max` is slow along so short an axis."""
    red, green, blue = np.moveaxis(abs(differences), -1, 0)
    return np.asarray(np.maximum(np.maximum(red, green), blue))


def _commonest(colors: NDArray[np.float32]) -> NDArray[np.float32]:
    some = colors[:: 1 + len(colors) // 100]
    alike = _farthest(some[:, None] - some) < _ALIKE / 2
    return np.asarray(np.median(some[alike[alike.sum(1).argmax()]], 0))
