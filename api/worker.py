"""The process that has the device and answers the requests."""

import asyncio
import faulthandler
import gc
import math
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import closing

import uvicorn
from anyio.to_thread import current_default_thread_limiter
from compositor.api.app import create_app
from compositor.api.logs import log, start_logging
from compositor.api.protocol import bounded_http

from compositor.jobs.desk import Jobs
from compositor.service import Service
from compositor.settings import Settings
from compositor.util.parent import end_with_parent


def work(settings: Settings, listener: socket.socket, restarts: int, ready: Callable[[], None]) -> None:
    start_logging(settings.log_level)
    faulthandler.enable()
    end_with_parent()
    for kind in (signal.SIGINT, signal.SIGTERM):  # Uvicorn hands them on once it has finished.
        signal.signal(kind, lambda *_: sys.exit(0))

    with closing(Service(settings)) as service, closing(Jobs(service)) as jobs:
        service.warm_up()
        app = create_app(service, jobs, restarts)
        gc.freeze()  # The collector need not walk the libraries again during requests.

        async def heartbeat() -> None:
            """A hung driver or codec reaches no checkpoint. This timer fires even if it holds the GIL."""
            left = settings.request_timeout + settings.stuck_timeout - app.state.queue.longest_turn()
            faulthandler.dump_traceback_later(max(left, 0.001), exit=True)
            app.state.helpers.tidy()

        async def run() -> None:
            current_default_thread_limiter().total_tokens = math.inf  # The queue bounds the threads.
            server = uvicorn.Server(config)
            app.state.events.is_stopping = lambda: server.should_exit
            try:
                await server.serve([listener])
            finally:
                app.state.helpers.pool.close()

        config = uvicorn.Config(
            app,
            http=bounded_http(settings),
            # Windows' usual loop ties a socket to itself for good, so the next worker could not accept on it.
            loop="asyncio:SelectorEventLoop" if sys.platform == "win32" else "auto",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            callback_notify=heartbeat,
            timeout_notify=0,
            timeout_keep_alive=75,  # Longer than clients and load balancers keep theirs.
            timeout_graceful_shutdown=math.ceil(settings.queue_timeout + settings.request_timeout),
        )
        log.info("worker ready", extra={"pid": os.getpid(), "adapter": service.engine.adapter().name})
        ready()
        with asyncio.Runner(loop_factory=config.get_loop_factory()) as runner:
            runner.run(run())
