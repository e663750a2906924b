"""The file inside a smart object, as an image."""

from typing import cast

from compositor.assets.formats import open_image, reading
from compositor.assets.orientation import turned_size
from compositor.assets.source import Source
from compositor.encode.png import encode_png
from compositor.errors import DamagedFile, InvalidInput, LimitExceeded, UnsupportedFile
from compositor.layered.psd.document import Document, Original
from compositor.scene.parse import parse_scene


def original_of(document: Document, file_id: str) -> Original | str:
    """Or else what keeps it from being shown."""
    if file_id not in document.originals:
        data = document.embedded.get(file_id, b"")
        read = _of_document if data.startswith(b"8BPS") else _of_image
        document.originals[file_id] = read(document, data)
    return document.originals[file_id]


def _of_image(document: Document, data: bytes) -> Original | str:
    try:
        reader = open_image(data, document.draft.settings)
        if reader.vector:  # Only drawing it tells whether it has something that is not drawn.
            with reading(reader.name):
                reader.colors((1, 1))
    except (DamagedFile, LimitExceeded):
        raise
    except (UnsupportedFile, InvalidInput):
        return "is linked or is not an image"
    document.draft.spend(reader.size[0] * reader.size[1])
    return Original(data, turned_size(reader.size, reader.orientation))


def _of_document(outer: Document, data: bytes) -> Original | str:
    """Saved without "Maximize Compatibility", it has no merged picture, and its layers are drawn."""
    inner = Document(data, draft := outer.draft.inner(len(data)), outer.scene_of)
    if inner.psd.has_preview() or not len(inner.psd):
        return Original(encode_png(inner.merged()), inner.psd.size)
    from compositor.render import Engine  # Only these files need it.

    scene = outer.scene_of(inner)
    if missing := next((each for each, shows in draft.unsupported.items() if shows), None):
        return f"has something that is not drawn ({missing.feature})"
    draft.spend(inner.canvas.area)
    # On the CPU, so that reading a file opens no second GPU device.
    engine = Engine(draft.settings.model_copy(update={"backend": "CPU"}))
    frame = engine.render(parse_scene(scene, draft.settings), lambda file: Source.of(cast(bytes, file)))
    return Original(encode_png(frame.array), inner.psd.size)
