from functools import cache
from math import radians

import blend2d
from blend2d import BLCompOp, BLContext, BLImage, BLRect, BLRectI

from benchmarks.contenders import Contender


class Blend2D(Contender):
    """Its Python binding draws on one thread, and encodes only to files."""

    name = "Blend2D"
    features = frozenset({"plain", "modes", "masks"})
    formats = frozenset({"raw"})

    def __init__(self):
        self._load = cache(_load)
        self._canvas = cache(lambda size, _use: BLImage(*size, blend2d.BLFormat.PRGB32))

    def draw(self, size, pieces):
        canvas = self._canvas(size, "picture")
        context = BLContext(canvas)
        for at, piece in enumerate(pieces):
            (width, height), image = piece.size, self._load(piece.file)
            if piece.mask:
                image = self._masked(image, piece)
            context.save()
            context.comp_op = _operator(piece.blend) if at else BLCompOp.SRC_COPY
            context.translate(piece.x, piece.y)
            if not piece.is_aligned:
                context.rotate(radians(piece.rotation))
                context.scale(piece.scale, piece.scale)
            context.blit_image(
                BLRect(-width / 2, -height / 2, width, height), image, BLRectI(0, 0, width, height)
            )
            context.restore()
        context.flush()
        return canvas

    def rgb(self, drawn):
        return drawn.getDataAsNumPy()[..., 2::-1]

    def _masked(self, image, piece):
        scratch = self._canvas(piece.size, "mask")
        context = BLContext(scratch)
        for operator, source in (BLCompOp.SRC_COPY, image), (BLCompOp.DST_IN, self._load(piece.mask)):
            context.comp_op = operator
            context.blit_image(BLRect(0, 0, *piece.size), source, BLRectI(0, 0, *piece.size))
        context.flush()
        return scratch


def _load(file):
    image = BLImage()
    image.readFromFile(str(file))
    return image


def _operator(mode):
    return BLCompOp.SRC_OVER if mode == "normal" else getattr(BLCompOp, mode.upper().replace("-", "_"))
