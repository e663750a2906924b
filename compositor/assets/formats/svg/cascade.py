"""The CSS cascade: from attributes, rules and inline styles to each element's computed style."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

import tinycss2

from compositor.assets.formats.svg.limits import Deadline
from compositor.assets.formats.svg.properties import ATTRIBUTES, INHERITED, compute, longhands
from compositor.assets.formats.svg.stylesheets import (
    MAX_TEXT,
    Declaration,
    Matchable,
    Stylesheets,
    inline_declarations,
    matchables,
)
from compositor.assets.formats.svg.transforms import attribute_as_css
from compositor.assets.formats.svg.tree import XML_SPACE
from compositor.assets.formats.svg.values import Context, Token, function, split, tokens_of
from compositor.errors import LimitExceeded

Declared = dict[str, list[Declaration]]
"""For each property, from the weakest to the strongest."""

_HEX = re.compile("#[0-9a-fA-F]{6}")
_FIRST = ("display", "font-size", "color")
"""The others may depend on these."""
_RESETS = ("inherit", "initial", "unset", "revert", "revert-layer")
INITIAL = {
    "font-size": "16", "color": "#000000ff", "fill": "#000000ff", "stroke": "none", "fill-opacity": "1",
    "stroke-opacity": "1", "fill-rule": "nonzero", "clip-rule": "nonzero", "paint-order": "normal",
    "stroke-width": "1", "stroke-dasharray": "none", "stroke-dashoffset": "0", "stroke-miterlimit": "4",
    "stroke-linecap": "butt", "stroke-linejoin": "miter", "visibility": "visible", "font-weight": "400",
}  # fmt: skip


class Style(NamedTuple):
    values: dict[str, str]
    """Computed, for the properties that are set here or inherited."""
    variables: dict[str, str]
    context: Context
    tree: dict[Element, Matchable]
    """What selectors see: the document, or only the part that a `use` shows."""

    def within(self, viewport: tuple[float, float]) -> "Style":
        return self._replace(context=self.context._replace(viewport=viewport))


class Cascade:
    def __init__(self, root: Element, context: Context, deadline: Deadline) -> None:
        self.stylesheets = Stylesheets(root, context, deadline)
        self._root, self._deadline = root, deadline
        self._tree = cache(
            lambda top: matchables(top, top is root, deadline) if self.stylesheets.has_rules else {}
        )
        self.initial = Style({}, self.stylesheets.initial_values, context, self._tree(root))
        # Most elements repeat the values of others.
        self._inline = cache(inline_declarations)
        self._compute = cache(lambda name, of, text, context: compute(name, of, tokens_of(text), context))

    def entering(self, target: Element, use: Style) -> Style:
        return use._replace(tree=self._tree(target))

    def style_of(self, element: Element, parent: Style, even_hidden: bool = False) -> Style:
        """Unless `even_hidden`, it stops at `display: none`, so that nothing else there can be refused."""
        self._deadline.check()
        declared = self._declared(element, parent.tree)
        own = {name: each[-1].value for name, each in declared.items() if name.startswith("--")}
        variables = _resolved(own, parent.variables) if own else parent.variables
        values = {name: value for name, value in parent.values.items() if name in INHERITED}
        context = parent.context
        for name in sorted(
            declared.keys() - own.keys(), key=lambda name: (name not in _FIRST, name != "display", name)
        ):
            value = self._cascaded(name, declared[name], variables, context)
            if value == "inherit" or (value, name) == ("currentColor", "color"):
                value = parent.values.get(name, "initial")
            elif value in _RESETS and value != "initial":
                value = values.get(name, "initial")
            elif value in ("bolder", "lighter"):
                value = _relative_weight(value, float(values.get(name, 400)))
            if value == "initial" and (value := INITIAL.get(name, "initial")) == "initial":
                values.pop(name, None)
                continue
            values[name] = value
            if name == "color":
                context = context._replace(color=value)
            elif name == "font-size":
                context = context._replace(font_size=float(value))
                if element is self._root:
                    context = context._replace(root_font_size=float(value))
            elif name == "display" and value == "none" and not even_hidden:
                break
        return Style(values, variables, context, parent.tree)

    def _declared(self, element: Element, tree: dict[Element, Matchable]) -> Declared:
        styled = self._inline(element.get("style", ""))
        if tree:
            styled = self.stylesheets.matched(tree[element]) + styled
        declared: Declared = {}
        for each in (*_hints(element), *sorted(styled, key=lambda each: each.important)):
            for name in (each.name,) if each.name.startswith("--") else longhands(each.name):
                declared.setdefault(name, []).append(each)
        return declared

    def _cascaded(
        self, name: str, declared: list[Declaration], variables: dict[str, str], context: Context
    ) -> str:
        """The strongest valid value. One with a variable is found invalid too late for a weaker to take its place."""
        for declared_as, text, _, is_computed in reversed(declared):
            if is_computed:
                return text
            # A map or a chart can have a colour for each shape.
            if name in ("fill", "stroke") and _HEX.fullmatch(text):
                return text
            has_variables = "var(" in text.lower()
            try:
                text = _substituted(text, variables).strip() if has_variables else text
                return (
                    text.lower()
                    if text.lower() in _RESETS
                    else self._compute(name, declared_as, text, context)
                )
            except ValueError:
                if has_variables:
                    break
        return "unset"


def _hints(element: Element) -> Iterator[Declaration]:
    for name, value in element.attrib.items():
        if name == "transform":
            yield Declaration(name, attribute_as_css(value), is_computed=True)
        elif name in ATTRIBUTES:
            yield Declaration(name, value.strip())
        elif name == XML_SPACE:
            yield Declaration("white-space", "pre" if value == "preserve" else "normal")


def _relative_weight(change: str, weight: float) -> str:
    if change == "bolder":
        return "400" if weight < 350 else "700" if weight < 550 else "900"
    return "100" if weight < 550 else "400" if weight < 750 else "700"


def _resolved(own: dict[str, str], inherited: dict[str, str]) -> dict[str, str]:
    """An element's variables, with those that they use put in. One in a cycle is left out."""
    waiting = {name: text for name, text in own.items() if text not in ("inherit", "unset")}
    variables = {name: text for name, text in inherited.items() if name not in waiting}

    class Lazy(dict[str, str]):
        def __missing__(self, name: str) -> str:
            if (text := waiting.pop(name)) == "initial":
                raise KeyError(name)
            try:
                return self.setdefault(name, _substituted(text, self))
            except ValueError:
                raise KeyError(name) from None

    lazy = Lazy(variables)
    while waiting:
        _substituted(f"var({next(iter(waiting))},)", lazy)
    return dict(lazy)


def _substituted(text: str, variables: dict[str, str]) -> str:
    def put_in(tokens: list[Token]) -> str:
        parts, size = [], 0
        for token in tokens:
            if function(token) == "var":
                name, *fallback = split(token.arguments, keep_spaces=True)
                try:
                    part = variables[tinycss2.serialize(name).strip()]
                except KeyError:
                    if not fallback:
                        raise ValueError("no such variable") from None
                    part = ",".join(map(put_in, fallback))
                part = f" {part} "
            elif token.type == "function":
                part = f"{token.name}({put_in(token.arguments)})"
            else:
                part = f"({put_in(token.content)})" if token.type == "() block" else token.serialize()
            parts.append(part)
            if (size := size + len(part)) > MAX_TEXT + len(text):
                raise LimitExceeded("the SVG file's CSS variables multiply without end")
        return "".join(parts)

    return put_in(tinycss2.parse_component_value_list(text))
