"""The files that one call names by URL, fetched before any work on it begins."""

import threading
from collections import deque
from collections.abc import Collection, Iterable
from concurrent.futures import Future
from copy import copy
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NoReturn

from compositor.assets.local import is_url
from compositor.assets.source import Source
from compositor.errors import MissingFile, TooLarge, UnreachableFile
from compositor.scene.files import files_in, map_files
from compositor.scene.patch import Overrides
from compositor.scene.values import FileLike
from compositor.settings import Settings
from compositor.util.turns import off_turn
from compositor.util.watch import checkpoint, stage

if TYPE_CHECKING:
    from compositor.service.urls.caching import Answer
    from compositor.service.urls.fetcher import Fetcher

_AHEAD = 16


class Downloads:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._fetcher: Fetcher | None = None
        self._lock = threading.Lock()

    def of(
        self, node: object, overrides: Iterable[Overrides] = (), lenient: bool = False
    ) -> dict[str, Source]:
        """By URL, for a scene, layer or patch and for some overrides. A failure names the layer and the field.

        If it is `lenient`, a file that fails does so only for whoever reads it.
        """
        if not self._settings.allowed_hosts:
            return {}
        nodes = [(None, node), *(item for each in overrides for item in each.items())]
        urls = {str(file): None for _, each in nodes for file in files_in(each) if is_url(file)}
        found: dict[str, Source] = {}
        try:
            self._fetch(urls, found, lenient=lenient)
        except (MissingFile, TooLarge) as error:
            failed, failure = next(url for url in urls if url not in found), error

            def blame(file: FileLike) -> FileLike:
                if is_url(file) and file == failed:
                    raise failure
                return file

            for name, each in nodes:
                map_files(each, blame, name)
        return found

    def one(self, url: str, anew: bool = False) -> Source:
        """`anew` asks its server, whatever the cache holds."""
        if not self._settings.allowed_hosts:
            raise UnreachableFile(
                f"cannot fetch {url[:500]!r}: list its host in COMPOSITOR_ALLOWED_HOSTS (allowed_hosts)"
            )
        found: dict[str, Source] = {}
        self._fetch([url], found, anew)
        return found[url]

    def fetcher(self) -> "Fetcher":
        from compositor.service.urls.fetcher import Fetcher  # It loads httpx.

        with self._lock:
            if not (self._fetcher and self._fetcher.is_running):
                self._fetcher = Fetcher(self._settings)
            return self._fetcher

    def close(self) -> None:
        with self._lock:
            if self._fetcher and self._fetcher.is_running:
                self._fetcher.close()
                self._fetcher = None

    def _fetch(
        self, urls: Collection[str], found: dict[str, Source], anew: bool = False, lenient: bool = False
    ) -> None:
        """Fills `found` in order, up to the first failure."""
        if not urls:
            return
        started = map(partial(self.fetcher().start, anew=anew), urls)
        size, limit = 0, self._settings.max_request_bytes
        with stage("fetch"), off_turn():
            ahead: deque[Future[Answer]] = deque(islice(started, _AHEAD))
            for url in urls:
                if error := (download := ahead.popleft()).exception():
                    found[url] = Source(url, partial(_fail, error)) if lenient else _fail(error)
                elif (size := size + download.result().size) > limit:
                    raise TooLarge(
                        f"the files at its URLs are larger than {limit:,} bytes (max_request_bytes)"
                    )
                else:
                    found[url] = download.result().source
                checkpoint()
                ahead.extend(islice(started, 1))


def _fail(error: BaseException) -> NoReturn:
    raise copy(error)  # Other calls may have got the same one, and each adds its layer.
