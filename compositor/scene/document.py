"""The scene document: one model for JSON files, REST and Python."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from compositor.scene.adjust import Adjustment
from compositor.scene.effects import Outline, Reflection, Shadow
from compositor.scene.paint import DepthMap, Displacement, Gradient, Mask, Warp
from compositor.scene.state import State
from compositor.scene.values import (
    AnchorName,
    Blend,
    Color,
    Coordinate,
    Distance,
    Factor,
    FileRef,
    Fraction,
    LayerId,
    Length,
    Model,
    Point,
)

Fit = Literal["fill", "contain", "cover"]
Order = Literal["depth", "listed"]


class Layer(Model):
    """It has exactly one of `image`, `fill`, `text` and `layers`, or else `adjust` alone."""

    id: LayerId | None = None
    """Unique in the scene."""

    image: FileRef | None = None
    fill: Color | Gradient | None = None
    text: Annotated[str, Field(max_length=20_000)] | None = None
    layers: list["Layer"] | None = None
    """Makes it a group. Its children are placed from its origin and ordered among themselves."""

    x: Coordinate = 0
    y: Coordinate = 0
    width: Length | None = None
    height: Length | None = None
    anchor: AnchorName | Point | None = None
    """The point of the box that lies at (x, y) and that it turns about."""
    scale: Factor | tuple[Factor, Factor] = 1
    """Magnifies the box and all in it, children and effects too."""
    rotation: Coordinate = 0
    """Degrees clockwise, about the anchor or else the centre."""
    flip: Literal["x", "y", "both"] | None = None
    corners: tuple[Point, Point, Point, Point] | None = None
    """Places the box in perspective: top left, top right, bottom right, bottom left."""
    warp: Warp | None = None
    snap: bool = True
    """Moves an upright box's edges to whole pixels."""

    fit: Fit = "fill"
    focus: tuple[Fraction, Fraction] = (0.5, 0.5)
    """The point of the image that `cover` keeps; where `contain` puts it."""
    crop: tuple[Distance, Distance, Length, Length] | None = None
    """[x, y, width, height] of the upright source."""
    sampling: Literal["smooth", "nearest"] = "smooth"

    shape: Literal["rect", "ellipse"] | Annotated[list[Point], Field(min_length=3, max_length=4096)] = "rect"
    """The shape of a fill. Polygon points are pixels from the box's top left."""

    font: FileRef | Annotated[list[FileRef], Field(min_length=1, max_length=16)] | None = None
    """A font, or a list to fall back along. The built-in font comes last."""
    size: Annotated[float, Field(gt=0, le=10_000)] = 32
    """Font size in pixels."""
    weight: Annotated[float, Field(ge=1, le=1000)] | None = None
    color: Color = "black"
    align: Literal["start", "end", "left", "center", "right"] = "start"
    valign: Literal["top", "middle", "bottom"] = "top"
    line_height: Annotated[float, Field(gt=0, le=100)] = 1.2
    """A multiple of the font size."""
    letter_spacing: Annotated[float, Field(ge=-1000, le=1000)] = 0

    depth: Fraction | tuple[Fraction, Fraction, Fraction, Fraction] | DepthMap = 0.5
    """Smaller is nearer. One number, one for each corner, or a map."""
    order: Order = "depth"
    """How a group orders its children."""
    state: State | None = None

    opacity: Fraction = 1
    fill_opacity: Fraction = 1
    """Fades the layer, but not its outline or shadow."""
    visible: bool = True
    pickable: bool = True
    blend: Blend = "normal"
    knockout: bool | LayerId = False
    """Where it is, what was drawn since its group began is gone. An id names a group further out."""
    mask: Mask | None = None
    clip: LayerId | None = None
    """A sibling. This layer is drawn directly above it, and only where it is."""
    radius: Distance = 0
    """Rounds the corners."""

    outline: Outline | None = None
    shadow: Shadow | Annotated[list[Shadow], Field(max_length=16)] | None = None
    reflection: Reflection | None = None
    adjust: Annotated[list[Adjustment], Field(max_length=64)] | None = None
    """Colour steps in order. With no other content they change what is behind the layer."""
    blur: Distance = 0
    """Gaussian sigma."""
    displace: Displacement | None = None

    label: Annotated[str, Field(min_length=1, max_length=256)] | None = None
    """A class name for label exports."""

    @property
    def name(self) -> str:
        """The id, which every layer of a parsed scene has."""
        assert self.id is not None
        return self.id

    @property
    def kind(self) -> Literal["image", "fill", "text", "layers", "adjust"]:
        """The name of its content field."""
        if self.image is not None:
            return "image"
        if self.layers is not None:
            return "layers"
        if self.fill is not None:
            return "fill"
        return "adjust" if self.text is None else "text"

    @property
    def shadows(self) -> list[Shadow]:
        return [self.shadow] if isinstance(self.shadow, Shadow) else self.shadow or []

    @property
    def depth_range(self) -> tuple[float, float]:
        """The least and the greatest depth that it can reach."""
        depth = self.depth
        if isinstance(depth, float | int):
            return depth, depth
        return (depth.near, depth.far) if isinstance(depth, DepthMap) else (min(depth), max(depth))


class Scene(Model):
    width: Annotated[int, Field(ge=1, le=10**7)] | None = None
    """By default that of the first image layer."""
    height: Annotated[int, Field(ge=1, le=10**7)] | None = None
    background: Color | None = None
    """Transparent by default. It is never picked."""
    layers: list[Layer] = Field(default_factory=list)
    """Drawn far to near by depth; at equal depth the later one is on top."""
    antialias: Literal["coverage", "msaa", "none"] = "coverage"
    blend_space: Literal["srgb", "linear"] = "srgb"
    order: Order = "depth"


def walk(layers: list[Layer]) -> Iterator[Layer]:
    """Every layer in document order, each group before its children."""
    for layer in layers:
        yield layer
        if layer.layers:
            yield from walk(layer.layers)
