"""Downloads files side by side, on an event loop of its own."""

import asyncio
import gzip
import io
import socket
import threading
import time
import zlib
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import aclosing, suppress
from functools import cache
from importlib.metadata import version

import httpx
from cachetools import LRUCache

from compositor.assets.source import Source
from compositor.errors import MissingFile, TooLarge
from compositor.service.urls.caching import Answer
from compositor.service.urls.hosts import AllowedHosts, host_of
from compositor.settings import Settings

LookUp = Callable[[str, int], Awaitable[list[str]]]
"""From a host and a port to addresses."""

_AT_ONCE = 32
_MOST_POOLS = 32
_MOST_REDIRECTS = 10
_CONNECT_SECONDS = 5  # Then the host's next address is tried.
_PORTS = {"http": 80, "https": 443}


async def _ask_dns(host: str, port: int) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


class Fetcher:
    """It uses httpx's bare transport, which knows no cookies, credentials, proxies or redirects."""

    def __init__(self, settings: Settings, look_up: LookUp = _ask_dns) -> None:
        self._settings = settings
        self._look_up = look_up
        self._allowed = AllowedHosts(settings.hosts)
        self._headers = {
            "user-agent": f"Compositor/{version('compositor')}",
            "accept": "*/*",
            "accept-encoding": "identity",
        }
        self._cache: LRUCache[str, Answer] = LRUCache(settings.url_cache_bytes, _weight)
        self._underway: dict[str, asyncio.Task[Answer]] = {}
        self._places = asyncio.Semaphore(_AT_ONCE)
        self._tls = cache(httpx.create_ssl_context)
        # One for each host, since a connection's certificate has been checked for one name only.
        self._transports: dict[str, httpx.AsyncHTTPTransport] = {}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="compositor-urls", daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        """It is not in a forked child."""
        return self._thread.is_alive()

    def start(self, url: str) -> Future[Answer]:
        """Callers who ask for one URL at the same time share a download."""

        async def join() -> Answer:
            if url not in self._underway:
                self._underway[url] = asyncio.create_task(self._fetch(url))
                self._underway[url].add_done_callback(lambda _: self._underway.pop(url))
            return await self._underway[url]

        return asyncio.run_coroutine_threadsafe(join(), self._loop)

    def close(self) -> None:
        async def finish() -> None:
            for task in self._underway.values():
                task.cancel()
            await asyncio.gather(*self._underway.values(), return_exceptions=True)
            for transport in self._transports.values():
                await transport.aclose()

        asyncio.run_coroutine_threadsafe(finish(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _fetch(self, url: str) -> Answer:
        try:
            async with self._places, asyncio.timeout(seconds := self._settings.url_timeout):
                target = httpx.URL(url)
                for _ in range(_MOST_REDIRECTS + 1):
                    if isinstance(found := await self._get(target), Answer):
                        return found
                    target = found
            cause = f"it redirects more than {_MOST_REDIRECTS} times"
        except TimeoutError:
            cause = f"it takes more than {seconds:g} seconds (url_timeout)"
        except (
            MissingFile,
            httpx.HTTPError,
            httpx.InvalidURL,
            OSError,
            ValueError,
            EOFError,
            zlib.error,
        ) as error:
            cause = str(error) or "the connection broke"
        raise MissingFile(f"cannot fetch {url[:500]!r}: {cause}")

    async def _get(self, url: httpx.URL) -> Answer | httpx.URL:
        """The file, or where it has moved to."""
        host, port = self._checked(url)
        earlier, asked_at = self._cache.get(str(url)), time.time()
        if earlier and earlier.is_fresh:
            return earlier
        async with aclosing(
            await self._send(url, host, port, earlier.conditions if earlier else {})
        ) as response:
            if response.has_redirect_location:
                return url.join(response.headers["location"])
            if earlier and response.status_code == 304:
                await response.aread()  # Or the connection could not be used again.
                answer = earlier.renewed(response.headers, asked_at)
            elif response.status_code in (200, 203):
                data = await self._read(url, response)
                answer = Answer(Source.of(data), len(data), response.headers, asked_at)
            else:
                reason = httpx.codes.get_reason_phrase(response.status_code)
                raise MissingFile(f"{host} answered {response.status_code} {reason}".strip())
        self._cache.pop(str(url), None)
        if answer.is_storable and _weight(answer) <= self._cache.maxsize:
            self._cache[str(url)] = answer
        return answer

    def _checked(self, url: httpx.URL) -> tuple[str, int]:
        if url.scheme not in _PORTS:
            raise MissingFile("only http and https are fetched")
        if url.userinfo:
            raise MissingFile("a user name or password is never sent")
        host, port = host_of(url), url.port or _PORTS[url.scheme]
        if not self._allowed.allows_host(host, port) or not 0 < port < 2**16:
            raise MissingFile(f"{url.netloc.decode()} is not among COMPOSITOR_ALLOWED_HOSTS (allowed_hosts)")
        return host, port

    async def _send(self, url: httpx.URL, host: str, port: int, conditions: dict[str, str]) -> httpx.Response:
        """To an address that has been checked, so that a second look-up cannot lead elsewhere."""
        found = await self._look_up(host, port)
        addresses = [each for each in dict.fromkeys(found) if self._allowed.allows_address(each, port)]
        if not addresses:
            raise MissingFile(f"{host} leads to a private address, which allowed_hosts must list too")
        headers = self._headers | conditions | {"host": url.netloc.decode()}
        pool = f"{url.scheme}://{host}"
        if pool not in self._transports and len(self._transports) >= _MOST_POOLS:
            pool, headers["connection"] = "", "close"  # The other hosts share one, and keep no connection.
        if (transport := self._transports.get(pool)) is None:
            transport = self._transports[pool] = httpx.AsyncHTTPTransport(self._tls())

        async def send(address: str, seconds: float | None) -> httpx.Response:
            extensions = {"sni_hostname": host, "timeout": {"connect": seconds}}
            request = httpx.Request(
                "GET", url.copy_with(host=address), headers=headers, extensions=extensions
            )
            return await transport.handle_async_request(request)

        for address in addresses[:-1]:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await send(address, _CONNECT_SECONDS)
        return await send(addresses[-1], None)

    async def _read(self, url: httpx.URL, response: httpx.Response) -> bytes:
        limit, data = self._settings.max_upload_bytes, bytearray()
        stated = int(response.headers.get("content-length", 0))
        async for chunk in response.aiter_raw():
            data += chunk
            if max(len(data), stated) > limit:
                break
        else:
            # Buckets send a file as it was stored, whatever is asked for. httpx would unpack it without a limit.
            if "gzip" in response.headers.get("content-encoding", "").lower():
                data[:] = await asyncio.to_thread(gzip.GzipFile(fileobj=io.BytesIO(data)).read, limit + 1)
            if len(data) <= limit:
                return bytes(data)
        raise TooLarge(f"{str(url)[:500]!r} is larger than {limit:,} bytes (max_upload_bytes)")


def _weight(answer: Answer) -> int:
    return answer.size + 4096
