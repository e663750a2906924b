"""Holds the port, and keeps one worker alive behind it.

A lost device or a crash in a decoder ends a process with no exception. The port outlives the worker, so
callers that arrive meanwhile wait for the next one. Uvicorn's supervisor is not used: when a worker dies
during a ping it waits out the ping's timeout, and its workers outlive it.
"""

import multiprocessing
import signal
import socket
import sys
import time
from contextlib import suppress
from itertools import count
from multiprocessing.connection import Connection
from typing import Any

from compositor.api.logs import log, start_logging

from compositor.errors import CompositorError, InvalidInput, Unavailable
from compositor.settings import Settings, is_loopback

_SPAWN = multiprocessing.get_context("spawn")


def serve(settings: Settings, host: str, port: int) -> None:
    """Until SIGINT or SIGTERM, which let the requests in hand finish."""
    if not settings.keys and not is_loopback(host):
        raise InvalidInput(
            f"other machines could reach {host!r}: set COMPOSITOR_API_KEY to a secret, "
            "such as one from `openssl rand -hex 32`"
        )
    start_logging(settings.log_level)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _listen(host, port, settings) as listener:
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        for restarts in count():
            _run_worker(settings, listener, url, restarts)


def _run_worker(settings: Settings, listener: socket.socket, url: str, restarts: int) -> None:
    """Returns when it has died. A first worker that cannot start is an error; later ones are tried again."""
    reports, reporter = _SPAWN.Pipe(duplex=False)
    worker = _SPAWN.Process(target=_work, args=(settings, listener, reporter, restarts))
    with reporter:
        worker.start()
    try:
        failure: CompositorError | None = Unavailable("the worker crashed as it started")
        with reports, suppress(EOFError):
            failure = reports.recv()
        if not restarts:
            if failure:
                raise failure
            print(f"Serving on {url}", flush=True)
        worker.join()
    except BaseException:
        listener.close()
        worker.terminate()
        worker.join()
        raise
    log.error("worker died", extra={"exit_code": worker.exitcode, "error": failure and str(failure)})
    if failure:
        time.sleep(1)


def _work(
    settings: Settings, listener: socket.socket, reporter: "Connection[Any, Any]", restarts: int
) -> None:
    from compositor.api.worker import work  # The supervisor loads neither FastAPI nor the engine.

    try:
        work(settings, listener, restarts, ready=lambda: reporter.send(None))
    except CompositorError as error:
        reporter.send(error)


def _listen(host: str, port: int, settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OverflowError:
        raise Unavailable(f"cannot listen on port {port}: ports go up to 65535") from None
    except OSError as error:
        reason = str(error.strerror).partition(" (while attempting")[0]
        raise Unavailable(f"cannot listen on {host} port {port}: {reason}") from None
    # Connections inherit these. The second drops a caller who has stopped reading its answer.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if sys.platform == "linux":
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, int(1000 * settings.request_timeout))
    return listener
