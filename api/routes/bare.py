"""For the routes that are called most, where FastAPI's handling of parameters would be much of the work."""

from collections.abc import Callable
from typing import Any

from fastapi import Request
from fastapi.routing import APIRoute


class BareRoute(APIRoute):
    """Its function is asynchronous, and takes only `request` and the parameters of its path, as text."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        async def handle(request: Request) -> Any:
            return await self.endpoint(request=request, **request.path_params)

        return handle
