"""Who may call: whoever has a key or, where there is none, this machine's own programs and pages."""

import hmac
import re
from hashlib import sha256

from compositor.api.errors import error_response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from compositor.errors import CompositorError, Forbidden, Unauthorized
from compositor.settings import Settings, is_loopback

# What proxies add.
_FORWARDED = frozenset(
    {
        "forwarded",
        "via",
        "x-forwarded-for",
        "x-forwarded-host",
        "x-forwarded-proto",
        "x-real-ip",
        "cf-connecting-ip",
    }
)
_HOST = re.compile(r"(?:\[(.*)\]|([^:]*))(?::[0-9]*)?")


class Access:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._digests = [_digest(key) for key in settings.keys]
        self._origins = settings.origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._without_key(scope) if self._digests else self._foreign(scope)
        await (self._app if refusal is None else error_response(refusal))(scope, receive, send)

    def _without_key(self, scope: Scope) -> CompositorError | None:
        if scope["rules"].access != "key":
            return None
        scheme, _, key = Headers(scope=scope).get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return Unauthorized("send the service's key, as `Authorization: Bearer KEY`")
        given = _digest(key.strip())
        if not sum(hmac.compare_digest(given, digest) for digest in self._digests):
            return Unauthorized("that is not one of the service's keys")
        return None

    def _foreign(self, scope: Scope) -> CompositorError | None:
        """Any web page can post to loopback, and one whose own name points there can read the answer."""
        if scope["rules"].access == "signed":
            return None
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        # Unless it is told to, nginx adds no header, but it shows by speaking HTTP/1.0.
        if scope["http_version"] == "1.0" or not _FORWARDED.isdisjoint(headers):
            return Forbidden("with no COMPOSITOR_API_KEY, the service answers no proxy, and no HTTP/1.0")
        host, origin = headers.get("host", "localhost"), headers.get("origin")
        name = _HOST.fullmatch(host)
        if name is None or not is_loopback(name[1] or name[2] or ""):
            return Forbidden("with no COMPOSITOR_API_KEY, the service answers only to localhost")
        if origin not in (None, f"http://{host}", *self._origins):
            return Forbidden("that page's origin is not one of COMPOSITOR_CORS_ORIGINS")
        return None


def _digest(key: str) -> bytes:
    """Digests are all of one length, so comparing them does not even tell a key's."""
    return sha256(key.encode()).digest()
