"""The scene document: one model for JSON files, REST and Python."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field, field_validator

from compositor.scene.adjust import Adjustment
from compositor.scene.content import (
    Axis,
    Characters,
    ColorSpaceName,
    Cutout,
    Feature,
    FontName,
    Fonts,
    FontWeight,
    KeptEstimate,
    KeptFont,
    Key,
    LanguageTag,
    Raster,
    Span,
)
from compositor.scene.data import Bindings, FindingKind, Liquid, Samples, Sizes, check_bindings
from compositor.scene.depth import SUBJECT_DEPTHS, Camera, DepthMap, DepthWord, Fog, Lens
from compositor.scene.effects import BlendIf, Channel, MotionBlur, Noise, Outline, Reflection, Shadow
from compositor.scene.flow import Alignment, Flex, Padding, Pin
from compositor.scene.keyframes import MAX_SECONDS, Tracks, check_tracks
from compositor.scene.paint import Displacement, Gradient, Mask, Paint, Warp
from compositor.scene.shapes import Radius, Shape, ShapeStroke
from compositor.scene.state import State
from compositor.scene.styles import Style
from compositor.scene.units import Extent, FontSize, Limit, Offset, Spacing, Spread
from compositor.scene.values import (
    AnchorName,
    Blend,
    Color,
    Coordinate,
    Distance,
    Divisor,
    Factor,
    FileRef,
    Fraction,
    LayerId,
    Model,
    Point,
)

Fit = Literal["fill", "contain", "cover"]
Order = Literal["depth", "listed"]
PointName = Annotated[str, Field(min_length=1, max_length=256)]
WRITTEN_FOR_THE_USER = "raster", "kept_fonts", "kept_estimates"


class Layer(Model):
    """It has exactly one of `image`, `fill`, `text`, `qr` and `layers`, or else `adjust` alone."""

    id: LayerId | None = None
    """Unique in the scene, with no slash. By default layer-1, layer-2 and so on."""

    image: FileRef | None = None
    """A picture."""
    fill: Paint | None = None
    """A shape in this colour, gradient or pattern."""
    text: Characters | Annotated[list[Characters | Span], Field(max_length=2000)] | None = None
    """A string or a number, or a list of those and spans."""
    qr: Annotated[str, Field(max_length=5596)] | None = None
    """Drawn as a QR code."""
    layers: list["Layer"] | None = None
    """Makes it a group. Its children are placed from its origin and ordered among themselves."""

    x: Offset = 0.0
    """Where the anchor goes, or with no anchor the left edge."""
    y: Offset = 0.0
    """Where the anchor goes, or with no anchor the top edge."""
    width: Extent | None = None
    """Of the box. On an image, one side alone keeps the proportions. Text wraps to it."""
    height: Extent | None = None
    """Of the box. Text shrinks to fit it."""
    anchor: AnchorName | Point | None = None
    """The point of the box that lies at (x, y) and that it turns about."""
    scale: Factor | tuple[Factor, Factor] = 1
    """Magnifies the box and all in it, children and effects too."""
    rotation: Coordinate = 0
    """Degrees clockwise, about the anchor or else the centre."""
    flip: Literal["x", "y", "both"] | None = None
    """Mirrors the content in the box."""
    corners: tuple[Point, Point, Point, Point] | None = None
    """Places the box in perspective: top left, top right, bottom right, bottom left."""
    warp: Warp | None = None
    """Bends the box before it is placed."""
    snap: bool = True
    """Moves an upright box's edges to whole pixels."""

    layout: Flex | None = None
    """Puts a group's children in a row or a column."""
    pin: Pin | None = None
    """Holds it at a distance from its parent's edges, outside any flow."""
    grow: Annotated[float, Field(ge=0, le=1e4)] = 0
    """In a layout, its share of the spare room."""
    shrink: Annotated[float, Field(ge=0, le=1e4)] = 1
    """In a layout, its share of the shrinking when there is too little room."""
    align_self: Alignment | None = None
    """In a layout, it takes the place of the parent's `align`."""
    min_width: Limit | None = None
    """The box is never narrower."""
    max_width: Limit | None = None
    """The box is never wider."""
    min_height: Limit | None = None
    """The box is never shorter."""
    max_height: Limit | None = None
    """The box is never taller."""
    padding: Padding | None = None
    """Inside the box: all round, [vertical, horizontal], or [top, right, bottom, left]."""
    background: Color | Gradient | None = None
    """Fills the box of a group, a text or a QR code."""

    fit: Fit = "fill"
    """For an image: `fill` stretches it, `contain` leaves a margin, `cover` cuts off the excess."""
    focus: tuple[Fraction, Fraction] | Literal["auto"] = (0.5, 0.5)
    """As CSS `object-position`: this fraction of the image lies there in the box. `auto` follows the subject."""
    crop: tuple[Distance, Distance, Divisor, Divisor] | None = None
    """[x, y, width, height], which must lie inside the upright image."""
    sampling: Literal["smooth", "nearest"] = "smooth"
    """`nearest` shows an image's pixels as squares."""
    color_space: ColorSpaceName | None = None
    """What the image's numbers mean, in the place of what its file says."""
    render_pass: Annotated[str, Field(min_length=1, max_length=256)] | None = None
    """The pass of an OpenEXR image to draw, such as `diffuse`."""
    start: Annotated[float, Field(ge=0, le=10**6)] = 0
    """How many seconds into its file a video or an animated image begins."""
    volume: Annotated[float, Field(ge=0, le=10)] = 1
    """How loud a video's sound is in MP4 and WebM output. 0 is silent."""
    trim: bool = False
    """Drops the image's clear or plain margin."""
    key: bool | Key = False
    """Clears the image's plain background."""
    cutout: bool | Cutout = False
    """Keeps only the image's subject, on any background."""
    kept_estimates: Annotated[list[KeptEstimate], Field(max_length=2048)] | None = None
    """What models made of the image. Storing or exporting a scene writes it here."""

    shape: Shape = "rect"
    """The shape of a fill. Polygon points are pixels from the box's top left."""
    stroke: ShapeStroke | None = None
    """A line along a fill's shape."""

    font: Fonts | None = None
    """A file, a family, or a list of them to fall back along. The built-in and installed fonts come last."""
    font_name: FontName | None = None
    """The font that the text was designed in. It must be installed, unless `font` is given."""
    kept_fonts: list[KeptFont] | None = None
    """The installed fonts that the text used. Storing or exporting a scene writes them here."""
    raster: Raster | None = None
    """A stored image of the text, drawn in its place until the text is changed."""
    size: FontSize = 32.0
    """The font size in pixels. The text shrinks from there if it does not fit."""
    weight: FontWeight | None = None
    """By default 400, or that of the first font if it has only one."""
    italic: bool = False
    """Sets the text in italics."""
    underline: bool = False
    """Draws a line under the text."""
    strike: bool = False
    """Draws a line through the text."""
    case: Literal["upper", "lower", "capitalize"] | None = None
    """Sets the text in capitals, in small letters, or with each word's first letter a capital."""
    color: Color | Gradient = "black"
    """Of a text or a QR code."""
    align: Literal["start", "end", "left", "center", "right"] = "start"
    """Of a text's lines. `start` is the right side in a right-to-left paragraph."""
    valign: Literal["top", "middle", "bottom", "baseline"] = "top"
    """Of a text in its box. `baseline` puts its first baseline on the top edge."""
    line_height: Annotated[float, Field(gt=0, le=100)] = 1.2
    """A multiple of the font size."""
    letter_spacing: Spacing = 0.0
    """Pixels between letters."""
    max_lines: Annotated[int, Field(ge=1, le=20_000)] | None = None
    """A longer text ends there with an ellipsis."""
    markup: bool = False
    """Reads `**bold**`, `*italic*` and `~~struck~~` in the text."""
    lang: LanguageTag | None = None
    """A BCP 47 tag, such as zh-Hans, for the choice of fonts, letterforms, `case` and line breaks."""
    curve: Annotated[float, Field(ge=-360, le=360)] = 0
    """The degrees of arc that the baseline follows: above 0 an arch, and below 0 a smile."""
    features: Annotated[list[Feature], Field(max_length=64)] | None = None
    """OpenType features: `tnum` turns one on, `-liga` off, and `salt=2` picks an alternate."""
    variations: Annotated[dict[Axis, Coordinate], Field(max_length=64)] | None = None
    """The axes of a variable font, such as {"opsz": 32}."""

    depth: Fraction | tuple[Fraction, Fraction, Fraction, Fraction] | DepthMap | DepthWord = 0.5
    """Smaller is nearer. One number, one for each corner, a map, or a word for where an image's depth comes from."""
    fog: Fog | None = None
    """On a group: its children fade to a colour with distance."""
    lens: Lens | None = None
    """On a group: its children blur away from the focus."""
    camera: Camera | None = None
    """On a group: its children move by their depth."""
    order: Order = "depth"
    """How a group orders its children."""
    state: State | None = None
    """Depth, stencil and blend state, where the parent has `"order": "listed"`."""

    opacity: Fraction = 1
    """Fades the layer together with its effects."""
    fill_opacity: Fraction = 1
    """Fades the layer, but not its outline or shadow."""
    visible: bool = True
    """A hidden layer draws and casts nothing, but keeps its number in the id map."""
    pickable: bool = True
    """If false, picks pass through it."""
    blend: Blend = "normal"
    """How it mixes with what is behind it."""
    knockout: bool | LayerId = False
    """It cuts through the siblings under it. With an enclosing group's id, it cuts through that whole group."""
    blend_if: Annotated[list[BlendIf], Field(max_length=4)] | None = None
    """It shows only where its own levels, and those behind it, are in range."""
    channels: Annotated[list[Channel], Field(max_length=3)] | None = None
    """The layer changes only these colour channels."""
    edge_gamma: Annotated[float, Field(ge=1, le=3)] = 1
    """The gamma with which its soft edges are blended, as Photoshop does for text."""
    mask: Mask | None = None
    """An image that says how much of it shows."""
    clip: LayerId | None = None
    """A sibling. This layer is drawn directly above it, and only where it is."""
    printed_on: LayerId | None = None
    """A sibling image. This layer is clipped to it, and takes its folds and light as ink does."""
    clip_apart: bool = False
    """Layers that are clipped to it take its shape and opacity, but not its blend mode or fill opacity."""
    radius: Radius = 0
    """Rounds the corners: all alike, or four clockwise from the top left. A percentage is of the box's sides."""

    styles: Annotated[list[Style], Field(max_length=64)] | None = None
    """Photoshop's layer styles, from the back to the front."""
    outline: Outline | None = None
    """A line along its shape."""
    shadow: Shadow | Annotated[list[Shadow], Field(max_length=16)] | None = None
    """One shadow, or several with the first on top."""
    reflection: Reflection | None = None
    """Its mirror image in another layer."""
    adjust: Annotated[list[Adjustment], Field(max_length=64)] | None = None
    """Colour steps in order. With no other content they change what is behind the layer."""
    blur: Spread = 0.0
    """Gaussian sigma."""
    motion_blur: MotionBlur | None = None
    """Smears it along a line."""
    noise: Noise | None = None
    """Adds a camera sensor's noise."""
    displace: Displacement | None = None
    """Moves its pixels by a map."""

    label: Annotated[str, Field(min_length=1, max_length=256)] | None = None
    """A class name for label exports."""
    keypoints: Annotated[dict[PointName, Point], Field(max_length=1024)] | None = None
    """Named points of a labelled layer: in its image's pixels, or else in those of its box."""
    animate: Tracks | None = None
    """For any number or colour, by its dotted path: keyframes of [seconds, value] or [seconds, value, easing]."""

    bind: Bindings | None = None
    """For any field, by its dotted path: a Liquid template over the scene's `data`."""
    when: Liquid | None = None
    """A Liquid condition. While it is false, the layer is hidden."""
    repeat: Annotated[str, Field(min_length=1, max_length=256)] | None = None
    """The name of a list, or of a count. There is a copy of the layer for each item, with `item` and `forloop`."""
    allow: Annotated[list[FindingKind], Field(max_length=16)] | None = None
    """The kinds of finding that are meant, here and in its children."""

    @field_validator("bind")
    @classmethod
    def _can_be_bound(cls, bindings: Bindings | None) -> Bindings | None:
        check_bindings(bindings or {}, cls, ("id", "layers", "bind", "when", "repeat", *WRITTEN_FOR_THE_USER))
        return bindings

    @field_validator("animate")
    @classmethod
    def _can_be_animated(cls, tracks: Tracks | None) -> Tracks | None:
        check_tracks(tracks or {}, cls, ("layers", "animate", "start", *WRITTEN_FOR_THE_USER))
        return tracks

    @property
    def name(self) -> str:
        """The id, which every layer of a parsed scene has."""
        assert self.id is not None
        return self.id

    @property
    def kind(self) -> Literal["image", "fill", "text", "qr", "layers", "adjust"]:
        """The name of its content field."""
        if self.image is not None:
            return "image"
        if self.layers is not None:
            return "layers"
        if self.fill is not None:
            return "fill"
        if self.text is not None:
            return "text"
        return "adjust" if self.qr is None else "qr"

    @property
    def spans(self) -> list[str | Span]:
        return [self.text] if isinstance(self.text, str) else self.text or []

    @property
    def characters(self) -> str:
        """Its text without the styles."""
        return "".join(span if isinstance(span, str) else span.text for span in self.spans)

    @property
    def shadows(self) -> list[Shadow]:
        return [self.shadow] if isinstance(self.shadow, Shadow) else self.shadow or []

    @property
    def own_shadows(self) -> list[Shadow]:
        """Those that are drawn with it, and not onto a receiver."""
        return [shadow for shadow in self.shadows if not shadow.onto]

    @property
    def clipped_to(self) -> str | None:
        return self.clip or self.printed_on

    @property
    def is_displaced(self) -> bool:
        return bool(self.displace or self.printed_on)

    @property
    def matched(self) -> list[str]:
        """The layers that its colour steps read."""
        return [match.layer for step in self.adjust or () if (match := step.matching)]

    @property
    def follows_subject(self) -> bool:
        return self.focus == "auto" and self.fit == "cover"

    @property
    def reads_photo(self) -> bool:
        """Whether it asks for its image's subject or depth."""
        return bool(self.cutout or self.focus == "auto" or isinstance(self.depth, str))

    @property
    def is_boundless(self) -> bool:
        """An adjustment layer with no size has no edges."""
        return self.kind == "adjust" and not (self.width or self.height or self.corners)

    @property
    def depth_varies(self) -> bool:
        return not isinstance(self.depth, float | int)

    @property
    def depth_range(self) -> tuple[float, float]:
        """The least and the greatest depth that it can reach."""
        depth = self.depth
        if isinstance(depth, float | int):
            return depth, depth
        if isinstance(depth, str):
            return SUBJECT_DEPTHS if depth == "subject" else (0, 1)
        return (depth.near, depth.far) if isinstance(depth, DepthMap) else (min(depth), max(depth))


