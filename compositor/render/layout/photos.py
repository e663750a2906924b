"""What a layer asks of an ordinary photo: its subject cut out, where that subject is, and its depth."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from compositor.assets.cutouts.subject import Subject, Verdict, cleaned, subject_of, verdict_on
from compositor.assets.derived import Derived, Size
from compositor.assets.source import Source
from compositor.errors import InvalidInput, blaming
from compositor.render.layout.files import SceneFiles
from compositor.render.layout.masks import mask_pixels
from compositor.scene.content import Cutout, EstimateKind
from compositor.scene.depth import SUBJECT_DEPTHS, DepthMap
from compositor.scene.document import Layer
from compositor.util.pixels import Pixels

MODEL_WORK = 400_000_000
"""Of one run, as `max_work` counts."""


def runs_for(photos: Iterable["Photo"]) -> set[tuple[EstimateKind, str]]:
    """The estimates that they do not keep. Cached ones count, so that a scene is always refused or never."""
    return {(kind, photo.source.id) for photo in photos for kind in photo.needs if not photo.kept(kind)}


class Photo:
    """The image of a layer that `reads_photo`. Nothing runs before it is needed.

    It has no `cached_property`: in Python 3.11, all threads would wait at one while a model runs.
    """

    def __init__(self, layer: Layer, files: SceneFiles) -> None:
        assert layer.image is not None
        self._layer, self._files, self._library = layer, files, files.library
        self.source, info = files.image(layer.image, layer, "image")
        self._size, self._estimates = (info.width, info.height), dict[EstimateKind, Source]()

    @property
    def needs(self) -> dict[EstimateKind, str]:
        """The estimates that it is drawn with, each with a field that asks for it."""
        layer, needs = self._layer, dict[EstimateKind, str]()
        asking = {"cutout": layer.cutout, "depth": layer.depth == "subject", "focus": layer.follows_subject}
        with blaming(layer.id, "image"):
            field = next(filter(asking.get, asking), None)
            if field and not (layer.key or self._own_matte or self._library.is_cut_out(self.source)):
                needs["matte"] = field
            if layer.depth == "auto" and not self._library.has_depth(self.source):
                needs["depth"] = "depth"
            for field in {*needs.values()} - {"focus"}:
                if self._library.timing(self.source):
                    raise InvalidInput(
                        "a model reads only stills, and this file is animated", layer.id, field
                    )
        return needs

    def kept(self, kind: EstimateKind) -> Source | None:
        """One that was made from another file does not count, as when an override replaces the image."""
        find = partial(self._files.image, layer=self._layer, field="kept_estimates")
        for each in self._layer.kept_estimates or ():
            if each.kind == kind and find(each.of).source.id == self.source.id:
                return find(each.file).source
        return None

    def estimate(self, kind: EstimateKind) -> Source:
        if kind not in self._estimates:
            with blaming(self._layer.id, self.needs[kind]):
                self._estimates[kind] = self.kept(kind) or self._library.estimate(kind, self.source)
        return self._estimates[kind]

    def cut_out(self, image: Source, field: str) -> Source:
        """`image` is its own, once keyed. If that is cut out already, it stays as it is."""
        if not (matte := self._matte):
            return image
        if not self._verdict.is_clear:
            cause = "the photo has no clear subject; crop its file to one, or give cutout a matte"
            raise InvalidInput(cause, self._layer.id, field)
        values, is_own, library = self._values(matte), bool(self._own_matte), self._library

        def paint(origin: Source, size: Size) -> Pixels:
            from compositor.assets.cutouts.matting import matted

            # A user's soft matte of the full size is finished work.
            is_exact = is_own and values.shape[::-1] == size and bool(((values > 0) & (values < 255)).any())
            return matted(library.pixels(origin, size), values, is_exact)

        label = f"cutout={matte.id},{is_own}"
        return Derived(image, label, self._size, paint, doubt=self._verdict.doubt).source

    def subject(self, image: Source) -> Subject | None:
        def find() -> Subject | None:
            if matte := self._matte:
                return subject_of(self._values(matte), self._size) if self._verdict.is_clear else None
            return subject_of(self._library.pixels(image, self._size)[..., 3], self._size)

        key = "subject", (self._matte or image).id, bool(self._own_matte)
        with blaming(self._layer.id, "focus"):
            return self._library.cache_for(image).get(key, find)

    def depth(self, image: Source) -> DepthMap:
        """For the forms of `depth` that are words."""
        library, size = self._library, self._size
        if self._layer.depth == "subject":
            cut = self.cut_out(image, "depth")
            matte = Derived(
                cut, "alpha", size, lambda cut, _: library.pixels(cut, size)[..., 3:], is_map=True
            )
            near, far = SUBJECT_DEPTHS
            return DepthMap.model_construct(map=matte.source, white="near", near=near, far=far)
        if "depth" in self.needs:
            estimate = self.estimate("depth")
            label, paint = (
                f"depth={estimate.id}",
                lambda photo, _: library.enlarged(library.samples(estimate), photo),
            )
            return DepthMap.model_construct(
                map=Derived(self.source, label, size, paint, is_map=True).source, white="far"
            )
        with blaming(self._layer.id, "depth"):
            if not library.has_depth(self.source):
                library.depth(self.source)  # It says which files have one.
        return DepthMap.model_construct(map=self._layer.image)

    @property
    def _own_matte(self) -> Source | None:
        if not isinstance(given := self._layer.cutout, Cutout):
            return None
        matte = self._files.image(given.matte, self._layer, "cutout.matte").source
        with blaming(self._layer.id, "cutout.matte"):
            if self._library.timing(matte):
                raise InvalidInput("it must be a still; an animated one can be a mask")
        return matte

    @property
    def _matte(self) -> Source | None:
        return self.estimate("matte") if "matte" in self.needs else self._own_matte

    @property
    def _verdict(self) -> Verdict:
        if self._own_matte or not (matte := self._matte):
            return Verdict(True)
        return self._library.cache_for(matte).get(
            ("verdict", matte.id), lambda: verdict_on(self._greys(matte))
        )

    def _values(self, matte: Source) -> Pixels:
        key, make = ("matte", matte.id, bool(self._own_matte)), partial(self._greys, matte)
        return self._library.cache_for(matte).get(key, make if self._own_matte else lambda: cleaned(make()))

    def _greys(self, matte: Source) -> Pixels:
        """As a mask is read."""
        with blaming(self._layer.id, "cutout.matte" if self._own_matte else "kept_estimates"):
            size = self._library.describe(matte)[:2]
            return np.ascontiguousarray(mask_pixels(self._library, matte, size, None, False)[..., 3])
