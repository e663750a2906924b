"""The client that waits for its answers."""

from functools import partial

from compositor.sdk.client.connection import Connection, parse_url
from compositor.sdk.client.jobs import RemoteJobs
from compositor.sdk.client.remote import Remote
from compositor.sdk.session import Session
from compositor.settings import is_loopback, load_settings


class Client(Session):
    """`Compositor`'s methods, on a running service. Local files that a scene names are uploaded, once.

    `url` defaults to `COMPOSITOR_URL`. `key` defaults to `COMPOSITOR_API_KEY`, but only for the service at that
    URL or on this machine, so that the key reaches no other.

    `timeout` is how many seconds it waits for the service at a time,
    and `retries` how often it repeats a call where that is safe. `compress` fetches pictures as PNG rather
    than raw; by default it does unless the service is on this machine.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        key: str | None = None,
        timeout: float = 120,
        retries: int = 3,
        compress: bool | None = None,
    ) -> None:
        settings = load_settings(api_key=key)
        base, own = parse_url(url or settings.url), parse_url(settings.url)
        trusted = (
            key is not None
            or is_loopback(base.host)
            or (base.scheme, base.netloc) == (own.scheme, own.netloc)
        )
        connection = Connection(
            base, next(iter(settings.keys), None) if trusted else None, timeout, retries, compress
        )
        remote = Remote(connection, settings)
        super().__init__(remote, partial(RemoteJobs, connection, remote.assets), settings, connection.url)
