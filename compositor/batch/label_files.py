"""The names and the content of a folder's label files. YOLO's are laid out as Ultralytics trains on them."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from compositor.batch.options import Options
from compositor.errors import Conflict
from compositor.labels.formats import (
    OUTLINES,
    Annotations,
    LabelFormat,
    check_pose,
    coco,
    numbered,
    ordered,
    yolo,
)
from compositor.labels.keypoints import flip_indices

COCO, CLASSES, DATA = "annotations.json", "classes.names", "data.yaml"
IMAGES, LABELS = "images", "labels"

Read = Callable[[str], Annotations]
"""By a picture's name."""


class LabelFiles(NamedTuple):
    files: dict[str, Callable[[], Iterable[bytes]]]
    """All but `DATA`. Each is made when it is wanted: together they may not fit in memory."""
    classes: dict[str, int]
    keypoints: list[str]
    """Those that `DATA` names."""


def planned(
    options: Options, read: Read, own: Iterable[str], described: Sequence[str], first: Iterable[str]
) -> LabelFiles:
    """COCO has a run's `own` pictures, and YOLO those `described`. The `first` classes keep their places."""
    files: dict[str, Callable[[], Iterable[bytes]]] = {}
    summary, has_coco = cache(lambda name: summary_of(read(name))), "coco" in options.labels
    sizes = {name: summary(name).size for name in (own if has_coco else ()) if summary(name).has_masks}
    found = list(map(summary, sorted(described if options.yolo else sizes)))
    labels = sorted({label for each in found for label in each.labels})
    classes = numbered([*dict.fromkeys([*first, *labels])], ())
    keypoints = ordered(None, chain(options.keypoint_names or (), *(each.keypoint_names for each in found)))
    if options.yolo == "yolo-pose" and described:
        check_pose(keypoints)
    if has_coco:
        files[COCO] = partial(coco, sizes, read, classes, keypoints)
    if options.yolo:
        for name in described:
            format = options.yolo if is_in_images(name) else "yolo"
            files[lines_file(name)] = partial(lines, read, name, classes, format, keypoints)
        files[CLASSES] = partial(class_names, classes)
    return LabelFiles(files, classes, keypoints if options.yolo == "yolo-pose" else [])


def is_in_images(picture: str) -> bool:
    return picture.startswith(f"{IMAGES}/")


def lines_file(picture: str) -> str:
    """The first release kept it beside the picture."""
    stem = PurePosixPath(picture).stem
    return f"{LABELS}/{stem}.txt" if is_in_images(picture) else f"{stem}.txt"


class Summary(NamedTuple):
    """What the files of a whole folder need to know of a picture before they are written."""

    size: tuple[int, int]
    labels: frozenset[str]
    keypoint_names: list[str]
    has_masks: bool
    """A failed row's earlier picture may have been labelled without."""


def summary_of(found: Annotations) -> Summary:
    return Summary(
        (found["width"], found["height"]),
        frozenset(each["label"] for each in found["objects"]),
        found.get("keypoint_names", []),
        all("segmentation" in each for each in found["objects"]),
    )


def lines(
    read: Read, picture: str, classes: dict[str, int], format: LabelFormat, keypoints: Sequence[str] = ()
) -> list[bytes]:
    annotations = read(picture)
    if format in OUTLINES and any(OUTLINES[format] not in each for each in annotations["objects"]):
        raise Conflict(
            f"{picture!r} is from a batch with boxes alone, or other outlines: draw it again, or delete it"
        )
    return [yolo(annotations, classes, format, keypoints).encode()]


def class_names(classes: Iterable[str]) -> list[bytes]:
    return [f"{' '.join(name.splitlines())}\n".encode() for name in classes]


def listed_classes(folder: Path) -> list[str]:
    path = folder / CLASSES
    return path.read_text("utf-8-sig", "replace").splitlines() if path.is_file() else []


def data_yaml(classes: dict[str, int], keypoints: Sequence[str] = ()) -> list[bytes]:
    quoted = partial(json.dumps, ensure_ascii=False)
    text = f"train: {IMAGES}\nval: {IMAGES}\nnames:\n"
    text += "".join(f"  {place}: {quoted(name)}\n" for name, place in classes.items())
    if keypoints:
        text += f"kpt_shape: [{len(keypoints)}, 3]\nflip_idx: {flip_indices(keypoints)}\nkpt_names:\n"
        text += "".join(f"  {place}: {quoted(keypoints)}\n" for place in classes.values())
    return [text.encode()]


def data_yaml_agrees(folder: Path, classes: dict[str, int], keypoints: Sequence[str]) -> bool:
    """Whether the one that is there numbers the classes so, and has the keypoints in that order."""
    import yaml

    try:
        found = yaml.safe_load((folder / DATA).read_bytes())
        if keypoints and (found["kpt_shape"], found["kpt_names"][0]) != ([len(keypoints), 3], keypoints):
            return False
        return found["names"] in (dict(enumerate(classes)), list(classes))
    except (OSError, yaml.YAMLError, TypeError, LookupError):
        return False
