"""Blobs in an S3 bucket. The endpoint, the region and the credentials come from the `AWS_*` variables."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, cast

from obstore.exceptions import BaseError
from obstore.store import S3Store

from compositor.errors import Unavailable
from compositor.util.turns import off_turn
from compositor.util.watch import stage

if TYPE_CHECKING:
    from obstore.store import ClientConfig

_CLIENT_OPTIONS = (
    "allow_http",
    "allow_invalid_certificates",
    "connect_timeout",
    "proxy_url",
    "proxy_ca_certificate",
    "proxy_excludes",
)
_SILENCE = timedelta(seconds=30)
_LONGEST_TRANSFER = timedelta(hours=1)


class BucketBlobs:
    def __init__(self, url: str) -> None:
        # Options that are passed take the place of all of those in the environment.
        given = {name: value for name in _CLIENT_OPTIONS if (value := os.environ.get(f"AWS_{name.upper()}"))}

        def connect(silence: timedelta) -> S3Store:
            return S3Store.from_url(
                url,
                client_options=cast(
                    "ClientConfig", {"timeout": _LONGEST_TRANSFER, "read_timeout": silence} | given
                ),
                retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=10)},
            )

        with _reaching():
            self._bucket = connect(_SILENCE)
            self._for_uploads = connect(_LONGEST_TRANSFER)  # The time spent sending counts as silence.

    def size(self, name: str) -> int | None:
        with _reaching():
            try:
                return self._bucket.head(_key(name))["size"]
            except FileNotFoundError:
                return None

    def get(self, name: str, span: range | None = None) -> bytes | None:
        with stage("fetch"), _reaching():
            try:
                if span:
                    return self._bucket.get_range(_key(name), start=span.start, end=span.stop).to_bytes()
                return self._bucket.get(_key(name)).bytes().to_bytes()
            except FileNotFoundError:
                return None

    def put(self, name: str, *parts: bytes) -> None:
        with off_turn(), _reaching():  # In one piece, so that a crash leaves no parts behind.
            self._for_uploads.put(_key(name), b"".join(parts), use_multipart=False)

    def delete(self, name: str) -> None:
        with _reaching():
            self._bucket.delete(_key(name))

    def check(self) -> None:
        with _reaching():  # Asking for a key would not tell a missing key from a missing bucket.
            self._bucket.list_with_delimiter("health")


def _key(name: str) -> str:
    return f"assets/{name}"


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError, ValueError) as error:
        cause = " ".join(str(error).partition("Debug source:")[0].split())
        raise Unavailable(f"the bucket cannot be used: {cause[:500]}") from error
