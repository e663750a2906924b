"""Errors as RFC 9457 problem documents, and back."""

import json
from typing import Self

from compositor import errors
from compositor.errors import CompositorError, InvalidInput, Unsupported, UnsupportedFeatures
from compositor.messages.records import Record

_TYPE_PREFIX = "urn:compositor:error:"
PROBLEM_SUFFIX = ".problem.json"
"""In a zip, after the name of the picture that a problem stands in for."""


class Mistake(Record):
    cause: str
    layer: str | None = None
    field: str | None = None


class Problem(Record):
    type: str
    """Ends in the name of the Python error."""
    title: str
    status: int
    detail: str
    """The cause, after the layer and the field. Each further mistake has a line."""
    cause: str
    layer: str | None = None
    field: str | None = None
    errors: list[Mistake] | None = None
    """If there are several mistakes, all of them. The fields above are the first one's."""
    unsupported: list[dict[str, str]] | None = None
    """Why an import was refused: each has a `layer` and a `feature`."""

    @classmethod
    def of(cls, error: CompositorError, **more: object) -> Self:
        every = error, *error.others
        return cls(
            type=_TYPE_PREFIX + type(error).__name__,
            title=error.title,
            status=error.status,
            detail=str(error),
            cause=error.cause,
            layer=error.layer,
            field=error.field,
            errors=[Mistake(cause=each.cause, layer=each.layer, field=each.field) for each in every]
            if error.others
            else None,
            unsupported=[each._asdict() for each in error.unsupported]
            if isinstance(error, UnsupportedFeatures)
            else None,
            **more,
        )

    def as_json(self) -> str:
        """`json` escapes what UTF-8 cannot hold, such as half a surrogate pair quoted from the request."""
        return json.dumps(self.model_dump(exclude_none=True))

    def to_error(self) -> CompositorError:
        kind = getattr(errors, self.type.removeprefix(_TYPE_PREFIX), None)
        known = isinstance(kind, type) and issubclass(kind, CompositorError)
        error: CompositorError = (kind if kind and known else CompositorError)(
            self.cause, self.layer, self.field
        )
        error.others = [InvalidInput(each.cause, each.layer, each.field) for each in (self.errors or ())[1:]]
        if isinstance(error, UnsupportedFeatures):
            error.unsupported = [Unsupported(**each) for each in self.unsupported or ()]
        return error
