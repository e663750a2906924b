"""Lists the font files of this machine. What each holds is read once, and then kept in the user's cache folder."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs
import uharfbuzz as hb
from pydantic import TypeAdapter, ValidationError

from compositor.errors import CompositorError, Unavailable
from compositor.settings import Settings
from compositor.text.fonts.faces import Description, describe, family_of
from compositor.text.fonts.files import faces_beside, open_face
from compositor.util.disk import write_whole

_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2")
_INDEX = "fonts-1.json"  # The number goes up when a description changes.
_MOST_CHARACTERS_A_GLYPH = 16


class FontPath(NamedTuple):
    path: Path
    size: int
    changed: int
    in_font_dirs: bool

    @property
    def key(self) -> str:
        return ascii((os.fspath(self.path), self.size, self.changed))


def system_folders() -> list[Path]:
    user = Path(platformdirs.user_fonts_dir())
    if sys.platform == "win32":
        return [user, Path(os.environ["SYSTEMROOT"], "Fonts")]
    if sys.platform == "darwin":
        return [user, Path("/Library/Fonts"), Path("/System/Library/Fonts")]
    shared = [*platformdirs.site_data_dir(multipath=True).split(os.pathsep), "/usr/local/share", "/usr/share"]
    return [user, Path(os.path.expanduser("~/.fonts")), *(Path(folder, "fonts") for folder in shared)]  # noqa: PTH111 (it allows a user with no home)


def list_fonts(font_dirs: Sequence[Path]) -> list[FontPath]:
    """In an order that depends on their names alone. It opens none."""
    for folder in font_dirs:
        if not folder.is_dir():
            raise Unavailable(f"setting font_dirs (COMPOSITOR_FONT_DIRS): there is no folder {str(folder)!r}")
    found = []
    for folder in filter(Path.is_absolute, dict.fromkeys([*font_dirs, *system_folders()])):
        for path in sorted(_files_in(folder)):
            with suppress(OSError):
                status = os.stat(path)  # noqa: PTH116 (sorting strings is quicker)
                changed = max(status.st_mtime_ns, status.st_ctime_ns)
                found.append(FontPath(Path(path), status.st_size, changed, folder in font_dirs))
    return found


def describe_fonts(files: Sequence[FontPath], settings: Settings) -> list[list[Description]]:
    """The faces of each file. One that cannot be drawn has none."""
    index = platformdirs.user_cache_path("compositor", appauthor=False) / _INDEX
    entries, known = TypeAdapter(dict[str, list[Description]]), {}
    with suppress(OSError, ValidationError):
        known = entries.validate_json(index.read_bytes())
    now = {file.key: known[file.key] if file.key in known else _read(file, settings) for file in files}
    if not now.keys() <= known.keys():
        with suppress(OSError):
            index.parent.mkdir(0o700, parents=True, exist_ok=True)
            write_whole(index, [entries.dump_json(now)])
    return [now[file.key] for file in files]


def open_installed(file: FontPath, settings: Settings) -> hb.Face:
    """A system's own collections may be larger than any upload."""
    roomy = settings.model_copy(update={"max_upload_bytes": max(settings.max_upload_bytes, 8 * file.size)})
    return open_face(file.path.read_bytes(), roomy)


def _files_in(top: Path) -> Iterator[str]:
    seen = set()
    for folder, inner, names in os.walk(top, followlinks=True):
        inner.sort()
        if (real := os.path.realpath(folder)) in seen:
            inner.clear()
        else:
            seen.add(real)
            yield from (folder + os.sep + name for name in names if name.lower().endswith(_SUFFIXES))


def _read(file: FontPath, settings: Settings) -> list[Description]:
    try:
        return list(map(describe, filter(_is_for_text, faces_beside(open_installed(file, settings)))))
    except (OSError, ValueError, CompositorError):
        return []


def _is_for_text(face: hb.Face) -> bool:
    """macOS hides its own fonts behind a dot. A font of last resort has one box for a whole block."""
    is_hidden = family_of(face).startswith(".")
    return not is_hidden and len(face.unicodes) <= _MOST_CHARACTERS_A_GLYPH * face.glyph_count
