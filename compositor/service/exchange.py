"""A scene as a file to take away."""

from functools import partial

from compositor.assets.source import Resolver, Source
from compositor.messages.queries import ExportQuery, View
from compositor.render import Engine
from compositor.scene.document import Scene
from compositor.service.keeping import Keeper
from compositor.settings import Settings
from compositor.templates.template import instance_of
from compositor.util.pixels import Pixels


def export_scene(
    engine: Engine, settings: Settings, scene: Scene, files: Resolver, query: ExportQuery
) -> bytes:
    """A zip holds the template itself, unless a size or some values are asked for."""
    # These load the codecs and the shaper.
    from compositor.layered.bundle import write_bundle
    from compositor.layered.openraster import write_openraster
    from compositor.text.fonts.files import check_font, is_font

    def draw(part: Scene, view: View) -> Pixels:
        return engine.render(part, files, view).array

    def media_type_of(source: Source) -> str:
        data = source.read()
        return check_font(data, settings) if is_font(data) else engine.library.describe(source).media_type

    layout = engine.layout(
        instance := instance_of(scene, settings, query), files
    )  # It also checks the limits.
    if query.format == "zip":
        keeper, is_whole = (
            Keeper(settings, engine.library, files),
            query.size is None and query.data is None,
        )
        return write_bundle(keeper.keep(scene if is_whole else instance), keeper.resolve, media_type_of)
    return write_openraster(
        engine.in_pixels(instance, files), layout, draw, partial(engine.reach, files=files), settings
    )
