"""A batch's `Worker` in a Ray process, with a device of its own."""

import os
import re
import socket
import subprocess
from contextlib import closing, suppress

import ray

from compositor.batch.chunks import Timed, timed
from compositor.batch.ledger import LEDGER
from compositor.batch.processes import own_worker
from compositor.batch.tasks import Recipe, Task
from compositor.errors import Unavailable
from compositor.render import Engine
from compositor.settings import Settings
from compositor.util.bands import CORES, occupying


class BatchActor:
    def start(self, recipe: Recipe) -> str | None:
        """Not the constructor, whose errors Ray would report as the actor's death. It may return a remark."""
        if recipe.folder and not (recipe.folder / LEDGER).exists():
            raise Unavailable(
                f"{socket.gethostname()} does not see {os.fspath(recipe.folder)!r}: "
                "the output and the inputs must be mounted at the same paths on every node"
            )
        settings, remark = recipe.settings, None
        if gpus := ray.get_gpu_ids():
            settings, remark = for_gpu(settings, str(gpus[0]))
        self._others = 0 if gpus else CORES - 1  # With no GPU, every core has an actor.
        self._worker = own_worker(recipe._replace(settings=settings), has_one_core=not gpus)
        return remark

    def draw(self, chunk: list[Task]) -> Timed:
        with occupying(self._others):
            return timed(self._worker.draw, chunk)


def for_gpu(settings: Settings, gpu: str) -> tuple[Settings, str | None]:
    """The settings that draw on the GPU that Ray has given, and a remark if they draw on the CPU instead.

    Ray names a GPU as CUDA does, by number or UUID. Graphics drivers may see fewer, as in a container, or none.
    """
    for adapter in range(_number_of(gpu), -1, -1):
        if _is_hardware(chosen := settings.model_copy(update={"adapter": adapter})):
            return chosen, None
    remark = f"{socket.gethostname()} draws on the CPU: its GPU has no graphics driver (see `compositor doctor` there)"
    return settings.model_copy(update={"adapter": 0}), remark


def _number_of(gpu: str) -> int:
    if gpu.isdecimal():
        return int(gpu)
    with suppress(OSError, subprocess.SubprocessError):
        # A line for each GPU, each followed by those of its MIG parts. A UUID may be given by its beginning.
        listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, timeout=30).stdout
        if gpu in listing:
            return int(re.findall(r"^GPU ([0-9]+):", listing.partition(gpu)[0], re.MULTILINE)[-1])
    return 0


def _is_hardware(settings: Settings) -> bool:
    with suppress(Unavailable), closing(Engine(settings)) as engine:
        return not engine.adapter().software
    return False
