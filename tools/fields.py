"""Writes docs/fields.md from the scene's schema: python -m tools.fields"""

from pathlib import Path

from compositor.scene.reference import models, section

PAGE = Path(__file__).parents[1] / "docs" / "fields.md"
OPENING = """# Fields

To look up a field's type and default, start at [Scene](#scene) or [Layer](#layer) and follow the links.
[Scenes](scenes.md), [Layout](layout.md), [Text](text.md) and [Effects](effects.md) show how the fields work together.
A running service serves them as JSON Schema, at `/schema.json`.

| Where a type says | Write |
|---|---|
| colour | A CSS colour: `"teal"`, `"#0006"`. |
| file | A path, an asset id or a URL: see [Naming a file](scenes.md#naming-a-file). |
| percentage | A string such as `"50%"`: see [Percentages](layout.md#percentages). |
| share | A string such as `"5vw"`: see [Shares of the canvas](layout.md#shares-of-the-canvas). |
| 0 to 1 | A number in that range, including both ends. |
| [2 numbers, 0 to 1] | A list of exactly that many, each in that range: `[0.5, 1]`. |
| A link, such as [Shadow](#shadow) | An object with those fields: `{"y": 8, "blur": 12}`. |

<!-- Written from the models by: python -m tools.fields -->
"""


def page():
    return OPENING + "".join(section(name, model) for name, model in models().items())


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
