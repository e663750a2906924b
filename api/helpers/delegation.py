"""Hands a request to a helper, if one is less busy than the worker."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Any

from compositor.api.errors import error_response
from compositor.api.helpers.balancer import Balancer
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from compositor.errors import CompositorError
from compositor.settings import MIB
from compositor.util.watch import checkpoint, stage_seconds

# A larger body is mostly files, which are decoded without the GIL.
_LARGEST_BODY = 4 * MIB
_CHECK_SECONDS = 0.05


def delegated(route: Callable[..., Response]) -> Callable[..., Awaitable[Response]]:
    """For one that changes no scene. It takes the service first, and any `request` only for its path and headers."""
    _, *parameters = signature(route).parameters.values()
    takes_request = "request" in signature(route).parameters

    @wraps(route)
    async def run(request: Request, **arguments: Any) -> Response:
        balancer: Balancer = request.app.state.helpers
        if takes_request:
            arguments["request"] = Request(
                {name: request.scope[name] for name in ("type", "path", "headers")}
            )
        is_large = "body" in arguments and len(arguments["body"].data) > _LARGEST_BODY
        # The worker keeps the video that a range is of.
        if not (is_large or "range" in request.headers) and (reply := await _ask(balancer, run, arguments)):
            return reply
        balancer.own_requests += 1
        try:
            return await run_in_threadpool(route, balancer.service, **arguments)
        finally:
            balancer.own_requests -= 1

    added = [] if takes_request else [Parameter("request", Parameter.KEYWORD_ONLY, annotation=Request)]
    vars(run)["__signature__"] = signature(route).replace(parameters=[*parameters, *added])
    return run


async def _ask(balancer: Balancer, route: object, arguments: dict[str, Any]) -> Response | None:
    if not (helper := balancer.choose()):
        return None
    answer = asyncio.wrap_future(call := helper.call(route, arguments, balancer.service.assets.deletions))
    while not (await asyncio.wait([answer], timeout=_CHECK_SECONDS))[0]:
        try:
            checkpoint()
        except CompositorError:
            helper.call_off(call)  # It keeps its turn until the helper has stopped too.
    reply, seconds, balancer.figures[helper] = answer.result()
    stage_seconds().update(seconds)
    checkpoint()  # Only the worker knows why it was called off.
    return error_response(reply) if isinstance(reply, CompositorError) else reply
