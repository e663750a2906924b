"""Signed links: `/v1/links/SIGNATURE/VARIANT.SUFFIX`, which draws one variant for anyone who has it.

VARIANT is a `Link` as JSON, and SIGNATURE the HMAC-SHA256 of `VARIANT.SUFFIX` under the service's secret.
Both are in base64url without padding.
"""

import base64
import hmac
import time
from typing import Annotated

from pydantic import Field

from compositor.encode import Format, check_encodable, format_of
from compositor.errors import Forbidden, LimitExceeded, Unreadable
from compositor.scene.explain import validated
from compositor.scene.files import Change, map_overrides
from compositor.scene.parse import read_json
from compositor.sdk.queries import Variant, View
from compositor.settings import Settings

PREFIX = "/v1/links"
_LONGEST_PATH = 8000  # What proxies and CDNs commonly let through.


class Link(View, Variant):
    scene: str
    quality: Annotated[int, Field(ge=1, le=100)] | None = None
    expires: int | None = None
    """In seconds since 1970."""


def sign(link: Link, format: Format, secret: str, base: str, to_asset_id: Change) -> str:
    check_encodable(format, (1, 1), link.output == "color")
    fields = link.model_copy(update={"overrides": map_overrides(link.overrides, to_asset_id)})
    document = fields.model_dump_json(exclude_defaults=True, fallback=lambda array: array.tolist())
    variant = f"{_base64(document.encode())}.{format}"
    path = f"{PREFIX}/{_signature(variant, secret)}/{variant}"
    if len(path) > _LONGEST_PATH:
        raise LimitExceeded(f"the link would be longer than {_LONGEST_PATH:,} characters", field="overrides")
    return base.rstrip("/") + path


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
