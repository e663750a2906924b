"""Gives each run of text the font that a browser would, and names what no font here can show."""

import unicodedata
from functools import cache
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement

import uharfbuzz as hb

from compositor.assets.formats.svg.cascade import Style
from compositor.assets.formats.svg.faces import Face, Families
from compositor.assets.formats.svg.instances import Instance, font_file
from compositor.assets.formats.svg.limits import NotDrawn, not_drawn
from compositor.assets.formats.svg.tree import XML_SPACE
from compositor.assets.formats.svg.values import Token, split, tokens_of, word
from compositor.text.fonts import is_ignorable, name_character
from compositor.text.fonts.faces import nearest
from compositor.text.fonts.installed import what_to_install
from compositor.util.casing import Case, cased

_TO_PATHS = "turn the text into paths"
_AS_EMOJI = "\ufe0f"
_OF_EACH_SPAN = ("dominant-baseline", "alignment-baseline", "visibility", "fill", "stroke", XML_SPACE)
_CASES: dict[str, Case] = {"uppercase": "upper", "lowercase": "lower", "capitalize": "capitalize"}
_SETTLED = {
    "text-shadow": ("none",), "font-size-adjust": ("none",), "text-orientation": ("mixed",),
    "unicode-bidi": ("normal", "embed", "isolate", "plaintext"),
    "text-transform": ("none", *_CASES),
}  # fmt: skip
_VARIANTS = {
    "small-caps": "smcp", "all-small-caps": "smcp c2sc", "lining-nums": "lnum", "oldstyle-nums": "onum",
    "proportional-nums": "pnum", "tabular-nums": "tnum", "diagonal-fractions": "frac", "ordinal": "ordn",
    "slashed-zero": "zero", "discretionary-ligatures": "dlig", "historical-ligatures": "hlig",
    "no-common-ligatures": "-liga -clig", "no-contextual": "-calt", "none": "-liga -clig -calt",
}  # fmt: skip


class Fonts:
    """Those of one document."""

    def __init__(self) -> None:
        self._families: dict[Instance, str] = {}
        self.instances: dict[str, Instance] = {}
        self._characters = {" "}
        self._unicodes = cache(lambda face: face.unicodes)

    @property
    def are_used(self) -> bool:
        return bool(self._families)

    def files(self) -> list[bytes]:
        characters = self._characters.union(*map(_forms, self._characters))
        return [font_file(instance, name, characters) for instance, name in self._families.items()]

    def add_text(
        self, parent: Element, text: str, style: Style, families: Families, lang: str | None
    ) -> None:
        """Appends it to `parent`, with a span for each run that needs another font."""
        values = style.values
        for name, settled in _SETTLED.items():
            if values.get(name, settled[0]) not in settled and text.strip():
                raise not_drawn(f"{name}: {values[name]}", _TO_PATHS)
        if case := _CASES.get(values.get("text-transform", "")):
            text = cased(text, case, lang)
        self._characters.update(text, unicodedata.normalize("NFC", text))
        names = values.get("font-family", "sans-serif").split("\n")
        wanted = (
            float(values.get("font-weight", 400)),
            _is_italic(style),
            float(values.get("font-stretch", 100)),
        )
        faces = [face for name in names for face in nearest(families.faces(name), *wanted)]
        if not faces and text.strip():
            raise NotDrawn(
                f"the SVG file's text needs the font {names[0][:100]!r}, which is neither embedded nor installed;"
                f" add it, or {_TO_PATHS}"
            )
        faces += families.last_resort(*wanted)
        chosen = faces[0]

        def face_for(at: int) -> Face:
            nonlocal chosen
            tried = [chosen, *faces] if _is_mark(character := text[at]) else faces
            if text.startswith(_AS_EMOJI, at + 1):
                tried = sorted(faces, key=lambda face: not _is_colored(face.open()))
            found = next((face for face in tried if self._has(face, ord(character))), None)
            needs_one = not found and not character.isspace() and not is_ignorable(character)
            if needs_one and not (found := families.having(character, *wanted[:2], lang)):
                advice = what_to_install(character) + _TO_PATHS
                raise NotDrawn(f"the SVG file's fonts lack {name_character(character)}: {advice}")
            # A joiner or a variation selector belongs with what it follows.
            chosen = found if found and (character.isascii() or not is_ignorable(character)) else chosen
            return chosen

        for face, places in groupby(range(len(text)), face_for):
            run = "".join(text[at] for at in places)
            instance = _instance(face, style)
            if face != faces[0] and any(name.endswith("-baseline") for name in values):
                instance = instance._replace(baselines_of=faces[0].open())
            family = self._families.setdefault(instance, f"font{len(self._families)}")
            self.instances[family] = instance
            if parent.attrib.setdefault("font-family", family) != family:
                alike = {name: value for name, value in parent.items() if name in _OF_EACH_SPAN}
                SubElement(parent, "tspan", alike | {"font-family": family}).text = run
            elif len(parent):
                parent[-1].tail = (parent[-1].tail or "") + run
            else:
                parent.text = (parent.text or "") + run

    def _has(self, face: Face, code: int) -> bool:
        in_range = not face.ranges or any(code in each for each in face.ranges)
        return in_range and code in self._unicodes(face.open())


