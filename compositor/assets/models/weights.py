"""Finds a model's files: in a folder, in Hugging Face's cache, or on the hub."""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_128

from compositor.errors import Unavailable, needing
from compositor.scene.content import EstimateKind
from compositor.settings import MIB, Settings

SETTINGS: dict[EstimateKind, str] = {"matte": "cutout_model", "depth": "depth_model"}
GRAPH, CONFIG = "model.onnx", "preprocessor_config.json"


class Weights(NamedTuple):
    graph: Path
    config: Path
    digest: str
    """Of both files."""


def weights_of(kind: EstimateKind, settings: Settings, download: bool = True) -> Weights:
    """Once a model is in the cache, the hub is not asked again. So it never changes unasked."""
    name = getattr(settings, setting := SETTINGS[kind])
    try:
        return _hashed(*_paths(name, download))
    except (OSError, ValueError) as error:
        if isinstance(error, OSError) and error.filename:
            cause = f"cannot open {error.filename}: {error.strerror}"
        else:
            cause = f"{name!r} is no folder, and could not be fetched from Hugging Face"
        raise Unavailable(
            f"setting {setting} (COMPOSITOR_{setting.upper()}): {cause}; on a machine that is online, run "
            "`compositor fetch-models FOLDER`, then copy that folder here and give the settings that it prints"
        ) from error


def state_of(kind: EstimateKind, settings: Settings) -> str:
    """In words. It fetches nothing."""
    try:
        with needing("models"):
            if not find_spec("onnxruntime"):
                raise ModuleNotFoundError(name="onnxruntime")
        graph = weights_of(kind, settings, download=False).graph
    except Unavailable as error:
        return error.cause
    return f"{graph} ({graph.stat().st_size / 1e6:.0f} MB)"


def _paths(name: str, download: bool) -> tuple[Path, Path]:
    if (folder := Path(name).expanduser().absolute()).is_dir():
        return folder / GRAPH, folder / CONFIG
    return _from_the_hub(name, f"onnx/{GRAPH}", download), _from_the_hub(name, CONFIG, download)


@cache
def _hashed(graph: Path, config: Path) -> Weights:
    digest = xxh3_128(config.read_bytes())
    with graph.open("rb") as file:
        while chunk := file.read(MIB):
            digest.update(chunk)
    return Weights(graph, config, digest.hexdigest())


def _from_the_hub(name: str, file: str, download: bool) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    with needing("models"):
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(name, file), str):
        return Path(cached)
    if not download:
        raise Unavailable(
            f"{name} is not fetched yet: that happens at first use, or by `compositor fetch-models`"
        )
    return Path(hf_hub_download(name, file))
