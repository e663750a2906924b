"""Times whole commands, start-up included, for the benchmarks of batch jobs."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

CORES = len(os.sched_getaffinity(0))
BATCH = (sys.executable, "-m", "compositor", "batch")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float
    """Of its largest process."""

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s, {self.cpu_seconds:6.2f} s of CPU, {self.peak_mib:4.0f} MiB"


def timed(*command: str | Path) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def difference(one: Path, other: Path) -> float:
    """The mean, in levels."""
    first, second = (np.asarray(Image.open(path).convert("RGB"), float) for path in (one, other))
    return float(abs(first - second).mean())


def photograph(width: int, height: int, random: np.random.Generator) -> Image.Image:
    """Detail at every scale, and a little grain, so that it compresses as a photograph does."""
    pixels = np.full((height, width, 3), random.uniform(90, 170, 3))
    for step, strength in (256, 36), (64, 16), (16, 8), (4, 4), (1, 2):
        coarse = random.normal(128, 32, (height // step + 2, width // step + 2, 3)).clip(0, 255)
        smooth = Image.fromarray(coarse.astype(np.uint8)).resize((width, height), Image.Resampling.BICUBIC)
        pixels += (np.asarray(smooth) - 128.0) * strength / 32
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
