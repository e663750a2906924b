"""A scene as an OpenRaster file."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from compositor.assets.resize import resize
from compositor.encode.png import encode_png
from compositor.layered.archive import write_zip
from compositor.layered.draft import Draft
from compositor.layered.openraster.items import Draw, Item, Items, Measure
from compositor.layered.openraster.modes import OPERATIONS
from compositor.layered.openraster.read import STACK
from compositor.messages.queries import Layout, View
from compositor.scene.document import Scene
from compositor.settings import Settings

_THUMBNAIL_SIDE = 256
_NOT_IN_XML = re.compile("[\ufffe\uffff]")


def write_openraster(scene: Scene, layout: Layout, draw: Draw, measure: Measure, settings: Settings) -> bytes:
    merged = draw(scene, View())
    pictures: dict[str, bytes] = {}

    def add(stack: Element, items: list[Item]) -> None:
        for item in reversed(items):
            shared = {
                "name": _NOT_IN_XML.sub("_", item.name),
                "opacity": f"{item.opacity:.5f}",
                "visibility": "visible" if item.visible else "hidden",
                "composite-op": OPERATIONS[item.blend],
            }
            if isinstance(item.content, list):
                add(SubElement(stack, "stack", shared, isolation="isolate"), item.content)
            else:
                pictures[name := f"data/{len(pictures)}.png"] = item.content
                SubElement(stack, "layer", shared, src=name, x=str(item.x), y=str(item.y))

    image = Element("image", version="0.0.5", w=str(layout.width), h=str(layout.height))
    items = Items(scene, layout, draw, measure, Draft(settings)).of_scene(merged)
    add(SubElement(image, "stack"), items or [Item("Background", encode_png(merged))])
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
