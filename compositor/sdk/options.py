"""The keyword arguments of `render`, `labels` and `pick`. `queries` says what they mean."""

from pathlib import Path
from typing import Literal, TypedDict

from compositor.scene.explain import validated
from compositor.sdk.queries import ExportFormat, ExportQuery, PickQuery, View


class ViewOptions(TypedDict, total=False):
    output: Literal["color", "ids", "depth"]
    scale: float
    region: tuple[float, float, float, float] | None
    threshold: float


class LabelOptions(TypedDict, total=False):
    scale: float
    region: tuple[float, float, float, float] | None
    threshold: float
    min_area: int


class PickOptions(TypedDict, total=False):
    threshold: float
    radius: float


def to_view(options: ViewOptions) -> View | None:
    return validated(View, options) if options else None


def to_query(x: float, y: float, options: PickOptions, every_hit: bool = False) -> PickQuery:
    if "all" in options:
        raise TypeError("use pick_all for every hit at a point")
    return validated(PickQuery, {**options, "x": x, "y": y, "all": every_hit})


def to_export_format(path: Path) -> ExportFormat:
    return validated(ExportQuery, {"format": path.suffix.lower().removeprefix(".")}).format
