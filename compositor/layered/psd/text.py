"""A type layer as text that can be changed. Until it is, the layer's stored pixels are drawn."""

import math
from collections import Counter
from itertools import accumulate
from typing import Any

from psd_tools.api.layers import TypeLayer

from compositor.layered.draft import Fields, given
from compositor.layered.psd.channels import Box
from compositor.layered.psd.descriptors import as_data
from compositor.layered.psd.document import Subject
from compositor.scene.content import MAX_CHARACTERS
from compositor.scene.document import Layer
from compositor.scene.explain import validated
from compositor.scene.raster import fingerprint

_ALIGNMENTS = ("left", "right", "center", "left", "right", "center", "left")
_ALL_CAPITALS = 2
# By the font's name, so that a variable font can stand in for it.
_WEIGHTS = {
    "thin": 100,
    "extralight": 200,
    "ultralight": 200,
    "light": 300,
    "medium": 500,
    "semibold": 600,
    "demi": 600,
    "extrabold": 800,
    "bold": 700,
    "black": 900,
    "heavy": 900,
}
# In a box, the first line's ascenders touch the top. They are this high in Arial and Helvetica, and near it in most.
_ASCENDER = 0.716


def live_text(subject: Subject, image: Any, box: Box) -> Fields | None:
    """None for text that a scene cannot set: warped, vertical, slanted, mirrored or along a path."""
    layer = subject.layer
    if not isinstance(layer, TypeLayer) or not 0 < len(layer.text) <= MAX_CHARACTERS:
        return None
    engine, resources = _values(layer.engine_dict), _values(layer.resource_dict)
    xx, xy, yx, yy, x, y = layer.transform
    across, down = math.hypot(xx, xy), math.hypot(yx, yy)
    try:
        fonts = [each["Name"] for each in resources["FontSet"]]
        shapes = engine["Rendered"]["Shapes"]
        frame = shapes["Children"][0]["Cookie"]["Photoshop"]
        runs = _runs(layer.text, engine["StyleRun"], resources["StyleSheetSet"][0]["StyleSheetData"])
        paragraph = (
            resources["ParagraphSheetSet"][0]["Properties"]
            | engine["ParagraphRun"]["RunArray"][0]["ParagraphSheet"]["Properties"]
        )
    except (KeyError, IndexError):  # Not written by Photoshop.
        return None
    is_bent = (as_data(layer.warp) or {}).get("warpStyle", "warpNone") != "warpNone" or frame["ShapeType"] > 1
    if (
        is_bent
        or shapes.get("WritingDirection")
        or xx * yy - xy * yx < 0.999 * across * down
        or not across * down
    ):
        return None

    lengths = Counter[int]()
    for text, style in runs:
        lengths[[each for _, each in runs].index(style)] += len(text)
    main = runs[lengths.most_common(1)[0][0]][1]
    tall = down * main.get("VerticalScale", 1)
    stretch = round(across * main.get("HorizontalScale", 1) / tall, 4)
    size, align = main["FontSize"], _ALIGNMENTS[paragraph.get("Justification", 0)]
    share, fields = {"left": 0, "center": 0.5, "right": 1}[align], _look(subject, main, tall, fonts)
    origin = [paragraph.get("StartIndent", 0) * (align == "left"), -main.get("BaselineShift", 0)]
    if frame["ShapeType"]:
        left, top, right, _ = frame["BoxBounds"]
        left, right = left + paragraph.get("StartIndent", 0), right - paragraph.get("EndIndent", 0)
        origin = [
            left + (right - left) * share,
            origin[1] + top + _ASCENDER * runs[0][1]["FontSize"] * tall / down,
        ]
        fields["width"] = round(max(right - left, 1) * across / stretch, 3)
    x, y = x + xx * origin[0] + yx * origin[1], y + xy * origin[0] + yy * origin[1]
    leading = paragraph.get("AutoLeading", 1.2) * size if main.get("AutoLeading", True) else main["Leading"]
    turned = given(
        rotation=round(math.degrees(math.atan2(xy, xx)), 4), scale=1 if stretch == 1 else (stretch, 1)
    )
    spans = [
        {"text": text} | dict(_look(subject, style, tall, fonts).items() - fields.items())
        for text, style in runs
    ]
    is_uniform = all(len(span) == 1 for span in spans)
    live = {
        "text": "".join(text for text, _ in runs) if is_uniform else spans,
        **given(**fields, align=align, letter_spacing=round(main.get("Tracking", 0) / 1000 * size * tall, 4)),
        **given(case="upper" if main.get("FontCaps") == _ALL_CAPITALS else None),
        "line_height": round(min(max(leading * down / (size * tall), 0.01), 100), 5),
        "x": round(x, 3),
        "y": round(y, 3),
        "anchor": (share, 0),
        "valign": "baseline",
        **turned,
    }
    place = {"x": round(box.left - x, 3), "y": round(box.top - y, 3), **turned}
    return live | {"raster": {"image": image, "of": fingerprint(validated(Layer, live)), **place}}


def _runs(text: str, styled: Any, base: Fields) -> list[tuple[str, Fields]]:
    units = text.replace("\r", "\n").replace("\x03", "\n").encode("utf-16-le", "surrogatepass")
    ends = list(accumulate(styled["RunLengthArray"]))
    runs = [
        (
            units[2 * start : 2 * end].decode("utf-16-le", "replace"),
            base | run["StyleSheet"]["StyleSheetData"],
        )
        for start, end, run in zip([0, *ends], ends, styled["RunArray"], strict=False)
    ]
    return [run for run in runs if run[0]][:2000]


def _look(subject: Subject, style: Fields, scale: float, fonts: list[str]) -> Fields:
    """What a span can have of its own."""
    alpha, *values = style.get("FillColor", {}).get("Values", (1, 0, 0, 0))
    names = {1: ("Gry",), 3: ("Rd", "Grn", "Bl"), 4: ("Cyn", "Mgnt", "Ylw", "Blck")}[len(values)]
    color = {
        name: value * (255 if len(values) == 3 else 100) for name, value in zip(names, values, strict=True)
    }
    font_name = fonts[style.get("Font", 0)]
    face = font_name.rpartition("-")[2].lower()
    weight = next((weight for name, weight in _WEIGHTS.items() if name in face), 400)
    return {
        "font_name": font_name,
        "size": round(min(style["FontSize"] * scale, 10_000), 4),
        "color": subject.document.colors.css(color, alpha),
        "weight": max(weight, 700 * style.get("FauxBold", False)),
        "italic": style.get("FauxItalic", False) or "italic" in face or "oblique" in face,
        "underline": style.get("Underline", False),
        "strike": style.get("Strikethrough", False),
    }


def _values(node: Any) -> Any:
    """Engine data as dicts, lists and numbers."""
    if hasattr(node, "items"):
        return {_values(key): _values(value) for key, value in node.items()}
    return node.value if hasattr(node, "value") else [_values(item) for item in node]
