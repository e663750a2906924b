"""The client that waits for its answers."""

from compositor.sdk.client.connection import Connection
from compositor.sdk.client.remote import Remote
from compositor.sdk.session import Session
from compositor.settings import load_settings

DEFAULT_URL = "http://127.0.0.1:8000"


class Client(Session):
    """`Compositor`'s methods, on a running service. Local files that a scene names are uploaded, once.

    `key` defaults to `COMPOSITOR_API_KEY`. `timeout` is how many seconds it waits for the service at a time,
    and `retries` how often it repeats a call where that is safe. `compress` fetches pictures as PNG rather
    than raw; by default it does unless the service is on this machine.
    """

    def __init__(
        self,
        url: str = DEFAULT_URL,
        *,
        key: str | None = None,
        timeout: float = 120,
        retries: int = 3,
        compress: bool | None = None,
    ) -> None:
        settings = load_settings(api_key=key)
        connection = Connection(url, next(iter(settings.keys), None), timeout, retries, compress)
        super().__init__(Remote(connection, settings), settings)
