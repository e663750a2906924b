"""A 2,000-pixel PSD of 30 layers, drawn by Compositor and by psd-tools' compositor.

A time is the best of its runs.
"""

import io
from collections.abc import Callable, Iterator
from itertools import count, cycle
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np
from PIL import Image
from psd_tools import PSDImage
from psd_tools.constants import BlendMode

from benchmarks.artwork import Artwork
from benchmarks.report import Row, in_ms
from compositor import Compositor

SIDE, LAYERS = 2000, 30
MODES = [*[BlendMode.NORMAL] * 3, BlendMode.MULTIPLY, BlendMode.SCREEN, BlendMode.OVERLAY]


def picture(rng: np.random.Generator, side: int, opaque: bool) -> Image.Image:
    """Clouds of colour with some grain, on a soft-edged disc unless it is opaque."""
    clouds = Image.fromarray(rng.integers(0, 240, (6, 6, 3), np.uint8)).resize((side, side))
    rgb = np.asarray(clouds) + rng.integers(0, 8, (side, side, 1), np.uint8)
    from_middle = np.hypot(*np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j])
    alpha = np.clip((1 - from_middle) * 12 + 99 * opaque, 0, 1) * 255
    return Image.fromarray(np.dstack([rgb, alpha.astype(np.uint8)]))


def make_file(seed: int) -> bytes:
    rng = np.random.default_rng(seed)
    document = PSDImage.new("RGBA", (SIDE, SIDE))
    document.create_pixel_layer(picture(rng, SIDE, opaque=True), name="photo")
    for number, mode in zip(range(1, LAYERS), cycle(MODES)):
        side = int(rng.integers(400, 1100))
        left, top = rng.integers(0, SIDE - side, 2).tolist()
        layer = document.create_pixel_layer(picture(rng, side, False), f"layer {number}", top=top, left=left)
        layer.blend_mode, layer.opacity = mode, 255 if number % 4 else 180
    file = io.BytesIO()
    document.low_level.write(file)  # `save` would composite a preview, which neither side may use.
    return file.getvalue()


def timed(work: Callable[[], Any], runs: int) -> tuple[float, Any]:
    seconds = []
    for _ in range(runs):
        start = perf_counter()
        result = work()
        seconds.append(perf_counter() - start)
    return min(seconds), result


def psd(_art: Artwork, seed: int, _seconds: float) -> Iterator[Row]:
    data = make_file(seed)
    opening, document = timed(lambda: PSDImage.open(io.BytesIO(data)), 1)
    theirs, expected = timed(lambda: document.composite(ignore_preview=True), 2)
    with TemporaryDirectory() as folder, Compositor(data_dir=folder) as compositor:
        importing, board = timed(lambda: compositor.create_scene(data), 1)
        first, frame = timed(board.render, 1)
        # Each render changes the bottom layer, so nothing of the picture before can be reused.
        steps = count(1)
        ours, _ = timed(lambda: board.render({"photo": {"opacity": 1 - next(steps) / 1000}}), 5)

    apart = np.abs(frame.array.astype(int) - np.asarray(expected.convert("RGBA"))).mean()
    assert apart < 1, f"psd-tools drew another picture: {apart:.1f} levels apart"
    for title, peer, own, target in (
        ("psd, a render", theirs, ours, 10),
        ("psd, first picture", opening + theirs, importing + first, 6),
    ):
        details = f"ms: Compositor {in_ms(1000 * own)}, psd-tools {in_ms(1000 * peer)}"
        yield Row(title, peer / own, "psd-tools", details, target, is_race=True)
