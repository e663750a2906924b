"""Many variants of a stored scene, as a zip that is sent while it is drawn."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from compositor.assets.source import Resolver
from compositor.encode.filenames import FileNames
from compositor.errors import INPUT_ERRORS, CompositorError
from compositor.messages.problems import PROBLEM_SUFFIX, Problem
from compositor.messages.queries import Encoding, NamedVariant, View
from compositor.render import Engine
from compositor.scene.document import Scene
from compositor.scene.edits import apply_overrides
from compositor.service.rendition import Rendition
from compositor.settings import Settings
from compositor.util.bands import CORES
from compositor.util.cache import ByteCache
from compositor.util.overlap import overlapped
from compositor.util.watch import checkpoint

_THREADS = max(2, CORES)  # One picture is encoded while the next is drawn.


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
    file_names, names = FileNames(encoding.format, "variant"), []
    shared, template = view or View(), ByteCache(settings.frame_cache_bytes)
    views = [shared.model_copy(update={"size": each.size or shared.size}) for each in variants]

    def rendition(at: int) -> Rendition:
        return Rendition(
            engine,
            settings,
            apply_overrides(scene, variants[at].overrides, settings),
            files,
            views[at],
            template,
        )

    for at, variant in enumerate(variants):
        checkpoint()
        try:
            names.append(file_names.take(variant.name or f"{at + 1:05}", at + 1))
            rendition(at).check(encoding.format, profile)
        except CompositorError as error:
            error.cause += f" (variant {at + 1})"
            raise

    def member(at: int) -> tuple[str, bytes]:
        return names[at], b"".join(rendition(at).output(encoding.format, encoding.quality, profile).parts())

    def member_or_problem(at: int) -> tuple[str, bytes]:
        try:
            return member(at)
        except INPUT_ERRORS as error:
            return names[at] + PROBLEM_SUFFIX, Problem.of(error).model_dump_json(exclude_none=True).encode()

    # An abandoned stream is closed on the server's event loop, which must not wait.
    others = overlapped(member_or_problem, range(1, len(names)), _THREADS, wait=False)
    return _zipped(chain([member(0)] if names else [], others))


def _zipped(members: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    window = _Window()
    with zipfile.ZipFile(window, "w") as archive:
        for name, data in members:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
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
