"""Many variants of a stored scene, as a zip that is sent while it is drawn."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from compositor.assets.source import Resolver
from compositor.encode.filenames import FileNames
from compositor.errors import INPUT_ERRORS, CompositorError, LimitExceeded
from compositor.messages.findings import briefly
from compositor.messages.problems import PROBLEM_SUFFIX, Problem
from compositor.messages.queries import Encoding, NamedVariant, Size, View, size_name
from compositor.render import Engine
from compositor.scene.document import Scene
from compositor.service.rendition import Rendition
from compositor.settings import Settings
from compositor.templates.template import Template, sizes_in
from compositor.util.bands import CORES
from compositor.util.cache import ByteCache
from compositor.util.disk import sized_name
from compositor.util.overlap import overlapped
from compositor.util.watch import checkpoint

_THREADS = max(2, CORES)  # One picture is encoded while the next is drawn.
_Member = tuple[str, bytes, str]
"""A file's name, its content and its comment, which holds its findings."""


class _Picture(NamedTuple):
    name: str
    variant: NamedVariant
    size: Size | None


def zip_variants(
    engine: Engine,
    settings: Settings,
    scene: Scene,
    files: Resolver,
    variants: Sequence[NamedVariant],
    view: View | None,
    encoding: Encoding,
    profile: bytes | None,
) -> Iterator[bytes]:
    """Raises now for whatever shows without drawing, and if the first picture fails.

    Once the zip has begun, a picture that fails is replaced by its problem document.
    """
    file_names, pictures = FileNames(encoding.format, "variant"), list[_Picture]()
    shared, parts = (
        (view or View()).model_copy(update={"findings": True}),
        ByteCache(settings.frame_cache_bytes),
    )
    template = Template(scene, settings)

    def rendition(picture: _Picture) -> Rendition:
        data = picture.variant.data_over(shared.data)
        instance = template.instance(picture.size, data, picture.variant.overrides)
        return Rendition(
            engine, settings, instance, files, shared.model_copy(update={"size": picture.size}), parts
        )

    for number, variant in enumerate(variants, 1):
        try:
            name = file_names.take(variant.name or f"{number:05}", number)
            for size in (sizes := sizes_in(scene, [variant.size or shared.size])):
                checkpoint()
                pictures.append(_Picture(sized_name(name, size_name(size), len(sizes)), variant, size))
                if len(pictures) > (limit := settings.max_variants):
                    raise LimitExceeded(
                        f"there are more than {limit:,} pictures (max_variants)", field="variants"
                    )
                rendition(pictures[-1]).check(encoding.format, profile)
        except CompositorError as error:
            error.cause += f" (variant {number})"
            raise

    def member(picture: _Picture) -> _Member:
        output = rendition(picture).output(encoding.format, encoding.quality, profile)
        return picture.name, b"".join(output.parts()), briefly(output.findings) if output.findings else ""

    def member_or_problem(picture: _Picture) -> _Member:
        try:
            return member(picture)
        except INPUT_ERRORS as error:
            return (
                picture.name + PROBLEM_SUFFIX,
                Problem.of(error).model_dump_json(exclude_none=True).encode(),
                "",
            )

    # An abandoned stream is closed on the server's event loop, which must not wait.
    others = overlapped(member_or_problem, pictures[1:], _THREADS, wait=False)
    return _zipped(chain(list(map(member, pictures[:1])), others))


def _zipped(members: Iterable[_Member]) -> Iterator[bytes]:
    window = _Window()
    with zipfile.ZipFile(window, "w") as archive:
        for name, data, comment in members:
            entry = zipfile.ZipInfo(name)
            entry.external_attr, entry.comment = 0o100644 << 16, comment.encode()
            archive.writestr(entry, data)
            yield window.drain()
    yield window.drain()


class _Window(io.BytesIO):
    """The part of a stream that is not sent yet.

    zipfile can go back in it to put a member's size in its header, which readers that also stream need.
    """

    _sent = 0

    def drain(self) -> bytes:
        data = self.getvalue()
        self._sent += len(data)
        super().seek(0)
        self.truncate()
        return data

    def tell(self) -> int:
        return self._sent + super().tell()

    def seek(self, position: int, whence: int = io.SEEK_SET, /) -> int:
        assert whence == io.SEEK_SET
        return self._sent + super().seek(position - self._sent)
