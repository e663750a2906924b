"""Runs a batch's tasks on Ray: an actor for each GPU or, in a cluster with none, for each core.

An actor gets tasks only once it is running, and a dead one's tasks go to the others, so a batch finishes on
whatever part of the cluster is free. Ray's own retries would wait for a lost node to come back.
"""

import logging
import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

from compositor.batch.chunks import Chunks, Timed
from compositor.batch.tasks import Executor, Outcome, Recipe, Task
from compositor.errors import Unavailable, needing

_MOST_CRASHES = 3


def on_ray(address: str = "auto") -> Executor:
    """The `executor` of a batch that runs on the cluster at `address`, or the one this process has joined."""
    return partial(_run, address)


def _run(address: str, recipe: Recipe, tasks: Iterable[Task]) -> Iterator[list[Outcome]]:
    with needing("ray"):
        import ray

    with ExitStack() as finish:
        if not ray.is_initialized():
            try:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
            except (ConnectionError, ValueError) as error:
                raise Unavailable(f"cannot join a Ray cluster at {address!r}: {error}") from None
            finish.callback(ray.shutdown)
        for_actors = {"api_key": None, "data_dir": recipe.settings.data_dir.absolute()}
        crew = _Crew(ray, recipe._replace(settings=recipe.settings.model_copy(update=for_actors)))
        finish.callback(crew.dismiss)
        yield from crew.run(Chunks(tasks, recipe.total))


class _Crew:
    def __init__(self, ray: Any, recipe: Recipe) -> None:
        from compositor.batch.actor import BatchActor

        resources = ray.cluster_resources()
        gpus, cores = int(resources.get("GPU", 0)), int(resources.get("CPU", 0))
        threads = max(2, cores // gpus) if gpus else 1
        self._ray, self._recipe = ray, ray.put(recipe)
        self._kind = ray.remote(num_cpus=0 if gpus else 1, num_gpus=min(gpus, 1), max_concurrency=threads)(
            BatchActor
        )
        self._depth = 2 * threads
        self._actors: set[Any] = set()
        self._underway: dict[Any, tuple[Any, list[Task]]] = {}
        """Each call's actor and chunk. The call that starts an actor has an empty one."""
        self._free: deque[Any] = deque()
        """A running actor, once for each further chunk that it can take."""
        self._again: list[list[Task]] = []
        self._crashes: Counter[int | None] = Counter()
        for _ in range(gpus or cores or 1):
            self._hire()

    def run(self, chunks: Chunks) -> Iterator[list[Outcome]]:
        upcoming = chunks.take(self._depth)
        while upcoming or self._again or any(chunk for _, chunk in self._underway.values()):
            if self._free and (self._again or upcoming):
                actor, chunk = self._free.popleft(), self._again.pop() if self._again else upcoming
                self._underway[actor.draw.remote(chunk)] = actor, chunk
                if chunk is upcoming:
                    upcoming = chunks.take(self._depth * len(self._actors))
            elif isinstance(answer := self._next_answer(), str):
                warnings.warn(answer, RuntimeWarning, stacklevel=1)
            elif answer:
                chunks.time(len(answer[0]), answer[1])
                yield answer[0]

    def dismiss(self) -> None:
        for actor in self._actors:
            self._ray.kill(actor)

    def _hire(self) -> None:
        self._actors.add(actor := self._kind.remote())
        self._underway[actor.start.remote(self._recipe)] = actor, []

    def _next_answer(self) -> Timed | str | None:
        (call,), _ = self._ray.wait(list(self._underway))
        actor, chunk = self._underway.pop(call)
        try:
            answer: Timed | str | None = self._ray.get(call)
        except self._ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except self._ray.exceptions.RayError as error:
            self._replace(actor, chunk, error)
            return None
        if actor in self._actors:
            self._free.extend([actor] * (1 if chunk else self._depth))
            self._crashes.pop(chunk[0].row if chunk else None, None)
        return answer

    def _replace(self, actor: Any, chunk: list[Task], error: Exception) -> None:
        self._crashes[row := chunk[0].row if chunk else None] += 1
        if self._crashes[row] >= _MOST_CRASHES * (1 if chunk else len(self._actors)):
            when = f"with row {row} in hand" if chunk else "as they start"
            raise Unavailable(f"Ray's actors keep dying {when}: {error}")
        self._again += ([task] for task in chunk)  # Apart, so that a row that kills its actor is found.
        if actor in self._actors:
            self._actors.remove(actor)
            self._ray.kill(actor)
            self._free = deque(other for other in self._free if other != actor)
            self._hire()
