"""Every failure becomes a problem document."""

import os
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, NoReturn

from compositor.api.logs import log
from compositor.api.openapi import reference
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from compositor.devices.protocol import DeviceLost
from compositor.errors import CompositorError, InvalidInput, LimitExceeded, NotFound, Unavailable, Unreadable
from compositor.messages.problems import Problem

MEDIA_TYPE = "application/problem+json"
PROBLEM_RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {
        "description": "An RFC 9457 problem",
        "content": {MEDIA_TYPE: {"schema": reference("Problem")}},
    }
    for status in ("4XX", "5XX")
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}
_CAUSES = {"extra_forbidden": "there is no such parameter", "missing": "this parameter must be given"}


class _ProblemResponse(Response):
    def __init__(self, problem: Problem, headers: Mapping[str, str] | None) -> None:
        super().__init__(problem.as_json(), problem.status, headers, MEDIA_TYPE)
        self._problem = problem

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Leaves a note for the log. The cause of a 4xx may quote the request, so it stays out."""
        scope.setdefault("error", self._problem.cause if self.status_code >= 500 else self._problem.title)
        await super().__call__(scope, receive, send)


def error_response(error: CompositorError) -> Response:
    return _ProblemResponse(Problem.of(error), _HEADERS.get(error.status))


def answer_errors(app: FastAPI) -> None:
    """What nobody foresaw is left to the `Observer`."""

    async def answer(request: Request, error: Exception) -> Response:
        if not isinstance(error, HTTPException):
            return error_response(_translated(error))
        problem = Problem.of(NotFound(f"there is no {request.method} {request.scope['path'][:200]}"))
        if (status := error.status_code) != NotFound.status:
            fields = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status}
            problem = problem.model_copy(update=fields)
        return _ProblemResponse(problem, error.headers)

    for kind in (
        CompositorError,
        HTTPException,
        RequestValidationError,
        ClientDisconnect,
        RecursionError,
        MemoryError,
    ):
        app.add_exception_handler(kind, answer)
    app.add_exception_handler(DeviceLost, _end_process)


def _end_process(_: Request, error: Exception) -> NoReturn:
    """Another takes its place. A driver is surer to work again in a new process."""
    log.critical("the device is lost", exc_info=error)
    os._exit(1)


def _translated(error: Exception) -> CompositorError:
    match error:
        case CompositorError():
            return error
        case RequestValidationError():
            fault = error.errors()[0]
            cause = _CAUSES.get(fault["type"], fault["msg"])
            return InvalidInput(cause, field=".".join(map(str, fault["loc"][1:])))
        case ClientDisconnect():
            return Unreadable("the request was cut short")
        case RecursionError():
            return LimitExceeded("the JSON is nested too deeply")
    return Unavailable("the service has run out of memory")
