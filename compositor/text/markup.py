"""**Bold**, *italic* and ~~struck~~, as in Markdown. A mark with no partner stays text."""

import re
from collections.abc import Iterator

BOLD, ITALIC, STRUCK = "**", "*", "~~"

_TOKEN = re.compile(r"(\\[*~\\]|\*+|~+)")
_MARKS = {"*": [ITALIC], "**": [BOLD], "***": [BOLD, ITALIC], "~~": [STRUCK]}


def marked_up(text: str) -> Iterator[tuple[str, frozenset[str]]]:
    """The text without its marks, in pieces, each with the marks that are around it."""
    parts = _TOKEN.split(text)  # What is no mark lies at the even places.
    paired: dict[int, list[str]] = {}
    opened: dict[str, int] = {}
    end = 0
    for at, part in enumerate(parts):
        start, end = end, end + len(part)
        for mark in _MARKS.get(part, ()) if at % 2 else ():
            if mark in opened and not text[start - 1].isspace():
                paired.setdefault(opened.pop(mark), []).append(mark)
                paired.setdefault(at, []).append(mark)
            elif text[end : end + 1].strip():
                opened[mark] = at
    around: frozenset[str] = frozenset()
    for at, part in enumerate(parts):
        marks = paired.get(at, ())
        around = around.symmetric_difference(marks)
        if shown := part[1:] if at % 2 and part[0] == "\\" else part[sum(map(len, marks)) :]:
            yield shown, around
