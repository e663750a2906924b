"""Dropping real files and folders, and a template for them to fill."""

from tests.service.pictures import png, solid

GREY = (128, 128, 128, 255)


def tile(colour):
    return png(solid(colour, 100, 100))


def written(folder, files):
    """Gives the files and folders at the top."""
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data.encode() if isinstance(data, str) else data)
    return [*dict.fromkeys(folder / path.partition("/")[0] for path in files)]


def drop(editor, paths, onto="#stage"):
    """As the system's file manager does."""
    box = editor.page.locator(onto).bounding_box()
    point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    tools = editor.page.context.new_cdp_session(editor.page)
    for kind in ("dragEnter", "dragOver", "drop"):
        tools.send("Input.dispatchDragEvent", {"type": kind, "data": data, **point})


def card(http):
    """A grey photo on the left, and a title of one line."""
    photo = {"id": "photo", "image": http.post("/v1/assets", content=tile(GREY)).json()["id"], "width": 100}
    title = {"id": "title", "text": "Title", "x": 110, "y": 30, "width": 180, "size": 20, "max_lines": 1}
    return {"width": 300, "height": 100, "background": "white", "layers": [photo, title]}


def give(editor, table, *files):
    if editor.page.locator("#data").is_hidden():
        editor.button("Data").click()
    data = table.encode() if isinstance(table, str) else table
    editor.upload("Choose a table…", ("rows.csv", data), *files)
