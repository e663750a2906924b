"""Writes what a document displays as a new one, in the terms that resvg knows.

It follows the document as a browser would: down from the root, and along each reference. So what is hidden or
unused is never refused. Every id and link in the result is made here.
"""

from collections.abc import Callable, Hashable
from urllib.parse import unquote
from xml.etree.ElementTree import Element, SubElement

from fontTools.misc.transform import Identity

from compositor.assets.formats.svg import effects, foreign, gradients, limits, primitives, strokes
from compositor.assets.formats.svg.attributes import MARKERS, attributes_of
from compositor.assets.formats.svg.cascade import Cascade, Style
from compositor.assets.formats.svg.limits import NotDrawn, never_loaded, not_drawn
from compositor.assets.formats.svg.nodes import SHAPES, Node, fitted, placed
from compositor.assets.formats.svg.tree import link_of, view_box
from compositor.assets.formats.svg.unseen import reach_of, refuse_what_shows
from compositor.assets.formats.svg.values import tokens_of, url_of
from compositor.errors import LimitExceeded

_GROUPS = ("g", "a", "switch", "svg")
_DISPLAYED = (*SHAPES, *_GROUPS, "use", "image", "text", "foreignObject", "flowRoot")
_GRADIENTS = ("linearGradient", "radialGradient")
_DRAFT_PAINTS = ("meshgradient", "meshGradient", "mesh", "hatch", "solidColor", "solidcolor")
_TRANSFORMED_BY = dict.fromkeys(_GRADIENTS, "gradientTransform") | {"pattern": "patternTransform"}
SetText = Callable[["Rewriter", Element, Style, Element], None]


