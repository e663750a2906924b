"""What an SVG file is refused for."""

from time import monotonic

from compositor.errors import InvalidInput, LimitExceeded
from compositor.util.watch import checkpoint

SECONDS = 20
MAX_DEPTH = 200
MAX_ELEMENTS = 1_000_000
"""In the file, and again once each `use` has been replaced by what it shows. It is resvg's limit too."""


class Deadline:
    """A few lines of CSS can ask for any amount of work."""

    def __init__(self) -> None:
        self._end = monotonic() + SECONDS

    def check(self) -> None:
        checkpoint()
        if monotonic() >= self._end:
            raise too_slow()


def too_slow() -> LimitExceeded:
    return LimitExceeded(f"the SVG file takes more than {SECONDS} seconds to draw")


class NotDrawn(InvalidInput):
    """Something that a browser would show."""


def not_drawn(feature: str, advice: str = "export it as plain shapes, or as a PNG") -> NotDrawn:
    return NotDrawn(f"the SVG file uses {feature[:200]}, which is not drawn; {advice}")


def never_loaded(link: str) -> NotDrawn:
    return NotDrawn(f"the SVG file links to {link[:100]!r}, which is never loaded; embed it")
