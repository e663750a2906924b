"""`bind`, `when` and `repeat`: checked against the variables once, and worked out for each picture."""

from collections.abc import Callable, Iterator, Mapping
from operator import is_
from typing import Any

from compositor.errors import CompositorError, InvalidInput, LimitExceeded, Mistakes, blaming
from compositor.scene.adjust import Adjustment, Match
from compositor.scene.data import MAX_ITEMS
from compositor.scene.document import Layer, Scene, walk
from compositor.scene.files import EACH, Change, is_file_field, lone_variable
from compositor.scene.stills import with_values
from compositor.scene.tree import P, Parent, children, with_children
from compositor.settings import Settings
from compositor.templates.cells import has_value, kinds_of, parse_cell
from compositor.templates.filters import Scope
from compositor.templates.language import ALLOWANCE, Allowance, Program, compiled, condition
from compositor.templates.variables import Type

_LOOP = Type(
    "object",
    dict.fromkeys(("index", "index0", "rindex", "rindex0", "length"), Type("number"))
    | dict.fromkeys(("first", "last"), Type("boolean")),
)


def check_variables(scene: Scene, variables: Type) -> None:
    """In all its layers, whether or not the samples would show them."""

    def visit(node: Parent, known: Type) -> None:
        name = getattr(node, "id", None)
        if isinstance(node, Layer) and node.repeat:
            item = Type("unknown")
            with mistakes.noting(), blaming(name, "repeat"):
                if (found := known.at(node.repeat.split("."))).name not in ("array", "number"):
                    raise InvalidInput(f"the sample of {node.repeat!r} should be a list or a count")
                item = found.members.get(EACH, found)
            known = Type("object", {**known.members, "item": item, "forloop": _LOOP})
        sources: dict[str, tuple[Callable[[str], Program], str]] = {
            f"bind.{path}": (compiled, source) for path, source in (node.bind or {}).items()
        }
        if isinstance(node, Layer) and node.when:
            sources["when"] = condition, node.when
        for field, (read, source) in sources.items():
            with mistakes.noting(), blaming(name, field):
                for steps in read(source).variables:
                    known.at(steps)
        for layer in children(node):
            visit(layer, known)

    with Mistakes() as mistakes:
        visit(scene, variables)


def filled(scene: Scene, values: Mapping[str, Any], locate: Change, settings: Settings) -> Scene:
    """A layer that depends on no variable stays the same object. `locate` takes the file names that Liquid makes."""
    filler, scope = _Filler(locate, settings.max_layers), dict[Any, Any](values) | {ALLOWANCE: Allowance()}
    return filler.bound(with_children(scene, [], filler.siblings(scene.layers, scope, True)), scope)


