"""Tells a layered file by its content, and turns it into a scene or refuses it."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from compositor.assets.local import read_file
from compositor.errors import TooLarge, Unsupported, UnsupportedFeatures, UnsupportedFile
from compositor.settings import Settings, load_settings

PSD, ZIP = b"8BPS", b"PK\3\4"


class Imported(NamedTuple):
    scene: dict[str, Any]
    """Its files are bytes."""
    unsupported: list[Unsupported]
    """What layers use that the scene does not draw. Hidden ones count, since they can be shown later."""


def is_layered(start: bytes) -> bool:
    return start.startswith((PSD, ZIP))


def read_layered(file: str | os.PathLike[str] | bytes, *, approximate: bool = False) -> Imported:
    """A PSD, PSB, OpenRaster file or scene zip as a scene.

    Raises `UnsupportedFeatures` if the scene would not look as the file does, unless `approximate` is set.
    """
    settings = load_settings()
    data = file if isinstance(file, bytes) else read_file(Path(file), settings.max_request_bytes)
    return import_file(data, settings, approximate)


def import_file(data: bytes, settings: Settings, approximate: bool = False) -> Imported:
    # These load the codecs and psd-tools, which a scene in JSON does without.
    from compositor.assets.formats import reading
    from compositor.layered.draft import Draft

    if len(data) > (limit := settings.max_request_bytes):
        raise TooLarge(f"the file is larger than {limit:,} bytes (max_request_bytes)")
    draft = Draft(settings)
    if data.startswith(PSD):
        from compositor.layered.psd import read_psd

        with reading("PSD"):
            scene = read_psd(data, draft)
    elif data.startswith(ZIP):
        from compositor.layered import archive, bundle, openraster

        with reading("zip"):
            files = archive.Archive(data, settings)
            read = openraster.read_openraster if openraster.STACK in files.names else bundle.read_bundle
            scene = read(files, draft)
    else:
        raise UnsupportedFile("the file is not a PSD, PSB, OpenRaster file or scene zip")
    if not approximate and (shown := [each for each, shows in draft.unsupported.items() if shows]):
        raise UnsupportedFeatures.of(shown)
    return Imported(scene, list(draft.unsupported))
