"""Picks on a stored scene.

One is sent at every move of a pointer. So this route is bare and comes first, and a cached pick needs no thread.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial

from compositor.api.openapi import query_parameters
from compositor.api.replies import json_reply
from compositor.api.routes.bare import BareRoute
from compositor.api.rules import Rules
from fastapi import APIRouter, Request, Response

from compositor.messages.queries import AtRevision, Pick, PickQuery
from compositor.scene.explain import validated
from compositor.service.scenes import Scenes


class _Query(PickQuery, AtRevision):
    pass


router = APIRouter(tags=["Pictures and picks"], route_class=BareRoute)

_threads = ThreadPoolExecutor(2**16, "compositor-pick")  # The queue bounds them.


@router.get(
    "/v1/scenes/{scene_id}/pick",
    response_model=Pick,
    openapi_extra={"parameters": query_parameters(_Query)},
)
@Rules(lane="quick")
async def get_pick(request: Request, scene_id: str) -> Response:
    """Say which layer is seen at a point."""
    query = validated(_Query, dict(request.query_params))
    scenes: Scenes = request.app.state.service.scenes
    asked = scene_id, query.revision, query
    pick = scenes.cached_pick(*asked) or await asyncio.get_running_loop().run_in_executor(
        _threads, partial(copy_context().run, scenes.pick, *asked)
    )
    return json_reply(pick)
