"""Filters on arrays, for decoders and encoders. They run on the CPU whichever device draws."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from compositor.devices.protocol import NO_TABLE, NOTHING, Device, Dispatch, Texels, Words
from compositor.util.pixels import Pixels
from compositor.util.rects import Rect


def as_texels(words: Words | Pixels) -> Texels:
    """On the same memory as contiguous H×W words, or H×W×4 bytes."""
    height, width = words.shape[:2]
    return Texels((0, 0, width, height), words.view(np.uint32).reshape(1, height, width))


def run_filter(
    kernel: str,
    rect: Rect,
    output: Texels,
    *inputs: Texels,
    params: tuple[float, ...] = (),
    stack_planes: int = 0,
    table: NDArray[np.float32] = NO_TABLE,
) -> None:
    fields = {"params": params}
    _processor().run(
        Dispatch(kernel, rect, output, (NOTHING, *inputs), fields, table, stack_planes=stack_planes)
    )


@cache
def _processor() -> Device:
    from compositor.devices.cpu.device import CpuDevice  # LLVM is slow to import.

    return CpuDevice()
