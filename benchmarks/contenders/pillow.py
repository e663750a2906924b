import io
from functools import cache

import numpy as np
from PIL import Image

from benchmarks.contenders import JPEG_QUALITY, Contender


class Pillow(Contender):
    name = "Pillow"
    features = frozenset({"plain", "perspective"})

    def __init__(self):
        self._load = cache(lambda file, mode: Image.open(file).convert("RGBA").convert(mode))

    def draw(self, size, pieces):
        canvas = self._load(pieces[0].file, "RGB").copy()
        for piece in pieces[1:]:
            if piece.is_aligned:
                image = self._load(piece.file, "RGBA")
                canvas.paste(image, piece.top_left, image)
            elif box := piece.box(size):
                back = np.linalg.inv(piece.matrix) @ [[1, 0, box[0]], [0, 1, box[1]], [0, 0, 1]]
                method, count = (
                    (Image.Transform.PERSPECTIVE, 8) if piece.corners else (Image.Transform.AFFINE, 6)
                )
                image = self._load(piece.file, "RGBa").transform(
                    (box[2] - box[0], box[3] - box[1]),
                    method,
                    (back / back[2, 2]).ravel()[:count],
                    Image.Resampling.BILINEAR,
                )
                canvas.paste(image, box[:2], image)
        return canvas

    def encode(self, drawn, format):
        drawn.save(file := io.BytesIO(), format, quality=JPEG_QUALITY, compress_level=1)
        return file.getvalue()
