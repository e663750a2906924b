"""Who may call a route, and where its requests wait. Each route says so itself, with `@Rules`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, TypeVar

from fastapi.routing import APIRoute
from starlette.types import ASGIApp, Receive, Scope, Send

Endpoint = TypeVar("Endpoint", bound=Callable[..., object])


@dataclass(frozen=True)
class Rules:
    """Used as a decorator, below the router's."""

    access: Literal["key", "open", "signed"] = "key"
    """An `open` route holds no user's data. A `signed` one checks a credential of its own, whoever passes it on."""
    lane: Literal["heavy", "quick"] | None = "heavy"
    """Picks, layouts, edits and reads are quick. With None it does not queue."""

    def __call__(self, endpoint: Endpoint) -> Endpoint:
        vars(endpoint)["rules"] = self
        return endpoint


def rules_of(route: APIRoute) -> Rules:
    return getattr(route.endpoint, "rules", Rules())


class RuleFinder:
    """Puts a request's rules in `scope["rules"]`, for the layers that it meets before it is routed."""

    def __init__(self, app: ASGIApp, routes: Iterable[APIRoute]) -> None:
        self._app = app
        self._routes = [(route.methods or (), route.path_regex, rules_of(route)) for route in routes]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        method, path = "GET" if scope["method"] == "HEAD" else scope["method"], scope["path"]
        found = (
            rules for methods, pattern, rules in self._routes if method in methods and pattern.match(path)
        )
        scope["rules"] = next(found, Rules(lane=None))
        await self._app(scope, receive, send)
