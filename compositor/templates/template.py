"""A scene's instances: first a size, then the caller's overrides, and then the values."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any

from compositor.errors import CompositorError, InvalidInput
from compositor.messages.queries import Canvas, Size
from compositor.scene.data import EVERY_SIZE
from compositor.scene.document import Scene, walk
from compositor.scene.edits import apply_overrides
from compositor.scene.files import Change
from compositor.scene.hints import did_you_mean
from compositor.scene.parse import parse_scene
from compositor.scene.patch import Overrides
from compositor.scene.shares import without_shares
from compositor.scene.tree import every_layer
from compositor.settings import Settings
from compositor.templates.variables import Type, values_for, variables_of

_MOST_SIZES, _LAYER_BYTES = 64, 4000
_WITH_LIQUID = frozenset({"bind", "when", "repeat", "layers"})


def is_template(scene: Scene) -> bool:
    return scene.data is not None or bool(scene.sizes)


def instance_of(scene: Scene, settings: Settings, query: Canvas, overrides: Overrides | None = None) -> Scene:
    """For one picture. An ordinary scene of which nothing is asked stays the same object."""
    if is_template(scene) or query.data is not None or isinstance(query.size, str):
        return Template(scene, settings).instance(query.size, query.data, overrides)
    return _resized(apply_overrides(scene, overrides, settings) if overrides else scene, query.size)


def sizes_in(scene: Scene, asked: Iterable[Size | None]) -> list[Size | None]:
    """Each once, with `all` spelt out. None is the scene's own."""
    every: list[Size | None] = [*(scene.sizes or ())] or [None]
    return [*dict.fromkeys(each for size in asked for each in (every if size == EVERY_SIZE else [size]))] or [
        None
    ]


class Template:
    """What depends on neither values nor overrides is worked out once for each size. Threads may share one."""

    def __init__(self, scene: Scene, settings: Settings) -> None:
        self.scene, self._settings = scene, settings
        self.at = lru_cache(_MOST_SIZES)(self._at)
        self._samples_at = lru_cache(_MOST_SIZES)(
            lambda size: self._filled(self.at(size), None, lambda file: file)
        )

    @property
    def nbytes(self) -> int:
        return _LAYER_BYTES * len(every_layer(self.scene.layers)) * (2 + len(self.scene.sizes or ()))

    @cached_property
    def variables(self) -> Type:
        return variables_of(self.scene)

    def instance(
        self,
        size: Size | None,
        data: Mapping[str, Any] | None,
        overrides: Overrides | None = None,
        locate: Change = lambda file: file,
    ) -> Scene:
        """With no `data` it shows the samples."""
        if data is None and not overrides:
            return self._samples_at(size)
        scene = self.at(size)
        if overrides:
            scene = self._overridden(scene, overrides)
            if any(not _WITH_LIQUID.isdisjoint(patch) for patch in overrides.values()):
                self._check(scene)
        return self._filled(scene, data, locate)

    def _at(self, size: Size | None) -> Scene:
        scene, sizes = self.scene, self.scene.sizes or {}
        name = next((name for name, each in sizes.items() if size in (name, (each.width, each.height))), None)
        if name is None and isinstance(size, str):
            cause = f"should be a width and a height, such as 1080x1350, or one of the scene's `sizes`, not {size!r}"
            hint = "; only a batch, variants and the commands draw several" * (size == EVERY_SIZE)
            raise InvalidInput(cause + (hint or did_you_mean(size, sizes)), field="size")
        if scene.sizes is not None:
            scene = scene.model_copy(update={"sizes": None})
        try:
            if name is not None:
                named = sizes[name]
                own = {field: getattr(named, field) for field in named.model_fields_set - {"overrides"}}
                scene = parse_scene(
                    self._overridden(scene.model_copy(update=own), named.overrides), self._settings
                )
            elif not isinstance(size, str):
                scene = _resized(scene, size)
            self._check(scene)
            is_fixed = scene.width and scene.height and {"width", "height"}.isdisjoint(scene.bind or ())
            return without_shares(scene, (scene.width, scene.height)) if is_fixed else scene
        except CompositorError as error:
            error.cause += f" (at the size {name!r})" * (name is not None)
            raise

    def _overridden(self, scene: Scene, overrides: Overrides) -> Scene:
        """A field that they set is no longer bound."""
        patches = dict(overrides)
        for layer in walk(scene.layers) if scene.data is not None else ():
            if layer.bind and isinstance(patch := patches.get(layer.name), Mapping):
                freed = dict.fromkeys(path for path in layer.bind if _sets(patch, path.split(".")))
                if freed and isinstance(bind := patch.get("bind", {}), Mapping):
                    patches[layer.name] = {**patch, "bind": freed | dict(bind)}
        return apply_overrides(scene, patches, self._settings)

    def _check(self, scene: Scene) -> None:
        if scene.data is not None:
            from compositor.templates.filling import check_variables  # It loads Liquid and Babel.

            check_variables(scene, self.variables)

    def _filled(self, scene: Scene, data: Mapping[str, Any] | None, locate: Change) -> Scene:
        values = values_for(scene, self.variables, data) if data or scene.data is not None else None
        if scene.data is None:
            return scene
        from compositor.templates.filling import filled

        scene = filled(scene, values or {}, locate, self._settings).model_copy(update={"data": None})
        return parse_scene(scene, self._settings)


def _resized(scene: Scene, size: tuple[int, int] | None) -> Scene:
    """Its percentages, pins and flows follow the new size when it is drawn. Pixels stay pixels."""
    return scene.model_copy(update={"width": size[0], "height": size[1]}) if size else scene


def _sets(patch: object, steps: list[str]) -> bool:
    if not (steps and isinstance(patch, Mapping)):
        return True
    return steps[0] in patch and _sets(patch[steps[0]], steps[1:])
