"""Finds the font that a family's name stands for: embedded in the file, built in, or installed."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import platformdirs
import uharfbuzz as hb

from compositor.assets.fonts import BUILT_IN_EMOJI, BUILT_IN_FONT, BUILT_IN_ITALIC
from compositor.assets.fonts.files import open_face
from compositor.assets.formats.svg.properties import PROPERTIES
from compositor.assets.formats.svg.tree import data_of
from compositor.assets.formats.svg.values import Context, Token, function, significant, url_of, word
from compositor.settings import Settings

_BUILT_IN = ("inter", "inter variable", "sans-serif", "sans", "system-ui", "ui-sans-serif", "-apple-system")
# Families with the same metrics, which every system takes for one another.
_SANS = ("helvetica", "arial", "liberation sans", "arimo")
_SERIF = ("times", "times new roman", "liberation serif", "tinos")
_MONO = ("courier", "courier new", "liberation mono", "cousine")
_STAND_INS = {name: alike for alike in (_SANS, _SERIF, _MONO) for name in alike} | {
    "serif": (*_SERIF, "dejavu serif", "noto serif"),
    "monospace": ("dejavu sans mono", "menlo", "consolas", *_MONO),
}
_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "/Library/Fonts",
    "/System/Library/Fonts",
    "C:/Windows/Fonts",
)
_NAME_IDS = (hb.OTNameIdPredefined.FONT_FAMILY, hb.OTNameIdPredefined.TYPOGRAPHIC_FAMILY)


class Face(NamedTuple):
    open: Callable[[], hb.Face]
    weights: tuple[float, float]
    italic: bool
    width: float = 100
    ranges: tuple[range, ...] = ()
    """The characters that it is for, if not all."""


class Families:
    def __init__(self, font_faces: list[dict[str, list[Token]]], settings: Settings) -> None:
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
                    self._embedded[name] += [
                        _described(rule, face.open) for face in _installed().get(local, [])[:1]
                    ]

    def faces(self, family: str) -> list[Face]:
        family = family.lower()
        if found := self._embedded.get(family):
            return found
        if family in _BUILT_IN:
            return [_built_in(BUILT_IN_FONT), _built_in(BUILT_IN_ITALIC)]
        installed = _installed()
        return next(
            (installed[name] for name in (family, *_STAND_INS.get(family, ())) if name in installed), []
        )

    def last_resort(self, weight: float, italic: bool, width: float) -> list[Face]:
        return [*nearest(self.faces("sans-serif"), weight, italic, width), _built_in(BUILT_IN_EMOJI)]


def nearest(faces: list[Face], weight: float, italic: bool, width: float) -> list[Face]:
    """As CSS matches fonts. Several are left where each holds some of the characters."""

    def distance(face: Face) -> tuple[float, bool, int, float]:
        found = min(max(weight, face.weights[0]), face.weights[1])
        wrong_way = found < weight if weight > 500 else found > weight
        rank = 0 if 400 <= weight <= found <= 500 or found == weight else 1 + wrong_way
        return abs(face.width - width), face.italic != italic, rank, abs(found - weight)

    least = min(map(distance, faces), default=None)
    return [face for face in faces if distance(face) == least]


def _unpack(url: str, settings: Settings) -> hb.Face:
    return open_face(data_of(url), settings)


def _described(rule: dict[str, list[Token]], open: Callable[[], hb.Face]) -> Face:
    given = [token for token in rule.get("font-weight", []) if word(token) != "auto"]
    weights = [float(PROPERTIES["font-weight"]([token], Context())) for token in given] or [0.0]
    italic = any(word(token) in ("italic", "oblique") for token in rule.get("font-style", []))
    ranges = tuple(range(each.start, each.end + 1) for each in rule.get("unicode-range", []) if each != ",")
    return Face(open, (weights[0], weights[-1]) if given else (400, 400), italic, ranges=ranges)


def _of_file(path: Path, index: int) -> Face:
    face = hb.Face(hb.Blob.from_file_path(str(path)), index)
    style = hb.Font(face).get_style_value
    varying = [(axis.min_value, axis.max_value) for axis in face.axis_infos if axis.tag == "wght"]
    italic = bool(style(hb.StyleTag.ITALIC) or style(hb.StyleTag.SLANT_ANGLE))
    return Face(
        lambda: face,
        varying[0] if varying else (style(hb.StyleTag.WEIGHT),) * 2,
        italic,
        style(hb.StyleTag.WIDTH),
    )


@cache
def _built_in(path: Path) -> Face:
    return _of_file(path, 0)


@cache
def _installed() -> dict[str, list[Face]]:
    """By family and by PostScript name, which is what Illustrator writes. The files are mapped, not read."""
    families = defaultdict(list)
    folders = [Path(folder) for folder in (*_FOLDERS, platformdirs.user_fonts_dir())]
    for path in sorted(
        path for folder in folders if folder.is_absolute() for path in folder.rglob("*.[otOT][tT][fcFC]")
    ):
        try:
            count = hb.Face(hb.Blob.from_file_path(str(path))).count
        except hb.HarfBuzzError:
            continue
        for index in range(count):
            face = _of_file(path, index)
            names = {
                face.open().get_name(each) for each in (*_NAME_IDS, hb.OTNameIdPredefined.POSTSCRIPT_NAME)
            }
            for name in names - {None}:
                families[name.lower()].append(face)
    return dict(families)
