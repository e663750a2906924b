"""The images that workloads are made of: generated ones, or any folders of photographs and cut-outs."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks.processes import photograph

_COUNT = 24


class Artwork:
    """Each method writes its files into `folder` once, and returns their paths."""

    def __init__(
        self, folder: Path, seed: int, photos: Path | None = None, cutouts: Path | None = None
    ) -> None:
        self._folder, self._random = folder, np.random.default_rng(seed)
        self._photos, self._cutouts = (_images_in(given) for given in (photos, cutouts))

    def photos(self, width: int, height: int, count: int = _COUNT) -> list[Path]:
        paths = [self._folder / f"photo-{width}x{height}-{n}.jpg" for n in range(count)]
        for n, path in enumerate(paths):
            if not path.exists():
                self._photo(n, width, height).save(path, quality=90)
        return paths

    def cutouts(self, side: int, count: int = _COUNT) -> list[Path]:
        paths = [self._folder / f"cutout-{side}-{n}.png" for n in range(count)]
        for n, path in enumerate(paths):
            if not path.exists():
                self._cutout(n, side).save(path)
        return paths

    def masks(self, width: int, height: int) -> list[Path]:
        """White, with the alpha of a cut-out."""
        paths = [self._folder / f"mask-{width}x{height}-{n}.png" for n in range(8)]
        for n, path in enumerate(paths):
            mask = Image.new("RGBA", (width, height), "white")
            mask.putalpha(self._cutout(n, max(width, height)).getchannel("A").resize((width, height)))
            mask.save(path)
        return paths

    def depth_maps(self, width: int, height: int, count: int) -> list[Path]:
        paths = [self._folder / f"depth-{width}x{height}-{n}.png" for n in range(count)]
        for path in paths:
            hills = Image.fromarray(self._random.random((5, 7), np.float32)).resize(
                (width, height), Image.Resampling.BICUBIC
            )
            Image.fromarray((np.asarray(hills).clip(0, 1) * 65535).astype(np.uint16)).save(path)
        return paths

    def _photo(self, n: int, width: int, height: int) -> Image.Image:
        if not self._photos:
            return photograph(width, height, self._random)
        return ImageOps.fit(Image.open(self._photos[n % len(self._photos)]).convert("RGB"), (width, height))

    def _cutout(self, n: int, side: int) -> Image.Image:
        if self._cutouts:
            chosen = self._cutouts[n * 7 % len(self._cutouts)]
            return ImageOps.pad(Image.open(chosen).convert("RGBA"), (side, side))
        y, x = (np.mgrid[:side, :side] + 0.5) / side - 0.5
        angle = np.arctan2(y, x)
        lobes = (
            self._random.uniform(0.01, 0.04) * np.sin(n * angle + self._random.uniform(0, 7))
            for n in (2, 3, 5, 9)
        )
        image = photograph(side, side, self._random)
        image.putalpha(
            Image.fromarray(np.uint8(((0.38 + sum(lobes) - np.hypot(x, y)) * side / 2).clip(0, 1) * 255))
        )
        return image


def _images_in(folder: Path | None) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in (".png", ".jpg")) if folder else []
