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
from compositor.render.layout.files import SceneFiles
from compositor.util.cache import ByteCache

# The fields of a layer that can ask for each kind of bitmap from a file.
_FIELDS = {
    "image": ("image", "fill.pattern"),
    "photo": ("image",),
    "mask": ("mask.image",),
    "depth": ("depth.map",),
    "displacement": ("displace.map",),
}


class Textures:
    def __init__(
        self, device: Device, cache: ByteCache, shadows: ByteCache, layouts: Sequence[Boxes]
    ) -> None:
        self._device, self._cache, self._shadows, self._layouts = device, cache, shadows, layouts

    def found(self, textures: Sequence[TextureSource]) -> list[Texture | None]:
        """Those that need no decoding or drawing, on the device."""
        keys = [each if type(each) is Bitmap else each.key for each in textures]  # type: ignore[union-attr]
        cached = zip(textures, self._cache.found(keys), strict=True)
        found = [texels or self._elsewhere(each) for each, texels in cached]
        upload, resident = self._device.upload, self._device.resident
        held = resident.found(keys) if resident else [None] * len(keys)
        return [block or (texels and upload(texels)) for block, texels in zip(held, found, strict=True)]

    def has(self, bitmap: Bitmap) -> bool:
        caches = self._cache_for(bitmap), self._device.resident
        return any(cache and cache.found([bitmap])[0] for cache in caches)

    def cached(self, key: Hashable, make: Callable[[], Texture]) -> Texture:
        """An offscreen stays where it was drawn."""
        return (self._device.resident or self._shadows).get(key, make)

    def load(self, bitmap: Bitmap) -> Texels:
        try:
            return self._cache_for(bitmap).get(bitmap, lambda: texels_of(bitmap, self._files_with(bitmap)))
        except CompositorError:
            with blaming(*self._user_of(bitmap)):
                raise

    def _elsewhere(self, texture: TextureSource) -> Any:
        if isinstance(texture, Bitmap):
            return self._cache_for(texture).found([texture])[0]
        return texture.texels if isinstance(texture, Atlas) else self._shadows.found([texture.key])[0]

    def _cache_for(self, bitmap: Bitmap) -> ByteCache:
        files = self._files_with(bitmap)
        return files.library.cache_for(files.sources[bitmap.source], self._cache)

    def _files_with(self, bitmap: Bitmap) -> SceneFiles:
        return next(boxes.files for boxes in self._layouts if bitmap.source in boxes.files.sources)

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