def _forms(character: str) -> str:
    """What a shaper may take it apart into, and put together again. It also splits some Khmer vowels."""
    parts = unicodedata.normalize("NFKD", character) + "\u17c1" * ("\u17be" <= character <= "\u17c5")
    if not any(map(_is_mark, parts)):  # It would not put Hangul together again.
        return ""
    return parts + "".join(unicodedata.normalize("NFC", parts[:end]) for end in range(2, len(parts)))


def _is_colored(face: hb.Face) -> bool:
    return any((face.has_color_png, face.has_color_paint, face.has_color_layers))


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def _is_italic(style: Style) -> bool:
    return style.values.get("font-style", "").startswith(("italic", "oblique"))


def _instance(face: Face, style: Style) -> Instance:
    values, opened = style.values, face.open()
    weight, synthesis = float(values.get("font-weight", 400)), values.get("font-synthesis", "weight style")
    wanted = {"wght": weight, "wdth": float(values.get("font-stretch", 100))}
    if values.get("font-optical-sizing") != "none":
        wanted["opsz"] = style.context.font_size
    if _is_italic(style):
        wanted |= {"ital": 1, "slnt": -14}
    wanted |= _settings(values.get("font-variation-settings", ""))
    axes = {
        axis.tag: min(max(wanted[axis.tag], axis.min_value), axis.max_value)
        for axis in opened.axis_infos
        if axis.tag in wanted
    }
    is_slanted = face.italic or {"ital", "slnt"} & axes.keys()
    is_bold = (
        face.weights[1] >= 600 or "wght" in axes or hb.Font(opened).get_style_value(hb.StyleTag.WEIGHT) >= 600
    )
    return Instance(
        opened,
        tuple(axes.items()),
        tuple(_features(opened, values).items()),
        slanted=_is_italic(style) and not is_slanted and "style" in synthesis,
        emboldened=weight >= 600 and not is_bold and "weight" in synthesis,
    )


def _features(face: hb.Face, values: dict[str, str]) -> dict[str, bool]:
    variants = " ".join(value for name, value in values.items() if name.startswith("font-variant")).split()
    if unknown := set(variants) - _VARIANTS.keys() - {"normal", "common-ligatures", "contextual"}:
        raise not_drawn(f"font-variant: {min(unknown)}", _TO_PATHS)
    tags = [tag for variant in variants for tag in _VARIANTS.get(variant, "").split()]
    if "smcp" in tags and b"smcp" not in face.reference_table("GSUB").data:
        raise not_drawn("font-variant: small-caps in a font that has none", _TO_PATHS)
    if values.get("letter-spacing", "0") not in ("0", "normal"):
        tags += ["-liga", "-clig"]
    features = {
        tag.lstrip("-"): tag[0] != "-" for tag in tags + ["-kern"] * (values.get("font-kerning") == "none")
    }
    return features | {
        tag: bool(value) for tag, value in _settings(values.get("font-feature-settings", "")).items()
    }


def _settings(text: str) -> dict[str, float]:
    def value(given: list[Token]) -> float:
        return (
            float(given[0].value)
            if given and given[0].type == "number"
            else float("off" not in map(word, given))
        )

    parts = [part for part in split(tokens_of(text)) if part and part[0].type == "string"]
    return {tag.value: value(rest) for tag, *rest in parts if len(tag.value.encode()) == 4}
