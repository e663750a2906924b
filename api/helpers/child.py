"""What runs in one of the service's helpers."""

import faulthandler
import gc
import threading
import time
from collections import Counter
from collections.abc import Callable
from inspect import unwrap
from typing import Any, NoReturn

from compositor.api.logs import start_logging
from compositor.api.replies import whole
from fastapi import Response

from compositor.devices.protocol import DeviceLost
from compositor.errors import Busy, CompositorError
from compositor.service import Service
from compositor.settings import Settings
from compositor.util.turns import stepping_aside
from compositor.util.watch import stage_seconds


def cache_figures(service: Service) -> Counter[str]:
    """Of one process. The metrics add them up."""
    figures = Counter(texture_bytes=service.engine.texture_bytes)
    for cache in service.engine.library.caches:
        figures.update(image_bytes=cache.bytes_used, hits=cache.hits, misses=cache.misses)
    return figures


class Routes:
    """A helper's role."""

    def __init__(self, settings: Settings) -> None:
        start_logging(settings.log_level)
        faulthandler.enable()
        self._service, self._deleted = Service(settings), 0
        self._service.warm_up()
        gc.freeze()
        threading.Thread(target=_heartbeat, args=[settings]).start()

    def __call__(self, route: Callable[..., Response], arguments: dict[str, Any], deleted: int) -> object:
        """Gives a reply, a refusal, or None for what the worker must do again. That has `deleted` so many assets."""
        if deleted != self._deleted:
            self._service.assets.forget_uses()
            self._deleted = deleted
        stepping_aside.set(_refuse)
        answer: Response | CompositorError | None
        try:
            answer = whole(unwrap(route)(self._service, **arguments))
        except DeviceLost as error:
            raise SystemExit(error.cause) from error
        except Exception as error:
            answer = error if isinstance(error, CompositorError) and not isinstance(error, Busy) else None
        return answer, stage_seconds() if answer else {}, cache_figures(self._service)


def _heartbeat(settings: Settings) -> None:
    while True:  # A codec that hangs with the GIL would keep it from seeing the worker go.
        faulthandler.dump_traceback_later(settings.request_timeout + settings.stuck_timeout, exit=True)
        time.sleep(1)


def _refuse() -> NoReturn:
    raise Busy("a download, a model or a long animation gives up its turn, which only the worker can do")
