"""Downloads files and sends webhooks, side by side, on an event loop of its own."""

import asyncio
import socket
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import Future
from contextlib import aclosing, asynccontextmanager, suppress
from functools import cache
from importlib.metadata import version

import httpx
from cachetools import LRUCache

from compositor.errors import InvalidInput, MissingFile, TooLarge, UnreachableFile
from compositor.service.urls.caching import Answer
from compositor.service.urls.codings import codings_in, decoded
from compositor.service.urls.hosts import AllowedHosts, host_of
from compositor.service.urls.spool import Spool
from compositor.settings import Settings

LookUp = Callable[[str, int], Awaitable[list[str]]]
"""From a host and a port to addresses."""

_AT_ONCE = 32
_MOST_POOLS = 32
_MOST_REDIRECTS = 10
_CONNECT_SECONDS = 5  # Then the host's next address is tried.
_PORTS = {"http": 80, "https": 443}
_UNPOOLED = ""
"""The transport that keeps no connection, so that hosts can share it."""
_SHARE_IN_MEMORY = 128
"""A download that is asked for anew goes to disk, unless so many of its size fit `url_cache_bytes`."""


async def _ask_dns(host: str, port: int) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


class Fetcher:
    """It uses httpx's bare transport, which knows no cookies, credentials, proxies or redirects."""

    def __init__(self, settings: Settings, look_up: LookUp = _ask_dns) -> None:
        self._settings = settings
        self._look_up = look_up
        self._allowed = AllowedHosts(settings.hosts)
        self._headers = [
            (b"user-agent", f"Compositor/{version('compositor')}".encode()),
            (b"accept", b"*/*"),
            (b"accept-encoding", b"identity"),
        ]
        self._cache: LRUCache[str, Answer] = LRUCache(settings.url_cache_bytes, _weight)
        self._underway: dict[tuple[str, bool], asyncio.Task[Answer]] = {}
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

    def start(self, url: str, anew: bool = False) -> Future[Answer]:
        """Callers who ask for one URL at the same time share a download. `anew` goes round the cache."""

        async def join() -> Answer:
            if (key := (url, anew)) not in self._underway:
                self._underway[key] = asyncio.create_task(self._fetch(url, anew))
                self._underway[key].add_done_callback(lambda _: self._underway.pop(key))
            return await self._underway[key]

        return asyncio.run_coroutine_threadsafe(join(), self._loop)

    def check(self, url: str) -> None:
        """Raises unless its host is allowed."""
        try:
            self._checked(httpx.URL(url))
        except (MissingFile, httpx.InvalidURL, ValueError) as error:
            raise InvalidInput(str(error)) from None

    def post(self, url: str, body: bytes, headers: Mapping[str, str]) -> Future[int]:
        """Gives the answer's status. It follows no redirect."""

        async def send() -> int:
            async with self._reaching("it cannot be sent"):
                target, more = httpx.URL(url), httpx.Headers(headers).raw
                async with aclosing(await self._send(target, *self._checked(target), more, body)) as response:
                    return response.status_code

        return asyncio.run_coroutine_threadsafe(send(), self._loop)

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

    async def _fetch(self, url: str, anew: bool) -> Answer:
        async with self._reaching(f"cannot fetch {url[:500]!r}"):
            target = httpx.URL(url)
            for _ in range(_MOST_REDIRECTS + 1):
                if isinstance(found := await self._get(target, anew), Answer):
                    return found
                target = found
            raise UnreachableFile(f"it redirects more than {_MOST_REDIRECTS} times")

    @asynccontextmanager
    async def _reaching(self, failure: str) -> AsyncIterator[None]:
        """Within the time allowed. Whatever goes wrong becomes a `MissingFile`."""
        kind: type[MissingFile] = UnreachableFile
        try:
            async with self._places, asyncio.timeout(seconds := self._settings.url_timeout):
                yield
            return
        except TimeoutError:
            cause = f"it takes more than {seconds:g} seconds (url_timeout)"
        except MissingFile as error:
            kind, cause = type(error), error.cause
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
            cause = str(error) or "the connection broke"
        raise kind(f"{failure}: {cause}")

    async def _get(self, url: httpx.URL, anew: bool) -> Answer | httpx.URL:
        """The file, or where it has moved to."""
        host, port = self._checked(url)
        earlier, asked_at = None if anew else self._cache.get(str(url)), time.time()
        if earlier and earlier.is_fresh:
            return earlier
        async with aclosing(
            await self._send(url, host, port, earlier.conditions if earlier else [])
        ) as response:
            if response.has_redirect_location:
                return url.join(response.headers["location"])
            if earlier and response.status_code == 304:
                await response.aread()  # Or the connection could not be used again.
                answer = earlier.renewed(response.headers, asked_at)
            elif response.status_code in (200, 203):
                spool = await self._read(url, response, anew)
                answer = Answer(spool.source(), spool.size, response.headers, asked_at)
            else:
                reason = httpx.codes.get_reason_phrase(response.status_code)
                kind = MissingFile if response.status_code in (404, 410) else UnreachableFile
                raise kind(f"{host} answered {response.status_code} {reason}".strip())
        self._cache.pop(str(url), None)
        if not anew and answer.is_storable and _weight(answer) <= self._cache.maxsize:
            self._cache[str(url)] = answer
        return answer

    def _checked(self, url: httpx.URL) -> tuple[str, int]:
        if url.scheme not in _PORTS:
            raise MissingFile("only http and https are fetched")
        if url.userinfo:
            raise MissingFile("a user name or password is never sent")
        host, port = host_of(url), url.port or _PORTS[url.scheme]
        if not self._allowed.allows_host(host, port) or not 0 < port < 2**16:
            raise UnreachableFile(
                f"{url.netloc.decode()} is not among COMPOSITOR_ALLOWED_HOSTS (allowed_hosts)"
            )
        return host, port

    async def _send(
        self, url: httpx.URL, host: str, port: int, more: list[tuple[bytes, bytes]], body: bytes | None = None
    ) -> httpx.Response:
        """To an address that has been checked, so that a second look-up cannot lead elsewhere."""
        found = await self._look_up(host, port)
        addresses = [each for each in dict.fromkeys(found) if self._allowed.allows_address(each, port)]
        if not addresses:
            raise UnreachableFile(f"{host} leads to a private address, which allowed_hosts must list too")
        headers = [*self._headers, *more, (b"host", url.netloc)]

        async def through(pool: str, address: str, seconds: float | None) -> httpx.Response:
            if (transport := self._transports.get(pool)) is None:
                transport = self._transports[pool] = httpx.AsyncHTTPTransport(self._tls())
            request = httpx.Request(
                "GET" if body is None else "POST",
                url.copy_with(host=address),
                headers=headers + [(b"connection", b"close")] * (pool == _UNPOOLED),
                content=body,
                extensions={"sni_hostname": host, "timeout": {"connect": seconds}},
            )
            return await transport.handle_async_request(request)

        async def send(address: str, seconds: float | None) -> httpx.Response:
            if (pool := f"{url.scheme}://{host}") in self._transports or len(self._transports) < _MOST_POOLS:
                # A server may close a kept connection just as it is used again (RFC 9112, 9.3.1).
                with suppress(httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError):
                    return await through(pool, address, seconds)
            return await through(_UNPOOLED, address, seconds)

        for address in addresses[:-1]:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await send(address, _CONNECT_SECONDS)
        return await send(addresses[-1], None)

    async def _read(self, url: httpx.URL, response: httpx.Response, anew: bool) -> Spool:
        limit, stated = self._settings.max_upload_bytes, int(response.headers.get("content-length", 0))
        in_memory = self._settings.url_cache_bytes // _SHARE_IN_MEMORY if anew else None
        spool = Spool(in_memory)
        async for chunk in response.aiter_raw():
            spool.add(chunk)
            if max(spool.size, stated) > limit:
                break
        else:
            if codings := codings_in(response.headers.get("content-encoding", "")):
                data = await asyncio.to_thread(decoded, spool.read(), codings, limit)
                (spool := Spool(in_memory)).add(data)
            if spool.size <= limit:
                return spool
        raise TooLarge(f"{str(url)[:500]!r} is larger than {limit:,} bytes (max_upload_bytes)")


def _weight(answer: Answer) -> int:
    return answer.size + 4096
