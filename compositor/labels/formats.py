"""Labels as COCO and as YOLO.

A class's number is known only once all of a batch is drawn. So a picture's labels first become `Annotations`,
plain data that names classes, and both formats are written from those.
"""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Literal, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

from compositor.errors import InvalidInput
from compositor.labels import rle
from compositor.labels.keypoints import in_order
from compositor.labels.objects import Footprint, LabelledObject, Labels
from compositor.labels.oriented import oriented_box
from compositor.labels.polygons import polygon

LabelFormat = Literal["coco", "yolo", "yolo-seg", "yolo-obb", "yolo-pose"]
"""YOLO has boxes, polygons, oriented boxes, or boxes with keypoints."""

OUTLINES = {"yolo-seg": "polygon", "yolo-obb": "oriented_box"}
"""The field of an annotation that a format has in place of the box. Only that format asks for it."""


class Annotations(TypedDict):
    width: int
    height: int
    objects: list[dict[str, Any]]
    """COCO annotations with a `label` in the place of their ids, and with their `keypoints` by name."""
    keypoint_names: NotRequired[list[str]]


def is_yolo(format: LabelFormat) -> bool:
    return format != "coco"


def annotations_of(labels: Labels, formats: Collection[LabelFormat]) -> Annotations:
    """With what those formats need."""
    masks, size = "coco" in formats, [labels.height, labels.width]
    footprints = [footprint for each in labels.objects for footprint in (each.visible, each.whole)]
    counts = iter(rle.encode(footprints, labels.width, labels.height) if masks else ())
    objects = []
    for each in labels.objects:
        fields: dict[str, Any] = {"label": each.label, "layer": each.layer}
        fields["visible_fraction"], fields["in_frame_fraction"] = (
            each.visible_fraction,
            each.in_frame_fraction,
        )
        for prefix, ((left, top, right, bottom), area, _) in ("", each.visible), ("whole_", each.whole):
            fields[f"{prefix}bbox"], fields[f"{prefix}area"] = [left, top, right - left, bottom - top], area
            if masks:
                fields[f"{prefix}segmentation"] = {"size": size, "counts": next(counts)}
        if each.keypoints:
            fields["keypoints"] = each.keypoints
        if "yolo-seg" in formats:
            fields["polygon"] = polygon(each.visible).ravel().tolist() if each.visible.area else []
        if "yolo-obb" in formats:  # The format's corners lie in the picture.
            fields["oriented_box"] = oriented_box(each.visible.runs).clip(0, size[::-1]).ravel().tolist()
        objects.append(fields)
    annotations = Annotations(width=labels.width, height=labels.height, objects=objects)
    if labels.keypoint_names:
        annotations["keypoint_names"] = labels.keypoint_names
    return annotations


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


def ordered(names: Sequence[str] | None, found: Iterable[str]) -> list[str]:
    """The names of a data set's keypoints: `names` if that is given, or else those found, as they first come."""
    if names is None:
        return list(dict.fromkeys(found))
    if len(set(names)) < len(names) or isinstance(names, str):
        raise InvalidInput("should be a list that names each keypoint once", field="keypoint_names")
    if unknown := sorted(set(found) - set(names)):
        raise InvalidInput(f"the keypoint {unknown[0]!r} is not among them", field="keypoint_names")
    return list(names)


def check_pose(keypoints: Sequence[str]) -> None:
    if not keypoints:
        raise InvalidInput("yolo-pose needs `keypoints` on some labelled layer, or `keypoint_names`")


