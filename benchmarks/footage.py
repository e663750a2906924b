"""A title and a logo over ten seconds of 1080p video with sound, beside ffmpeg's `overlay`. Each is a whole command."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageDraw

from benchmarks.animation import RENDER
from benchmarks.artwork import Artwork
from benchmarks.processes import photograph, timed
from benchmarks.report import Row
from compositor import Compositor

_QUIET = "ffmpeg", "-v", "error", "-y"
_TAGS = "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709", "-color_range", "tv"
# Those of compositor/encode/video.py, at its default quality.
_ENCODING = (
    *(
        "-c:v",
        "libx264",
        "-preset",
        "veryfast",
        "-crf",
        "21",
        "-x264-params",
        "cpu-independent=1",
        "-threads",
        "4",
    ),
    *("-c:a", "aac", "-b:a", "160k", "-movflags", "+faststart"),
)
_TITLE = {"text": "Summer in the hills", "size": 96, "weight": 700, "color": "white", "shadow": {"blur": 6}}
_ROUNDS = 3


def _prepare(folder: Path, seed: int) -> None:
    """A pan over a photograph, with a sensor's noise. ffmpeg gets the title as a picture, drawn beforehand."""
    photograph(2600, 1400, np.random.default_rng(seed)).save(folder / "photo.png")
    pan = "scale=out_color_matrix=bt709,format=yuv420p,loop=300:1,setpts=N/30/TB"
    pan += ",crop=1920:1080:2*n:n,noise=alls=4:allf=t"
    inputs = "-i", folder / "photo.png", "-f", "lavfi", "-i", "sine=440:r=48000", "-ac", "2"
    subprocess.run(
        [*_QUIET, *inputs, "-vf", pan, "-r", "30", "-t", "10", *_ENCODING, *_TAGS, folder / "in.mp4"],
        check=True,
    )
    ImageDraw.Draw(logo := Image.new("RGBA", (240, 240))).ellipse((0, 0, 239, 239), (255, 200, 0, 200))
    logo.save(folder / "logo.png")
    with Compositor() as compositor:
        compositor.render({"width": 1000, "height": 160, "layers": [_TITLE | {"x": 20, "y": 20}]}).save(
            folder / "title.png"
        )
    layers = [{"image": "in.mp4"}, _TITLE | {"x": 100, "y": 880}, {"image": "logo.png", "x": 1620, "y": 60}]
    (folder / "scene.json").write_text(json.dumps({"layers": layers}))


def footage(_art: Artwork, seed: int, _seconds: float) -> Iterator[Row]:
    if not (program := shutil.which("ffmpeg")):
        print("footage: ffmpeg is not installed", file=sys.stderr)
        return
    with TemporaryDirectory() as name:
        _prepare(folder := Path(name), seed)
        inputs = [each for file in ("in.mp4", "title.png", "logo.png") for each in ("-i", folder / file)]
        overlay = "-filter_complex", "[0][1]overlay=80:860[titled];[titled][2]overlay=1620:60"
        commands = {
            "Compositor": (*RENDER, folder / "scene.json", "-o", folder / "Compositor.mp4"),
            "ffmpeg": (program, *_QUIET[1:], *inputs, *overlay, *_ENCODING, folder / "ffmpeg.mp4"),
        }
        rounds = [[timed(*command).seconds for command in commands.values()] for _ in range(_ROUNDS)]
        seconds = dict(zip(commands, map(median, zip(*rounds, strict=True)), strict=True))
        details = ", ".join(
            f"{name} {own:.2f} s and {(folder / f'{name}.mp4').stat().st_size / 1000:.0f} kB"
            for name, own in seconds.items()
        )
    yield Row(
        "a title on a video", seconds["ffmpeg"] / seconds["Compositor"], "ffmpeg", details, 1, is_race=True
    )
