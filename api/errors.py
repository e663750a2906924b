"""Every failure becomes a problem document."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from compositor.errors import CompositorError, InvalidInput, LimitExceeded, NotFound, Unreadable
from compositor.problems import Problem

MEDIA_TYPE = "application/problem+json"
PROBLEM_RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {
        "description": "An RFC 9457 problem",
        "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
    }
    for status in ("4XX", "5XX")
}


def problem_response(problem: Problem, headers: Mapping[str, str] | None = None) -> Response:
    # json.dumps escapes what UTF-8 cannot hold, such as half a surrogate pair quoted from the request.
    return Response(json.dumps(problem.model_dump(exclude_none=True)), problem.status, headers, MEDIA_TYPE)


def answer_errors(app: FastAPI) -> None:
    async def answer(request: Request, error: Exception) -> Response:
        if not isinstance(error, HTTPException):
            return problem_response(Problem.of(_translated(error)))
        problem = Problem.of(NotFound(f"there is no {request.method} {request.url.path[:200]}"))
        if (status := error.status_code) != NotFound.status:
            fields = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status}
            problem = problem.model_copy(update=fields)
        return problem_response(problem, error.headers)

    # After the handler for Exception, Starlette raises it again for the server to log.
    for kind in (
        CompositorError,
        HTTPException,
        RequestValidationError,
        ClientDisconnect,
        RecursionError,
        Exception,
    ):
        app.add_exception_handler(kind, answer)


def _translated(error: Exception) -> CompositorError:
    match error:
        case CompositorError():
            return error
        case RequestValidationError():
            fault = error.errors()[0]
            cause = "there is no such parameter" if fault["type"] == "extra_forbidden" else fault["msg"]
            return InvalidInput(cause, field=".".join(map(str, fault["loc"][1:])))
        case ClientDisconnect():
            return Unreadable("the request was cut short")
        case RecursionError():
            return LimitExceeded("the JSON is nested too deeply")
    return CompositorError("the service failed; its log says why")
