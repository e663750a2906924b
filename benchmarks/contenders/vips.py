from functools import cache

import pyvips

from benchmarks.contenders import JPEG_QUALITY, Contender

pyvips.cache_set_max(0)  # Nothing repeats, and its cache of operations would only hold memory.


class Vips(Contender):
    name = "pyvips"
    features = frozenset({"plain", "modes"})

    def __init__(self):
        self._load = cache(_load)

    def draw(self, size, pieces):
        images, corners = [], []
        for piece in pieces[1:]:
            image = self._load(piece.file)
            if piece.is_aligned:
                images.append(image)
                corners.append((*piece.top_left, piece.blend))
            elif box := piece.box(size):
                (a, b, x), (d, e, y), _ = piece.matrix.tolist()
                shift = {"odx": x + (a + b - 1) / 2, "ody": y + (d + e - 1) / 2}
                area = [*box[:2], box[2] - box[0], box[3] - box[1]]
                images.append(image.affine([a, b, d, e], oarea=area, premultiplied=True, **shift))
                corners.append((*box[:2], piece.blend))
        xs, ys, modes = zip(*corners, strict=True)
        modes = [mode.replace("normal", "over") for mode in modes]
        picture = self._load(pieces[0].file).composite(
            images, modes, x=list(xs), y=list(ys), premultiplied=True
        )
        return picture[:3].copy_memory()

    def encode(self, drawn, format):
        return (
            drawn.jpegsave_buffer(Q=JPEG_QUALITY)
            if format == "jpeg"
            else drawn.pngsave_buffer(compression=1, filter="up")
        )

    def rgb(self, drawn):
        return drawn.numpy()


def _load(file):
    image = pyvips.Image.new_from_file(str(file))
    return (image.premultiply().cast("uchar") if image.hasalpha() else image.bandjoin(255)).copy_memory()
