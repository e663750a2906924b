"""Every error that Compositor raises, each with the HTTP status that stands for it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar, NamedTuple, Self


class CompositorError(Exception):
    """The root of the tree. `layer` and `field` say where in a scene the cause lies."""

    status: ClassVar[int] = 500
    title: ClassVar[str] = "Internal error"
    others: Sequence["CompositorError"] = ()
    """Further mistakes in the same input."""

    def __init__(self, cause: str, layer: str | None = None, field: str | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.layer = layer
        self.field = field

    def __str__(self) -> str:
        places = (("layer", self.layer), ("field", self.field))
        where = ", ".join(f"{kind} {name!r}" for kind, name in places if name is not None)
        return "\n".join([f"{where}: {self.cause}" if where else self.cause, *map(str, self.others)])


class Unreadable(CompositorError):
    status, title = 400, "Unreadable request"


class Unauthorized(CompositorError):
    status, title = 401, "A key is needed"


class Forbidden(CompositorError):
    status, title = 403, "Forbidden"


class NotFound(CompositorError):
    status, title = 404, "Not found"


class Conflict(CompositorError):
    status, title = 409, "Conflict"


class StaleRevision(CompositorError):
    status, title = 412, "The scene has changed"


class TooLarge(CompositorError):
    status, title = 413, "Too many bytes"


class UnsupportedFile(CompositorError):
    status, title = 415, "Not a kind of file that Compositor reads"


class InvalidInput(CompositorError):
    status, title = 422, "Invalid input"


class DamagedFile(InvalidInput):
    title = "Damaged file"


class MissingFile(InvalidInput):
    title = "A file is missing"


class UnreachableFile(MissingFile):
    """It may well exist, but its server, its folder or a setting keeps it out of reach."""

    title = "A file is out of reach"


class LimitExceeded(InvalidInput):
    title = "Past a limit"


class Unsupported(NamedTuple):
    """Something that a layer of an imported file uses, and that a scene cannot draw."""

    layer: str
    feature: str

    def __str__(self) -> str:
        return f"{self.layer!r}: {self.feature}"


class UnsupportedFeatures(InvalidInput):
    title = "The file uses features that are not drawn"
    unsupported: Sequence[Unsupported] = ()

    @classmethod
    def of(cls, unsupported: Sequence[Unsupported]) -> Self:
        listed = "; ".join(map(str, unsupported[:20])) + "; …" * (len(unsupported) > 20)
        error = cls(f"the file uses what is not drawn ({listed}); `approximate` imports it anyway")
        error.unsupported = unsupported
        return error


class Busy(CompositorError):
    status, title = 429, "Too much work is waiting"


class Unavailable(CompositorError):
    status, title = 503, "Unavailable"


class TimedOut(Unavailable):
    title = "Out of time"


INPUT_ERRORS = (InvalidInput, UnsupportedFile, TooLarge, Conflict)
"""These spoil one picture of many. Any other, such as a lost service, would spoil them all."""


class Mistakes:
    """Collects them, one for each field. At its end it raises the first, with the rest as its `others`."""

    MOST = 100

    def __init__(self) -> None:
        self._found: dict[tuple[str | None, str | None], CompositorError] = {}

    def add(self, *errors: CompositorError) -> None:
        for error in errors:
            others, error.others = error.others, ()
            self._found.setdefault((error.layer, error.field), error)
            self.add(*others)
        if len(self._found) >= self.MOST:
            self.__exit__(None)

    @contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except InvalidInput as error:
            self.add(error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, raised: object, *_: object) -> None:
        if self._found and not raised:
            first, *others = self._found.values()
            first.others = others[: self.MOST - 1]
            raise first from None


@contextmanager
def blaming(layer: str | None, field: str | None = None) -> Iterator[None]:
    """Name the layer and field in errors from code that knows neither. The innermost name stays."""
    try:
        yield
    except CompositorError as error:
        if error.layer is None:
            error.layer, error.field = layer, error.field or field
        raise


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around the imports that only one of the package's extras provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise Unavailable(
            f"{error.name} is missing: in Compositor's folder, pip install '.[{extra}]'"
        ) from error
