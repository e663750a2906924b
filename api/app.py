"""The ASGI application."""

from importlib.metadata import version

from compositor.api.errors import PROBLEM_RESPONSES, answer_errors
from compositor.api.routes import assets, composite, health, layers, pictures, scenes
from fastapi import FastAPI

from compositor.service import Service


def create_app(service: Service) -> FastAPI:
    """The caller warms the service up, and closes it."""
    app = FastAPI(
        title="Compositor",
        summary="Composites 2D image layers, and says what is at a point.",
        version=version("compositor"),
        responses=PROBLEM_RESPONSES,
        redoc_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    answer_errors(app)
    for routes in (composite, assets, scenes, layers, pictures, health):
        app.include_router(routes.router)
    return app