class Rewriter:
    def __init__(self, root: Element, cascade: Cascade, set_text: SetText) -> None:
        self.definitions = Element("defs")
        self.images: list[tuple[Element, str]] = []
        """Each with its `data:` URL."""
        self._cascade, self._set_text = cascade, set_text
        self._root = root
        self._by_id = {element.get("id"): element for element in reversed(list(root.iter()))}
        self.parents = {child: parent for parent in root.iter() for child in parent}
        self._animated = foreign.animated(self.parents, self._by_id)
        self._ids: dict[Element, str] = {}
        self._instances: dict[Hashable, tuple[str, Node]] = {}
        self._patterns: set[str] = set()
        """The paints that refer to one."""
        self._open: set[Element] = set()
        self._counts: dict[Element, int] = {}

    def node(self, element: Element, parent: Style, use: Element | None = None) -> Node | None:
        """None if it shows nothing. `use` is the written element that calls it up."""
        is_symbol = element.tag == "symbol" and use is not None
        if (
            not (element.tag in _DISPLAYED or is_symbol)
            or not foreign.is_offered(element)
            or element in self._open
        ):
            return None
        style = self.style_of(element, parent, even_hidden=is_symbol)
        if style.values.get("display") == "none" and not is_symbol:
            return None
        self._open.add(element)
        try:
            node = self._displayed(element, style, use)
            if node and style.values.get("opacity") == "0":
                refuse_what_shows(node, None)
            return node
        except NotDrawn as error:
            is_hidden = style.values.get("visibility", "visible") != "visible" and not len(element)
            if is_hidden or style.values.get("opacity") == "0":
                return None
            if (reach := reach_of(element, style)) is None:
                raise
            left_out = Node(element, style, Element("g"), refusal=(error, reach), is_tied_to_canvas=True)
            left_out.matrix = effects.matrix_for(left_out)
            return left_out
        finally:
            self._open.remove(element)

    def style_of(self, element: Element, parent: Style, even_hidden: bool = False) -> Style:
        style = self._cascade.style_of(element, parent, even_hidden)
        names = style.values.get("animation-name", "").replace(",", " ").split()
        animation = (
            "@keyframes"
            if self._cascade.stylesheets.animations.intersection(names)
            else self._animated.get(element)
        )
        if animation and style.values.get("display") != "none":
            raise not_drawn(f"animation ({animation})", "export one still frame")
        return style

    def _displayed(self, element: Element, style: Style, use: Element | None) -> Node | None:
        if element.tag in ("foreignObject", "flowRoot"):
            foreign.check_shows_nothing(element)
            return None
        node = Node(element, style, self.written(element, style))
        if element.tag in ("svg", "symbol"):
            self._fill_viewport(node, use)
        elif element.tag in _GROUPS:
            node.written.tag = "g"
            self._add_children(node, node.written, style)
        elif element.tag == "use":
            if (shown := self._instance(self._target(link_of(element)), style, node.written)) is None:
                return None
            node.written.set("href", f"#{shown[0]}")
            node.children, node.inner = [shown[1]], Identity.translate(node.length("x"), node.length("y"))
        elif element.tag == "image":
            self._add_image(node.written, link_of(element))
        elif element.tag == "text":
            self._set_text(self, element, style, node.written)
        else:
            strokes.measure_dashes(node)
        effects.add_effects(node, self, is_root=element is self._root)
        has_pattern = not self._patterns.isdisjoint(map(node.written.get, ("fill", "stroke")))
        is_tied = strokes.is_fixed(node) or has_pattern or "filter" in node.written.attrib
        node.is_tied_to_canvas = is_tied or any(child.is_tied_to_canvas for child in node.children)
        return node

    def written(self, element: Element, style: Style) -> Element:
        written = Element(element.tag, attributes_of(element, style))
        for name in ("fill", "stroke", *MARKERS):
            if (value := written.get(name, "")).lower().startswith("url("):
                token, *fallback = tokens_of(value)
                kinds = ("marker",) if name in MARKERS else (*_GRADIENTS, "pattern", *_DRAFT_PAINTS)
                found = self.reference(url_of(token) or "", kinds)
                written.set(name, found or (fallback[0].serialize() if fallback else "none"))
        return written

    def _add_children(self, node: Node, container: Element, style: Style) -> None:
        if self._count(node.source) > limits.MAX_ELEMENTS:
            raise LimitExceeded(f"the SVG file shows more than {limits.MAX_ELEMENTS:,} elements")
        for element in foreign.chosen(node.source) if node.source.tag == "switch" else node.source:
            if child := self.node(element, style):
                node.children.append(child)
                container.append(child.written)

    def _count(self, element: Element) -> int:
        """Of it and all that it may show, before any of that is written."""
        if element not in self._counts:
            self._counts[element] = 1  # It may lead back to itself.
            inside = [child for child in element if child.tag in _DISPLAYED]
            if element.tag == "use" and (name := unquote(link_of(element)[1:])) in self._by_id:
                inside = [self._by_id[name]]
            self._counts[element] += sum(map(self._count, inside))
        return self._counts[element]

    def _fill_viewport(self, node: Node, use: Element | None) -> None:
        """The viewport gets an element of its own, inside a group that has the effects."""
        given, (width, height) = node.written.attrib, node.style.context.viewport
        box = {"x": "0", "y": "0", "width": str(width), "height": str(height)}
        if node.source is self._root:
            given["overflow"] = "visible"
        else:
            box |= {name: given[name] for name in box if name in given}
            box |= {
                name: value
                for name, value in (() if use is None else use.items())
                if name in ("width", "height")
            }
        moved = {
            name: given.pop(name) for name in ("viewBox", "preserveAspectRatio", "overflow") if name in given
        }
        x, y, width, height = map(float, box.values())
        node.written.tag, node.inner = (
            "g",
            Identity.translate(x, y).transform(fitted(node.source, width, height)),
        )
        *_, across, down = view_box(node.source) or (width, height)
        if width and height:
            self._add_children(
                node, SubElement(node.written, "svg", box | moved), node.style.within((across, down))
            )

    def _add_image(self, written: Element, link: str) -> None:
        if link.startswith("data:"):
            self.images.append((written, link))
        elif link and not link.startswith("#"):
            raise never_loaded(link)

    def _target(self, link: str) -> Element | None:
        if link and not link.startswith("#"):
            raise never_loaded(link)
        return self._by_id.get(unquote(link[1:]))

    def _instance(self, target: Element | None, style: Style, use: Element) -> tuple[str, Node] | None:
        """It inherits from the `use`, so it is written once for each style that it is used in."""
        values = tuple(item for item in style.values.items() if item[0] not in ("x", "y", "transform"))
        key = (
            target,
            values,
            tuple(style.variables.items()),
            style.context,
            use.get("width"),
            use.get("height"),
        )
        if key in self._instances and not self._instances[key][1].is_tied_to_canvas:
            return self._instances[key]
        if target is None or (node := self.node(target, self._cascade.entering(target, style), use)) is None:
            return None
        self._instances[key] = self.define(node.written), node
        return self._instances[key]

    def define(self, written: Element) -> str:
        written.set("id", name := f"d{len(self.definitions)}")
        self.definitions.append(written)
        if written.tag == "pattern":
            self._patterns.add(f"url(#{name})")
        return name

    def reference(self, link: str, kinds: tuple[str, ...]) -> str | None:
        """`url(#…)`, or None if the link leads to no element of these kinds."""
        name = self.definition(link, kinds)
        return name and f"url(#{name})"

    def definition(self, link: str, kinds: tuple[str, ...]) -> str | None:
        # Some programs write their own page's address before the `#`.
        element = self._by_id.get(unquote(link.partition("#")[2])) if "#" in link else None
        element = self._target(link) if element is None else element
        if element is None or element.tag not in kinds:
            return None
        if element.tag in _DRAFT_PAINTS:
            raise not_drawn(f"a <{element.tag}> paint")
        if element not in self._ids:
            style = self._style_in_place(element)
            self._ids[element] = self.define(written := self.written(element, style))
            try:
                self._fill_definition(Node(element, style, written))
            except NotDrawn:
                del self._ids[element]
                raise
        return self._ids[element]

    def _style_in_place(self, element: Element) -> Style:
        if (parent := self.parents.get(element)) is None:
            return self.style_of(element, self._cascade.initial, even_hidden=True)
        around = self._style_in_place(parent)
        if parent.tag == "svg" and (box := view_box(parent)):
            around = around.within((box[2], box[3]))
        return self.style_of(element, around, even_hidden=True)

    def _fill_definition(self, node: Node) -> None:
        element, style, written = node.source, node.style, node.written
        if link := link_of(element):
            kinds = _GRADIENTS if element.tag in _GRADIENTS else (element.tag,)
            if template := self.definition(link, kinds):
                written.set("href", f"#{template}")
        if element.tag in _GRADIENTS:
            self._add_parts(element, style, written)
            gradients.interpolate(written, style.values.get("color-interpolation") == "linearRGB")
        elif element.tag == "filter":
            self._add_parts(element, style, written)
            primitives.mend(written)
        else:
            self._add_children(node, written, style)
            refuse_what_shows(node, None)
            if element.tag != "clipPath" and any(
                strokes.is_fixed(each) for each, _ in placed(node, Identity) if each is not node
            ):
                raise not_drawn(f"non-scaling-stroke in a <{element.tag}>")
        effects.add_effects(node, self)
        if element.tag in _TRANSFORMED_BY and "transform" in written.attrib:
            written.set(_TRANSFORMED_BY[element.tag], written.attrib.pop("transform"))

    def _add_parts(self, element: Element, style: Style, written: Element) -> None:
        """A gradient's stops, or a filter's primitives and theirs."""
        for child in element:
            if child.tag == "stop" or child.tag.startswith("fe"):
                own = self.style_of(child, style, even_hidden=True)
                written.append(part := self.written(child, own))
                self._add_parts(child, own, part)
                if child.tag == "feImage":
                    self._add_image(part, link := link_of(child))
                    if link.startswith("#") and (
                        shown := self._instance(self._target(link), own, Element("use"))
                    ):
                        refuse_what_shows(shown[1], None)
                        part.set("href", f"#{shown[0]}")
