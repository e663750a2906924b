"""What depth costs: beside the same scene without it, and beside scripts on OpenCV and NumPy."""

from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import cv2
import numpy as np

from benchmarks.artwork import Artwork, Portrait
from benchmarks.contenders.numpy_sort import NumpySort
from benchmarks.contenders.ours import Ours
from benchmarks.race import race, row_of
from benchmarks.report import Row, in_ms
from benchmarks.workloads import FULL_HD, depth_maps
from compositor import Compositor

_TITLE = {"id": "title", "text": "BEHIND", "size": 300, "weight": 900, "color": "white", "y": 300}
_CANVAS = {"width": FULL_HD[0], "height": FULL_HD[1]}


def depth(art: Artwork, seed: int, seconds: float) -> Iterator[Row]:
    with TemporaryDirectory() as folder, Compositor(data_dir=Path(folder)) as compositor:
        for portrait in art.portraits(*FULL_HD):
            yield from _behind(compositor, portrait, seconds)
            with closing(Ours()) as ours:
                scores = race([ours, NumpySort()], depth_maps(art, seed, portrait.map), "raw", seconds)
            yield row_of(f"four sheets, {portrait.name}", scores, 35)
        yield from _crossing(compositor, seed, seconds)


def _behind(compositor: Compositor, portrait: Portrait, seconds: float) -> Iterator[Row]:
    """The title stands halfway into the picture, and moves in each frame."""
    pixels, depths = cv2.imread(str(portrait.photo)), cv2.imread(str(portrait.map), cv2.IMREAD_UNCHANGED)
    near, far = np.percentile(depths, (10, 90)) / 65535
    flat = {"image": compositor.upload(portrait.photo).id}
    photo = flat | {"depth": {"map": compositor.upload(portrait.map).id, "white": "far"}}
    title = _TITLE | {"depth": (near + far) / 2}

    def drawn(back: dict, n: int, **fields: object) -> np.ndarray:
        return compositor.render({**_CANVAS, "layers": [back, title | {"x": 300 + n}], **fields}).array

    board = compositor.create_scene({**_CANVAS, "layers": [photo, title]})
    ink = compositor.render({**_CANVAS, "layers": [_TITLE]}).array[..., 3]
    script = _script(pixels, depths > 65535 * title["depth"], ink)
    apart = abs(script(0)[..., ::-1].astype(int) - drawn(photo, 0)[..., :3]).mean()
    assert apart < 1, f"OpenCV drew another picture: {apart:.1f} levels apart"
    ms = _medians(
        {
            "no depth": lambda n: drawn(flat | {"depth": 1}, n),
            "depth": lambda n: drawn(photo, n),
            "prepared": lambda n: board.render({"title": {"x": 300 + n}}).array,
            "OpenCV": script,
            "camera": lambda n: drawn(photo, n, camera={"x": 10 + n % 30}),
            "lens": lambda n: drawn(photo, n, lens={"focus": near, "blur": 40}),
            "Gaussian": lambda _: cv2.GaussianBlur(pixels, (0, 0), 8),
        },
        seconds,
    )
    for name, ours, other, target in (
        ("title behind", "depth", "no depth", 1.3),
        ("camera", "camera", "no depth", 3),
        ("lens", "lens", "Gaussian", 2),
    ):
        details = f"ms: {in_ms(ms[ours])}, against {in_ms(ms[other])}"
        yield Row(f"{name}, {portrait.name}", ms[ours] / ms[other], other, details, target, at_most=True)
    details = f"ms: Compositor {in_ms(ms['prepared'])}, OpenCV {in_ms(ms['OpenCV'])}"
    yield Row(
        f"prepared title, {portrait.name}", ms["OpenCV"] / ms["prepared"], "OpenCV", details, 1, is_race=True
    )


def _script(photo: np.ndarray, is_behind: np.ndarray, ink: np.ndarray) -> Callable[[int], np.ndarray]:
    """It keeps the photo, where that lies behind the title, and the title's coverage."""
    left, top, width, height = cv2.boundingRect(ink)
    ink = cv2.merge([ink[top : top + height, left : left + width]] * 3)
    shows = cv2.merge([is_behind.astype(np.uint8) * 255] * 3)

    def draw(n: int) -> np.ndarray:
        picture, box = photo.copy(), np.s_[top : top + height, left + 300 + n : left + 300 + n + width]
        light = cv2.multiply(cv2.bitwise_not(picture[box]), cv2.bitwise_and(ink, shows[box]), scale=1 / 255)
        cv2.add(picture[box], light, picture[box])
        return picture

    return draw


def _crossing(compositor: Compositor, seed: int, seconds: float) -> Iterator[Row]:
    """Translucent fills that lean at random: each over the whole canvas, or each a card on a large one."""
    random = np.random.default_rng(seed)

    def scene(count: int, size: tuple[int, int], side: int) -> dict:
        layers = [
            {"fill": f"#{random.integers(1 << 24):06x}", "opacity": 0.5, "depth": random.random(4).tolist()}
            | {"x": random.random() * (size[0] - side), "y": random.random() * (size[1] - side)}
            | {"width": side, "height": side}
            for _ in range(count)
        ]
        return {"width": size[0], "height": size[1], "layers": layers}

    for name, size, side in ("sheets", (256, 256), 256), ("cards", FULL_HD, 200):
        scenes = {count: scene(count, size, side) for count in (100, 1000)}
        ms = _medians(
            {count: lambda _, own=own: compositor.render(own) for count, own in scenes.items()}, seconds
        )
        details = f"ms: {in_ms(ms[1000])}, against {in_ms(ms[100])}"
        yield Row(f"1,000 crossing {name}", ms[1000] / ms[100], "100", details, 12, at_most=True)


def _medians(ways: dict[object, Callable[[int], object]], seconds: float) -> dict[object, float]:
    """In milliseconds. They take turns, and the first frames of a turn, which fill the caches, are left out."""
    times = {name: [] for name in ways}
    for first in range(0, 60, 6):
        for name, way in ways.items():
            if sum(times[name]) < seconds:
                times[name] += [_timed(way, n) for n in range(first, first + 6)][2:]
    return {name: 1000 * median(own) for name, own in times.items()}


def _timed(way: Callable[[int], object], n: int) -> float:
    start = perf_counter()
    way(n)
    return perf_counter() - start
