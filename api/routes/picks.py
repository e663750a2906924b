"""Picks on a stored scene.

One is sent at every move of a pointer, and FastAPI's handling of parameters would take longer than the pick.
So this route reads its request itself and comes first, and a pick that is cached is not handed to a thread.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any

from compositor.api.openapi import query_parameters
from compositor.api.replies import json_reply
from compositor.api.rules import Rules
from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from compositor.messages.queries import AtRevision, Pick, PickQuery
from compositor.scene.explain import validated
from compositor.service.scenes import Scenes


class _BareRoute(APIRoute):
    def get_route_handler(self) -> Callable[..., Any]:
        return self.endpoint


class _Query(PickQuery, AtRevision):
    pass


router = APIRouter(tags=["Pictures and picks"], route_class=_BareRoute)

_threads = ThreadPoolExecutor(2**16, "compositor-pick")  # The queue bounds them.
_SCENE_ID = {"in": "path", "name": "scene_id", "required": True, "schema": {"type": "string"}}


@router.get(
    "/v1/scenes/{scene_id}/pick",
    response_model=Pick,
    openapi_extra={"parameters": [_SCENE_ID, *query_parameters(_Query)]},
)
@Rules(lane="quick")
async def get_pick(request: Request) -> Response:
    """Say which layer is seen at a point."""
    query = validated(_Query, dict(request.query_params))
    scenes: Scenes = request.app.state.service.scenes
    asked = request.path_params["scene_id"], query.revision, query
    pick = scenes.cached_pick(*asked) or await asyncio.get_running_loop().run_in_executor(
        _threads, partial(copy_context().run, scenes.pick, *asked)
    )
    return json_reply(pick)
