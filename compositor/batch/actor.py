"""A batch's `Worker` in a Ray process, with a device of its own."""

import os
import socket

import ray

from compositor.batch.folder import LEDGER
from compositor.batch.jobs import Job, Outcome, Recipe
from compositor.batch.processes import keep_to_one_core, own_worker
from compositor.errors import Unavailable


class BatchActor:
    def start(self, recipe: Recipe) -> None:
        """Not the constructor, whose errors Ray would report as the actor's death."""
        if not (recipe.folder / LEDGER).exists():
            raise Unavailable(
                f"{socket.gethostname()} does not see {os.fspath(recipe.folder)!r}: "
                "the output and the inputs must be mounted at the same paths on every node"
            )
        settings = recipe.settings
        if gpus := ray.get_gpu_ids():  # Ray sets CUDA_VISIBLE_DEVICES, which means nothing to Vulkan.
            settings = settings.model_copy(update={"adapter": int(gpus[0])})
        else:
            keep_to_one_core()
        self._worker = own_worker(recipe, settings)

    def draw(self, job: Job) -> Outcome:
        return self._worker(job)
