"""Times whole commands, start-up included, for the benchmarks of batch jobs."""

import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median_low
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import Image

from benchmarks.report import Row

BATCH = (sys.executable, "-m", "compositor", "batch")
SCRIPTS = Path(__file__).with_name("scripts")

Command = Sequence[str | Path]

_MOST_RUNS = 3
# A child's peak memory is at least its parent's size, so a small process starts it.
_LAUNCHER = """
import os, sys, time
start, quiet = time.perf_counter(), [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float
    """Of its largest process."""


def timed(*command: str | Path) -> Cost:
    done = subprocess.run([sys.executable, "-Sc", _LAUNCHER, *command], capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return Cost(*map(float, done.stdout.split()))


class Race(NamedTuple):
    costs: dict[str, Cost]
    """Ours comes first."""
    details: str

    @property
    def fastest(self) -> str:
        """Of the peers."""
        return min(list(self.costs)[1:], key=self.costs.__getitem__)

    def row(self, title: str, target: float) -> Row:
        ratio = self.costs[self.fastest].seconds / next(iter(self.costs.values())).seconds
        return Row(title, ratio, self.fastest, self.details, target, is_race=True)


def race_commands(
    commands: dict[str, Callable[[Path], Command]], folder: Path, seconds: float, apart: float
) -> Race:
    """Each runs again until it has had its `seconds`, and leaves its pictures in `folder / name`. Ours comes first.

    The others' may differ from ours by a mean of `apart` levels.
    """
    runs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(_MOST_RUNS):
        for name, command in commands.items():
            if sum(run.seconds for run in runs[name]) <= seconds:
                shutil.rmtree(folder / name, ignore_errors=True)
                runs[name].append(timed(*command(folder / name)))
    costs = {name: median_low(own) for name, own in runs.items()}
    ours, details = next(iter(commands)), []
    for name, cost in costs.items():
        pictures = sorted(each for each in (folder / name).iterdir() if each.suffix in (".png", ".jpg"))
        levels = np.median([difference(each, folder / ours / each.name) for each in pictures[:9]])
        assert levels < apart, f"{name} drew other pictures: {levels:.1f} levels apart"
        kilobytes = np.mean([each.stat().st_size for each in pictures]) / 1000
        details.append(
            f"{name} {cost.seconds:.2f} s ({cost.cpu_seconds:.1f} s of CPU, {kilobytes:.0f} kB each)"
        )
    return Race(costs, ", ".join(details))


def difference(one: Path | BinaryIO, other: Path | BinaryIO) -> float:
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
