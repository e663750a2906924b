"""Merges of OpenEXR passes at 1080p, once they are decoded, beside OpenImageIO's `over` and `zover`."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import OpenImageIO
from OpenImageIO import ImageBuf, ImageBufAlgo, ImageSpec

from benchmarks.artwork import Artwork
from benchmarks.report import Row, in_ms
from compositor import Compositor
from compositor.util.srgb import light_in

WIDTH, HEIGHT = 1920, 1080


def _pass(dice: np.random.Generator, is_backdrop: bool, with_z: bool) -> ImageBuf:
    """An opaque backdrop, or an object with a soft rim on about a fifth of the picture."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    away = np.hypot(x - dice.uniform(500, 1400), y - dice.uniform(300, 800))
    alpha = np.ones(away.shape) if is_backdrop else ((380 - away) / 60).clip(0, 1)
    light = dice.uniform(0.1, 4, 3) * dice.uniform(0.9, 1, (HEIGHT, WIDTH, 3)) * alpha[..., None]
    z = np.where(alpha > 0, 50 * is_backdrop + dice.uniform(10, 12) + away / 100, 1e10)
    spec = ImageSpec(WIDTH, HEIGHT, 4 + with_z, "float")
    if with_z:
        spec.channelnames, spec.z_channel = tuple("RGBAZ"), 4
    colors = np.dstack([light, alpha]).astype(np.float16)
    (made := ImageBuf(spec)).set_pixels(made.roi, np.dstack([colors, *[z] * with_z]).astype(np.float32))
    return made


def _merged(passes: list[ImageBuf], out: ImageBuf, merge: Callable[..., object]) -> ImageBuf:
    """In floats and in place, which is its quickest way. From the front, since `zover` keeps only the nearest Z."""
    *behind, second, first = passes
    merge(out, first, second)
    for each in reversed(behind):
        merge(out, out, each)
    return out


def merges(_art: Artwork, seed: int, seconds: float) -> Iterator[Row]:
    OpenImageIO.attribute("threads", 0)
    for name, count in ("over", 2), ("over", 6), ("zover", 3):
        dice, with_z = np.random.default_rng(seed), name == "zover"
        passes = [_pass(dice, at == 0, with_z) for at in range(count)]
        with TemporaryDirectory() as folder, Compositor() as compositor:
            layers = [
                {"image": Path(folder, f"{at}.exr")} | ({"depth": "embedded"} if with_z else {})
                for at in range(count)
            ]
            for each, layer in zip(passes, layers, strict=True):
                each.write(str(layer["image"]))
            scene = {"blend_space": "linear", "antialias": "none", "layers": layers}
            ours = partial(compositor.render, scene, bits=32)
            theirs = partial(_merged, passes, ImageBuf(passes[0].spec()), getattr(ImageBufAlgo, name))
            same = np.isclose(light_in(ours().array), theirs().get_pixels()[..., :4], 2**-11, 1e-6).mean()
            assert same > 0.9999, f"only {same:.2%} of the two pictures agree"
            runs = list[tuple[float, float]]()
            while sum(map(sum, runs)) < 2 * seconds:
                runs.append((_seconds(ours), _seconds(theirs)))
        own, peer = (1000 * median(each) for each in zip(*runs, strict=True))
        details = f"ms: Compositor {in_ms(own)}, OpenImageIO {in_ms(peer)}"
        yield Row(f"{count} passes by {name}", peer / own, "OpenImageIO", details, 2, is_race=True)


def _seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start
