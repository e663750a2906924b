"""A watermark on a GIF of 100 frames, beside Pillow and pyvips; the memory of longer animations; and a parallax."""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter, process_time

import numpy as np
from PIL import Image, ImageDraw, ImageSequence

from benchmarks.processes import photograph, timed
from benchmarks.scripts import watermark
from compositor import Compositor
from compositor.util.bands import CORES

SIZE = 480, 270
RENDER = sys.executable, "-m", "compositor", "render"


def prepare(folder: Path, moving: str, frames: int = 100) -> Path:
    """A photograph over which either the whole view or only a ball moves."""
    wide, film = photograph(SIZE[0] + 200, SIZE[1], np.random.default_rng(1)), []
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


def race(folder: Path, moving: str) -> None:
    """Each run of ours has a new `Compositor`, so it too decodes the GIF."""
    scene, files = prepare(folder, moving), (str(folder / "in.gif"), str(folder / "logo.png"))

    def ours(out: str) -> None:
        with Compositor() as compositor:
            compositor.animate(scene, out)

    with Compositor() as compositor:
        exact = [frame.array[..., :3] for frame in compositor.frames(scene)]
    jobs = {
        "compositor": ours,
        "pillow": partial(watermark.with_pillow, *files),
        "pyvips": partial(watermark.with_pyvips, *files),
    }
    print(f"\nA watermark on 100 frames of {SIZE[0]}×{SIZE[1]} in which the {moving} moves, on {CORES} cores")
    first = None
    for name, job in jobs.items():
        out, runs = folder / f"{name}.gif", []
        for _ in range(3):
            start = perf_counter(), process_time()
            job(str(out))
            runs.append((perf_counter() - start[0], process_time() - start[1]))
        (seconds, cpu_seconds), size = map(median, zip(*runs, strict=True)), out.stat().st_size
        first = first or (seconds, size)
        print(
            f"  {name:10} {seconds:5.2f} s, {cpu_seconds:5.2f} s of CPU, {size / 1000:6.0f} kB,"
            f" {error(out, exact):.2f} levels off; {seconds / first[0]:.2f}× as long, {size / first[1]:.2f}× as large"
        )


def memory(folder: Path) -> None:
    print("\nPeak memory of the command, for 100 and for 1,000 frames of that GIF")
    scene = prepare(folder, "view")
    for suffix in "gif", "webp", "avif", "mp4", "webm":
        peaks = []
        for frames in 100, 1000:
            scene.write_text(json.dumps(json.loads(scene.read_text()) | {"duration": frames / 25}))
            peaks.append(timed(*RENDER, scene, "-o", folder / f"out.{suffix}").peak_mib)
        print(f"  {suffix:5} {peaks[0]:4.0f} and {peaks[1]:4.0f} MiB")


def parallax(folder: Path) -> None:
    """Frames are drawn but not encoded. The first, which reads the files, is left out."""
    width, height = 1920, 1080
    photograph(width, height, np.random.default_rng(1)).save(folder / "photo.jpg")
    y, x = np.mgrid[:height, :width]
    ground, subject = 1 - 0.6 * (y / height) ** 2, np.hypot(x - 960, (y - 700) / 1.6) < 300
    depth = {"map": np.where(subject, 0.2 + x / 20_000, ground).astype(np.float32), "white": "far"}
    photo = {"image": folder / "photo.jpg", "depth": depth}
    title = {"text": "PARALLAX", "size": 300, "weight": 900, "color": "white", "x": 170, "y": 150}
    sway = {"camera.x": [[0, -40], [1.5, 40, "ease-in-out"], [3, -40, "ease-in-out"]]}
    print(f"\nA parallax of three seconds at {width}×{height}, on {CORES} cores")
    for name, fields in {
        "photo": {"layers": [photo]},
        "with a title": {"layers": [photo, title]},
        "with a lens": {"layers": [photo], "lens": {"focus": 0.25, "blur": 24}, "fps": 5},
    }.items():
        with Compositor() as compositor:
            next(frames := compositor.frames({"duration": 3, "animate": sway, **fields}))
            start = perf_counter(), process_time()
            count = sum(1 for _ in frames)
            rate, cpu_ms = count / (perf_counter() - start[0]), 1000 * (process_time() - start[1]) / count
        print(f"  {name:12} {rate:5.1f} frames a second, {cpu_ms:4.0f} ms of CPU a frame")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        memory(Path(folder))  # First, since a child's peak is at least this process's size.
        for moving in "view", "ball":
            race(Path(folder), moving)
        parallax(Path(folder))


if __name__ == "__main__":
    main()
