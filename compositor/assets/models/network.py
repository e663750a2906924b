"""Runs a model on a photo, prepared as its `preprocessor_config.json` says."""

import os
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, PositiveInt

from compositor.assets.derived import Size
from compositor.assets.models.weights import Weights
from compositor.errors import Unavailable, needing
from compositor.scene.content import EstimateKind
from compositor.util.bands import CORES
from compositor.util.pixels import Pixels

# A panorama is squeezed to this, since a transformer's work grows with the square of its input.
_LONGEST_RATIO = 2
_ROUNDING = 1e-4


class _Sides(BaseModel):
    width: PositiveInt
    height: PositiveInt


class _Preprocessor(BaseModel):
    """The fields that Hugging Face's ViT and DPT image processors read, with their defaults."""

    size: _Sides
    keep_aspect_ratio: bool = False
    ensure_multiple_of: PositiveInt = 1
    do_rescale: bool = True
    rescale_factor: float = 1 / 255
    do_normalize: bool = True
    image_mean: Annotated[list[float], Field(min_length=3, max_length=3)] | float = 0.5
    image_std: Annotated[list[float], Field(min_length=3, max_length=3)] | float = 0.5

    def size_for(self, photo: Size) -> Size:
        """With its proportions kept, it covers `size`, as in Depth Anything's own code."""
        sides = least = np.array([self.size.width, self.size.height])
        if self.keep_aspect_ratio:
            sides = np.minimum(np.multiply(photo, (least / photo).max()), _LONGEST_RATIO * least)
        width, height = (round(side / self.ensure_multiple_of) * self.ensure_multiple_of for side in sides)
        return width, height

    def tensor_of(self, pixels: Pixels) -> NDArray[np.float32]:
        mean, deviation = (self.image_mean, self.image_std) if self.do_normalize else (0, 1)
        planes = np.array(np.moveaxis(pixels, 2, 0)[:3], np.float32, order="C")
        planes *= self.rescale_factor if self.do_rescale else 1
        planes -= np.array(mean, np.float32).reshape(-1, 1, 1)
        planes /= np.array(deviation, np.float32).reshape(-1, 1, 1)
        return planes[None]


class Network:
    def __init__(self, weights: Weights) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Or it reports to Microsoft from its import on.
        with needing("models"):
            import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = CORES
        # Or each process would keep gigabytes between runs.
        options.enable_mem_pattern, self._freeing = False, onnxruntime.RunOptions()
        self._freeing.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._name = weights.graph
        try:
            self._preprocessor = _Preprocessor.model_validate_json(weights.config.read_bytes())
            self._session = onnxruntime.InferenceSession(weights.graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors have no base class of their own.
            raise Unavailable(f"the model in {weights.graph.parent} cannot be loaded: {error}") from error

    def estimate(self, kind: EstimateKind, size: Size, pixels_at: Callable[[Size], Pixels]) -> NDArray[Any]:
        """H×W at the model's own size: a matte in 8 bits, or 16 that grow with distance."""
        values = self.run(self._preprocessor.tensor_of(pixels_at(self._preprocessor.size_for(size))))
        least, greatest = values.min(), values.max()
        if not np.isfinite(greatest - least):
            raise Unavailable(f"the model {self._name} gave values that are no numbers")
        if kind == "depth":  # It gives disparity, in no unit.
            return np.asarray((greatest - values) / (greatest - least or 1) * 65535 + 0.5, np.uint16)
        # ISNet ends in a sigmoid and BiRefNet does not, and their files do not say so.
        if least < -_ROUNDING or greatest > 1 + _ROUNDING:
            values = (1 + np.tanh(values / 2)) / 2
        return np.asarray(values * 255 + 0.5, np.uint8)

    def run(self, tensor: NDArray[np.float32]) -> NDArray[np.float32]:
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        try:
            (values,) = self._session.run([outputs[0].name], {inputs[0].name: tensor}, self._freeing)
            return np.asarray(values, np.float32).reshape(values.shape[-2:])
        except Exception as error:
            raise Unavailable(f"the model {self._name} failed: {error}") from error


network_of = cache(Network)
