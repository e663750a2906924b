"""A watermark on a GIF, beside Pillow and pyvips; the cost of ten times its frames; and a parallax."""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from PIL import Image, ImageDraw, ImageSequence

from benchmarks.artwork import Artwork
from benchmarks.processes import photograph, timed
from benchmarks.report import Row, growth, in_ms
from benchmarks.scripts import watermark
from compositor import Compositor

SIZE = 480, 270
RENDER = sys.executable, "-m", "compositor", "render"


def prepare(folder: Path, seed: int, moving: str, frames: int = 100) -> Path:
    """A photograph over which either the whole view or only a ball moves."""
    wide, film = photograph(SIZE[0] + 200, SIZE[1], np.random.default_rng(seed)), []
    for number in range(frames):
        left, x = 2 * (number % 100) * (moving == "view"), 4 * (number % 100)
        film.append(wide.crop((left, 0, left + SIZE[0], SIZE[1])))
        ImageDraw.Draw(film[-1]).ellipse((x, 150, x + 70, 220), "tomato")
    palette = film[50].quantize()
    film = [each.quantize(palette=palette, dither=Image.Dither.NONE) for each in film]
    film[0].save(folder / "in.gif", save_all=True, append_images=film[1:], duration=40, loop=0)
    logo = Image.new("RGBA", (120, 48))
    ImageDraw.Draw(logo).rounded_rectangle((0, 0, 119, 47), 12, "white")
    ImageDraw.Draw(logo).text((16, 8), "LOGO", "navy", font_size=30)
    logo.save(folder / "logo.png")
    x, y = watermark.PLACE
    layers = [{"image": "in.gif"}, {"image": "logo.png", "x": x, "y": y, "opacity": watermark.OPACITY}]
    (folder / "scene.json").write_text(json.dumps({"layers": layers}))
    return folder / "scene.json"


def error(path: Path, exact: list[np.ndarray]) -> float:
    """The mean, in levels."""
    frames = (np.asarray(each.convert("RGB"), float) for each in ImageSequence.Iterator(Image.open(path)))
    return float(np.mean([abs(got - wanted).mean() for got, wanted in zip(frames, exact, strict=True)]))


def watermarks(_art: Artwork, seed: int, seconds: float) -> Iterator[Row]:
    for moving in "ball", "view":
        with TemporaryDirectory() as name:
            scene = prepare(folder := Path(name), seed, moving)
            files = str(folder / "in.gif"), str(folder / "logo.png")
            jobs = {
                "Compositor": partial(_ours, scene),
                "Pillow": partial(watermark.with_pillow, *files),
                "pyvips": partial(watermark.with_pyvips, *files),
            }
            costs = _median_ms(jobs, folder, seconds)
            with Compositor() as compositor:
                exact = [frame.array[..., :3] for frame in compositor.frames(scene)]
            details = []
            for job, ms in costs.items():
                kilobytes, levels = (out := folder / f"{job}.gif").stat().st_size / 1000, error(out, exact)
                details.append(f"{job} {in_ms(ms)} ms ({kilobytes:.0f} kB, {levels:.1f} levels off)")
        ours = costs.pop("Compositor")
        fastest = min(costs, key=costs.__getitem__)
        yield Row(
            f"GIF, the {moving} moves", costs[fastest] / ours, fastest, ", ".join(details), 2, is_race=True
        )


def _ours(scene: Path, out: str) -> None:
    """With a new `Compositor`, so that it too decodes the GIF every time."""
    with Compositor() as compositor:
        compositor.animate(scene, out)


def _median_ms(jobs: dict[str, Callable[[str], None]], folder: Path, seconds: float) -> dict[str, float]:
    """They take turns, until each has had its seconds."""
    runs: dict[str, list[float]] = {name: [] for name in jobs}
    while waiting := [name for name in jobs if sum(runs[name]) < seconds]:
        for name in waiting:
            start = perf_counter()
            jobs[name](str(folder / f"{name}.gif"))
            runs[name].append(perf_counter() - start)
    return {name: 1000 * median(own) for name, own in runs.items()}


def more_frames(_art: Artwork, seed: int, _seconds: float) -> Iterator[Row]:
    """The whole command, on GIFs of 200 and 2,000 frames."""
    costs = []
    with TemporaryDirectory() as name:
        for frames in 200, 2000:
            scene = prepare(Path(name), seed, "ball", frames)
            costs.append(timed(*RENDER, scene, "-o", scene.with_name("out.gif")))
    yield from growth("frames", *((1000 * cost.seconds, cost.peak_mib) for cost in costs))


def parallax(_art: Artwork, seed: int, _seconds: float) -> Iterator[Row]:
    """Three seconds at 1080p, drawn but not encoded. The first frame, which reads the files, is left out."""
    width, height = 1920, 1080
    y, x = np.mgrid[:height, :width]
    ground, subject = 1 - 0.6 * (y / height) ** 2, np.hypot(x - 960, (y - 700) / 1.6) < 300
    depth = {"map": np.where(subject, 0.2 + x / 20_000, ground).astype(np.float32), "white": "far"}
    title = {"text": "PARALLAX", "size": 300, "weight": 900, "color": "white", "x": 170, "y": 150}
    sway = {"camera.x": [[0, -40], [1.5, 40, "ease-in-out"], [3, -40, "ease-in-out"]]}
    with TemporaryDirectory() as folder:
        photo = {"image": Path(folder, "photo.jpg"), "depth": depth}
        photograph(width, height, np.random.default_rng(seed)).save(photo["image"])
        for name, target, fields in (
            ("parallax", 1, {"layers": [photo]}),
            ("parallax, a title", 1, {"layers": [photo, title]}),
            ("parallax, a lens", None, {"layers": [photo], "lens": {"focus": 0.25, "blur": 24}, "fps": 5}),
        ):
            with Compositor() as compositor:
                next(frames := compositor.frames({"duration": 3, "animate": sway, **fields}))
                start = perf_counter()
                rate = sum(1 for _ in frames) / (perf_counter() - start)
            yield Row(name, rate / 30, "30 a second", f"{rate:.1f} frames a second", target)
