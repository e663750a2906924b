"""Blobs in an S3 bucket. The endpoint, the region and the credentials come from the `AWS_*` variables."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from obstore.exceptions import BaseError
from obstore.store import S3Store

from compositor.errors import Unavailable
from compositor.store.blobs import digest_of, is_well_formed, missing
from compositor.util.watch import stage


class BucketBlobs:
    def __init__(self, url: str) -> None:
        with _reaching():
            self._bucket = S3Store.from_url(
                url, retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=10)}
            )

    def __contains__(self, asset_id: str) -> bool:
        with _reaching():
            try:
                return is_well_formed(asset_id) and bool(self._bucket.head(_key(asset_id)))
            except FileNotFoundError:
                return False

    def get(self, asset_id: str) -> bytes:
        with stage("fetch"), _reaching():
            try:
                return self._bucket.get(_key(asset_id)).bytes().to_bytes()
            except FileNotFoundError:
                raise missing(asset_id) from None

    def put(self, asset_id: str, data: bytes) -> None:
        with _reaching():  # In one piece, so that a crash leaves no parts behind.
            self._bucket.put(_key(asset_id), data, use_multipart=False)

    def delete(self, asset_id: str) -> None:
        with _reaching():
            self._bucket.delete(_key(asset_id))

    def sweep(self, before: datetime) -> Iterator[str]:
        with _reaching():
            for page in self._bucket.list("assets"):
                for blob in page:
                    asset_id = f"sha256:{blob['path'].removeprefix('assets/')}"
                    if blob["last_modified"] < before and is_well_formed(asset_id):
                        yield asset_id

    def check(self) -> None:
        with _reaching():  # Asking for a key would not tell a missing key from a missing bucket.
            self._bucket.list_with_delimiter("health")


def _key(asset_id: str) -> str:
    return f"assets/{digest_of(asset_id)}"


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError, ValueError) as error:
        cause = " ".join(str(error).partition("Debug source:")[0].split())
        raise Unavailable(f"the bucket cannot be used: {cause[:500]}") from error
