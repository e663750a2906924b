"""The routes as an application, with no key, queue or log before them."""

import warnings
from importlib.metadata import version

from compositor.api.errors import PROBLEM_RESPONSES, answer_errors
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
from fastapi import FastAPI
from pydantic.warnings import UnsupportedFieldAttributeWarning

from compositor.service import Service


def routed_app(service: Service) -> FastAPI:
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
    app.state.service = service
    answer_errors(app)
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
    return app
