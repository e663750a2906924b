"""A mask's values at any size, for drawing and for trimming."""

from compositor.assets import maps
from compositor.assets.derived import Size
from compositor.assets.library import Library
from compositor.assets.resize import resize
from compositor.assets.source import Source
from compositor.util.pixels import Pixels


def mask_pixels(library: Library, source: Source, size: Size, channel: str | None, invert: bool) -> Pixels:
    """They are in the alpha channel."""
    if library.describe(source).vector:
        return maps.mask_texels(library.pixels(source, size), channel, invert)
    key = "mask", source.id, channel, invert
    return resize(
        library.cache_for(source).get(
            key, lambda: maps.mask_texels(library.samples(source), channel, invert)
        ),
        size,
    )