class _Filler:
    def __init__(self, locate: Change, most_copies: int) -> None:
        self._locate, self._most_copies, self._copies = locate, most_copies, 0

    def siblings(self, layers: list[Layer], scope: Scope, shown: bool) -> list[Layer]:
        found: list[Layer] = []
        for layer in layers:
            found += self._repeated(layer, scope, shown) if layer.repeat else [self._one(layer, scope, shown)]
        return found

    def bound(self, node: P, scope: Scope) -> P:
        values: dict[str, Any] = {}
        for path, source in (node.bind or {}).items():
            with blaming(name := getattr(node, "id", None), f"bind.{path}"):
                if (value := self._value(type(node), path, source, scope)) is not None:
                    values[path] = value
                elif path == "image":
                    raise InvalidInput(
                        "it has no value: give a file, or hide the layer with `when`", name, path
                    )
        return with_values(node, values, "bind") if node.bind else node

    def _value(self, model: type[Parent], path: str, source: str, scope: Scope) -> Any:
        """None leaves the field as it is, as an empty cell does."""
        is_file, kinds = is_file_field(path), kinds_of(tuple(path.split(".")), model)
        if is_file and (name := lone_variable(source)):
            return _looked_up(name, scope)
        text = compiled(source).run(scope)
        if not has_value(text, kinds):
            return None
        value = parse_cell(text if "text" in kinds else text.strip(), kinds, ".")
        return self._locate(value) if is_file and isinstance(value, str) else value

    def _one(self, layer: Layer, scope: Scope, shown: bool) -> Layer:
        """What is hidden is not worked out, so it may lack its values."""
        if not (layer.bind or layer.when or layer.layers):
            return layer
        if shown and layer.bind and "visible" in layer.bind:
            alone = layer.model_copy(update={"bind": {"visible": layer.bind["visible"]}})
            layer = layer.model_copy(update={"visible": self.bound(alone, scope).visible})
        if layer.when and shown and layer.visible:
            with blaming(layer.id, "when"):
                if not condition(layer.when).run(scope):
                    layer = layer.model_copy(update={"visible": False})
        shown &= layer.visible
        if layer.layers:
            inner = self.siblings(layer.layers, scope, shown)
            if len(inner) != len(layer.layers) or not all(map(is_, inner, layer.layers)):
                layer = with_children(layer, [], inner)
        return _without(self.bound(layer, scope) if shown else layer, "bind", "when")

    def _repeated(self, layer: Layer, scope: Scope, shown: bool) -> Iterator[Layer]:
        items, one = _looked_up(str(layer.repeat), scope) or [], _without(layer, "repeat")
        if not isinstance(items, list):
            if not (isinstance(items, int) and 0 <= items <= MAX_ITEMS):
                raise InvalidInput(
                    f"takes a whole number from 0 to {MAX_ITEMS:,}, not {items}", layer.id, "repeat"
                )
            items = range(1, items + 1)
        for at, item in enumerate(items):
            counts = (
                at + 1,
                at,
                len(items) - at,
                len(items) - at - 1,
                len(items),
                not at,
                at == len(items) - 1,
            )
            loop = dict(zip(_LOOP.members, counts, strict=True))
            try:
                copy = self._one(one, {**scope, "item": item, "forloop": loop}, shown)
            except CompositorError as error:
                error.cause += f" (item {at + 1} of {layer.repeat})"
                raise
            names = {each.name: f"{each.name}-{at + 1}" for each in walk([copy])}
            self._copies += len(names)
            if self._copies > self._most_copies:
                cause = f"it makes more than {self._most_copies:,} layers (max_layers)"
                raise LimitExceeded(cause, layer.id, "repeat")
            yield _renamed(copy, names)


def _looked_up(name: str, scope: Scope) -> Any:
    found: Any = scope
    for step in name.split("."):
        found = found.get(step) if isinstance(found, dict) else None
    return found


def _without(node: P, *fields: str) -> P:
    """A layer that does not even name them is quicker to check and to draw."""
    if not (given := node.model_fields_set.intersection(fields)):
        return node
    node = node.model_copy(update=dict.fromkeys(given))
    node.model_fields_set.difference_update(given)
    return node


def _renamed(layer: Layer, names: Mapping[str, str]) -> Layer:
    """Where it names a layer of its own copy, too."""

    def new(name: Any) -> Any:
        return list(map(new, name)) if isinstance(name, list) else names.get(name, name)

    changes: dict[str, Any] = {"id": names[layer.name]}
    if layer.layers:
        changes["layers"] = [_renamed(each, names) for each in layer.layers]
    changes |= {
        field: new(name) for field in ("clip", "printed_on", "knockout") if (name := getattr(layer, field))
    }
    if layer.matched:
        changes["adjust"] = [
            Adjustment(match=Match(layer=new(match.layer), amount=match.amount))
            if (match := step.matching)
            else step
            for step in layer.adjust or ()
        ]
    for field, part in ("reflection", "onto"), ("lens", "focus"):
        if effect := getattr(layer, field):
            changes[field] = effect.model_copy(update={part: new(getattr(effect, part))})
    if any(shadow.onto for shadow in layer.shadows):
        changes["shadow"] = [each.model_copy(update={"onto": new(each.onto)}) for each in layer.shadows]
    return layer.model_copy(update=changes)
