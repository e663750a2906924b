"""What can be asked about a scene, and the answers.

Each option's type, limits, default and meaning are declared here alone. Python, REST and the command line read them.
"""

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, NonNegativeInt, WrapValidator
from pydantic_core import from_json

from compositor.encode.formats import ANIMATIONS, ONLY_ANIMATIONS, SUFFIXES, Format, check_encodable
from compositor.scene.data import SIZE_NAME, PatchesById, Side
from compositor.scene.document import Scene
from compositor.scene.values import Coordinate, FileRef, Model

Corners = tuple[tuple[float, float], tuple[float, float], tuple[float, float], tuple[float, float]]
ExportFormat = Literal["ora", "zip"]
Threshold = Annotated[float, Field(ge=0, le=1)]

FormatName = Annotated[
    Format, BeforeValidator(lambda name: SUFFIXES.get("." + str(name).lower().removeprefix("."), name))
]
"""In any letter case, and with `jpg` and `tif` too."""
Quality = Annotated[
    int | None, Field(ge=1, le=100, description="1 to 100, for the formats that lose detail.")
]
Profile = Annotated[FileRef | None, Field(description="An ICC file, RGB or CMYK, to convert to and embed.")]
Bits = Annotated[
    Literal[8, 16, 32], BeforeValidator(lambda bits: {"8": 8, "16": 16, "32": 32}.get(str(bits), bits))
]
RevisionNumber = Annotated[int, Field(ge=1, lt=2**63)]


def _split_size(size: object, validate: Callable[[object], object]) -> object:
    if not isinstance(size, str):
        return validate(size)
    if sides := re.fullmatch(r"\s*([0-9]{1,9})\s*[xX×]\s*([0-9]{1,9})\s*", size):
        return validate(sides.groups())
    if not re.fullmatch(SIZE_NAME, size):
        raise ValueError(f"should be a width and a height, such as 1080x1350, or a name, not {size[:50]!r}")
    return size


def _parsed_data(data: object) -> object:
    try:
        return from_json(data, allow_inf_nan=False) if isinstance(data, str) else data
    except ValueError as error:
        raise ValueError(f'should be JSON, such as {{"name": "Lamp"}}: {error}') from None


def _split_region(region: object) -> object:
    if isinstance(region, str) and region.count(",") != 3:
        raise ValueError("should be four numbers: x,y,width,height")
    return region.split(",") if isinstance(region, str) else region


Size = Annotated[tuple[Side, Side] | str, WrapValidator(_split_size)]
Data = Annotated[dict[str, Any], BeforeValidator(_parsed_data, dict[str, Any] | str)]
_Box = tuple[Coordinate, Coordinate, Coordinate, Coordinate]
Region = Annotated[_Box, BeforeValidator(_split_region, _Box | str)]


def size_name(size: Size | None) -> str | None:
    return "{}x{}".format(*size) if isinstance(size, tuple) else size


class Canvas(Model):
    """Which instance of a scene is meant."""

    size: Size | None = None
    """Lay the scene out again: on one of its `sizes`, or on a canvas such as 1080x1350."""
    data: Data | None = None
    """Values for its variables, as JSON. Those that are left out have none. By default the samples show."""

    def settled(self) -> Self:
        """For asking about the instance itself."""
        return self.model_copy(update={"size": None, "data": None})


class Reporting(Model):
    findings: bool = False
    """Also give the findings that need only the layout."""


class AtRevision(Model):
    revision: RevisionNumber | None = None
    """An earlier revision, in the place of the latest."""


def _hide_default(schema: dict[str, Any]) -> None:
    """A form would fill it in, and so ask for a still."""
    schema.pop("default", None)


class Moment(Model):
    time: Annotated[float, Field(ge=0, le=10**6, json_schema_extra=_hide_default)] = 0
    """Seconds into the scene's keyframes and animated files. With it, every format gives a still."""


class LayoutQuery(Moment, Canvas):
    pass


class Window(Model):
    scale: Annotated[float, Field(gt=0, le=1000)] = 1
    """Magnifies the canvas."""
    region: Region | None = None
    """Only this part of the canvas: x,y,width,height, before `scale`."""

    def output_size(self, width: int, height: int) -> tuple[int, int]:
        """Of the picture of such a canvas, to within a pixel."""
        _, _, across, down = self.region or (0, 0, width, height)
        return round(across * self.scale), round(down * self.scale)


