"""Labels as COCO and as YOLO.

A class's number is known only once all of a batch is drawn. So a picture's labels first become `Annotations`,
plain data that names classes, and both formats are written from those.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import cycle
from typing import Any, Literal, TypedDict

from pydantic_core import to_json

from compositor.errors import InvalidInput
from compositor.labels import rle
from compositor.labels.objects import Footprint, LabelledObject, Labels
from compositor.labels.polygons import polygon

LabelFormat = Literal["coco", "yolo", "yolo-seg"]
"""YOLO has either boxes or, for segmentation, polygons."""


class Annotations(TypedDict):
    width: int
    height: int
    objects: list[dict[str, Any]]
    """COCO annotations with a `label` in the place of their ids."""


def is_yolo(format: LabelFormat) -> bool:
    return format != "coco"


def annotations_of(labels: Labels, formats: Collection[LabelFormat]) -> Annotations:
    """With what those formats need."""
    masks = "coco" in formats
    footprints = [footprint for each in labels.objects for footprint in (each.visible, each.whole)]
    counts = iter(rle.encode(footprints, labels.width, labels.height) if masks else ())

    def described(footprint: Footprint, prefix: str) -> dict[str, Any]:
        left, top, right, bottom = footprint.box
        fields: dict[str, Any] = {"bbox": [left, top, right - left, bottom - top], "area": footprint.area}
        if masks:
            fields["segmentation"] = {"size": [labels.height, labels.width], "counts": next(counts)}
        return {prefix + name: value for name, value in fields.items()}

    objects = []
    for each in labels.objects:
        names = {"label": each.label, "layer": each.layer, "visible_fraction": each.visible_fraction}
        objects.append(names | described(each.visible, "") | described(each.whole, "whole_"))
        if "yolo-seg" in formats:
            objects[-1]["polygon"] = polygon(each.visible).ravel().tolist() if each.visible.area else []
    return Annotations(width=labels.width, height=labels.height, objects=objects)


def numbered(classes: Sequence[str] | None, found: Iterable[str]) -> dict[str, int]:
    """Each class's place, from 0: in `classes` if that is given, or else among those found, sorted."""
    if classes is None:
        return {name: place for place, name in enumerate(sorted(set(found)))}
    places = {name: place for place, name in enumerate(classes)}
    if len(places) < len(classes) or isinstance(classes, str):
        raise InvalidInput("should be a list that names each class once", field="classes")
    if unknown := sorted(set(found) - set(places)):
        raise InvalidInput(f"the label {unknown[0]!r} is not among them", field="classes")
    return places


def coco(
    pictures: Callable[[], Iterable[tuple[str, Annotations]]], classes: dict[str, int]
) -> Iterator[bytes]:
    """The JSON, a picture at a time. `pictures` gives file names and annotations, and is called twice."""
    categories = [{"id": place + 1, "name": name} for name, place in classes.items()]
    yield b'{"info":{},"licenses":[],"categories":' + to_json(categories, ensure_ascii=True) + b',"images":['
    for image_id, (name, annotations) in enumerate(pictures(), 1):
        image = {
            "id": image_id,
            "file_name": name,
            "width": annotations["width"],
            "height": annotations["height"],
        }
        yield b"," * (image_id > 1) + to_json(image, ensure_ascii=True)
    yield b'],"annotations":['
    count = 0
    for image_id, (_, annotations) in enumerate(pictures(), 1):
        for each in annotations["objects"]:
            count += 1
            each.pop("polygon", None)
            ids = {"id": count, "image_id": image_id, "category_id": classes[each["label"]] + 1, "iscrowd": 0}
            yield b"," * (count > 1) + to_json(ids | each, ensure_ascii=True)
    yield b"]}"


def yolo(annotations: Annotations, classes: dict[str, int], polygons: bool) -> str:
    """A line for each object that shows: its class, then its outline or its box's centre and size, as fractions."""
    lines = []
    for each in annotations["objects"]:
        left, top, width, height = each["bbox"]
        pairs = each["polygon"] if polygons else (left + width / 2, top + height / 2, width, height)
        fractions = (
            f"{value / side:.6f}"
            for value, side in zip(pairs, cycle((annotations["width"], annotations["height"])))
        )
        if each["area"]:
            lines.append(f"{classes[each['label']]} {' '.join(fractions)}\n")
    return "".join(lines)


def export(labels: Labels, format: LabelFormat, classes: Sequence[str] | None, file_name: str) -> bytes:
    """The file for one picture."""
    annotations, places = annotations_of(labels, [format]), numbered(classes, labels.names)
    if is_yolo(format):
        return yolo(annotations, places, format == "yolo-seg").encode()
    return b"".join(coco(lambda: [(file_name, annotations)], places))


def from_coco(document: dict[str, Any]) -> Labels:
    """The reverse of `export`."""
    (image,) = document["images"]

    def footprint(each: dict[str, Any], prefix: str) -> Footprint:
        return rle.decode(each[f"{prefix}segmentation"]["counts"], each[f"{prefix}bbox"], image["height"])

    objects = [
        LabelledObject(each["layer"], each["label"], footprint(each, ""), footprint(each, "whole_"))
        for each in document["annotations"]
    ]
    return Labels(image["width"], image["height"], objects)
