"""Finds an installed font by its name, or by a character that it must have."""

import threading
import unicodedata
from collections import defaultdict
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache
from pathlib import Path
from time import monotonic

import uharfbuzz as hb

from compositor.settings import Settings
from compositor.text.fonts import BUILT_IN_FONT, BUILT_IN_ITALIC, is_ignorable
from compositor.text.fonts.faces import (
    Description,
    describe,
    folded,
    has_cluster,
    nearest,
    regions_for,
    script_or_block,
)
from compositor.text.fonts.index import FontPath, describe_fonts, list_fonts, open_installed

_FRESH_SECONDS = 2
_CHOICES_CACHED = 4096
_BUILT_IN = ("inter", "inter variable", "sans-serif", "sans", "system-ui", "ui-sans-serif", "-apple-system")
# Families with the same metrics, which every system takes for one another.
_SANS = ("helvetica", "arial", "liberation sans", "arimo")
_SERIF = ("times", "times new roman", "liberation serif", "tinos")
_MONO = ("courier", "courier new", "liberation mono", "cousine")
_STAND_INS = {name: alike for alike in (_SANS, _SERIF, _MONO) for name in alike} | {
    "serif": (*_SERIF, "dejavu serif", "noto serif"),
    "monospace": ("dejavu sans mono", "menlo", "consolas", *_MONO),
}
_UNLIKE_BUILT_IN = {"Mono", "Serif", "UI"}


class InstalledFace:
    def __init__(self, file: FontPath, about: Description, settings: Settings) -> None:
        self.file, self.about, self._settings = file, about, settings
        self.weights, self.italic, self.width = about.weights, about.italic, about.width
        self.is_too_large = file.size > settings.max_upload_bytes

    def open(self) -> hb.Face:
        """The file is mapped, not read, unless it has to be unpacked."""
        if self.file.path.suffix.lower().startswith(".woff"):
            return open_installed(self.file, self._settings)
        return hb.Face(hb.Blob.from_file_path(self.file.path), self.about.place)


class InstalledFonts:
    """Those that there were at one moment, with the ones in `font_dirs` first."""

    def __init__(self, files: list[FontPath], settings: Settings) -> None:
        self.files = files
        self.having = lru_cache(_CHOICES_CACHED)(self._having)
        self._faces = [
            InstalledFace(file, about, settings)
            for file, faces in zip(files, describe_fonts(files, settings), strict=True)
            for about in faces
        ]

    def family(self, name: str) -> list[InstalledFace]:
        """All its faces. One face's own name, such as Arial-BoldMT, gives that alone."""
        names = folded(name), *_STAND_INS.get(folded(name), ())
        return next((self._by_name[each] for each in names if each in self._by_name), [])

    def near_names(self, name: str) -> list[str]:
        """Of families, or of single faces if it looks like a PostScript name."""
        known = {
            folded(each): each
            for face in self._faces
            for each in (face.about.names if "-" in name else face.about.families)
        }
        return [known[each] for each in get_close_matches(folded(name), known, cutoff=0.7)]

    def _having(self, cluster: str, weight: float, italic: bool, lang: str | None) -> InstalledFace | None:
        """The face that best stands in for the built-in font."""
        base = next((each for each in cluster if not is_ignorable(each)), cluster[0])
        if _is_private(base):
            return None
        kind, regions = script_or_block(ord(base)), regions_for(lang)

        def rank(face: InstalledFace) -> tuple[object, ...]:
            about = face.about
            return (
                face.is_too_large,
                next((at for at, word in enumerate(regions) if word in about.regions), len(regions)),
                not face.file.in_font_dirs,
                not _UNLIKE_BUILT_IN.isdisjoint(about.family.split()),
                not about.family.startswith("Noto Sans"),
                -about.coverage[kind],
                about.place,
                about.family,
            )

        def has(face: InstalledFace) -> bool:
            return has_cluster(hb.Font(face.open()), cluster)

        ranked = sorted((face for face in self._faces if kind in face.about.coverage), key=rank)
        if not (best := next(filter(has, ranked), None)):
            return None
        alike = [face for face in ranked if face.about.family == best.about.family]
        return next(filter(has, nearest(alike, weight, italic)), best)

    @cached_property
    def _by_name(self) -> dict[str, list[InstalledFace]]:
        families, faces = defaultdict(list), dict[str, list[InstalledFace]]()
        for face in self._faces:
            for name in set(map(folded, face.about.families)):
                families[name].append(face)
            for name in face.about.names:
                faces.setdefault(folded(name), [face])
        return faces | families


_latest: dict[tuple[str, int], tuple[InstalledFonts, float]] = {}
_lock = threading.Lock()


def installed_fonts(settings: Settings) -> InstalledFonts:
    """The same object until a font file has come, gone or changed."""
    with _lock:
        fonts, until = _latest.get(key := (settings.font_dirs, settings.max_upload_bytes), (None, 0))
        if fonts is None or monotonic() >= until:
            files = list_fonts(settings.font_folders)
            fonts = fonts if fonts and fonts.files == files else InstalledFonts(files, settings)
            _latest[key] = fonts, monotonic() + _FRESH_SECONDS
        return fonts


def family_named(name: str, settings: Settings) -> list[InstalledFace]:
    """The built-in font answers to its own name, and to CSS's names for a system's usual font."""
    if folded(name) in _BUILT_IN:
        return [built_in(BUILT_IN_FONT, settings), built_in(BUILT_IN_ITALIC, settings)]
    return installed_fonts(settings).family(name)


def built_in(path: Path, settings: Settings) -> InstalledFace:
    return InstalledFace(*_described(path), settings)


def what_to_install(character: str) -> str:
    """For a message, before its other advice. It is empty where no installed font would serve."""
    if _is_private(character):
        return ""
    kind = script_or_block(ord(character))
    if kind in ("Han", "Hiragana", "Katakana", "Hangul", "Bopomofo") or "CJK" in kind or "Fullwidth" in kind:
        return "install Noto Sans CJK (on Debian, fonts-noto-cjk) or a like font, or "
    return f"install a font for {kind}, such as Noto's (on Debian, fonts-noto-core), or "


def _is_private(character: str) -> bool:
    """Each font has its own idea of a private-use or control character."""
    return unicodedata.category(character) in ("Co", "Cc")


@cache
def _described(path: Path) -> tuple[FontPath, Description]:
    return FontPath(path, 0, 0, False), describe(hb.Face(hb.Blob.from_file_path(path)))
