"""The pictures of an .xlsx file: placed in cells as rich values (MS-XLSX, 2.3.6), or floating in a drawing."""

from collections.abc import Mapping
from functools import partial
from xml.etree.ElementTree import Element

from compositor.batch.workbooks.package import Package
from compositor.batch.workbooks.sheet import Sheet
from compositor.templates.sheet_cells import HOLDS_PICTURE, Picture

_PICTURE_KEY = "_rvRel:LocalImageIdentifier"


def placed_pictures(package: Package, parts: Mapping[str, str]) -> dict[str, Picture]:
    """By the `vm` of their cells, which leads through four lists. `parts` are the workbook's, by their kinds."""
    if not {"sheetMetadata", "rdRichValue", "rdRichValueStructure", "richValueRel"} <= parts.keys():
        return {}
    files = package.relationships(parts["richValueRel"])
    ids = [each.get("id", "") for _, each in package.elements(parts["richValueRel"], bare={"rel"})]
    structures = [
        {key.get("n"): at for at, key in enumerate(each)}.get(_PICTURE_KEY)
        for _, each in package.elements(parts["rdRichValueStructure"], {"s"})
    ]
    values = [
        None if (at := structures[int(each.get("s", 0))]) is None else each.findall("v")[at].text
        for _, each in package.elements(parts["rdRichValue"], {"rv"})
    ]
    kinds: list[str | None] = []
    blocks: list[str | None] = []
    pictures, vm = {}, 0
    for parent, each in package.elements(parts["sheetMetadata"], {"bk"}, {"metadataType"}):
        if each.tag == "metadataType":
            kinds.append(each.get("name"))
        elif parent == "futureMetadata":
            blocks += [values[int(block.get("i", 0))] for block in each.iter("rvb")]
        elif parent == "valueMetadata":
            vm += 1
            for record in each:
                if kinds[int(record.get("t", 0)) - 1] == "XLRICHVALUE" and (
                    value := blocks[int(record.get("v", 0))]
                ):
                    read = partial(package.picture, files[ids[int(value)]].target)
                    pictures[str(vm)] = Picture(HOLDS_PICTURE, read)
    return pictures


def float_pictures(package: Package, drawing: str, sheet: Sheet) -> None:
    files = package.relationships(drawing)
    for _, anchor in package.elements(drawing, {"oneCellAnchor", "twoCellAnchor"}):
        row, column, top = (int(anchor.findtext(f"from/{name}", "0")) for name in ("row", "col", "rowOff"))
        height = max((int(size.get("cy", 0)) for size in anchor.iter("ext")), default=0)
        is_astray = anchor.findtext("to/row") != str(row) and top > height / 2
        for picture in anchor.iter("pic"):
            blip = picture.find("blipFill/blip")
            if blip is not None and (file := files.get(blip.get("embed", ""))):
                read = partial(package.picture, file.target)
                sheet.float_picture(row + 1, column, read, _is_altered(picture), is_astray)


def _is_altered(picture: Element) -> bool:
    changes = [*picture.iter("srcRect"), *picture.iter("xfrm")]
    return any(value not in ("0", "false") for each in changes for value in each.attrib.values())
