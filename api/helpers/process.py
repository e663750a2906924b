"""The worker's end of one helper."""

import asyncio
import multiprocessing
import socket
from contextlib import suppress
from itertools import count

from compositor.api.helpers.caches import CacheFigures
from compositor.api.helpers.child import help_out
from compositor.api.helpers.messages import Answer, Job, read, write
from compositor.api.logs import log

from compositor.errors import CompositorError, Unavailable
from compositor.settings import Settings
from compositor.util.watch import checkpoint

_SPAWN = multiprocessing.get_context("spawn")
_CHECK_SECONDS = 0.05
_IDLE_SECONDS = 120


class Helper:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._numbers, self._was_used = settings, count(1), True
        self.is_ready = False
        self.jobs: dict[int, asyncio.Future[Answer | None]] = {}
        self.caches = CacheFigures()

    async def run(self) -> None:
        """Until it has long had no work, or dies, or this is cancelled."""
        link, other_end = socket.socketpair()
        reader, self._writer = await asyncio.open_connection(sock=link, limit=2**20)
        process = _SPAWN.Process(target=help_out, args=(self._settings, other_end))
        with other_end:
            process.start()
        listening = asyncio.create_task(self._listen(reader, process.pid))
        try:
            while (self._was_used or self.jobs) and not listening.done():
                self._was_used = False
                await asyncio.wait([listening], timeout=_IDLE_SECONDS)
        finally:
            self.is_ready, has_died = False, not listening.cancel()
            while self.jobs:
                self.jobs.popitem()[1].set_result(None)
            self._writer.close()
            process.kill()
            await asyncio.to_thread(process.join)
            if has_died:
                log.error("helper died", extra={"exit_code": process.exitcode})

    async def ask(self, job: Job) -> Answer:
        """A request that is called off keeps its turn until the helper has stopped too."""
        number, self._was_used = next(self._numbers), True
        answered = self.jobs[number] = asyncio.Future[Answer | None]()
        write(self._writer, number, job)
        while not (await asyncio.wait([answered], timeout=_CHECK_SECONDS))[0]:
            try:
                checkpoint()
            except CompositorError:
                write(self._writer, number, None)
        if not (answer := answered.result()):
            raise Unavailable("the process that was working on the request has died")
        return answer

    async def _listen(self, reader: asyncio.StreamReader, pid: int | None) -> None:
        with suppress(EOFError, OSError):
            await read(reader)
            self.is_ready = True
            log.info("helper ready", extra={"pid": pid})
            while True:
                number, answer = await read(reader)
                self.caches = answer.caches
                self.jobs.pop(number).set_result(answer)
