"""The ASGI application."""

import warnings
from functools import cache
from importlib.metadata import version

from compositor.api.access import Access
from compositor.api.admission import Admission
from compositor.api.editor import mount_editor
from compositor.api.errors import PROBLEM_RESPONSES, answer_errors
from compositor.api.metrics import Metrics
from compositor.api.observer import Observer
from compositor.api.queue import Queue
from compositor.api.routes import (
    assets,
    composite,
    export,
    health,
    labels,
    layers,
    picks,
    pictures,
    rows,
    scenes,
    variants,
)
from compositor.api.triage import Triage
from compositor.api.typed import describe
from fastapi import FastAPI
from pydantic.warnings import UnsupportedFieldAttributeWarning
from starlette.middleware.cors import CORSMiddleware

from compositor.service import Service


def create_app(service: Service, restarts: int = 0) -> FastAPI:
    """The caller warms the service up, and closes it."""
    # FastAPI silences this around its own validators, but our models put off building them until later.
    warnings.simplefilter("ignore", UnsupportedFieldAttributeWarning)
    app = FastAPI(
        title="Compositor",
        summary="Composites 2D image layers, and says what is at a point.",
        version=version("compositor"),
        responses=PROBLEM_RESPONSES,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.openapi = cache(lambda: describe(app))  # type: ignore[method-assign]
    app.state.service = service
    _guard(app, service, restarts)
    for routes in (
        picks,
        composite,
        assets,
        scenes,
        layers,
        pictures,
        variants,
        rows,
        labels,
        export,
        health,
    ):
        app.include_router(routes.router)
    mount_editor(app)
    return app


def _guard(app: FastAPI, service: Service, restarts: int) -> None:
    """From the routes outwards: a request meets the last of these first."""
    settings = service.settings
    queue = app.state.queue = Queue(settings)
    metrics = app.state.metrics = Metrics(service, queue, restarts)
    answer_errors(app)
    app.add_middleware(Admission, settings, queue)
    app.add_middleware(Triage, service)
    app.add_middleware(Access, settings)
    if origins := settings.origins:
        app.add_middleware(
            CORSMiddleware, origins, allow_methods=["*"], allow_headers=["*"], expose_headers=["*"]
        )
    app.add_middleware(Observer, metrics)
