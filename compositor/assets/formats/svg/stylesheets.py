"""A document's style sheets: the rules that hold for a picture on a light screen."""

import operator
import re
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2

from compositor.assets.formats.svg.limits import Deadline, NotDrawn, not_drawn
from compositor.assets.formats.svg.properties import compute, longhands
from compositor.assets.formats.svg.tree import data_of, local_name
from compositor.assets.formats.svg.values import (
    Context,
    Token,
    evaluate,
    function,
    significant,
    split,
    text_of,
    tokens_of,
    url_of,
    word,
)
from compositor.errors import LimitExceeded

MAX_TEXT = 2**20
"""Characters to which nested selectors, or variables, may multiply."""
_MEDIA = {"prefers-color-scheme": "light", "prefers-reduced-motion": "no-preference", "forced-colors": "none"}
_SIMPLE_STYLE = re.compile(r"(?: *[a-z][a-z-]* *:[\w#%.,+ -]*+(?:;|$))*+ *", re.ASCII)
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}


class Declaration(NamedTuple):
    name: str
    value: str
    important: bool = False
    is_computed: bool = False


def declarations_in(items: list[Token]) -> list[Declaration]:
    return [
        Declaration(
            item.name if item.name.startswith("--") else item.lower_name,
            tinycss2.serialize(item.value).strip(),
            item.important,
        )
        for item in items
        if item.type == "declaration"
    ]


def inline_declarations(text: str) -> list[Declaration]:
    """Editors write a `style` on every shape, nearly always so simple that it needs no tokens."""
    if _SIMPLE_STYLE.fullmatch(text):
        pairs = (each.split(":") for each in text.split(";") if ":" in each)
        return [Declaration(name.strip(), value.strip()) for name, value in pairs]
    return declarations_in(tinycss2.parse_blocks_contents(text))


