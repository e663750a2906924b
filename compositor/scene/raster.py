"""When a text's `raster` still shows it."""

import json
from hashlib import sha256

from compositor.scene.document import Layer

TEXT_FIELDS = (
    *("font", "font_name", "size", "weight", "italic", "underline", "strike", "case", "align", "valign"),
    *("line_height", "letter_spacing", "max_lines", "markup", "lang"),
)
OF_THE_PICTURE = ("text", "color", *TEXT_FIELDS, "width", "height", "anchor")
"""What a raster takes the place of."""
_OF_THE_BOX = ("padding", "background", "corners", "warp", "mask", "radius", "displace")


def fingerprint(layer: Layer) -> str:
    """Of all that a text's picture depends on. Defaults are left out, so that new fields change no fingerprint."""
    fields = layer.model_dump(include={*OF_THE_PICTURE, *_OF_THE_BOX}, exclude_defaults=True)
    return sha256(json.dumps(fields, sort_keys=True, default=lambda _: "a file").encode()).hexdigest()[:16]
