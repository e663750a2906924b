"""Many variants of a stored scene, as a zip that is sent while it is drawn."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple
from zipfile import ZipInfo

from compositor.assets.source import Resolver
from compositor.encode.filenames import FileNames
from compositor.encode.zips import member, zipped
from compositor.errors import INPUT_ERRORS, CompositorError, InvalidInput, LimitExceeded, NotFound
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
_Member = tuple[ZipInfo, bytes]


class _Picture(NamedTuple):
    name: str
    variant: NamedVariant
    number: int
    size: Size | None = None
    error: CompositorError | None = None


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
    """A picture that fails is replaced by its problem document. If all do, the first one's error is raised now."""
    file_names, pictures = FileNames(encoding.format, "variant"), list[_Picture]()
    shared, parts = (
        (view or View()).model_copy(update={"findings": True}),
        ByteCache(settings.frame_cache_bytes),
    )
    template = Template(scene, settings)

    for number, variant in enumerate(variants, 1):
        checkpoint()
        try:
            name = file_names.take(variant.name or f"{number:05}", number)
        except InvalidInput as error:
            pictures.append(_Picture(f"variant {number}", variant, number, error=error))
            continue
        for size in (sizes := sizes_in(scene, [variant.size or shared.size])):
            pictures.append(_Picture(sized_name(name, size_name(size), len(sizes)), variant, number, size))
        if len(pictures) > (limit := settings.max_variants):
            raise LimitExceeded(f"there are more than {limit:,} pictures (max_variants)", field="variants")

    def draw(picture: _Picture) -> _Member:
        name, variant, number, size, failure = picture
        try:
            if failure:
                raise failure
            instance = template.instance(size, variant.data_over(shared.data), variant.overrides)
            rendition = Rendition(
                engine, settings, instance, files, shared.model_copy(update={"size": size}), parts
            )
            output = rendition.output(encoding.format, encoding.quality, profile)
            return member(name, briefly(output.findings) if output.findings else ""), b"".join(output.parts())
        except (*INPUT_ERRORS, NotFound) as error:
            error.cause += f" (variant {number})"
            return member(name + PROBLEM_SUFFIX), Problem.of(error).as_json().encode()

    first = list[_Member]()
    for entry, data in map(draw, pictures):
        first.append((entry, data))
        if not entry.filename.endswith(PROBLEM_SUFFIX):
            break
        if len(first) == len(pictures):
            raise Problem.model_validate(json.loads(first[0][1])).to_error()
        checkpoint()
    # An abandoned stream is closed on the server's event loop, which must not wait.
    return zipped(chain(first, overlapped(draw, pictures[len(first) :], _THREADS, wait=False)))
