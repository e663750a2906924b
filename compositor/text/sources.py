"""Where the fonts of one text come from: the files that it names, those that it keeps, and installed ones."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import chain
from typing import NamedTuple, TypeVar

import uharfbuzz as hb

from compositor.assets.local import LocalFiles
from compositor.assets.source import Resolver, Source
from compositor.errors import CompositorError, InvalidInput
from compositor.scene.content import Family, Fonts, KeptFont
from compositor.scene.document import Layer
from compositor.scene.values import FileLike
from compositor.settings import Settings
from compositor.text.fallback import Fallback, FontFile, no_font_has
from compositor.text.font import BOLD, REGULAR, Face
from compositor.text.fonts.faces import has_cluster, nearest
from compositor.text.fonts.files import faces_beside, open_face
from compositor.text.fonts.installed import InstalledFace, family_named, installed_fonts
from compositor.text.styles import FontId, Style
from compositor.util.cache import ByteCache

T = TypeVar("T")

_installed_files = cache(LocalFiles)


class Need(NamedTuple):
    """What an installed font is chosen for. With no family, it is for characters that the others lack."""

    family: str | None
    weight: float | None
    italic: bool
    lang: str | None


class FontSources:
    def __init__(self, settings: Settings, cache: ByteCache, resolve: Resolver, layer: Layer) -> None:
        self._settings, self._cache, self._resolve = settings, cache, resolve
        self._kept: dict[Need, list[KeptFont]] = {}
        for kept in layer.kept_fonts or ():
            self._kept.setdefault(Need(kept.family, kept.weight, kept.italic, kept.lang), []).append(kept)
        self.files: dict[str, Source] = {}
        self.found: dict[Need, list[FontId]] = {}
        """The faces that the layer does not name as files, in the order in which they are tried."""
        self.names_families = False

    def listed(self, fonts: Fonts | None) -> tuple[FontId, ...]:
        """A family has no file until `with_families`, since markup may yet change the style."""
        return tuple(map(self._named, fonts if isinstance(fonts, list) else [] if fonts is None else [fonts]))

    def with_families(self, style: Style) -> Style:
        def face(font: FontId) -> FontId:
            need = Need(font.family, style.weight, style.italic, None)
            if need not in self.found:
                self.found[need] = self._kept_for(need)[:1] or [_as_font(partial(self._of_family, need))]
            return self.found[need][0]

        return style._replace(fonts=tuple(font if font.file else face(font) for font in style.fonts))

    def with_stand_ins(self, style: Style, clusters: Iterable[str]) -> Style:
        """With faces for those of the clusters that its fonts lack."""
        fonts = self.fallback(style)
        if not (lacking := list(filter(fonts.lacks, clusters))):
            return style
        need = Need(None, fonts.weight, fonts.italic, style.lang)
        used = set(self.found.get(need, ()))
        ready = dict.fromkeys([*self._kept_for(need), *self.found.get(need, ())])
        shaper = cache(lambda font: hb.Font(self._file(font).faces[0].shaper))

        def font_for(cluster: str) -> FontId | None:
            tried = chain(ready, self._stand_ins(cluster, need))
            return next((font for font in tried if has_cluster(shaper(font), cluster)), None)

        # Letters choose first, so that punctuation comes from the font of the words around it.
        for cluster in sorted(lacking, key=lambda each: (not each[0].isalpha(), each)):
            if not (font := font_for(cluster)):
                raise no_font_has(cluster, lambda each: fonts.lacks(each) and not font_for(each))
            ready[font] = None
            used.add(font)
        self.found[need] = [font for font in ready if font in used]
        return style._replace(stand_ins=tuple(self.found[need]))

    def fallback(self, style: Style) -> Fallback:
        asked = style.weight, style.italic, style.lang, style.variations

        def fall_back() -> Fallback:
            listed, stand_ins = (list(map(self._file, fonts)) for fonts in (style.fonts, style.stand_ins))
            return Fallback(listed, stand_ins, *asked)

        return self._cache.get(("fallback", style.fonts, style.stand_ins, asked), fall_back)

    def _named(self, font: FileLike | Family) -> FontId:
        if isinstance(font, Family):
            self.names_families = True
            return FontId("", family=font.family)
        return FontId(self._noted(_as_font(partial(self._resolve, font))))

    def _noted(self, source: Source) -> str:
        self.files[source.id] = source
        return source.id

    def _kept_for(self, need: Need) -> list[FontId]:
        return list(map(self._of_kept, self._kept.get(need, ())))

    def _of_kept(self, kept: KeptFont) -> FontId:
        return self._named(kept.file)._replace(face=kept.face, family=kept.family)

    def _of_installed(self, face: InstalledFace, family: str | None = None) -> FontId:
        read = partial(_installed_files(self._settings.max_upload_bytes), face.file.path)
        return FontId(self._noted(_as_font(read)), face.about.place, family)

    def _of_family(self, need: Need) -> FontId:
        assert need.family is not None
        name, weight, italic = need.family, need.weight or REGULAR, need.italic
        faces = family_named(name, self._settings)
        if len(faces) == 1 and (weight >= BOLD > faces[0].weights[1] or italic > faces[0].italic):
            # One face was named, and has to be bolder or slanted.
            (one,) = faces
            others = family_named(one.about.family, self._settings) or faces
            faces = nearest(others, max(weight, one.weights[0]), italic or one.italic, one.width)
        if faces:
            return self._of_installed(nearest(faces, weight, italic)[0], name)
        if kept := next(self._nearest_kept(need), None):
            return kept
        near = " or ".join(map(repr, installed_fonts(self._settings).near_names(name)))
        cause = f"the font {name!r} is not installed: install it, put it in font_dirs, or give it as a file"
        raise InvalidInput(f"{cause}; did you mean {near}?" if near else cause)

    def _stand_ins(self, cluster: str, need: Need) -> Iterator[FontId]:
        installed = installed_fonts(self._settings)
        if face := installed.having(cluster, need.weight or REGULAR, need.italic, need.lang):
            yield self._of_installed(face)
        yield from self._nearest_kept(need)

    def _nearest_kept(self, need: Need) -> Iterator[FontId]:
        """On a machine that lacks the font, one that is kept for another style serves."""

        def distance(other: Need) -> tuple[bool, bool, float]:
            heavier = (other.weight or REGULAR) - (need.weight or REGULAR)
            return other.lang != need.lang, other.italic != need.italic, abs(heavier)

        for other in sorted((each for each in self._kept if each.family == need.family), key=distance):
            yield from self._kept_for(other)

    def _file(self, font: FontId) -> FontFile:
        file = self._cache.get(("faces", font.file), partial(self._open, self.files[font.file]))
        if font.face is None:
            return file
        if font.face >= len(file.faces):
            raise InvalidInput(f"the file has no face {font.face}", field="kept_fonts")
        face = file.faces[font.face]
        return FontFile([face.called(font.family) if font.family else face], file.nbytes)

    def _open(self, source: Source) -> FontFile:
        faces = faces_beside(_as_font(lambda: open_face(source.read(), self._settings)))
        return FontFile(
            [Face.of(f"{source.id}#{at}", face) for at, face in enumerate(faces)], len(faces[0].blob)
        )


def _as_font(find: Callable[[], T]) -> T:
    try:
        return find()
    except CompositorError as error:
        error.field = "font"
        raise
