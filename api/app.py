"""The ASGI application."""

from functools import cache

from compositor.api.access import Access
from compositor.api.admission import Admission
from compositor.api.editor import mount_editor
from compositor.api.helpers.balancer import Balancer
from compositor.api.helpers.delegation import Delegation
from compositor.api.metrics import Metrics
from compositor.api.observer import Observer
from compositor.api.queue import Queue
from compositor.api.routing import routed_app
from compositor.api.typed import describe
from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware

from compositor.service import Service


def create_app(service: Service, restarts: int = 0) -> FastAPI:
    """The caller warms the service up. At the end it closes that, and `state.helpers.pool`."""
    app, settings = routed_app(service), service.settings
    app.openapi = cache(lambda: describe(app))  # type: ignore[method-assign]
    mount_editor(app)
    queue = app.state.queue = Queue(settings)
    helpers = app.state.helpers = Balancer(service)
    metrics = app.state.metrics = Metrics(service, queue, helpers, restarts)
    # From the routes outwards: a request meets the last of these first.
    app.add_middleware(Delegation, service, helpers)
    app.add_middleware(Admission, settings, queue)
    app.add_middleware(Access, settings)
    if origins := settings.origins:
        app.add_middleware(
            CORSMiddleware, origins, allow_methods=["*"], allow_headers=["*"], expose_headers=["*"]
        )
    app.add_middleware(Observer, metrics)
    return app
