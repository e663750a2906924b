"""Gives each run of text the font that a browser would, and names what no font here can show."""

from functools import cache
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement

import uharfbuzz as hb

from compositor.assets.fonts import is_ignorable, name_character
from compositor.assets.fonts.faces import nearest
from compositor.assets.formats.svg.cascade import Style
from compositor.assets.formats.svg.faces import Face, Families
from compositor.assets.formats.svg.instances import Instance, font_file
from compositor.assets.formats.svg.limits import NotDrawn, not_drawn
from compositor.assets.formats.svg.values import Token, split, tokens_of, word
from compositor.util.casing import Case, cased

_TO_PATHS = "turn the text into paths"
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
        self._characters = {" "}
        self._unicodes = cache(lambda face: face.unicodes)

    @property
    def are_used(self) -> bool:
        return bool(self._families)

    def files(self) -> list[bytes]:
        return [font_file(instance, name, self._characters) for instance, name in self._families.items()]

    def add_text(self, parent: Element, text: str, style: Style, families: Families) -> None:
        """Appends it to `parent`, with a span for each run that needs another font."""
        values = style.values
        for name, settled in _SETTLED.items():
            if values.get(name, settled[0]) not in settled and text.strip():
                raise not_drawn(f"{name}: {values[name]}", _TO_PATHS)
        if case := _CASES.get(values.get("text-transform", "")):
            text = cased(text, case, None)
        self._characters.update(text)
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

        def face_for(character: str) -> Face:
            nonlocal chosen
            found = next((face for face in faces if self._has(face, ord(character))), None)
            if found is None and not character.isspace() and not is_ignorable(character):
                # No installed font stands in unasked, since resvg can garble a text that mixes fonts.
                advice = families.advice_for(character) + _TO_PATHS
                raise NotDrawn(f"the SVG file's fonts lack {name_character(character)}: {advice}")
            # A joiner or a variation selector belongs with what it follows.
            chosen = found if found and (character.isascii() or not is_ignorable(character)) else chosen
            return chosen

        for face, run in groupby(text, face_for):
            family = self._families.setdefault(_instance(face, style), f"font{len(self._families)}")
            if parent.attrib.setdefault("font-family", family) != family:
                baselines = {name: value for name, value in parent.items() if name.endswith("-baseline")}
                SubElement(parent, "tspan", baselines | {"font-family": family}).text = "".join(run)
            elif len(parent):
                parent[-1].tail = (parent[-1].tail or "") + "".join(run)
            else:
                parent.text = (parent.text or "") + "".join(run)

    def _has(self, face: Face, code: int) -> bool:
        in_range = not face.ranges or any(code in each for each in face.ranges)
        return in_range and code in self._unicodes(face.open())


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
