"""The options of `queries` as keyword arguments, since type checkers cannot unpack a model. A test keeps them alike."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypedDict

from compositor.messages.queries import AtRevision, ExportQuery, PickQuery, View
from compositor.scene.explain import validated


class CanvasOptions(TypedDict, total=False):
    size: tuple[int, int] | str | None
    data: Mapping[str, Any] | None


class LayoutOptions(CanvasOptions, total=False):
    time: float


class FrameOptions(CanvasOptions, total=False):
    output: Literal["color", "ids", "depth"]
    scale: float
    region: tuple[float, float, float, float] | None
    threshold: float
    bits: Literal[8, 16, 32]
    findings: bool


class ViewOptions(FrameOptions, LayoutOptions):
    pass


class LabelOptions(LayoutOptions, total=False):
    scale: float
    region: tuple[float, float, float, float] | None
    threshold: float
    min_area: int
    findings: bool


class PickOptions(LayoutOptions, total=False):
    threshold: float
    radius: float


def to_view(options: ViewOptions) -> View | None:
    return validated(View, options) if options else None


def to_query(x: float, y: float, options: PickOptions, every_hit: bool = False) -> PickQuery:
    if "all" in options:
        raise TypeError("use pick_all for every hit at a point")
    return validated(PickQuery, {**options, "x": x, "y": y, "all": every_hit})


def to_revision(revision: int | None) -> int | None:
    return None if revision is None else validated(AtRevision, {"revision": revision}).revision


def to_export_query(path: str | os.PathLike[str], options: CanvasOptions) -> ExportQuery:
    return validated(ExportQuery, {**options, "format": Path(path).suffix.lower().removeprefix(".")})
