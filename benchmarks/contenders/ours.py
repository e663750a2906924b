from functools import cache

from benchmarks.contenders import JPEG_QUALITY, Contender
from benchmarks.workloads import SHADOW, Piece
from compositor import Compositor
from compositor.util.watch import stage


def scene_of(size, pieces, name=lambda file: file):
    """`name` gives what stands for a file in the scene."""
    return {
        "width": size[0],
        "height": size[1],
        "layers": [_layer(at, piece, name) for at, piece in enumerate(pieces)],
    }


def _layer(at: int, piece: Piece, name):
    layer = {"id": f"piece-{at}", "image": name(piece.file)}
    if piece.corners:
        layer["corners"] = piece.corners
    else:
        layer |= {
            "x": piece.x,
            "y": piece.y,
            "anchor": "center",
            "scale": piece.scale,
            "rotation": piece.rotation,
        }
    if at == 0:
        layer["depth"] = 1
    if piece.blend != "normal":
        layer["blend"] = piece.blend
    if piece.mask:
        layer["mask"] = {"image": name(piece.mask)}
    if piece.shadow:
        offset, sigma, opacity = (SHADOW[0] / piece.scale, SHADOW[1] / piece.scale, SHADOW[2])
        layer["shadow"] = {"x": offset, "y": offset, "blur": sigma, "color": f"rgb(0 0 0 / {opacity})"}
    if piece.depth_map:
        layer |= {
            "depth": {"map": name(piece.depth_map), "white": "far", "far": 0.9},
            "opacity": piece.opacity,
        }
    return layer


class Ours(Contender):
    """Through `Compositor.render` or a client's, so making and checking the scene is timed too."""

    name = "Compositor"
    features = frozenset({"plain", "modes", "masks", "shadows", "perspective", "depth maps"})

    def __init__(self, session=None):
        self.session = session or Compositor()
        self.uploaded = cache(lambda file: self.session.upload(file).id)

    def draw(self, size, pieces):
        return self.session.render(scene_of(size, pieces, self.uploaded))

    def encode(self, drawn, format):
        with stage("encode"):
            return drawn.encode(format, JPEG_QUALITY if format == "jpeg" else None)

    def rgb(self, drawn):
        return drawn.array[..., :3]

    def close(self):
        self.session.close()


class FromFiles(Ours):
    """Paths stand in the scene, with no upload first."""

    def draw(self, size, pieces):
        return self.session.render(scene_of(size, pieces))