def coco(
    sizes: Mapping[str, tuple[int, int]],
    annotations: Callable[[str], Annotations],
    classes: dict[str, int],
    keypoints: Sequence[str] = (),
    **more: str,
) -> Iterator[bytes]:
    """The JSON, a picture at a time. Pictures go by their file names, and each has `more` fields."""
    pose = {"keypoints": keypoints, "skeleton": []} if keypoints else {}
    categories = [{"id": place + 1, "name": name, **pose} for name, place in classes.items()]
    # A picture with no objects has no category to name its keypoints.
    head = {"info": {"keypoints": keypoints} if keypoints else {}, "licenses": [], "categories": categories}
    yield to_json(head, ensure_ascii=True)[:-1] + b',"images":['
    for image_id, (name, (width, height)) in enumerate(sizes.items(), 1):
        image = {"id": image_id, "file_name": name, "width": width, "height": height, **more}
        yield b"," * (image_id > 1) + to_json(image, ensure_ascii=True)
    yield b'],"annotations":['
    count = 0
    for image_id, name in enumerate(sizes, 1):
        before, objects = count, []
        for each in annotations(name)["objects"]:
            count += 1
            for field in OUTLINES.values():
                each.pop(field, None)
            if keypoints:
                points = in_order(each.pop("keypoints", {}), keypoints)
                each["keypoints"] = [value for point in points for value in point]
                each["num_keypoints"] = sum(visibility > 0 for *_, visibility in points)
            ids = {"id": count, "image_id": image_id, "category_id": classes[each["label"]] + 1, "iscrowd": 0}
            objects.append(ids | each)
        if objects:
            yield b"," * (before > 0) + to_json(objects, ensure_ascii=True)[1:-1]
    yield b"]}"


def yolo(
    annotations: Annotations, classes: dict[str, int], format: LabelFormat, keypoints: Sequence[str] = ()
) -> str:
    """A line for each object that shows: its class, then its outline or its box's centre and size, as fractions."""
    lines, across, down = [], annotations["width"], annotations["height"]
    for each in annotations["objects"]:
        left, top, width, height = each["bbox"]
        pairs = (
            each[OUTLINES[format]]
            if format in OUTLINES
            else (left + width / 2, top + height / 2, width, height)
        )
        words = [f"{x / across:.6f} {y / down:.6f}" for x, y in zip(pairs[::2], pairs[1::2], strict=True)]
        if format == "yolo-pose":
            points = in_order(each.get("keypoints", {}), keypoints)
            words += (f"{x / across:.6f} {y / down:.6f} {visibility}" for x, y, visibility in points)
        if each["area"]:
            lines.append(f"{classes[each['label']]} {' '.join(words)}\n")
    return "".join(lines)


def export(
    labels: Labels,
    format: LabelFormat,
    classes: Sequence[str] | None,
    file_name: str,
    keypoint_names: Sequence[str] | None = None,
    with_depth: bool = False,
) -> bytes:
    """The file for one picture."""
    annotations, places = annotations_of(labels, [format]), numbered(classes, labels.names)
    keypoints = ordered(keypoint_names, labels.keypoint_names)
    if format == "yolo-pose":
        check_pose(keypoints)
    if is_yolo(format):
        if with_depth:
            raise InvalidInput("only coco has room for it", field="depth")
        return yolo(annotations, places, format, keypoints).encode()
    more = (
        {"depth": b64encode(zlib.compress(labels.depth.astype("<f4").data, 1)).decode()} if with_depth else {}
    )
    sizes = {file_name: (labels.width, labels.height)}
    return b"".join(coco(sizes, lambda _: annotations, places, keypoints, **more))


def from_coco(document: dict[str, Any]) -> Labels:
    """The reverse of `export`."""
    (image,) = document["images"]
    names = document["info"].get("keypoints", [])

    def footprint(each: dict[str, Any], prefix: str) -> Footprint:
        return rle.decode(each[f"{prefix}segmentation"]["counts"], each[f"{prefix}bbox"], image["height"])

    def labelled(each: dict[str, Any]) -> LabelledObject:
        points = zip(names, np.reshape(each.get("keypoints", ()), (-1, 3)).tolist(), strict=True)
        keypoints = {name: (x, y, int(visibility)) for name, (x, y, visibility) in points if visibility}
        masks = footprint(each, ""), footprint(each, "whole_")
        return LabelledObject(each["layer"], each["label"], *masks, each["in_frame_fraction"], keypoints)

    depth = partial(_depth_of, image) if "depth" in image else None
    return Labels(image["width"], image["height"], list(map(labelled, document["annotations"])), names, depth)


def _depth_of(image: dict[str, Any]) -> NDArray[np.float32]:
    depths = np.frombuffer(zlib.decompress(b64decode(image["depth"])), "<f4")
    return depths.astype(np.float32).reshape(image["height"], image["width"])
