"""The small value types that scene fields are made of."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import numpy as np
from PIL import ImageColor
from PIL.Image import Image
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator, WithJsonSchema


class Model(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        validate_assignment=True,
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )


Rgba = tuple[float, float, float, float]

_COMMON_COLOR = re.compile("#[0-9a-fA-F]+|[a-z]+")


@lru_cache(maxsize=4096)
def parse_color(css: str) -> Rgba:
    """A CSS colour as straight sRGB and alpha, each from 0 to 1."""
    if _COMMON_COLOR.fullmatch(css):
        with suppress(ValueError):
            red, green, blue, alpha = (level / 255 for level in (*ImageColor.getrgb(css), 255)[:4])
            return red, green, blue, alpha
    from coloraide import Color as CssColor  # It takes longer to import than a small scene does to draw.

    try:
        red, green, blue, alpha = CssColor(css.strip()).convert("srgb").clip().normalize(nans=False)[:]
    except (ValueError, OverflowError):
        raise ValueError(f"{css!r} is not a CSS colour") from None
    return red, green, blue, alpha


def _checked_color(css: str) -> str:
    parse_color(css)
    return css


FileLike = str | Path | bytes | Image | np.ndarray[Any, Any]
FILE_TYPES = (str, Path, bytes, Image, np.ndarray)


def _checked_file(value: object) -> object:
    if not isinstance(value, FILE_TYPES):
        raise ValueError("give an asset id or a file's name")
    return value


FileRef = Annotated[
    FileLike, PlainValidator(_checked_file), WithJsonSchema({"type": "string", "format": "asset"})
]
Color = Annotated[
    str, Field(max_length=200, json_schema_extra={"format": "color"}), AfterValidator(_checked_color)
]

LEAST = 1e-9
"""A smaller size or scale counts as this, so that quotients stay within f32."""
# Far beyond any canvas, and small enough that products of them stay finite.
Coordinate = Annotated[float, Field(ge=-1e7, le=1e7)]
Length = Annotated[float, Field(gt=0, le=1e7)]
Divisor = Annotated[Length, AfterValidator(lambda length: max(length, LEAST))]
Distance = Annotated[float, Field(ge=0, le=1e7)]
Factor = Annotated[float, Field(gt=0, le=1e4)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Point = tuple[Coordinate, Coordinate]
LayerId = Annotated[str, Field(min_length=1, max_length=256, pattern=r"^[^/\x00-\x1f]+$")]

AnchorName = Literal[
    "top-left", "top", "top-right", "left", "center", "right", "bottom-left", "bottom", "bottom-right"
]
_ANCHOR_NAMES = get_args(AnchorName)


def anchor_point(anchor: AnchorName | Point) -> tuple[float, float]:
    """As fractions of the box."""
    if not isinstance(anchor, str):
        return anchor
    down, across = divmod(_ANCHOR_NAMES.index(anchor), 3)
    return across / 2, down / 2


Mode = Literal[
    # CSS
    "normal", "multiply", "screen", "overlay", "darken", "lighten", "color-dodge", "color-burn",
    "hard-light", "soft-light", "difference", "exclusion", "hue", "saturation", "color", "luminosity",
    # Photoshop
    "dissolve", "linear-burn", "linear-dodge", "darker-color", "lighter-color", "vivid-light",
    "linear-light", "pin-light", "hard-mix", "subtract", "divide",
]  # fmt: skip
Blend = Literal[
    Mode, "pass-through",
    # Canvas operators
    "source-in", "source-out", "source-atop", "destination-over", "destination-in", "destination-out",
    "destination-atop", "xor", "lighter", "copy",
]  # fmt: skip

OPERATORS = get_args(Blend)[get_args(Blend).index("source-in") :]
