from functools import cache

import cv2
import numpy as np

from benchmarks.contenders import JPEG_QUALITY, Contender
from benchmarks.workloads import SHADOW

_FROM_CENTRES = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])


class OpenCV(Contender):
    """Premultiplied, and each layer touches only its own box."""

    name = "OpenCV"
    features = frozenset({"plain", "masks", "shadows", "perspective"})

    def __init__(self):
        self._load = cache(_load)

    def draw(self, size, pieces):
        canvas = self._load(pieces[0].file).copy()
        offset, sigma, opacity = SHADOW
        for piece in pieces[1:]:
            image = self._load(piece.file)
            if piece.mask:
                image = cv2.multiply(image, self._load(piece.mask), scale=1 / 255)
            if not (box := piece.box(size, 3 * sigma + offset if piece.shadow else 0)):
                continue
            behind, pixels = canvas[box[1] : box[3], box[0] : box[2]], _placed(image, piece, box)
            alpha = cv2.extractChannel(pixels, 3)
            if piece.shadow:
                shade = cv2.GaussianBlur(alpha[:-offset, :-offset], (0, 0), sigma)
                _darken(behind[offset:, offset:], cv2.convertScaleAbs(shade, alpha=opacity))
            _darken(behind, alpha)
            cv2.add(pixels, behind, behind)
        return canvas

    def encode(self, drawn, format):
        options = [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY] if format == "jpeg" else []
        return cv2.imencode(f".{format}", cv2.cvtColor(drawn, cv2.COLOR_BGRA2BGR), options)[1]

    def rgb(self, drawn):
        return drawn[..., 2::-1]


def _load(file):
    image = cv2.imread(str(file), cv2.IMREAD_UNCHANGED)
    return cv2.cvtColor(image, cv2.COLOR_BGR2BGRA if image.shape[2] == 3 else cv2.COLOR_RGBA2mRGBA)


def _placed(image, piece, box):
    left, top, right, bottom = box
    if piece.is_aligned:
        x, y = piece.top_left
        return image[top - y : bottom - y, left - x : right - x]
    matrix = np.array([[1, 0, -left - 0.5], [0, 1, -top - 0.5], [0, 0, 1]]) @ piece.matrix @ _FROM_CENTRES
    size = right - left, bottom - top
    return (
        cv2.warpPerspective(image, matrix, size) if piece.corners else cv2.warpAffine(image, matrix[:2], size)
    )


def _darken(pixels, alpha):
    cv2.multiply(pixels, cv2.merge([~alpha] * 4), pixels, scale=1 / 255)
