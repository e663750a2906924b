"""Runs the application under uvicorn."""

import gc
import os
import socket
import sys
from contextlib import closing

import uvicorn
from compositor.api.app import create_app

from compositor.errors import Unavailable
from compositor.service import Service
from compositor.settings import Settings


def serve(settings: Settings, host: str, port: int) -> None:
    """Until SIGINT or SIGTERM. The port opens first, so that early callers wait for the warm-up."""
    with _listen(host, port) as listener, closing(Service(settings)) as service:
        service.warm_up()
        app = create_app(service)
        gc.freeze()  # The collector need not walk the libraries again during requests.

        adapter = service.engine.adapter()
        address = f"[{host}]" if ":" in host else host
        print(f"Drawing on {adapter.name} ({adapter.backend}); data in {settings.data_dir}", file=sys.stderr)
        print(f"Serving on http://{address}:{listener.getsockname()[1]}", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning", server_header=False)).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OverflowError:
        raise Unavailable(f"cannot listen on port {port}: ports go up to 65535") from None
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise Unavailable(f"cannot listen on {host} port {port}: {reason}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Connections inherit it.
    return listener
