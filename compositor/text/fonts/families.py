"""The families to choose from."""

from itertools import chain

from compositor.settings import Settings
from compositor.text.fonts.index import describe_fonts
from compositor.text.fonts.installed import installed_fonts


def family_names(settings: Settings) -> list[str]:
    """The built-in one first. A file that is too large for a scene to keep is left out."""
    files = installed_fonts(settings).files
    described = zip(files, describe_fonts(files, settings), strict=True)
    faces = chain.from_iterable(faces for file, faces in described if file.size <= settings.max_upload_bytes)
    return ["Inter", *sorted({face.family for face in faces} - {"Inter", ""}, key=str.casefold)]
