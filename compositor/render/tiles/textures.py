"""The texels that are ready to draw from, cached from one render to the next."""

from collections.abc import Sequence
from operator import attrgetter

from compositor.assets.cache import ByteCache
from compositor.devices.protocol import Texels
from compositor.errors import CompositorError, blaming
from compositor.render.display_list.bitmaps import FIELDS, texels_of
from compositor.render.display_list.lists import Bitmap, Texture
from compositor.render.layout.boxes import Boxes


class Textures:
    def __init__(self, cache: ByteCache, boxes: Boxes) -> None:
        self.cache, self._boxes = cache, boxes

    def found(self, textures: Sequence[Texture]) -> list[Texels | None]:
        found = self.cache.found([each if type(each) is Bitmap else each.key for each in textures])  # type: ignore[union-attr]
        if self._boxes.texts:
            return [
                texels or text
                for texels, text in zip(found, self._boxes.files.library.passing.found(textures), strict=True)
            ]
        return found

    def load(self, bitmap: Bitmap) -> Texels:
        """The picture of a text is quick to make and seldom wanted twice, so it does not push images out."""
        cache = self._boxes.files.library.passing if bitmap.kind == "text" else self.cache
        try:
            return cache.get(bitmap, lambda: texels_of(bitmap, self._boxes.files))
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