DEFAULTS = {name: field.default for name, field in Layer.model_fields.items()}
EMPTY = Layer.model_construct()


class Scene(Model):
    """A canvas and its layers."""

    width: Annotated[int, Field(ge=1, le=10**7)] | None = None
    """By default that of the first image layer's box."""
    height: Annotated[int, Field(ge=1, le=10**7)] | None = None
    """By default that of the first image layer's box."""
    background: Color | None = None
    """Transparent by default. It is never picked."""
    dpi: Annotated[float, Field(ge=1, le=20_000)] | None = None
    """Pixels to the inch. Files carry it, so that they print at their true size."""
    layers: list[Layer] = Field(default_factory=list)
    """Drawn far to near by depth; at equal depth the later one is on top."""
    layout: Flex | None = None
    """Puts the layers in a row or a column. With no size, the canvas then hugs them."""
    padding: Padding | None = None
    """Inside the canvas: all round, [vertical, horizontal], or [top, right, bottom, left]."""
    antialias: Literal["coverage", "msaa", "none"] = "coverage"
    """`coverage` is exact for one edge. `msaa` leaves no seam where turned layers meet. `none` is hard."""
    blend_space: Literal["srgb", "linear"] = "srgb"
    """`srgb` matches CSS and Photoshop. `linear` blends in linear light."""
    tone_map: Literal["auto", "clip", "soft"] = "auto"
    """How light above white comes down. `soft` rolls highlights off. `auto` clips all but HDR photos and videos."""
    order: Order = "depth"
    """`listed` draws in list order, and allows pipeline state."""
    fog: Fog | None = None
    """Layers fade to a colour with distance."""
    lens: Lens | None = None
    """Layers blur away from the focus."""
    camera: Camera | None = None
    """Layers move by their depth."""
    duration: Annotated[float, Field(gt=0, le=MAX_SECONDS)] | Literal["auto"] | None = None
    """Seconds. `auto` lasts until the last keyframe, or as long as the longest animated file."""
    fps: Annotated[float, Field(ge=0.01, le=120)] | None = None
    """Frames a second. By default 30, or a lone animated file's own timing."""
    animate: Tracks | None = None
    """As on a layer, for the scene's own fields."""
    data: Samples | None = None
    """Its variables, each with a sample that gives its type. `locale` and `currency` steer the filters."""
    bind: Bindings | None = None
    """As on a layer, for the scene's own fields."""
    sizes: Sizes | None = None
    """Other canvases, by name."""

    @field_validator("bind")
    @classmethod
    def _can_be_bound(cls, bindings: Bindings | None) -> Bindings | None:
        check_bindings(bindings or {}, cls, ("layers", "data", "bind", "sizes"))
        return bindings

    @field_validator("animate")
    @classmethod
    def _can_be_animated(cls, tracks: Tracks | None) -> Tracks | None:
        check_tracks(tracks or {}, cls, ("layers", "animate", "width", "height", "dpi", "duration", "fps"))
        return tracks


def first_image(scene: Scene) -> Layer | None:
    """A canvas with no size takes that of this layer."""
    return next((layer for layer in walk(scene.layers) if layer.image is not None), None)


def walk(layers: list[Layer]) -> Iterator[Layer]:
    """Every layer in document order, each group before its children."""
    for layer in layers:
        yield layer
        if layer.layers:
            yield from walk(layer.layers)
