"""HTTP to one service. The one place where httpx's errors and problem documents become ours."""

import io
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import partial
from itertools import chain, count
from time import sleep
from typing import Any
from urllib.parse import quote

import httpx
import numpy as np
from numpy.typing import NDArray
from PIL.PngImagePlugin import PngImageFile
from pydantic import BaseModel, ValidationError

from compositor.errors import (
    Busy,
    CompositorError,
    Forbidden,
    InvalidInput,
    NotFound,
    TooLarge,
    Unauthorized,
    Unavailable,
)
from compositor.frame import Frame
from compositor.messages.findings import HEADER, findings_from
from compositor.messages.problems import Problem
from compositor.messages.queries import View, size_name
from compositor.messages.records import Expected
from compositor.scene.patch import to_json_bytes
from compositor.sdk.client.retries import pause_before_retry
from compositor.settings import is_loopback
from compositor.util.npy import read_header

_LONGEST_HEADER = 1024
# For answers with no problem document: those to HEAD, and those of a proxy in between.
_BY_STATUS: dict[int, type[CompositorError]] = {
    **{kind.status: kind for kind in (Unauthorized, Forbidden, NotFound, TooLarge, Busy)},
    **dict.fromkeys((502, 503, 504), Unavailable),
}


class Connection:
    def __init__(
        self, base: httpx.URL, key: str | None, timeout: float, retries: int, compress: bool | None
    ) -> None:
        self.url = str(base.copy_with(userinfo=b""))
        nearby = is_loopback(base.host)
        self._retries = retries
        self._compress = not nearby if compress is None else compress
        self._connect = partial(
            httpx.Client,
            base_url=base,
            headers={"Authorization": f"Bearer {key}"} if key else None,
            timeout=httpx.Timeout(timeout, connect=min(timeout, 10)),
            trust_env=not nearby,  # A proxy's loopback is not ours.
        )
        self._http = self._connect()

    def send(
        self,
        method: str,
        path: str,
        body: object = None,
        query: Mapping[str, Any] | None = None,
        expected: Expected = None,
        stream: bool = False,
        idempotent: bool = False,
        parts: Mapping[str, tuple[str, bytes]] | None = None,
    ) -> httpx.Response:
        """`body` is bytes, or anything that JSON can hold. `parts` are files, each with its name, in its place.

        An `idempotent` call changes nothing, or nothing more the second time. Any GET or HEAD is one.
        """
        if self._http.is_closed:  # A frame may be saved after its client is closed.
            self._http = self._connect()
        headers = {}
        if expected is not None:
            headers["If-Match"] = ", ".join(f'"{revision}"' for revision in expected)
        if body is not None and not isinstance(body, bytes):
            body, headers["Content-Type"] = to_json_bytes(body), "application/json"
        params = {name: value for name, value in (query or {}).items() if value is not None}
        request = self._http.build_request(
            method, path, content=body, files=parts, params=params, headers=headers
        )
        return self._exchange(request, idempotent or method in ("GET", "HEAD"), stream)

    def chunks(self, method: str, path: str, body: object, query: Mapping[str, Any]) -> Iterator[bytes]:
        """A refusal is raised now, and the answer is read as the chunks are taken."""
        return _body_of(self.send(method, path, body, query, stream=True, idempotent=True))

    def frame(self, method: str, path: str, body: object, view: View | None, **more: object) -> Frame:
        """Losslessly: raw where bytes are cheap, and as PNG where they cross a network."""
        query = to_params(view) | more
        as_png = self._compress and query.get("output", "color") == "color" and query.get("bits", 8) == 8
        query["format"] = "png" if as_png else "npy"
        response = self.send(method, path, body, query, stream=not as_png, idempotent=True)
        if as_png:
            array = np.array(PngImageFile(io.BytesIO(response.content)).convert("RGBA"))
        else:
            array = _load_npy(_body_of(response))
        dpi = response.headers.get("Compositor-DPI")
        frame = Frame(array, float(dpi) if dpi else None)
        if HEADER in response.headers:
            frame.findings = findings_from(response.headers[HEADER])
        return frame

    def close(self) -> None:
        self._http.close()

    def _exchange(self, request: httpx.Request, idempotent: bool, stream: bool) -> httpx.Response:
        """A successful response, after as many tries as are safe."""
        outcome: httpx.Response | httpx.HTTPError
        for failures in count(1):
            try:
                outcome = self._http.send(request, stream=stream)
                if outcome.is_success:
                    return outcome
                outcome.read()
            except httpx.HTTPError as error:
                outcome = error
            if (
                failures > self._retries
                or (pause := pause_before_retry(idempotent, outcome, failures)) is None
            ):
                break
            sleep(pause)
        if isinstance(outcome, httpx.Response):
            refusal = _error_in(outcome)
            if isinstance(refusal, Unauthorized) and "authorization" not in request.headers:
                refusal.cause = (
                    "the service needs a key: pass `key`, or set COMPOSITOR_URL and COMPOSITOR_API_KEY"
                )
            raise refusal
        raise Unavailable(
            f"no answer from the service at {request.url.netloc.decode()}: {outcome}"
        ) from outcome


def parse_url(url: str) -> httpx.URL:
    try:
        base = httpx.URL(url)
    except httpx.InvalidURL as error:
        raise InvalidInput(f"{url!r} is not a URL: {error}") from None
    if base.scheme not in ("http", "https"):
        raise InvalidInput(f"{url!r} must begin with http:// or https://")
    return base


def to_params(options: BaseModel | None) -> dict[str, Any]:
    params = options.model_dump(exclude_unset=True, exclude_none=True) if options else {}
    if "region" in params:
        params["region"] = ",".join(map(str, params["region"]))
    if "size" in params:
        params["size"] = size_name(params["size"])
    if "data" in params:
        params["data"] = to_json_bytes(params["data"]).decode()
    return params


def segment(name: str) -> str:
    """An id as one part of a path. Unescaped, `..` would turn a layer's path into its scene's."""
    if not name or "/" in name:
        raise NotFound(f"nothing has the id {name!r}")
    return quote(name, safe=":").replace(".", "%2E")


def _body_of(response: httpx.Response) -> Iterator[bytes]:
    try:
        with closing(response):
            yield from response.iter_bytes()
    except httpx.HTTPError as error:
        raise Unavailable(f"the service's answer broke off: {error}") from error


def _load_npy(chunks: Iterator[bytes]) -> NDArray[Any]:
    """Each chunk goes straight to its place in the array."""
    start = b""
    for chunk in chunks:
        if len(start := start + chunk) >= _LONGEST_HEADER:
            break
    shape, _, dtype = read_header(file := io.BytesIO(start))
    pixels, at = (array := np.empty(shape, dtype)).data.cast("B"), 0
    for chunk in chain([file.read()], chunks):
        pixels[at : (at := at + len(chunk))] = chunk
    if at < len(pixels):
        raise Unavailable("the service's answer broke off")
    return array


def _error_in(response: httpx.Response) -> CompositorError:
    try:
        return Problem.model_validate_json(response.content).to_error()
    except ValidationError:
        kind = _BY_STATUS.get(response.status_code, CompositorError)
        return kind(f"the server answered {response.status_code} {response.reason_phrase}")
