"""The findings that need pixels: how much of a text is covered, and its contrast with what is under its letters.

The scene is drawn with the letters and without, and its labels say which pixels are theirs. It is magnified first, so
that even small letters have pixels that they cover in full.
"""

from collections.abc import Callable, Iterator
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from compositor.errors import LimitExceeded
from compositor.messages.findings import Finding
from compositor.messages.queries import LabelQuery, View
from compositor.render.checking.layout import Inspector
from compositor.render.in_view import SceneInView
from compositor.render.layout.geometry import Flags, Floats
from compositor.render.layout.tree import ROOT
from compositor.render.picking.labelling import Labelling
from compositor.scene.data import FindingKind
from compositor.scene.document import DEFAULTS, Layer, Scene
from compositor.scene.tree import with_children
from compositor.scene.values import parse_color
from compositor.util.pixels import Pixels
from compositor.util.runs import pixels_in, touch

_EM_PIXELS, _MOST_SCALE, _MOST_PIXELS, _FULL = 40, 4, 16_000_000, 0.99
# The share that may be covered. A title is put behind a subject on purpose, and a QR code can lose a part.
_MOST_COVERED, _MOST_BEHIND_A_SUBJECT, _MOST_OF_A_CODE = 0.02, 1 / 3, 0.1
# WCAG 2's level AA, and what it calls large text: 18 points, or 14 in bold.
_LEAST_RATIO, _LEAST_RATIO_IF_LARGE, _LARGE, _LARGE_IF_BOLD = 4.5, 3, 24, 18.66
# A ratio counts where this share of the letters has no better. A smaller part must at least stay legible.
_MOST_PERCENT, _PART_PERCENT, _LEAST_IN_A_PART = 50, 5, 2
# A shadow reaches about so much of its colour beside the letters.
_BESIDE_A_LETTER = 0.5
_CLEAR = "transparent"


