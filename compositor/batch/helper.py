"""A process that draws a batch's jobs, one after the other. They come and go as pickles on its standard streams.

It is not started by `multiprocessing`, which would run the caller's script again.
"""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from threading import Lock
from typing import Any

from compositor.assets.local import LocalFiles
from compositor.batch.jobs import Job, Outcome, Recipe
from compositor.batch.worker import Worker
from compositor.errors import CompositorError, InvalidInput, Unavailable
from compositor.service import Service
from compositor.settings import Settings
from compositor.util.bands import occupied_cores, occupying

_MAIN = "import sys; sys.path[:] = sys.argv[1:]; from compositor.batch.helper import main; main()"


class Helper:
    """Thread-safe. With two callers, its next job is there as soon as it has finished one."""

    def __init__(self) -> None:
        command = [sys.executable, "-c", _MAIN, *map(str, sys.path)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._asking, self._answering = Lock(), Lock()

    def prepare(self, recipe: Recipe) -> None:
        self._ask(recipe)

    def __call__(self, job: Job) -> Outcome:
        others = occupied_cores()
        with occupying():
            outcome: Outcome = self._ask((job, others))
        return outcome

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass

    def _ask(self, question: object) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            data = pickle.dumps(question)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise InvalidInput(f"it cannot be sent to another process: {error}") from None
        try:
            with ExitStack() as turn:
                with self._asking:  # Answers come in the order of the questions.
                    self._process.stdin.write(data)
                    self._process.stdin.flush()
                    turn.enter_context(self._answering)
                answer = pickle.load(self._process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise Unavailable("one of the batch's processes died; run it again to go on") from None
        if isinstance(answer, Exception):
            raise answer
        return answer


def own_worker(recipe: Recipe, settings: Settings) -> Worker:
    """For a process that does nothing else."""
    return Worker(Service(settings, LocalFiles(settings.max_upload_bytes)), recipe)


def keep_mesa_to_one_core() -> None:
    """Or its software driver starts a thread for each of the machine's."""
    os.environ["LP_NUM_THREADS"] = "0"


def main() -> None:
    """It ends when its streams close, and so with its parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops the batch.
    keep_mesa_to_one_core()
    with suppress(EOFError, BrokenPipeError), os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # Drivers may print.
        recipe = pickle.load(sys.stdin.buffer)
        worker = own_worker(recipe, recipe.settings)
        answer: object = None
        while True:
            pickle.dump(answer, answers)
            answers.flush()
            job, others = pickle.load(sys.stdin.buffer)
            try:
                with occupying(others):
                    answer = worker(job)
            except (CompositorError, OSError) as error:
                answer = error
