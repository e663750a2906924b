"""The listings guide's job, with a new photo from a URL in each row: `compositor batch` against a Pillow script."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from unittest.mock import patch

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from benchmarks.artwork import Artwork
from benchmarks.cards import WORDS
from benchmarks.jobs import Job, race_job, write_table
from benchmarks.processes import photograph
from benchmarks.report import Row
from compositor import Compositor
from compositor.text.fonts import BUILT_IN_FONT

TEMPLATE = Path(__file__).parents[1] / "samples" / "listings" / "listing.json"
SIZES = "--size=1080x1080", "--size=1080x1920", "--size=1200x630"
EMOJI = "🔥☕💡🎉🌿"


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # At Python's 5, a sixth connection waits a second. No real server makes it.


@contextmanager
def shop(folder: Path) -> Iterator[str]:
    with _Server(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        Thread(target=server.serve_forever).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def product(texture: Image.Image, random: np.random.Generator) -> Image.Image:
    """A vase of sorts, on white or green."""
    side, shape = texture.width, Image.new("L", (2 * texture.width,) * 2)
    heights = np.linspace(random.uniform(0.1, 0.4), random.uniform(1.6, 1.9), 200) * side
    radii = side * (random.uniform(0.3, 0.6) + 0.15 * np.sin(heights / random.uniform(150, 400)))
    ImageDraw.Draw(shape).polygon(
        [*zip(side - radii, heights, strict=True), *zip((side + radii)[::-1], heights[::-1], strict=True)],
        255,
    )
    glaze = ImageOps.colorize(
        texture, tuple(random.integers(0, 60, 3)), (random.integers(120, 220), 110, random.integers(120, 220))
    )
    return Image.composite(
        glaze, Image.new("RGB", texture.size, random.choice(["white", "#00b140"])), shape.reduce(2)
    )


def prepare(folder: Path, seed: int, rows: int, host: str) -> None:
    random, art = np.random.default_rng(seed), folder / "art"
    art.mkdir()
    shutil.copy(TEMPLATE, folder)
    shutil.copy(BUILT_IN_FONT, art / "font.ttf")
    with Compositor() as compositor:  # Pillow cannot draw COLR version 1, so its script is given pictures.
        for name, text in {"logo": "hearth", **{f"{ord(each):x}": each for each in EMOJI}}.items():
            compositor.render({"layout": {}, "layers": [{"text": text, "size": 100, "weight": 800}]}).save(
                art / f"{name}.png"
            )
    texture = photograph(1200, 1200, random).convert("L")
    table = [["file", "title", "price", "was", "ribbon", "link", "product"]]
    for n in range(rows):
        product(texture, random).save(art / f"{n}.jpg", quality=90)
        first, bold, *rest = random.choice(WORDS.split(), random.integers(2, 9))
        title = " ".join([first.capitalize(), f"**{bold}**", *rest, EMOJI[n % len(EMOJI)]])
        price, ribbon = random.integers(5, 200), ("", "NEW", "SALE")[n % 3]
        was, link = f"€{price + 10}" * (n % 2), f"https://example.com/p/{n}"
        table.append([f"item-{n}", title, f"€{price}", was, ribbon, link, f"http://{host}/art/{n}.jpg"])
    write_table(folder / "products.csv", table)


def listings(_art: Artwork, seed: int, seconds: float) -> Iterator[Row]:
    with (
        TemporaryDirectory() as name,
        shop(served := Path(name)) as host,
        patch.dict(os.environ, COMPOSITOR_ALLOWED_HOSTS=host),
    ):

        def prepare_and_serve(folder: Path, rows: int) -> None:
            prepare(folder, seed, rows, host)
            shutil.copytree(folder / "art", served / "art", dirs_exist_ok=True)

        scripts = {"Pillow": "listings_pillow.py"}
        job = Job(
            "listings", prepare_and_serve, "listing.json", "products.csv", scripts, 100, 4, options=SIZES
        )
        yield from race_job(job, seconds)
