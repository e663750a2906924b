"""The parent's end of its helpers. Any thread may call one, and so may an event loop, since a call does not block."""

import logging
import pickle
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from time import monotonic
from typing import Any

from compositor.errors import InvalidInput, Unavailable
from compositor.pool.starting import Process, start_process
from compositor.util.bands import occupied_cores

Role = Callable[[], Callable[..., Any]]
"""Runs in a new helper, and gives the function that answers its calls."""

_RETRY_SECONDS = 10
_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())


class Pool:
    """Each of its helpers works on up to `threads` calls at once. If it dies, they fail with `death_message`."""

    def __init__(self, threads: int, death_message: str) -> None:
        self._threads, self._death_message = threads, death_message
        self.helpers, self._retry_at = list[Helper](), 0.0

    @property
    def ready(self) -> list["Helper"]:
        return [helper for helper in self.helpers if helper.pid and not helper.is_over]

    def least_busy(self, fewer_calls_than: int) -> "Helper | None":
        helper = min(self.ready, key=lambda each: len(each.calls), default=None)
        return helper if helper and len(helper.calls) < fewer_calls_than else None

    def grow(self, role: Role, count: int) -> None:
        """To so many. After one has failed to start, it rests for a while."""
        if all(each.pid or not each.is_over for each in self.helpers) or monotonic() > self._retry_at:
            self.helpers = [helper for helper in self.helpers if helper.reader.is_alive()]
            self._retry_at = monotonic() + _RETRY_SECONDS
            first, processes = _pickled(role, self._threads), list[Process]()
            try:
                processes += (start_process() for _ in range(len(self.helpers), count))
            finally:  # Only now, since a helper's threads would rule out further forks.
                self.helpers += (Helper(process, first, self._death_message) for process in processes)

    def close(self) -> None:
        for helper in self.helpers:
            helper.close()
        for helper in self.helpers:
            helper.reader.join()


class Helper:
    def __init__(self, process: Process, first_message: bytes, death_message: str) -> None:
        self.pid, self.is_over, self.last_call, self.calls = 0, False, monotonic(), dict[int, Future[Any]]()
        self._death_message, self._outbox, self._lock = death_message, SimpleQueue[bytes](), threading.Lock()
        self._process = process
        self._outbox.put(first_message)
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()
        threading.Thread(target=self._write, daemon=True).start()

    def call(self, *arguments: object) -> Future[Any]:
        with self._lock:
            if self.is_over:
                raise Unavailable(self._death_message)
            (answer := Future[Any]()).set_running_or_notify_cancel()
            self._outbox.put(_pickled(id(answer), occupied_cores(), *arguments))
            self.calls[id(answer)], self.last_call = answer, monotonic()
        return answer

    def call_off(self, answer: Future[Any]) -> None:
        """The work stops at its next checkpoint, and is still answered."""
        self._outbox.put(_pickled(id(answer)))

    def close(self) -> None:
        with self._lock:
            if not self.is_over:
                self.is_over = True
                self._process.kill()
                self._outbox.put(b"")

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as stream:
            for data in iter(self._outbox.get, b""):
                stream.write(data)
                stream.flush()

    def _read(self) -> None:
        assert self._process.stdout
        with suppress(Exception), self._process.stdout as stream:  # A cut pickle may raise anything.
            self.pid = pickle.load(stream)
            _log.info("helper ready", extra={"pid": self.pid})
            while True:
                number, result = pickle.load(stream)
                with self._lock:
                    answer = self.calls.pop(number)
                (answer.set_exception if isinstance(result, Exception) else answer.set_result)(result)
        has_died = not self.is_over
        self.close()
        for answer in self.calls.values():
            answer.set_exception(Unavailable(self._death_message))
        exit_code = self._process.wait()
        if has_died:
            _log.error("helper died", extra={"exit_code": exit_code})


def _pickled(*message: object) -> bytes:
    try:
        return pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise InvalidInput(f"it cannot be sent to another process: {error}") from None
