"""What a matte says of a photo's subject: whether there clearly is one, and where."""

from typing import NamedTuple

import numpy as np

from compositor.util.morphology import connected, window_of
from compositor.util.pixels import Pixels

# A model is unsure between these levels, and never quite reaches 0 or 255.
_LOW, _HIGH = 25, 230
_STRETCHED = np.interp(np.arange(256), (_LOW, _HIGH), (0, 255)).round().astype(np.uint8)
_LEAST_SUBJECT = 0.002
# How much may be unsure: of the photo, and of the subject's own area.
_UNSURE_OF_ALL, _UNSURE_OF_SUBJECT, _HOPELESS = 0.1, 0.3, 1.5


class Verdict(NamedTuple):
    is_clear: bool
    doubt: str = ""


class Subject(NamedTuple):
    """Where it lies, in its image's pixels."""

    left: float
    top: float
    right: float
    bottom: float
    head: float
    """The middle of its top third, across."""


def verdict_on(estimate: Pixels) -> Verdict:
    subject = np.count_nonzero(estimate > 127) / estimate.size
    unsure = np.count_nonzero((estimate > _LOW) & (estimate < _HIGH)) / estimate.size
    if subject < _LEAST_SUBJECT or unsure > _HOPELESS * subject:
        return Verdict(False)
    if unsure > min(_UNSURE_OF_ALL, _UNSURE_OF_SUBJECT * subject):
        return Verdict(True, f"the model is unsure of an area {unsure / subject:.0%} the size of its subject")
    return Verdict(True)


def cleaned(estimate: Pixels) -> Pixels:
    """Without the haze that a model leaves, and the faint patches that belong to no subject."""
    return np.asarray(_STRETCHED.take(estimate) * connected(estimate > _LOW, estimate > 127))


def subject_of(matte: Pixels, size: tuple[int, int]) -> Subject | None:
    if not (window := window_of(solid := matte > 127)):
        return None
    (rows, columns), across, down = window, size[0] / matte.shape[1], size[1] / matte.shape[0]
    upper = solid[rows.start : rows.start + (rows.stop - rows.start + 2) // 3].sum(0)
    head = float(upper @ (np.arange(len(upper)) + 0.5) / upper.sum())
    return Subject(
        columns.start * across, rows.start * down, columns.stop * across, rows.stop * down, head * across
    )
