"""Liquid, for templates from strangers: it reads no file, and its time and memory are bounded."""

import re
from collections.abc import Callable, Sized
from functools import lru_cache, partial
from typing import Any, NamedTuple

from liquid import BoundTemplate, Environment, RenderContext
from liquid.exceptions import LiquidError, ResourceLimitError
from liquid.filter import with_context
from liquid.token import TOKEN_EXPRESSION

from compositor.errors import InvalidInput, LimitExceeded
from compositor.scene.content import MAX_CHARACTERS
from compositor.scene.data import MAX_ITEMS
from compositor.scene.hints import did_you_mean
from compositor.templates.filters import LOCALIZED, MOST_DIGITS, Scope, number_of
from compositor.util.watch import checkpoint

ALLOWANCE = object()
"""The key, in a scope, of its `Allowance`. No template can spell it."""

_MOST_STEPS, _STEPS_FOR_A_CALL = 20_000_000, 50
_LEFT_OUT_TAGS = "include", "render", "liquid", "tablerow"
_ARITHMETIC = (
    "abs",
    "at_least",
    "at_most",
    "ceil",
    "divided_by",
    "floor",
    "minus",
    "modulo",
    "plus",
    "round",
    "times",
)
# Their work, or their result, can be as large as one operand times another.
_MULTIPLYING = "replace", "join", "uniq"
_QUOTED = re.compile("\"[^\"]*\"|'[^']*'")


class Allowance:
    """For all of one picture's templates. A step is about the time that one character takes."""

    def __init__(self) -> None:
        self._left = _MOST_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps + _STEPS_FOR_A_CALL
        if self._left < 0:
            raise LimitExceeded("the scene's Liquid takes too many steps")


class Program(NamedTuple):
    template: BoundTemplate
    variables: list[list[Any]]
    """The path of each that it reads from outside."""
    steps: int

    def run(self, scope: Scope) -> str:
        checkpoint()
        scope[ALLOWANCE].spend(self.steps)
        try:
            return self.template.render(scope)
        except ResourceLimitError as error:
            raise LimitExceeded(f"Liquid: {error.message}") from None
        except LiquidError as error:
            raise InvalidInput(str(error.message)) from None
        except (ValueError, LookupError, ArithmeticError, TypeError) as error:
            raise InvalidInput(f"Liquid cannot work this out: {error}") from None


@lru_cache(4096)
def compiled(source: str) -> Program:
    try:
        template = _LIQUID.from_string(source)
        analysis = template.analyze(include_partials=False)
    except LiquidError as error:
        raise InvalidInput(f"this is not valid Liquid: {error.message}") from None
    for token in _LIQUID.tokenizer()(source):
        if token.kind == TOKEN_EXPRESSION and ".." in _QUOTED.sub("", token.value):
            raise InvalidInput("a range such as (1..5) is not allowed: loop over a list")
    for name in analysis.filters.keys() - _LIQUID.filters.keys():
        raise InvalidInput(f"there is no filter {name!r}{did_you_mean(name, _LIQUID.filters)}")
    paths = [each.segments for uses in analysis.globals.values() for each in uses]
    return Program(template, paths, len(source) * (MAX_ITEMS if "for" in analysis.tags else 1))


def condition(source: str) -> Program:
    """It gives nothing when it is false."""
    if "%}" in source or "{{" in source:
        raise InvalidInput('write the condition alone, such as "was > price"')
    return compiled(f"{{% if {source} %}}true{{% endif %}}")


class _Liquid(Environment):
    loop_iteration_limit = MAX_ITEMS
    local_namespace_limit = output_stream_limit = 8 * MAX_CHARACTERS
    logical_not_operator = logical_parentheses = True

    def __init__(self) -> None:
        super().__init__()
        for tag in _LEFT_OUT_TAGS:
            del self.tags[tag]
        # Liquid would round down if both happened to be whole, as prices sometimes are.
        self.filters["divided_by"] = lambda one, other: float(number_of(one) / number_of(other))
        self.filters = {name: _guarded(name, apply) for name, apply in (self.filters | LOCALIZED).items()}


def _guarded(name: str, apply: Callable[..., Any]) -> Callable[..., Any]:
    @with_context
    def call(*operands: Any, context: RenderContext, **named: Any) -> Any:
        sizes = [len(each) if isinstance(each, Sized) else 1 for each in operands]
        context.globals[ALLOWANCE].spend(sizes[0] * sizes[-1] if name in _MULTIPLYING else sum(sizes))  # type: ignore
        function = partial(apply, context.scope) if name in LOCALIZED else apply
        if getattr(apply, "with_environment", False):
            named["environment"] = context.env
        if getattr(apply, "with_context", False):
            named["context"] = context
        try:
            # Liquid would take anything else for 0.
            numbers = list(map(number_of, operands)) if name in _ARITHMETIC else []
            if name == "round" and any(abs(digits) > MOST_DIGITS for digits in numbers[1:]):
                raise InvalidInput(f"keeps at most {MOST_DIGITS} digits")
            result = function(*operands, **named)
        except ZeroDivisionError:
            raise InvalidInput(f"`{name}` got 0 to divide by") from None
        except InvalidInput as error:
            raise InvalidInput(f"`{name}` {error.cause}") from None
        return int(result) if isinstance(result, float) and result.is_integer() else result

    return call


_LIQUID = _Liquid()
