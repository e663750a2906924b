"""A scene as an OpenRaster file."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from compositor.assets.resize import resize
from compositor.encode.png import encode_png
from compositor.layered.archive import write_zip
from compositor.layered.draft import Draft
from compositor.layered.openraster.modes import OPERATIONS
from compositor.layered.openraster.read import STACK
from compositor.layered.openraster.sheets import Draw, Sheet, Sheets
from compositor.scene.document import Scene
from compositor.sdk.queries import Layout, View
from compositor.settings import Settings

_THUMBNAIL_SIDE = 256
_NOT_IN_XML = re.compile("[\ufffe\uffff]")


def write_openraster(scene: Scene, layout: Layout, draw: Draw, settings: Settings) -> bytes:
    merged = draw(scene, View())
    pictures: dict[str, bytes] = {}

    def add(stack: Element, sheets: list[Sheet]) -> None:
        for sheet in reversed(sheets):
            shared = {
                "name": _NOT_IN_XML.sub("_", sheet.name),
                "opacity": f"{sheet.opacity:.5f}",
                "visibility": "visible" if sheet.visible else "hidden",
                "composite-op": OPERATIONS[sheet.blend],
            }
            if isinstance(sheet.content, list):
                add(SubElement(stack, "stack", shared, isolation="isolate"), sheet.content)
            else:
                pictures[name := f"data/{len(pictures)}.png"] = sheet.content
                SubElement(stack, "layer", shared, src=name, x=str(sheet.x), y=str(sheet.y))

    image = Element("image", version="0.0.5", w=str(layout.width), h=str(layout.height))
    sheets = Sheets(scene, layout, draw, Draft(settings)).of_scene(merged)
    add(SubElement(image, "stack"), sheets or [Sheet("Background", encode_png(merged))])
    shrink = min(1, _THUMBNAIL_SIDE / max(layout.width, layout.height))
    thumbnail = resize(merged, (max(1, round(layout.width * shrink)), max(1, round(layout.height * shrink))))
    return write_zip(
        {
            "mimetype": b"image/openraster",  # First and uncompressed, for programs that sniff the type.
            STACK: ElementTree.tostring(image, "UTF-8", xml_declaration=True),
            **pictures,
            "mergedimage.png": encode_png(merged),
            "Thumbnails/thumbnail.png": encode_png(thumbnail),
        }
    )
