"""A batch's options. docs/batches.md says what they mean."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from numbers import Number
from typing import Annotated, Any, Literal, TypedDict

from pydantic import BeforeValidator, Field

from compositor.batch.rows import TableOptions
from compositor.encode.formats import Format
from compositor.errors import InvalidInput
from compositor.labels.formats import LabelFormat, is_yolo, numbered, ordered
from compositor.messages.queries import Bits, FormatName, LabelQuery, Profile, Quality, Size, View
from compositor.scene.document import Fit
from compositor.scene.explain import validated


class PictureOptions(TypedDict, total=False):
    """Those that a job has too."""

    layer: str | None
    fit: Fit | None
    name: str | None
    encoding: str | None
    sheet: str | None
    locale: str
    format: Format | None
    quality: int | None
    bits: Literal[8, 16, 32]
    profile: bytes | str | os.PathLike[str] | None
    size: tuple[int, int] | str | Sequence[tuple[int, int] | str] | None
    data: Mapping[str, Any] | None
    time: float
    scale: float
    region: tuple[float, float, float, float] | None
    labels: str | Sequence[LabelFormat]
    classes: Sequence[str] | None
    keypoint_names: Sequence[str] | None
    threshold: float
    min_area: int
    check: bool
    review: bool


def _listed(value: object) -> object:
    return [item.strip() for item in value.split(",")] if isinstance(value, str) else value


def _sizes(value: object) -> object:
    is_one = isinstance(value, Sequence) and len(value) > 0 and isinstance(value[0], Number)
    return [value] if is_one else _listed(value or [])


class Options(LabelQuery, TableOptions):
    layer: str | None = None
    """The layer that gets a folder's images, if the scene has several."""
    fit: Fit | None = None
    """For a folder's images of other proportions."""
    name: str | None = None
    """File names, such as '{sku}-{n}', where n is the row's place."""
    format: FormatName | None = None
    """png, jpeg or any other of `render`. By default each name's suffix chooses, and else png."""
    quality: Quality = None
    bits: Bits = 8
    """Of each colour: 8, 16 for png and tiff, or 32 for tiff and exr."""
    profile: Profile = None
    sizes: Annotated[list[Size | None], BeforeValidator(_sizes)] = Field(default_factory=list)
    labels: Annotated[list[LabelFormat], BeforeValidator(_listed)] = Field(default_factory=list)
    """Also write coco, and one of yolo, yolo-seg, yolo-obb and yolo-pose."""
    classes: Annotated[list[str], BeforeValidator(_listed)] | None = None
    """Their order. By default they are sorted."""
    keypoint_names: Annotated[list[str], BeforeValidator(_listed)] | None = None
    """Their order. By default it is that in which they are written."""
    check: bool = False
    """Also find texts that are covered or hard to read. Any finding then ends the command with 1."""
    review: bool = False
    """Write review.html: a page of the pictures, with the failures and the findings first."""
    overwrite: bool = False
    """Draw everything again, and replace files that no batch wrote or that were edited."""
    progress: Callable[..., Any] | None = None
    executor: Callable[..., Any] | None = None

    @property
    def yolo(self) -> LabelFormat | None:
        return next(filter(is_yolo, self.labels), None)

    @cached_property
    def label_query(self) -> LabelQuery:
        asked = {name: getattr(self, name) for name in LabelQuery.model_fields}
        return LabelQuery.model_validate(asked | {"findings": True}).settled()

    @cached_property
    def given_view(self) -> View:
        """With no defaults, since a `time` asks for a still."""
        return View(
            findings=True,
            **self.model_dump(include={"time", "scale", "region", "bits"} & self.model_fields_set),
        )


def parse_options(given: Mapping[str, Any]) -> Options:
    if "sizes" in given:
        raise InvalidInput("there is no such field; did you mean 'size'? It takes a list too", field="sizes")
    if "findings" in given:
        raise InvalidInput("a batch always has them; `check` adds those that need pixels", field="findings")
    options = validated(Options, {**given, "size": None, "sizes": given.get("size")})
    numbered(options.classes, ())
    ordered(options.keypoint_names, ())
    if sum(map(is_yolo, set(options.labels))) > 1:
        raise InvalidInput(
            "choose one of yolo, yolo-seg, yolo-obb and yolo-pose: they share their files", field="labels"
        )
    return options
