"""Chooses the process for a request, and doubles the processes while requests mostly find all of them at work."""

import sys
from collections import Counter
from contextlib import suppress
from functools import partial
from time import monotonic

from compositor.api.helpers.child import Routes, cache_figures

from compositor.errors import Unavailable
from compositor.pool.helpers import Helper, Pool
from compositor.pool.sizing import helper_settings, most_helpers
from compositor.service import Service

_OVERLAP_SECONDS, _LONGEST_GAP_SECONDS = 0.25, 0.05
_IDLE_SECONDS = 120


class Balancer:
    """Used on the event loop alone."""

    def __init__(self, service: Service) -> None:
        self.service, settings, adapter = service, service.settings, service.engine.adapter()
        self._role = partial(Routes, helper_settings(settings, adapter, 2))
        self._most = settings.max_processes - 1 if settings.max_processes else most_helpers(adapter, 1)
        self._overlap = self._last_arrival = 0.0
        self.pool = Pool(sys.maxsize, "the process that was working on the request has died")
        self.figures, self._ended = dict[Helper, Counter[str]](), Counter[str]()
        self.own_requests = 0
        """The requests that the worker is answering itself, of those that a helper could."""

    def choose(self) -> Helper | None:
        """None if no helper has fewer requests than the worker, which therefore answers a lone caller itself."""
        before, self._last_arrival = self._last_arrival, monotonic()
        gap = min(self._last_arrival - before, _LONGEST_GAP_SECONDS)
        all_are_busy = self.own_requests and not self.pool.least_busy(1)
        self._overlap = max(0, self._overlap + (gap if all_are_busy else -gap))
        if self._overlap > _OVERLAP_SECONDS:
            self._overlap = 0
            with suppress(OSError, Unavailable):  # The service can do without.
                self.pool.grow(self._role, min(2 * len(self.pool.ready) + 1, self._most))
        return self.pool.least_busy(self.own_requests)

    def caches(self) -> Counter[str]:
        """Of all processes together."""
        return sum(self.figures.values(), cache_figures(self.service) + self._ended)

    def tidy(self) -> None:
        """Ends idle helpers. Of one that has ended, only the counts stay."""
        for helper in self.pool.ready:
            if not helper.calls and monotonic() > helper.last_call + _IDLE_SECONDS:
                helper.close()
        for helper in [each for each in self.figures if not each.reader.is_alive()]:
            last = self.figures.pop(helper)
            self._ended.update(hits=last["hits"], misses=last["misses"])
