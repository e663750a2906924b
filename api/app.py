"""The ASGI application."""

import warnings
from functools import cache

from compositor.api import editor
from compositor.api.access import Access
from compositor.api.admission import Admission
from compositor.api.errors import PROBLEM_RESPONSES, answer_errors
from compositor.api.events import Events
from compositor.api.helpers.balancer import Balancer
from compositor.api.metrics import Metrics
from compositor.api.observer import Observer
from compositor.api.queue import Queue
from compositor.api.replies import VERSION
from compositor.api.routes import (
    assets,
    checks,
    columns,
    composite,
    export,
    fonts,
    health,
    jobs,
    labels,
    layers,
    links,
    picks,
    pictures,
    rows,
    scenes,
    variants,
)
from compositor.api.rules import RuleFinder
from compositor.api.typed import describe
from fastapi import FastAPI
from fastapi.routing import APIRoute
from pydantic.warnings import UnsupportedFieldAttributeWarning
from starlette.middleware.cors import CORSMiddleware

from compositor.jobs.desk import Jobs
from compositor.service import Service

_PARTS = (
    *(picks, links, composite),  # The most frequent are tried first.
    *(assets, scenes, layers, pictures, variants, jobs, rows, columns, checks, labels, export, fonts),
    *(health, editor),
)


def create_app(service: Service, desk: Jobs, restarts: int = 0) -> FastAPI:
    """The caller warms the service up. At the end it closes that, the jobs and `state.helpers.pool`."""
    # FastAPI silences this around its own validators, but our models put off building them until later.
    warnings.simplefilter("ignore", UnsupportedFieldAttributeWarning)
    app = FastAPI(
        title="Compositor",
        summary="Composites 2D image layers, and says what is at a point.",
        version=VERSION,
        responses=PROBLEM_RESPONSES,
        openapi_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
    )
    for part in _PARTS:
        app.include_router(part.router)
    routes = [route for part in _PARTS for route in part.router.routes if isinstance(route, APIRoute)]
    app.openapi = cache(lambda: describe(app, routes))  # type: ignore[method-assign]
    answer_errors(app)
    app.state.service, settings = service, service.settings
    app.state.jobs, app.state.events = desk, Events()
    queue = app.state.queue = Queue(settings)
    helpers = app.state.helpers = Balancer(service)
    metrics = app.state.metrics = Metrics(service, queue, helpers, restarts)
    # From the routes outwards: a request meets the last of these first.
    app.add_middleware(Admission, settings, queue)
    app.add_middleware(Access, settings)
    app.add_middleware(RuleFinder, routes)
    if origins := settings.origins:
        app.add_middleware(
            CORSMiddleware, origins, allow_methods=["*"], allow_headers=["*"], expose_headers=["*"]
        )
    app.add_middleware(Observer, metrics)
    return app
