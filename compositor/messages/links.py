"""Signed links: `/v1/links/SIGNATURE/VARIANT.SUFFIX`, which draws one variant for anyone who has it.

VARIANT is a `Link` as JSON, and SIGNATURE the HMAC-SHA256 of `VARIANT.SUFFIX` under the service's secret.
Both are in base64url without padding.
"""

import base64
import hmac
import time
from math import inf
from typing import Annotated, Self

from pydantic import BeforeValidator, model_validator
from pydantic_core import to_json

from compositor.encode.formats import Format, format_of
from compositor.errors import Forbidden, LimitExceeded, Unreadable
from compositor.messages.queries import Encoding, Quality, RevisionNumber, Variant, View
from compositor.messages.records import Record, Saved
from compositor.scene.explain import validated
from compositor.scene.parse import read_json
from compositor.scene.patch import Overrides
from compositor.settings import Settings

PREFIX = "/v1/links"
_LONGEST_PATH = 8000  # What proxies and CDNs commonly let through.


class _Variant(View, Variant):
    quality: Quality = None


class Link(_Variant):
    scene: str
    profile: str | None = None
    revision: RevisionNumber | None = None
    """With none it draws the latest."""
    expires: int | None = None
    """In seconds since 1970."""


class LinkRequest(_Variant, Encoding):
    revision: RevisionNumber | None = None
    """The one that it draws for good; by default that which is the latest now."""
    follow: bool = False
    """Draw whichever revision is the latest when the link is fetched."""
    expires_in: Annotated[
        float | None, BeforeValidator(lambda seconds: None if seconds == inf else seconds)
    ] = None
    """Seconds until it stops working. By default it never does."""

    @model_validator(mode="after")
    def _follows_or_stays(self) -> Self:
        if self.follow and self.revision:
            raise ValueError("a link has a `revision` or `follow`, not both")
        return self

    def to_link(self, saved: Saved, overrides: Overrides, data: object, profile: str | None) -> Link:
        fields = {name: getattr(self, name) for name in _Variant.model_fields.keys() & self.model_fields_set}
        expires = None if self.expires_in is None else round(time.time() + self.expires_in)
        revision = None if self.follow else saved.revision
        fields |= {
            "overrides": overrides,
            "data": data,
            "profile": profile,
            "scene": saved.id,
            "revision": revision,
            "expires": expires,
        }
        return validated(Link, fields)


class SignedLink(Record):
    path: str
    """Put the service's public address in front of it."""
    revision: int | None
    expires: int | None
    """In seconds since 1970."""


def sign(link: Link, format: Format, secret: str) -> str:
    """Its path. Its overrides must name files by asset id."""
    # A `time` of 0 is kept, since it asks for a still.
    fields = link.model_dump(exclude_defaults=True) | link.model_dump(include={"time"}, exclude_unset=True)
    document = to_json(fields, fallback=lambda array: array.tolist())
    variant = f"{_base64(document)}.{format}"
    path = f"{PREFIX}/{_signature(variant, secret)}/{variant}"
    if len(path) > _LONGEST_PATH:
        raise LimitExceeded(f"the link would be longer than {_LONGEST_PATH:,} characters", field="overrides")
    return path


def verify(signature: str, variant: str, secret: str, settings: Settings) -> tuple[Link, Format]:
    """Nothing of a link is parsed before its signature has been checked."""
    if not hmac.compare_digest(signature.encode(), _signature(variant, secret).encode()):
        raise Forbidden("the link was changed, or the secret that signed it has been replaced")
    try:
        document = base64.urlsafe_b64decode(variant.partition(".")[0] + "==")
    except ValueError:
        raise Unreadable("the link's variant is not base64url") from None
    link = validated(Link, read_json(document, settings))
    if link.expires is not None and link.expires <= time.time():
        raise Forbidden("the link has expired")
    return link, format_of(variant)


def _signature(variant: str, secret: str) -> str:
    return _base64(hmac.digest(secret.encode(), variant.encode(), "sha256"))


def _base64(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")
