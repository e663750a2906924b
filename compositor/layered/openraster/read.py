"""An OpenRaster file as a scene."""

import re
from itertools import count
from xml.etree.ElementTree import Element

from compositor.assets.formats import open_image
from compositor.assets.formats.markup import parse_xml
from compositor.errors import DamagedFile, blaming
from compositor.layered.archive import Archive
from compositor.layered.draft import Draft, Fields, given
from compositor.layered.openraster.modes import BLENDS

STACK = "stack.xml"


def read_openraster(archive: Archive, draft: Draft) -> Fields:
    layers = count(-1)  # The image and its stack are not layers.

    def check(name: str, _before: int, depth: int) -> None:
        if "}" not in name:
            draft.check_layers(next(layers))
            draft.check_depth(depth - 2)

    image = parse_xml(archive.read(STACK, "max_scene_bytes"), check)
    if (root := image.find("stack")) is None or not {"w", "h"} <= set(image.attrib):
        raise DamagedFile(f"the OpenRaster file's {STACK} lacks the size or the layers")
    width, height = int(image.attrib["w"]), int(image.attrib["h"])
    draft.check_canvas(width, height)

    def children(stack: Element, shown: bool) -> list[Fields]:
        # The file lists them from the top down. Editors keep their own notes under other namespaces.
        return [layer(child, shown) for child in reversed(stack) if not child.tag.startswith("{")]

    def layer(element: Element, shown: bool) -> Fields:
        layer_id = draft.new_id(element.get("name") or element.tag)
        visible = element.get("visibility") != "hidden"
        fields, missing = _appearance(element)
        if element.tag == "stack":
            fields["layers"] = children(element, shown and visible)
        elif element.tag == "layer":
            with blaming(layer_id, "image"):
                fields["image"] = archive.read(element.get("src", ""))
                size = open_image(fields["image"], draft.settings).size
            draft.spend(size[0] * size[1])
        else:
            fields["layers"] = []
            missing.append(f"{element.tag[:50]} layer")
        for feature in missing:
            draft.report(layer_id, feature, shown and visible)
        return {"id": layer_id, **fields, **given(visible=visible)}

    in_light = {"blend_space": "linear"} if _is_in_linear_light(image) else {}
    return {"width": width, "height": height, **in_light, "layers": children(root, True)}


def _is_in_linear_light(image: Element) -> bool:
    """GIMP blends normal layers so, unannounced. Its files have no version, and numbered pictures."""
    return (
        "version" not in image.attrib
        and all(
            re.fullmatch(r"data/\d{3}(-\d{3})*\.png", each.get("src", "")) for each in image.iter("layer")
        )
        and all(each.get("composite-op", "svg:src-over") == "svg:src-over" for each in image.iter())
    )


def _appearance(element: Element) -> tuple[Fields, list[str]]:
    """Its place, opacity and blend mode, and what of them is not drawn."""
    operation = element.get("composite-op", "svg:src-over")
    blend = BLENDS.get(operation, "normal")
    missing = [] if operation in BLENDS else [f"blend mode {operation[:50]}"]
    opacity = min(max(float(element.get("opacity", "1").replace(",", ".")), 0), 1)
    if element.get("alpha-preserve") == "true":
        if blend in ("normal", "source-atop"):
            blend = "source-atop"
        else:
            missing.append(f"inherited alpha with {blend}")
    if element.tag == "stack" and element.get("isolation") == "auto" and (blend, opacity) == ("normal", 1):
        blend = "pass-through"
    x, y = (round(float(element.get(axis, "0"))) for axis in "xy")
    return given(x=x, y=y, opacity=opacity, blend=blend), missing
