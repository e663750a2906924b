"""A batch's `Worker` in a Ray process, with a device of its own."""

import os
import socket

import ray

from compositor.batch.folder import LEDGER
from compositor.batch.jobs import Job, Outcome, Recipe
from compositor.batch.worker import Worker
from compositor.errors import Unavailable
from compositor.local import LocalFiles
from compositor.service import Service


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
        else:  # The actor has one core, and the software driver would start a thread for each of the node's.
            os.environ["LP_NUM_THREADS"] = "1"
        self._worker = Worker(Service(settings, LocalFiles(settings.max_upload_bytes)), recipe)

    def draw(self, job: Job) -> Outcome:
        return self._worker(job)
