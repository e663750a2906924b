"""What routes take from the path, the query and the headers. `messages` declares the options themselves."""

import re
from collections.abc import Callable
from functools import cache
from inspect import signature
from typing import Annotated, get_args

from fastapi import Depends, Header, Path, Request
from pydantic import BaseModel

from compositor.messages.queries import AtRevision, Encoding, View
from compositor.messages.records import Expected
from compositor.scene.explain import M, validated
from compositor.service import Service
from compositor.service.assets import NO_PARTS, Parts


class ImageQuery(View, Encoding):
    def checked_profile(self, service: Service, parts: Parts = NO_PARTS) -> bytes | None:
        return service.assets.profile(self, self.output == "color", parts)


class StoredImageQuery(ImageQuery, AtRevision):
    pass


@cache
def query_model(endpoint: Callable[..., object]) -> type[BaseModel] | None:
    """That of its parameter `query`, which is `InQuery`."""
    query = signature(endpoint).parameters.get("query")
    return get_args(query.annotation)[0] if query else None


async def _query(request: Request) -> BaseModel:
    """FastAPI's own reading of a model would take `size` for a list, and count every default as given."""
    model = query_model(request.scope["endpoint"])
    assert model is not None
    return validated(model, dict(request.query_params))


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _expected(
    if_match: Annotated[str | None, Header(description="Make the change only at this revision.")] = None,
) -> Expected:
    # A proxy that compresses makes an ETag weak, but it still names one revision.
    if if_match is None or if_match.strip() == "*":
        return None
    return [int(tag) for tag in entity_tags(if_match) if re.fullmatch(r"[0-9]{1,18}", tag)]


def entity_tags(header: str) -> list[str]:
    return [tag.strip().removeprefix("W/").strip('"') for tag in header.split(",")]


TheService = Annotated[Service, Depends(_service)]
IfMatch = Annotated[Expected, Depends(_expected)]
InQuery = Annotated[M, Depends(_query)]
LayerName = Annotated[str, Path(examples=["sun"])]
