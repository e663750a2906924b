"""What a service has in hand: turns to work, and the bytes of bodies. Used on the event loop alone."""

import asyncio
from contextlib import ExitStack
from time import monotonic

from compositor.errors import Busy
from compositor.settings import Settings
from compositor.util.bands import occupying


class Lane:
    """So many requests work at once, and so many more wait, first come first served."""

    def __init__(self, settings: Settings, cores_for_a_turn: int) -> None:
        self.waiting = 0
        self.aside: dict[object, float] = {}
        """Since when each has waited for something other than a turn, such as a lock or a download."""
        self.working: dict[object, float] = {}
        """When each holder's turn began."""
        self._cores_for_a_turn, self._cores = cores_for_a_turn, dict[object, ExitStack]()
        self._turns = asyncio.Semaphore(settings.max_jobs)
        self._max_waiting = settings.max_queue
        self._max_aside = settings.max_jobs + settings.max_queue
        self.timeout = settings.queue_timeout

    def check_room(self) -> None:
        if self._turns.locked() and self.waiting >= self._max_waiting:
            raise Busy(f"{self.waiting:,} requests are waiting already (max_queue)")

    async def enter(self, holder: object, gone: asyncio.Future[None], refusable: bool) -> bool:
        """Wait for a turn. False if the caller has `gone` meanwhile."""
        if refusable:
            self.check_room()
        if not self._turns.locked():
            await self._turns.acquire()
        elif not await self._wait(gone, self.timeout if refusable else None):
            if gone.done():
                return False
            raise Busy(f"no turn came within {self.timeout:g} seconds (queue_timeout)")
        self.working[holder] = monotonic()
        self._cores.setdefault(holder, ExitStack()).enter_context(occupying(self._cores_for_a_turn))
        return True

    def step_aside(self, holder: object) -> None:
        """Each keeps a thread, so their number is bounded too."""
        if len(self.aside) >= self._max_aside:
            raise Busy(f"{len(self.aside):,} requests are waiting for a scene or a file already (max_queue)")
        self.leave(holder)
        self.aside[holder] = monotonic()

    def leave(self, holder: object) -> None:
        self.aside.pop(holder, None)
        if self.working.pop(holder, None) is not None:
            self._cores.pop(holder).close()
            self._turns.release()

    async def _wait(self, gone: asyncio.Future[None], seconds: float | None) -> bool:
        turn = asyncio.ensure_future(self._turns.acquire())
        self.waiting += 1
        try:
            await asyncio.wait((turn, gone), timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            return turn.done()
        except asyncio.CancelledError:
            if turn.done():
                self._turns.release()
            raise
        finally:
            self.waiting -= 1
            turn.cancel()


class Queue:
    """Quick calls have a lane of their own, so that a pick never waits behind the renders."""

    def __init__(self, settings: Settings) -> None:
        self.lanes = {"quick": Lane(settings, 0), "heavy": Lane(settings, 1)}
        self.bytes_held = 0
        """Of requests that are not answered yet, and of answers that are not fetched yet."""
        self._max_bytes = settings.max_queue_bytes

    def check_bytes(self, own: int) -> None:
        """A request is never refused for its `own` bytes, since it would not help to try again."""
        if self.bytes_held - own >= self._max_bytes:
            raise Busy("too many bytes are on their way in or out (max_queue_bytes)")

    def longest_turn(self) -> float:
        """In seconds, of those that are going on."""
        now = monotonic()
        return max(
            (now - start for lane in self.lanes.values() for start in lane.working.values()), default=0
        )
