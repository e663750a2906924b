"""A short guide to scenes for language models, for whom the whole schema is too long."""

import re
from functools import cache

from compositor.scene.document import WRITTEN_FOR_THE_USER
from compositor.scene.reference import default, kind, meaning, models
from compositor.scene.schema import Schema

_OPENING = """# Compositor scenes

> A scene is JSON: a canvas and 2D layers, which Compositor draws as a picture.

```json
{"width": 600, "height": 315, "background": "white", "data": {"name": "Lamp"}, "layers": [
  {"id": "photo", "image": "lamp.jpg", "width": "50%", "height": "100%", "fit": "cover"},
  {"id": "title", "text": "", "bind": {"text": "{{ name }}"}, "x": 330, "y": 40, "width": 240, "height": 120}]}
```

Pixels count from the top left. A colour is CSS. A length is pixels, and most may be "50%" of the parent or "5vw".
A file is a path, an asset id or a URL.
A batch has a column for each variable of `data`, or for a field, as in `title.text`.
"""
_RARE = re.compile(
    r"dpi|antialias|blend_.*|order|fog|lens|camera|fps|warp|snap|shrink|align_self|m(in|ax)_(width|height)|sampling"
    r"|font_name|strike|lang|features|variations|state|fill_opacity|pickable|knockout|channels|edge_gamma|clip_apart"
    r"|styles|reflection|motion_blur|noise|displace|keypoints|corners|flip|curve|underline|italic|case|key"
    r"|animate|duration|letter_spacing|visible|color_space|render_pass|start|volume|tone_map"
)
_COMMON = "Flex", "Pin", "Gradient", "ShapeStroke", "Outline", "Shadow", "Span", "Family", "Mask", "NamedSize"


@cache
def guide() -> str:
    every = models()
    objects = "".join(f"- {name}: {', '.join(every[name]['properties'])}\n" for name in _COMMON)
    return f"{_OPENING}{_section('Scene', every['Scene'])}{_section('Layer', every['Layer'])}\n## Objects\n\n{objects}"


def _section(name: str, model: Schema) -> str:
    fields = {
        field: schema for field, schema in model["properties"].items() if field not in WRITTEN_FOR_THE_USER
    }
    lines = "".join(_line(field, schema) for field, schema in fields.items() if not _RARE.fullmatch(field))
    return (
        f"\n## {name}\n\n{meaning(model)}\n\n{lines}\nAlso: {', '.join(filter(_RARE.fullmatch, fields))}.\n"
    )


def _line(field: str, schema: Schema) -> str:
    """With no markup, limits or units."""
    types = re.sub(r"\[([\w ]+)\]\([^)]*\)", r"\1", kind(schema))
    types = re.sub(r" \(up to [0-9,]+\)|( and)? [≥≤>] [0-9]+| or (percentage|share)", "", types).replace(
        " or ", "|"
    )
    usual = f" = {value}" if (value := default(schema, False)) and value != "`false`" else ""
    return f"- {field}: {types}{usual}. {meaning(schema)}\n".replace("`", "")