class PixelChecks:
    def __init__(
        self,
        in_view: SceneInView,
        draw: Callable[[Scene, View], Pixels],
        label: Callable[[Scene, LabelQuery], Labelling],
    ) -> None:
        self._in_view, self._draw, self._label = in_view, draw, label
        self._inspector, self._tree, texts = Inspector(in_view), in_view.boxes.tree, in_view.boxes.texts
        self._texts = {
            self._tree.layers[at].name: at
            for at, text in texts.items()
            if any(text.letters)
            and (self._inspector.counts(at, "covered") or self._inspector.counts(at, "contrast"))
        }
        self._around = {
            self._tree.layers[each].id for at in self._texts.values() for each in self._tree.groups_of(at)
        }

    def findings(self) -> list[Finding]:
        if not self._texts:
            return []
        texts, (width, height) = self._in_view.boxes.texts, self._in_view.boxes.size
        least = min(
            (self._inspector.font_size(at) for at in self._texts.values() if texts[at].lines), default=20
        )
        most = min(_MOST_SCALE, max(sqrt(_MOST_PIXELS / (width * height)), 1))
        scale = min(max(_EM_PIXELS / max(least, 1), 1), most)
        try:
            found = list(self._at_scale(scale))
        except LimitExceeded:  # The scene itself is within its limits.
            found = list(self._at_scale(1))
        return [self._inspector.finding(*each) for each in found if self._inspector.counts(*each[:2])]

    def _at_scale(self, scale: float) -> Iterator[tuple[int, FindingKind, str]]:
        letters = self._label(self._changed(self._letters_alone), LabelQuery(scale=scale, threshold=_FULL))
        owners = self._label(self._changed(self._opaque), LabelQuery(scale=scale))
        picture, under = (
            self._draw(each, View(scale=scale))
            for each in (self._tree.scene, self._changed(self._unlettered))
        )
        cores = letters.whole.within(*letters.size)
        owned = {
            owners.tree.layers[each.at].id: owners.visible.of(n) for n, each in enumerate(owners.subjects)
        }
        for n, subject in enumerate(letters.subjects):
            at = self._texts[name := letters.tree.layers[subject.at].name]
            xs, ys = pixels_in(cores.of(n))
            if not len(xs):
                continue
            shows = touch(owned[name], xs, ys)
            if (covered := 1 - shows.mean()) > self._most_covered(at):
                yield at, "covered", f"other layers hide {covered:.0%} of it"
            # What will lie behind a clear picture is not known.
            judged = shows & (under[ys, xs, 3] == 255) & ~self._are_emoji(at, xs / scale, ys / scale)
            if judged.any() and not (layer := self._tree.layers[at]).styles:
                ratio = _contrast(layer, picture[ys[judged], xs[judged]], under[ys[judged], xs[judged]])
                if ratio < (least := self._least_ratio(at)):
                    words = f"{int(ratio * 10) / 10:g}:1 against what is under it"
                    yield at, "contrast", f"it has {words}, and needs {least:g}:1"

    def _changed(self, changes: Callable[[Layer], dict[str, Any]]) -> Scene:
        """With the same layout."""

        def visit(layer: Layer) -> Layer:
            inner = {"layers": list(map(visit, layer.layers))} if layer.layers else {}
            return layer.model_copy(update=own) if (own := changes(layer) | inner) else layer

        return with_children(self._tree.scene, [], list(map(visit, self._tree.scene.layers)))

    def _opaque(self, layer: Layer) -> dict[str, Any]:
        """Faint letters own their pixels too. What is clipped to them is their paint, and no cover."""
        if layer.id in self._texts:
            return _in_color(layer, "black") | {"label": "text", "opacity": 1, "fill_opacity": 1}
        changes: dict[str, Any] = {"label": None} if layer.label else {}
        if layer.id in self._around:
            changes |= {"opacity": 1, "fill_opacity": 1}
        return changes | ({"opacity": 0} if layer.clipped_to in self._texts else {})

    def _letters_alone(self, layer: Layer) -> dict[str, Any]:
        if layer.id not in self._texts:
            return self._opaque(layer) | ({"outline": None} if layer.outline else {})
        bare = {"outline": None, "styles": None, "background": layer.background and _CLEAR}
        return self._opaque(layer) | _in_color(layer, "black", background=None) | bare

    def _unlettered(self, layer: Layer) -> dict[str, Any]:
        return _in_color(layer, _CLEAR) if layer.id in self._texts else {}

    def _most_covered(self, at: int) -> float:
        tree = self._tree
        if tree.layers[at].qr:
            return _MOST_OF_A_CODE
        has_subject = any(map(self._in_view.content.varies_in, (ROOT, *tree.groups_of(at))))
        is_set_back = tree.layers[at].depth_range[1] > DEFAULTS["depth"]
        return _MOST_BEHIND_A_SUBJECT if has_subject or is_set_back else _MOST_COVERED

    def _least_ratio(self, at: int) -> float:
        layer = self._tree.layers[at]
        large = _LARGE_IF_BOLD if (layer.weight or 400) >= 700 else _LARGE
        return _LEAST_RATIO_IF_LARGE if layer.qr or self._inspector.font_size(at) >= large else _LEAST_RATIO

    def _are_emoji(self, at: int, xs: Floats, ys: Floats) -> Flags:
        found, text = np.zeros(len(xs), bool), self._in_view.boxes.texts[at]
        for run in (run for fill in text.fills((1, 1)) for run in fill.runs if run.font.colored):
            for glyph in run.glyphs:
                left, top, right, bottom = self._inspector.on_canvas(at, glyph[3:])
                found |= (xs >= left - 1) & (xs <= right) & (ys >= top - 1) & (ys <= bottom)
        return found


def _in_color(layer: Layer, color: str, **of_spans: object) -> dict[str, Any]:
    if not isinstance(layer.text, list):
        return {"color": color}
    plain = {"color": None, **of_spans}
    return {
        "color": color,
        "text": [each if isinstance(each, str) else each.model_copy(update=plain) for each in layer.text],
    }


def _contrast(layer: Layer, letters: Pixels, under: Pixels) -> float:
    """WCAG's ratio. As there, an outline or a shadow may supply it."""
    front, back = letters[:, :3] / 255, under[:, :3] / 255
    halos = [(each.color, _BESIDE_A_LETTER) for each in layer.own_shadows]
    ratios = _ratio(front, back)
    for css, strength in halos + ([(layer.outline.color, 1)] if layer.outline else []):
        *rgb, alpha = parse_color(css)
        halo = back + (rgb - back) * (alpha * strength * layer.opacity)
        ratios = np.maximum(ratios, np.maximum(_ratio(front, halo), _ratio(halo, back) * (strength == 1)))
    part, most = np.percentile(ratios, (_PART_PERCENT, _MOST_PERCENT))
    return float(part if part < _LEAST_IN_A_PART else most)


def _ratio(one: Floats, other: Floats) -> NDArray[np.float64]:
    first, second = (_luminance(each) + 0.05 for each in (one, other))
    return np.asarray(np.maximum(first / second, second / first))


def _luminance(srgb: Floats) -> Floats:
    linear = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    return np.asarray(linear @ (0.2126, 0.7152, 0.0722))
