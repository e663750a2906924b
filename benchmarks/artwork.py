"""The images that workloads are made of: generated ones, or any folders of photographs and cut-outs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from benchmarks.processes import photograph
from compositor import Compositor

_COUNT = 24


class Portrait(NamedTuple):
    name: str
    photo: Path
    map: Path
    """In 16 bits, with white far."""


class Artwork:
    """Each method writes its files into `folder` once, and returns their paths."""

    def __init__(
        self,
        folder: Path,
        seed: int,
        photos: Path | None = None,
        cutouts: Path | None = None,
        portraits: Sequence[Sequence[Path]] = (),
    ) -> None:
        self._folder, self._random = folder, np.random.default_rng(seed)
        self._portraits = portraits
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

    def mirrored(self, file: Path) -> list[Path]:
        image, paths = Image.open(file), [file.with_stem(f"{file.stem}-{n}") for n in range(3)]
        for way, path in zip(("FLIP_LEFT_RIGHT", "FLIP_TOP_BOTTOM", "ROTATE_180"), paths, strict=True):
            image.transpose(Image.Transpose[way]).save(path)
        return [file, *paths]

    def portraits(self, width: int, height: int) -> list[Portrait]:
        """Those that were given; or a subject before a wall, once as a phone sees it and once with fine detail."""
        found = []
        for name, photo, depths in self._given_portraits(width, height) or self._made_portraits(
            width, height
        ):
            found.append(
                each := Portrait(name, *(self._folder / f"{name}.{kind}" for kind in ("jpg", "png")))
            )
            photo.convert("RGB").save(each.photo, quality=90)
            Image.fromarray((depths.clip(0, 1) * 65535).astype(np.uint16)).save(each.map)
        return found

    def _given_portraits(self, width: int, height: int) -> list[tuple[str, Image.Image, np.ndarray]]:
        found = []
        with Compositor() as compositor:
            for photo, *own_map in self._portraits:
                depth = {"map": own_map[0], "white": "near"} if own_map else "embedded"
                layer = {"image": photo, "depth": depth, "width": width, "height": height, "fit": "cover"}
                color, depths = (
                    compositor.render({"layers": [layer]}, output=each) for each in ("color", "depth")
                )
                found.append((photo.stem, color.image, depths.array))
        return found

    def _made_portraits(self, width: int, height: int) -> list[tuple[str, Image.Image, np.ndarray]]:
        y, x = np.mgrid[:height, :width] / height
        outside = np.hypot(x - width / height / 2, (y - 0.65) / 1.6) - 0.28
        smooth = 0.2 + (0.7 - 0.2 * y) * (outside * 100 + 0.5).clip(0, 1)
        bumps = Image.fromarray(self._random.random((height // 40, width // 40), np.float32))
        bumps = np.asarray(bumps.resize((width, height), Image.Resampling.BICUBIC))
        detailed = np.where(bumps > 0.75, 0.3, smooth) + 0.04 * (bumps - 0.5)
        return [
            (name, self._photo(0, width, height), each)
            for name, each in (("smooth", smooth), ("detailed", detailed))
        ]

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
