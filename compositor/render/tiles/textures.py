"""The texels that are ready to draw from, cached from one render to the next."""

from collections.abc import Sequence
from typing import Any

from compositor.assets.cache import TrialCache
from compositor.devices.protocol import Texels
from compositor.errors import CompositorError, blaming
from compositor.render.display_list.bitmaps import texels_of
from compositor.render.display_list.lists import Bitmap, TextureSource
from compositor.render.layout.boxes import Boxes
from compositor.text import DrawGradient

# The fields of a layer that can ask for each kind of bitmap from a file.
_FIELDS = {
    "image": ("image", "fill.pattern"),
    "photo": ("image",),
    "mask": ("mask.image",),
    "depth": ("depth.map",),
    "displacement": ("displace.map",),
}


class Textures:
    def __init__(self, cache: TrialCache, boxes: Boxes, draw_gradient: DrawGradient) -> None:
        self.cache, self._boxes, self._draw_gradient = cache, boxes, draw_gradient
        cache.allow(2 * len(boxes.tree))  # A layer may have a mask or a shadow too.

    def found(self, textures: Sequence[TextureSource]) -> list[Texels | None]:
        keys = [each if type(each) is Bitmap else each.key for each in textures]  # type: ignore[union-attr]
        found = self.cache.found(keys)
        if None not in found:
            return found
        passing = self._boxes.files.library.passing.found(keys)
        return [texels or other for texels, other in zip(found, passing, strict=True)]

    def load(self, bitmap: Bitmap) -> Texels:
        """A text's picture and an animation's frame are seldom wanted twice, so they do not push images out."""
        files = self._boxes.files
        library = files.library
        is_passing = (
            bitmap.kind == "text" or library.cache_for(files.sources[bitmap.source]) is library.passing
        )
        cache = library.passing if is_passing else self.cache
        try:
            return cache.get(bitmap, lambda: texels_of(bitmap, files, self._draw_gradient))
        except CompositorError:
            with blaming(*self._user_of(bitmap)):
                raise

    def _user_of(self, bitmap: Bitmap) -> tuple[str | None, str]:
        """The id of a layer that asks for it, and the field."""
        boxes, layers = self._boxes, self._boxes.tree.layers
        if bitmap.kind == "text":
            users = (layers[at].id for at, block in boxes.texts.items() if block.key == bitmap.source)
            return next(users, None), "text"
        for field in _FIELDS[bitmap.kind]:
            for layer in layers:
                file: Any = layer
                for name in field.split("."):
                    file = getattr(file, name, None)
                if file is not None and boxes.files.image(file, layer, field).source.id == bitmap.source:
                    return layer.id, field
        return None, _FIELDS[bitmap.kind][0]