class Stylesheets:
    def __init__(self, root: Element, context: Context, deadline: Deadline) -> None:
        self._context, self._deadline = context, deadline
        self._matcher = cssselect2.Matcher()
        self.has_rules = False
        self._layers: dict[str, int] = {}
        self.font_faces: list[dict[str, list[Token]]] = []
        self.animations: set[str] = set()
        self.initial_values: dict[str, str] = {}
        for element in root.iter():
            is_css = local_name(element) == "style" and element.get("type", "").lower() in ("", "text/css")
            if is_css and self._media_holds(tokens_of(element.get("media", ""))):
                self._add(tinycss2.parse_stylesheet("".join(element.itertext())), "", "")

    def matched(self, element: "Matchable") -> list[Declaration]:
        """From the weakest to the strongest, were none of them important."""
        found = [match[-1] for match in self._matcher.match(element) if match[2] is None]
        found.sort(key=lambda rule: self._layers.get(rule[0], len(self._layers)))
        return [declaration for _, declarations in found for declaration in declarations]

    def _add(self, items: list[Token], selector: str, layer: str) -> None:
        self._deadline.check()
        if selector and (declarations := declarations_in(items)):
            for each in split(tinycss2.parse_component_value_list(selector), keep_spaces=True):
                self._add_rule(each, layer, declarations)
        for item in items:
            if item.type == "qualified-rule":
                self._add(
                    tinycss2.parse_blocks_contents(item.content), _nested(item.prelude, selector), layer
                )
            elif item.type == "at-rule":
                self._add_at_rule(item, selector, layer)

    def _add_rule(self, selector: list[Token], layer: str, declarations: list[Declaration]) -> None:
        try:
            (compiled,) = cssselect2.compile_selector_list(selector)
        except cssselect2.SelectorError:
            return
        self._matcher.add_selector(compiled, (layer, declarations))
        self.has_rules = True

    def _add_at_rule(self, rule: Token, selector: str, layer: str) -> None:
        name, prelude = rule.lower_at_keyword, significant(rule.prelude)
        items = tinycss2.parse_blocks_contents(rule.content or [])
        described = {each.name: tokens_of(each.value) for each in declarations_in(items)}
        if (name == "media" and self._media_holds(prelude)) or (
            name == "supports" and self._holds(prelude, True)
        ):
            self._add(items, selector, layer)
        elif name == "layer":
            names = [f"{layer}.{text_of(part) or rule.source_line}" for part in split(prelude)]
            for each in names:
                self._layers.setdefault(each, len(self._layers))
            self._add(items, selector, names[0])
        elif name == "font-face":
            self.font_faces.append(described)
        elif name.endswith("keyframes"):
            self.animations.add(text_of(prelude))
        elif name == "property" and "initial-value" in described:
            self.initial_values[text_of(prelude)] = text_of(described["initial-value"])
        elif name == "import" and prelude:
            # A browser loads no other sheet for an image.
            if (url := url_of(prelude[0]) or str(getattr(prelude[0], "value", ""))).startswith("data:"):
                self._add(tinycss2.parse_stylesheet_bytes(data_of(url))[0], selector, layer)
        elif name in ("scope", "container"):
            raise not_drawn(f"the CSS rule @{name}")

    def _media_holds(self, queries: list[Token]) -> bool:
        return not queries or any(self._holds(query, False) for query in split(queries))

    def _holds(self, condition: list[Token], is_supports: bool) -> bool:
        words = [word(token) for token in condition]
        if words[:1] == ["not"]:
            return not self._holds(condition[1:], is_supports)
        terms = (
            self._term(token, is_supports) for token in condition if word(token) not in ("and", "or", "only")
        )
        return any(terms) if "or" in words else all(terms)

    def _term(self, token: Token, is_supports: bool) -> bool:
        if token.type != "() block":
            return word(token) in ("all", "screen") or function(token) == "selector"
        inner = significant(token.content)
        if inner and (inner[0].type == "() block" or word(inner[0]) == "not"):
            return self._holds(inner, is_supports)
        try:
            return _is_supported(inner) if is_supports else self._has_feature(inner)
        except ValueError:
            return False

    def _has_feature(self, query: list[Token]) -> bool:
        width, height = self._context.canvas
        measured = {
            "width": width,
            "height": height,
            "aspect-ratio": width / height,
            "resolution": 1,
            "color": 8,
        }
        named = _MEDIA | {"orientation": "landscape" if width > height else "portrait", "color-gamut": "srgb"}
        if word(query[0]) in named:
            return word(query[-1]) == named[word(query[0])]
        text = re.sub(
            r"^(min|max)-(\S+) :", lambda m: m[2] + (">=" if m[1] == "min" else "<="), text_of(query)
        )
        parts = re.split(r"([<>]\s*=|[<>=])", text.replace(":", "="))
        units = {**self._context.units, "dppx": 1, "x": 1, "dpi": 1 / 96}
        values = [evaluate(tokens_of(f"calc({part})")[0], units, measured) for part in parts[::2]]
        signs = [_COMPARISONS["".join(sign.split())] for sign in parts[1::2]]
        return all(holds(left, right) for holds, left, right in zip(signs, values, values[1:], strict=False))


def _is_supported(declaration: list[Token]) -> bool:
    name, _, *value = declaration
    try:
        for each in longhands(word(name)):
            compute(each, word(name), value, Context())
    except NotDrawn:
        pass
    return True


def _nested(prelude: list[Token], outer: str) -> str:
    if not outer:
        return str(tinycss2.serialize(prelude))
    parts = [tinycss2.serialize(part) for part in split(prelude, keep_spaces=True)]
    if len(outer) * sum(part.count("&") + 1 for part in parts) > MAX_TEXT:
        raise LimitExceeded("the SVG file's nested CSS rules are too intricate")
    return ",".join((part if "&" in part else f"& {part}").replace("&", f":is({outer})") for part in parts)


class Matchable(cssselect2.ElementWrapper):  # type: ignore[misc]
    """An element for selectors to test. One selector can try every way up the tree, so each step is timed."""

    deadline: Deadline

    @property
    def ancestors(self) -> Any:
        return self._chain("parent")

    @property
    def previous_siblings(self) -> Any:
        return self._chain("previous")

    def _chain(self, link: str) -> Any:
        self.deadline.check()
        element = self
        while (element := getattr(element, link)) is not None:
            yield element


def matchables(top: Element, is_root: bool, deadline: Deadline) -> dict[Element, Matchable]:
    root = top if is_root else Element("shadow-root")
    root.extend([] if is_root else [top])
    wrapped = {each.etree_element: each for each in Matchable.from_xml_root(root).iter_subtree()}
    for each in wrapped.values():
        each.deadline = deadline
    return wrapped