class View(Reporting, Window, Moment, Canvas):
    """Which picture of a scene to draw."""

    output: Literal["color", "ids", "depth"] = "color"
    """Which picture to draw."""
    threshold: Threshold = 0.1
    """The least coverage that counts, for `ids` and `depth`."""
    bits: Bits = 8
    """Of each colour: 8, 16 for png, tiff and npy, or 32 for floats in tiff, exr and npy."""

    def animates(self, scene: Scene, format: Format) -> bool:
        """Whether that file of it is an animation. Giving a `time`, even 0, asks for a still."""
        lasts = format in ONLY_ANIMATIONS or (format in ANIMATIONS and scene.duration is not None)
        return lasts and "time" not in self.model_fields_set

    def check_for(self, format: Format, profile: bytes | None, size: tuple[int, int] = (1, 1)) -> None:
        """Raise unless such a file holds it."""
        check_encodable(format, size, self.output == "color", profile, self.bits)


class WideView(View):
    """For a picture that goes on to an ICC profile. It comes in floats if a file has colours beyond sRGB."""

    @classmethod
    def of(cls, view: View) -> Self:
        return cls.model_construct(**{name: getattr(view, name) for name in View.model_fields})


class TimelineQuery(Window, Canvas):
    @property
    def view(self) -> View:
        return View(size=self.size, data=self.data, scale=self.scale, region=self.region)


class Encoding(Model):
    format: FormatName = "png"
    """png, jpeg, webp, avif, tiff, pdf, exr, gif, mp4, webm or npy."""
    quality: Quality = None
    profile: Profile = None


class Variant(Model):
    overrides: PatchesById = Field(default_factory=dict)
    """A JSON merge patch for each layer id."""
    data: dict[str, Any] | None = None
    """Values for the scene's variables."""

    def data_over(self, shared: dict[str, Any] | None) -> dict[str, Any] | None:
        return shared if self.data is None else (shared or {}) | self.data


class NamedVariant(Variant):
    name: str | None = None
    """Of its file, with no suffix. By default its place, as 00001."""
    size: Size | None = None
    """A canvas of its own."""


class LabelQuery(Reporting, Window, Moment, Canvas):
    threshold: Threshold = 0.5
    """The least coverage × opacity at which a pixel is a layer's."""
    min_area: NonNegativeInt = 1
    """Objects that show fewer pixels are left out."""

    @property
    def view(self) -> View:
        """The picture that the labels describe."""
        return View(time=self.time, scale=self.scale, region=self.region, findings=self.findings)


class Point(Model):
    x: float
    y: float
    all: bool = False
    """List every hit there, nearest first."""
    threshold: Threshold = 0.1
    """The least coverage that counts as a hit."""
    radius: Annotated[float, Field(ge=0, le=64)] = 0
    """Also look this far from the point, and take the closest pixel that has a hit."""


class PickQuery(Point, Moment, Canvas):
    pass


class ExportQuery(Canvas):
    format: ExportFormat
    """OpenRaster, or a zip of the scene and its files."""


class Hit(BaseModel):
    layer: str
    groups: list[str]
    """The groups around it, from the outermost."""
    depth: float
    """That of its outermost group, if it has one."""
    alpha: float
    """Its coverage of the pixel, before opacity."""
    u: float
    v: float
    """The pixel's centre in the upright source image; for other content, in the box."""


class Pick(BaseModel):
    hit: Hit | None
    stack: list[Hit] | None = None


class PlacedLayer(BaseModel):
    id: str
    groups: list[str]
    number: int | None
    """Its value in the id map. Groups have none."""
    width: float
    height: float
    """The box, before `scale`."""
    corners: Corners
    """The box on the canvas: top left, top right, bottom right, bottom left."""
    origin: tuple[float, float, float, float, float, float, float, float, float]
    """The 3 × 3 matrix, row by row, that takes its `x`, `y` and `corners` to the canvas."""
    font_size: float | None = None
    """A text's, after any shrinking and before `scale`."""
    lines: list[str] | None = None
    """A text's, as it is wrapped."""
    truncated: bool | None = None
    """Whether a text ends in an ellipsis, which takes the place of the last line's end."""


class Layout(BaseModel):
    width: int
    height: int
    layers: list[PlacedLayer]
    """In document order."""


class Timeline(BaseModel):
    times: list[float]
    """Each frame's moment, in seconds."""
    lengths: list[float]
    """The seconds for which each shows."""
    plays: int
    """0 is forever."""
