"""What is drawn. Every layer but a full-size floor moves in every frame, so no cached result can help."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.artwork import Artwork

FULL_HD = 1920, 1080
# Offset, sigma and opacity.
SHADOW = 12, 10, 0.6
_MODES = "multiply", "screen", "overlay", "difference", "soft-light", "darken"


@dataclass(frozen=True)
class Piece:
    """An image with its centre at (x, y), or in its four `corners`."""

    file: Path
    size: tuple[int, int]
    x: float
    y: float
    scale: float = 1
    rotation: float = 0
    opacity: float = 1
    blend: str = "normal"
    mask: Path | None = None
    shadow: bool = False
    corners: list[list[float]] | None = None
    depth_map: Path | None = None

    @property
    def is_aligned(self) -> bool:
        return self.scale == 1 and self.rotation == 0 and self.corners is None

    @property
    def top_left(self) -> tuple[int, int]:
        return round(self.x - self.size[0] / 2), round(self.y - self.size[1] / 2)

    @property
    def matrix(self) -> np.ndarray:
        """From the image's pixels to the canvas's, both counted from their corners."""
        width, height = self.size
        if self.corners:
            rows = []
            for (u, v), (x, y) in zip(
                [(0, 0), (width, 0), (width, height), (0, height)], self.corners, strict=True
            ):
                rows += [[u, v, 1, 0, 0, 0, -u * x, -v * x], [0, 0, 0, u, v, 1, -u * y, -v * y]]
            return np.append(np.linalg.solve(rows, np.ravel(self.corners)), 1).reshape(3, 3)
        cos, sin = (self.scale * each(np.radians(self.rotation)) for each in (np.cos, np.sin))
        x, y = self.x - (cos * width - sin * height) / 2, self.y - (sin * width + cos * height) / 2
        return np.array([[cos, -sin, x], [sin, cos, y], [0, 0, 1]])

    def outline(self) -> np.ndarray:
        width, height = self.size
        points = np.array([(0, 0, 1), (width, 0, 1), (width, height, 1), (0, height, 1)]) @ self.matrix.T
        return points[:, :2] / points[:, 2:]

    def box(self, canvas: tuple[int, int], margin: int = 0) -> tuple[int, int, int, int] | None:
        points = self.outline()
        left, top = np.floor(points.min(0) - margin).clip(0, canvas).astype(int).tolist()
        right, bottom = np.ceil(points.max(0) + margin).clip(0, canvas).astype(int).tolist()
        return (left, top, right, bottom) if left < right and top < bottom else None


@dataclass(frozen=True)
class Workload:
    size: tuple[int, int]
    frame: Callable[[int], list[Piece]]
    """The first piece is an opaque floor the size of the canvas."""
    feature: str = "plain"


def scattered(
    art: Artwork, files: list[Path], count: int, seed: int, size: tuple[int, int] = FULL_HD
) -> Callable[[int], list[Piece]]:
    floor = Piece(art.photos(*size, 1)[0], size, size[0] / 2, size[1] / 2)
    own = Image.open(files[0]).size
    scales = np.random.default_rng(seed).uniform(0.5, 1, count).tolist()

    def frame(n: int) -> list[Piece]:
        poses = np.random.default_rng([seed, n]).uniform(0, (*size, 360), (count, 3)).tolist()
        return [
            floor,
            *(
                Piece(files[at % len(files)], own, x, y, scales[at], turn)
                for at, (x, y, turn) in enumerate(poses)
            ),
        ]

    return frame


def collage(
    art: Artwork, seed: int, count: int = 50, size: tuple[int, int] = FULL_HD, side: int = 512
) -> Workload:
    return Workload(size, scattered(art, art.cutouts(side), count, seed, size))


def pile(art: Artwork, seed: int) -> Workload:
    return Workload(FULL_HD, scattered(art, art.photos(640, 427), 300, seed))


def stack(art: Artwork, seed: int) -> Workload:
    floor, files = Piece(art.photos(1024, 1024, 1)[0], (1024, 1024), 512, 512), art.cutouts(1024, 11)

    def frame(n: int) -> list[Piece]:
        centres = np.random.default_rng([seed, n]).integers(512 - 64, 512 + 64, (11, 2)).tolist()
        return [
            floor,
            *(Piece(file, (1024, 1024), x, y) for file, (x, y) in zip(files, centres, strict=True)),
        ]

    return Workload((1024, 1024), frame)


def _with(
    base: Callable[[int], list[Piece]], feature: str, change: Callable[[Piece, int], Piece]
) -> Workload:
    def frame(n: int) -> list[Piece]:
        floor, *others = base(n)
        return [floor, *(change(piece, n + at) for at, piece in enumerate(others))]

    return Workload(FULL_HD, frame, feature)


def modes(art: Artwork, seed: int) -> Workload:
    return _with(
        collage(art, seed).frame, "modes", lambda piece, n: replace(piece, blend=_MODES[n % len(_MODES)])
    )


def masks(art: Artwork, seed: int) -> Workload:
    files, base = art.masks(640, 427), scattered(art, art.photos(640, 427), 50, seed)
    return _with(base, "masks", lambda piece, n: replace(piece, mask=files[n % len(files)]))


def shadows(art: Artwork, seed: int) -> Workload:
    return _with(collage(art, seed).frame, "shadows", lambda piece, _: replace(piece, shadow=True))


def perspective(art: Artwork, seed: int) -> Workload:
    def tilted(piece: Piece, n: int) -> Piece:
        pulls = np.random.default_rng([seed, n]).uniform(-45, 45, (4, 2)) * piece.scale
        return replace(piece, corners=(piece.outline() + pulls).tolist())

    return _with(scattered(art, art.photos(640, 427), 50, seed), "perspective", tilted)


def depth_maps(art: Artwork, seed: int, map: Path | None = None) -> Workload:
    """Four translucent sheets that cross each other everywhere: as hills, or as one map mirrored in four ways."""
    (floor, *files), maps = art.photos(*FULL_HD, 5), art.mirrored(map) if map else art.depth_maps(*FULL_HD, 4)

    def frame(n: int) -> list[Piece]:
        centres = np.random.default_rng([seed, n]).integers((940, 520), (980, 560), (4, 2)).tolist()
        sheets = zip(files, maps, centres, strict=True)
        return [
            Piece(floor, FULL_HD, 960, 540),
            *(Piece(file, FULL_HD, x, y, opacity=0.6, depth_map=depth) for file, depth, (x, y) in sheets),
        ]

    return Workload(FULL_HD, frame, "depth maps")


WORKLOADS: dict[str, Callable[[Artwork, int], Workload]] = {
    "collage": collage,
    "pile": pile,
    "stack": stack,
    "modes": modes,
    "masks": masks,
    "shadows": shadows,
    "perspective": perspective,
    "depth-maps": depth_maps,
    "tiny": lambda art, seed: collage(art, seed, 1, (256, 256), 128),
    "swarm": lambda art, seed: collage(art, seed, 10_000, FULL_HD, 48),
    "8k": lambda art, seed: collage(art, seed, 200, (7680, 4320), 1024),
}
