"""HTTP to one service. The one place where httpx's errors and problem documents become ours."""

import io
import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import httpx
import numpy as np
from PIL.PngImagePlugin import PngImageFile
from pydantic import ValidationError

from compositor.errors import CompositorError, InvalidInput, NotFound, TooLarge, Unavailable
from compositor.frame import Frame
from compositor.problems import Problem
from compositor.queries import View
from compositor.records import Expected

_LOOPBACK = ("127.0.0.1", "::1", "localhost")
# What a proxy in between may answer, with no problem document.
_BY_STATUS = {404: NotFound, 413: TooLarge, 502: Unavailable, 503: Unavailable, 504: Unavailable}


class Connection:
    def __init__(self, url: str, timeout: float, compress: bool | None) -> None:
        try:
            base = httpx.URL(url)
        except httpx.InvalidURL as error:
            raise InvalidInput(f"{url!r} is not a URL: {error}") from None
        if base.scheme not in ("http", "https"):
            raise InvalidInput(f"{url!r} must begin with http:// or https://")
        nearby = base.host in _LOOPBACK
        self._compress = not nearby if compress is None else compress
        self._http = httpx.Client(
            base_url=base,
            timeout=httpx.Timeout(timeout, connect=min(timeout, 10)),
            trust_env=not nearby,  # A proxy's loopback is not ours.
        )

    def send(
        self,
        method: str,
        path: str,
        body: object = None,
        query: Mapping[str, Any] | None = None,
        expected: Expected = None,
    ) -> httpx.Response:
        """`body` is bytes, or anything that JSON can hold."""
        headers = {}
        if expected is not None:
            headers["If-Match"] = ", ".join(f'"{revision}"' for revision in expected)
        if body is not None and not isinstance(body, bytes):
            body, headers["Content-Type"] = json.dumps(body, default=_from_numpy).encode(), "application/json"
        params = {name: value for name, value in (query or {}).items() if value is not None}
        try:
            response = self._http.request(method, path, content=body, params=params, headers=headers)
        except httpx.HTTPError as error:
            address = self._http.base_url.netloc.decode()
            raise Unavailable(f"no answer from the service at {address}: {error}") from error
        if not response.is_success:
            raise _error_in(response)
        return response

    def frame(self, method: str, path: str, body: object, view: View | None) -> Frame:
        """Losslessly: raw where bytes are cheap, and as PNG where they cross a network."""
        query = view.model_dump(exclude_defaults=True) if view else {}
        if "region" in query:
            query["region"] = ",".join(map(str, query["region"]))
        as_png = self._compress and "output" not in query
        file = io.BytesIO(
            self.send(method, path, body, query | {"format": "png" if as_png else "npy"}).content
        )
        return Frame(np.array(PngImageFile(file).convert("RGBA")) if as_png else np.load(file))

    def close(self) -> None:
        self._http.close()


def segment(name: str) -> str:
    """An id as one part of a path. Unescaped, `..` would turn a layer's path into its scene's."""
    if not name or "/" in name:
        raise NotFound(f"nothing has the id {name!r}")
    return quote(name, safe=":").replace(".", "%2E")


def _from_numpy(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise InvalidInput(f"a scene cannot hold a {type(value).__name__} there")


def _error_in(response: httpx.Response) -> CompositorError:
    try:
        return Problem.model_validate_json(response.content).to_error()
    except ValidationError:
        kind = _BY_STATUS.get(response.status_code, CompositorError)
        return kind(f"the server answered {response.status_code} {response.reason_phrase}")
