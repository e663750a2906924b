"""One static page of a batch's pictures, with what needs a look first."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from urllib.parse import quote

from compositor.batch.tasks import Failure
from compositor.messages.findings import Look
from compositor.messages.jobs import RowFailure

REVIEW = "review.html"
_IN_BROWSERS = ".png", ".jpg", ".jpeg", ".webp", ".avif", ".gif"
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="script-src 'none'">
<title>Review</title>
<style>
body { margin: 24px; font: 14px/1.4 system-ui, sans-serif; color: #1c1e21; background: #f4f5f7 }
section { display: grid; grid-template-columns: repeat(auto-fill, minmax(300px, 1fr)); gap: 16px }
figure { margin: 0; padding: 12px; border-radius: 8px; background: white; overflow-wrap: anywhere }
a { position: relative; display: block; height: 260px; margin-bottom: 8px; background: #e4e6eb }
img, svg { position: absolute; width: 100%; height: 100%; object-fit: contain; overflow: hidden }
rect { fill: none; stroke: #e5002d; stroke-width: 2; vector-effect: non-scaling-stroke }
ul { margin: 4px 0 0; padding-left: 18px }
</style>
"""


def review_page(
    failures: Sequence[Failure | RowFailure], pictures: Mapping[str, tuple[int, Look | None]]
) -> Iterator[bytes]:
    """`pictures` has the row and the findings of each."""
    doubtful = [name for name, (_, look) in pictures.items() if look]
    sound = [name for name, (_, look) in pictures.items() if not look]

    def parts() -> Iterator[str]:
        yield _HEAD + "<h1>Review</h1>"
        if failures:
            yield f"<h2>Rows that failed: {len(failures):,}</h2>{_listed(failures)}"
        for title, names in ("Pictures with findings", doubtful), ("Pictures with no findings", sound):
            if names:
                yield f"<h2>{title}: {len(names):,}</h2><section>"
                yield from (_figure(name, *pictures[name]) for name in names)
                yield "</section>"

    return (f"{part}\n".encode(errors="replace") for part in parts())


def _figure(name: str, row: int, look: Look | None) -> str:
    address, boxes, notes = quote(name), "", ""
    picture = f'<img src="{address}" loading="lazy" alt="">' if name.endswith(_IN_BROWSERS) else ""
    if look:
        rects = ('<rect x="{}" y="{}" width="{}" height="{}"/>'.format(*each.box) for each in look.findings)
        boxes = f'<svg viewBox="{" ".join(map(str, look.window))}">{"".join(rects)}</svg>'
        notes = _listed(look.findings)
    caption = f"<figcaption>Row {row}: {escape(name)}{notes}</figcaption>"
    return f'<figure><a href="{address}" aria-label="{escape(name)}">{picture}{boxes}</a>{caption}</figure>'


def _listed(items: Iterable[object]) -> str:
    return f"<ul>{''.join(f'<li>{escape(str(each))}</li>' for each in items)}</ul>"
