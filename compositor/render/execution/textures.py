"""The texels that are ready to draw from, cached from one render to the next."""

from collections.abc import Callable, Hashable, Sequence
from itertools import product
from typing import Any

from compositor.devices.atlas import Atlas
from compositor.devices.protocol import Device, Texels, Texture
from compositor.errors import CompositorError, blaming
from compositor.render.display_list.bitmaps import texels_of
from compositor.render.display_list.lists import Bitmap, TextureSource
from compositor.render.layout.boxes import Boxes
from compositor.util.cache import TrialCache

# The fields of a layer that can ask for each kind of bitmap from a file.
_FIELDS = {
    "image": ("image", "fill.pattern"),
    "photo": ("image",),
    "mask": ("mask.image",),
    "depth": ("depth.map",),
    "displacement": ("displace.map",),
}


class Textures:
    def __init__(self, device: Device, cache: TrialCache, layouts: Sequence[Boxes]) -> None:
        self._device, self._cache, self._layouts = device, cache, layouts
        self._library = layouts[0].files.library
        cache.allow(2 * max(len(boxes.tree) for boxes in layouts))  # A layer may have a mask or a shadow too.

    def found(self, textures: Sequence[TextureSource]) -> list[Texture | None]:
        """Those that need no decoding or drawing, on the device."""
        keys = [each if type(each) is Bitmap else each.key for each in textures]  # type: ignore[union-attr]
        cached = zip(textures, self._cache.found(keys), strict=True)
        found = [each.texels if isinstance(each, Atlas) else texels for each, texels in cached]
        if None in found:
            passing = self._library.passing.found(keys)
            found = [texels or other for texels, other in zip(found, passing, strict=True)]
        upload, resident = self._device.upload, self._device.resident
        held = resident.found(keys) if resident else [None] * len(keys)
        return [block or (texels and upload(texels)) for block, texels in zip(held, found, strict=True)]

    def has(self, bitmap: Bitmap) -> bool:
        caches = self._cache, self._library.passing, self._device.resident
        return any(cache and cache.found([bitmap])[0] for cache in caches)

    def cached(self, key: Hashable, make: Callable[[], Texture]) -> Texture:
        """An offscreen stays where it was drawn."""
        return (self._device.resident or self._cache).get(key, make)

    def load(self, bitmap: Bitmap) -> Texels:
        """An animation's frame is seldom wanted twice, so it does not push images out."""
        library = self._library
        files = next(boxes.files for boxes in self._layouts if bitmap.source in boxes.files.sources)
        is_passing = library.cache_for(files.sources[bitmap.source]) is library.passing
        cache = library.passing if is_passing else self._cache
        try:
            return cache.get(bitmap, lambda: texels_of(bitmap, files))
        except CompositorError:
            with blaming(*self._user_of(bitmap)):
                raise

    def _user_of(self, bitmap: Bitmap) -> tuple[str | None, str]:
        """The id of a layer that asks for it, and the field."""
        for field, boxes in product(_FIELDS[bitmap.kind], self._layouts):
            for layer in boxes.tree.layers:
                file: Any = layer
                for name in field.split("."):
                    file = getattr(file, name, None)
                if file is not None and boxes.files.image(file, layer, field).source.id == bitmap.source:
                    return layer.id, field
        return None, _FIELDS[bitmap.kind][0]
