"""When a text's `raster` still shows it, and the fonts that it is set in once it does not."""

import json
from hashlib import sha256

from compositor.scene.content import Family, Span
from compositor.scene.document import Layer

TEXT_FIELDS = (
    *("font", "font_name", "size", "weight", "italic", "underline", "strike", "case", "align", "valign"),
    *("line_height", "letter_spacing", "max_lines", "markup", "lang", "curve", "features", "variations"),
)
OF_THE_PICTURE = ("text", "color", *TEXT_FIELDS, "width", "height", "anchor")
"""What a raster takes the place of."""
_OF_THE_BOX = ("padding", "background", "corners", "warp", "mask", "radius", "displace")


def fingerprint(layer: Layer) -> str:
    """Of all that a text's picture depends on. Defaults are left out, so that new fields change no fingerprint."""
    fields = layer.model_dump(include={*OF_THE_PICTURE, *_OF_THE_BOX}, exclude_defaults=True)
    return sha256(json.dumps(fields, sort_keys=True, default=lambda _: "a file").encode()).hexdigest()[:16]


def shows_raster(layer: Layer) -> bool:
    return layer.raster is not None and layer.raster.of == fingerprint(layer)


def with_named_fonts(layer: Layer) -> Layer:
    """If it has no `font`, with the families that its own and its spans' `font_name` stand for."""

    def named(part: Layer | Span) -> dict[str, object]:
        return {"font": Family(family=part.font_name)} if part.font_name and part.font is None else {}

    if not (own := named(layer)):
        return layer
    spans = [span if isinstance(span, str) else span.model_copy(update=named(span)) for span in layer.spans]
    return layer.model_copy(update=own | {"text": spans})
