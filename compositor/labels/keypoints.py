"""Keypoints go by name. A data set has one list of names for all its classes, as YOLO has one `flip_idx`."""

import re
from collections.abc import Mapping, Sequence

Keypoint = tuple[float, float, int]
"""x, y and COCO's visibility."""

ABSENT: Keypoint = 0, 0, 0
HIDDEN, VISIBLE = 1, 2

_OTHER_SIDE = {
    spelt(one): spelt(other)
    for pair in (("left", "right"), ("l", "r"))
    for one, other in (pair, pair[::-1])
    for spelt in (str.lower, str.title, str.upper)
}
# Words end where letters do, and where a capital begins the next: left_eye, EYE-L, leftEye, LShoulder.
_WORD = re.compile(r"[^\W\d_A-Z]+|[A-Z][^\W\d_A-Z]+|[A-Z]+(?![^\W\d_A-Z])")


def mirrored(name: str) -> str:
    return _WORD.sub(lambda word: _OTHER_SIDE.get(word[0], word[0]), name)


def flip_indices(names: Sequence[str]) -> list[int]:
    """The place that each has in a mirror."""
    places = {name: place for place, name in enumerate(names)}
    return [places.get(mirrored(name), place) for name, place in places.items()]


def in_order(points: Mapping[str, Keypoint], names: Sequence[str]) -> list[Keypoint]:
    return [points.get(name, ABSENT) for name in names]
