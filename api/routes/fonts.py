"""The fonts that a text can name."""

from compositor.api.parameters import TheService
from fastapi import APIRouter
from pydantic import BaseModel

router = APIRouter(tags=["Assets"])


class Fonts(BaseModel):
    families: list[str]
    """The built-in one, and then the others in alphabetical order."""


@router.get("/v1/fonts")
def list_fonts(service: TheService) -> Fonts:
    """The families that are built in, installed or in `font_dirs`."""
    from compositor.text.fonts.families import family_names  # It loads the shaper.

    return Fonts(families=family_names(service.settings))
