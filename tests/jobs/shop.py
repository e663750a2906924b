"""A template, its table and its photos; and a receiver of webhooks."""

import io
import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from zipfile import ZipFile

from compositor import Compositor
from compositor.batch.ledger import LEDGER
from tests.servers import serving
from tests.service.pictures import noise, png

HOSTS = {"allowed_hosts": "127.0.0.1"}
SCENE = {
    "width": 320,
    "height": 200,
    "layers": [
        {"id": "photo", "image": "photo-0.png", "width": 120, "height": 120, "label": "photo"},
        {"id": "title", "text": "?", "x": 130, "width": 180, "max_lines": 1, "size": 20},
    ],
}
_PHOTO, _TITLE = SCENE["layers"]
SLOW = {"width": 900, "height": 900, "layers": [_PHOTO | {"width": 200, "height": 200, "blur": 30}, _TITLE]}


def stock(folder, count, scene=SCENE):
    """Writes scene.json, rows.csv and photos. Gives the rows, and the places from 1 of the three bad ones."""
    for n in range(3):
        (folder / f"photo-{n}.png").write_bytes(png(noise(n)))
    (folder / "cut.png").write_bytes(png(noise(9))[:200])
    rows = [
        {"file": f"card-{n}", "title.text": f"Row {n}", "photo": f"photo-{n % 3}.png"} for n in range(count)
    ]
    rows[0]["title.text"] = "A title that is far too long for its one line"
    bad = 2, count // 2, count - 1
    for place, cells in zip(
        bad, [{"photo": "cut.png"}, {"photo": "gone.png"}, {"title.text": "\u0378"}], strict=True
    ):
        rows[place - 1] |= cells
    (folder / "scene.json").write_text(json.dumps(scene))
    lines = [",".join(cells) for cells in (rows[0], *(row.values() for row in rows))]
    (folder / "rows.csv").write_text("\n".join(lines), "utf-8")
    return rows, list(bad)


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.name != LEDGER)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def unzipped(data):
    with ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def by_batch(folder, **options):
    """Its report and its files."""
    with Compositor() as local:
        report = local.batch(folder / "scene.json", folder / "rows.csv", folder / "batch", **options)
    return report, files_in(folder / "batch")


@contextmanager
def receiver(*statuses):
    """Gives its URL, and the headers and body of each call. It answers with these, and then with 204."""
    calls, answers = [], iter(statuses)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            calls.append((dict(self.headers), self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(next(answers, 204))
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    with serving(Handler) as url:
        yield f"{url}/hook", calls
