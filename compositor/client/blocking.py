"""The client that waits for its answers."""

from compositor.client.connection import Connection
from compositor.client.remote import Remote
from compositor.session import Session
from compositor.settings import load_settings

DEFAULT_URL = "http://127.0.0.1:8000"


class Client(Session):
    """`Compositor`'s methods, on a running service. Local files that a scene names are uploaded, once.

    `timeout` is how many seconds it waits for the service at a time. `compress` fetches pictures as PNG
    rather than raw; by default it does unless the service is on this machine.
    """

    def __init__(self, url: str = DEFAULT_URL, *, timeout: float = 120, compress: bool | None = None) -> None:
        settings = load_settings()
        super().__init__(Remote(Connection(url, timeout, compress), settings), settings)
