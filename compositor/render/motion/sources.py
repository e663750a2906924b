"""The animated files in a layer."""

from collections.abc import Iterator

from compositor.assets.animation import Timing
from compositor.assets.source import Source
from compositor.errors import blaming
from compositor.render.layout.files import SceneFiles
from compositor.scene.document import Layer

FPS = 30
# A layer's field, and the field inside it where it is an object.
_IMAGE_FIELDS = ("image", None), ("fill", "pattern"), ("mask", "image"), ("depth", "map"), ("displace", "map")


def animated_in(layer: Layer, files: SceneFiles, fps: float | None) -> Iterator[tuple[str, Source, Timing]]:
    """Each with the path of its field. Numbered stills play at the scene's `fps`."""
    for outer, inner in _IMAGE_FIELDS:
        value = getattr(layer, outer)
        if (file := getattr(value, inner, None) if inner else value) is not None:
            path = f"{outer}.{inner}" if inner else outer
            source, _ = files.image(file, layer, path)
            with blaming(layer.id, path):
                timing = files.library.timing(source)
            if timing and timing.kind == "stills":
                timing = timing._replace(ends=tuple(end / (fps or FPS) for end in timing.ends))
            if timing:
                yield path, source, timing


def showing(layer: Layer, frames: dict[str, Source]) -> Layer:
    """With these, by path, in the place of its files."""
    changes: dict[str, object] = {"start": 0}
    for path, frame in frames.items():
        outer, _, inner = path.partition(".")
        changes[outer] = getattr(layer, outer).model_copy(update={inner: frame}) if inner else frame
    return layer.model_copy(update=changes)
