"""The texels that are ready to draw from, cached from one render to the next."""

from collections.abc import Sequence
from operator import attrgetter

from compositor.assets.cache import TrialCache
from compositor.devices.protocol import Texels
from compositor.errors import CompositorError, blaming
from compositor.render.display_list.bitmaps import FIELDS, texels_of
from compositor.render.display_list.lists import Bitmap, TextureSource
from compositor.render.layout.boxes import Boxes
from compositor.text import Shader


class Textures:
    def __init__(self, cache: TrialCache, boxes: Boxes, shader: Shader) -> None:
        self.cache, self._boxes, self._shader = cache, boxes, shader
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
            return cache.get(bitmap, lambda: texels_of(bitmap, files, self._shader))
        except CompositorError:
            with blaming(self._user_of(bitmap), FIELDS[bitmap.kind]):
                raise

    def _user_of(self, bitmap: Bitmap) -> str | None:
        boxes, field = self._boxes, FIELDS[bitmap.kind]
        for at in boxes.texts if field == "text" else boxes.tree.having(field.partition(".")[0]):
            layer = boxes.tree.layers[at]
            if field == "depth.map" and not hasattr(layer.depth, "map"):
                continue
            source = (
                boxes.texts[at].key
                if field == "text"
                else boxes.files.image(attrgetter(field)(layer), layer, field).source.id
            )
            if source == bitmap.source:
                return layer.id
        return None
