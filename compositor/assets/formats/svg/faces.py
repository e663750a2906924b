"""Finds the font that a family's name stands for: embedded in the file, built in, or installed."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import NamedTuple

import uharfbuzz as hb

from compositor.assets.formats.svg.properties import PROPERTIES
from compositor.assets.formats.svg.tree import data_of
from compositor.assets.formats.svg.values import Context, Token, function, significant, url_of, word
from compositor.settings import Settings
from compositor.text.fonts import BUILT_IN_EMOJI
from compositor.text.fonts.faces import nearest, weight_called
from compositor.text.fonts.files import open_face
from compositor.text.fonts.installed import InstalledFace, built_in, family_named, installed_fonts


class Face(NamedTuple):
    open: Callable[[], hb.Face]
    weights: tuple[float, float]
    italic: bool
    width: float = 100
    ranges: tuple[range, ...] = ()
    """The characters that it is for, if not all."""


class Families:
    def __init__(self, font_faces: list[dict[str, list[Token]]], settings: Settings) -> None:
        self._settings = settings
        self._named = cache(self._find)
        self._installed: dict[Hashable, Face] = {}
        self._embedded: dict[str, list[Face]] = defaultdict(list)
        for rule in reversed(font_faces):
            urls = [url for token in rule.get("src", []) if (url := url_of(token) or "").startswith("data:")]
            urls = [url for url in urls if "fontobject" not in url[:50] and "svg" not in url[:20]]
            name = " ".join(str(token.value) for token in rule.get("font-family", [])).lower()
            if urls:
                self._embedded[name].append(_described(rule, cache(partial(_unpack, urls[0], settings))))
            for token in rule.get("src", []) if not urls else ():
                if function(token) == "local":
                    local = " ".join(str(each.value) for each in significant(token.arguments)).lower()
                    self._embedded[name] += [_described(rule, face.open) for face in self._named(local)[:1]]

    def faces(self, family: str) -> list[Face]:
        return self._embedded.get(family.lower()) or self._named(family)

    def last_resort(self, weight: float, italic: bool, width: float) -> list[Face]:
        emoji = self._face(built_in(BUILT_IN_EMOJI, self._settings))
        return [*nearest(self.faces("sans-serif"), weight, italic, width), emoji]

    def having(self, character: str, weight: float, italic: bool, lang: str | None) -> Face | None:
        face = installed_fonts(self._settings).having(character, weight, italic, lang)
        return self._face(face) if face else None

    def _find(self, family: str) -> list[Face]:
        """A variable font's weight comes from the style here, so it cannot answer to the name of another."""
        faces = map(self._face, family_named(family, self._settings))
        return [face for face in faces if weight_called(face.open(), family) in (None, 400)]

    def _face(self, face: InstalledFace) -> Face:
        """The same object each time, so that it is opened and cut down once."""
        opened = Face(cache(face.open), face.weights, face.italic, face.width)
        return self._installed.setdefault((face.file, face.about.place), opened)


def _unpack(url: str, settings: Settings) -> hb.Face:
    return open_face(data_of(url), settings)


def _described(rule: dict[str, list[Token]], open: Callable[[], hb.Face]) -> Face:
    given = [token for token in rule.get("font-weight", []) if word(token) != "auto"]
    weights = [float(PROPERTIES["font-weight"]([token], Context())) for token in given] or [0.0]
    italic = any(word(token) in ("italic", "oblique") for token in rule.get("font-style", []))
    ranges = tuple(range(each.start, each.end + 1) for each in rule.get("unicode-range", []) if each != ",")
    return Face(open, (weights[0], weights[-1]) if given else (400, 400), italic, ranges=ranges)
