"""Starts helpers while requests wait for Python and cores are idle."""

import asyncio
from contextvars import Context
from time import monotonic, process_time

from compositor.api.helpers.caches import CacheFigures
from compositor.api.helpers.process import Helper

from compositor.service import Service
from compositor.util.bands import CORES

_SAMPLES, _SAMPLE_SECONDS = 4, 0.1
_RETRY_SECONDS = 10
_BUSY_SHARE = 0.75
"""Of the cores. Callers or a proxy on the same machine may take the rest."""
_CACHES = "image_cache_bytes", "texture_cache_bytes", "frame_cache_bytes"


class Pool:
    """Used on the event loop alone."""

    def __init__(self, service: Service) -> None:
        self._service, settings = service, service.settings
        halves = {name: -(-getattr(settings, name) // 2) for name in _CACHES}
        self._settings = settings.model_copy(update=halves)
        # On a GPU, each process would keep its own copy of the textures in the device's memory.
        self._most = settings.max_processes or (CORES if service.engine.adapter().backend == "CPU" else 1)
        self._helpers: dict[Helper, asyncio.Task[None]] = {}
        self._growing: asyncio.Task[None] | None = None
        self._ended = CacheFigures()
        self.own_jobs = 0
        """The requests that the worker is answering itself, of those that a helper could."""

    @property
    def ready(self) -> list[Helper]:
        return [helper for helper in self._helpers if helper.is_ready]

    def least_busy(self) -> Helper | None:
        """None if no helper has fewer jobs than the worker, which therefore answers a lone caller itself."""
        helper = min(self.ready, key=lambda each: len(each.jobs), default=None)
        if helper and len(helper.jobs) < self.own_jobs:
            return helper
        has_room = len(self._helpers) + 1 < self._most
        if self.own_jobs and has_room and (self._growing is None or self._growing.done()):
            self._growing = asyncio.create_task(self._grow(), context=Context())
        return None

    def caches(self) -> CacheFigures:
        """Of all processes together."""
        return CacheFigures.of(self._service).plus(self._ended, *(each.caches for each in self._helpers))

    async def close(self) -> None:
        tasks = list(filter(None, (self._growing, *self._helpers.values())))
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _grow(self) -> None:
        """Doubles the processes. Large pictures start none: threads keep every core busy, and share their caches."""
        start, used = monotonic(), process_time()
        for _ in range(_SAMPLES):
            await asyncio.sleep(_SAMPLE_SECONDS)
            if self.own_jobs < 2:
                return
        cores, unclaimed = (process_time() - used) / (monotonic() - start), self._most - len(self._helpers)
        # Below that it waits for something else, such as downloads.
        if not 0.1 < cores < _BUSY_SHARE * unclaimed:
            return
        starting = [Helper(self._settings) for _ in range(min(len(self._helpers) + 1, unclaimed - 1))]
        self._helpers |= {helper: asyncio.create_task(self._keep(helper)) for helper in starting}
        while len(self.ready) < len(self._helpers):
            await asyncio.sleep(_SAMPLE_SECONDS)
        if not all(helper.is_ready for helper in starting):
            await asyncio.sleep(_RETRY_SECONDS)

    async def _keep(self, helper: Helper) -> None:
        try:
            await helper.run()
        finally:
            del self._helpers[helper]
            self._ended = self._ended.plus(helper.caches._replace(image_bytes=0, texture_bytes=0))
