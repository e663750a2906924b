"""A 12-megapixel photo from its JPEG to a cut-out, against rembg with the same weights."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from unittest.mock import patch

import numpy as np
from PIL import Image

from benchmarks.artwork import Artwork
from benchmarks.report import Row
from compositor import Compositor, Settings, Unavailable
from compositor.assets.models import estimates
from compositor.assets.models.network import Network
from compositor.assets.models.weights import Weights, weights_of

SIZE = 4000, 3000
_RUNS = 5


def cutout(art: Artwork, seed: int, seconds: float) -> Iterator[Row]:
    try:
        weights = weights_of("matte", Settings())
    except Unavailable as error:
        print(f"no cut-out is timed: {error}")
        return
    with TemporaryDirectory() as folder, patch.object(estimates, "_folder", lambda: Path(folder)):
        photo = _photo(art)
        # Each run gets another file, so that no result is found in a cache.
        files = [Path(folder, f"{n}.jpg") for n in range(1 + _RUNS)]
        for n, file in enumerate(files):
            photo.save(file, quality=90, comment=str(n))
        (whole, model), alpha = _ours(files)
        matted, plain, theirs = _rembg(weights, files[0])
    assert np.minimum(alpha, theirs).sum() / np.maximum(alpha, theirs).sum() > 0.9
    details = f"s: {whole:.2f}, against {matted:.1f} with its matting and {plain:.2f} without"
    yield Row("a cut-out of 12 megapixels", matted / whole, "rembg", details, 2, is_race=True)
    yield Row(
        "… all but the model", 1 - model / whole, "the whole", f"s: {whole - model:.3f}", 0.2, at_most=True
    )


def _photo(art: Artwork) -> Image.Image:
    (ground,), (thing,) = art.photos(*SIZE, 1), art.cutouts(2400, 1)
    photo, subject = Image.open(ground), Image.open(thing)
    photo.paste(subject, (800, 300), subject)
    return photo


def _ours(files: list[Path]) -> tuple[list[float], np.ndarray]:
    """The seconds of the whole and of the model, once that is loaded."""
    times, run = [], Network.run

    def timed(network: Network, tensor: np.ndarray) -> np.ndarray:
        start, result = perf_counter(), run(network, tensor)
        times.append([0, perf_counter() - start])
        return result

    with Compositor() as compositor, patch.object(Network, "run", timed):
        for file in files:
            start, frame = perf_counter(), compositor.render({"layers": [{"image": file, "cutout": True}]})
            times[-1][0] = perf_counter() - start
    return list(map(median, zip(*times[1:], strict=True))), frame.array[..., 3]


def _rembg(weights: Weights, file: Path) -> tuple[float, float, np.ndarray]:
    import onnxruntime
    import rembg
    from rembg.sessions import birefnet_general, dis_general_use

    is_birefnet = "birefnet" in str(weights.graph).lower()

    class Session(birefnet_general.BiRefNetSessionGeneral if is_birefnet else dis_general_use.DisSession):
        @classmethod
        def download_models(cls, *_: object, **__: object) -> Path:
            return weights.graph

    def remove(image: Image.Image, matting: bool) -> tuple[float, Image.Image]:
        start, result = perf_counter(), rembg.remove(image, session=session, alpha_matting=matting)
        return perf_counter() - start, result

    session = Session("same weights", onnxruntime.SessionOptions())
    remove(Image.open(file).reduce(10), matting=True)  # Its matting is compiled at first use.
    plain = median(remove(Image.open(file), matting=False)[0] for _ in range(_RUNS))
    matted, result = remove(Image.open(file), matting=True)
    return matted, plain, np.asarray(result)[..., 3]
