"""The engine's calls. Every one blocks and is thread-safe."""

from collections.abc import Hashable
from functools import partial

from compositor.assets.library import Library
from compositor.assets.source import Resolver, Source
from compositor.frame import Frame
from compositor.plan.files import SceneFiles
from compositor.plan.geometry import IDENTITY, moved
from compositor.plan.nodes import Node, Tree
from compositor.plan.painter import Painter
from compositor.plan.picking.answers import read_depths
from compositor.plan.picking.hits import Hits
from compositor.plan.picking.passes import Record, Rule
from compositor.plan.placement import place
from compositor.plan.slices import sliced
from compositor.plan.stage import Stage
from compositor.render.drawing import Drawing
from compositor.render.layout.flow import arrange
from compositor.render.picks import Picks
from compositor.render.redraws import Redraws
from compositor.render.silhouettes import Silhouettes, silhouettes_of
from compositor.scene.document import Scene
from compositor.sdk.queries import Adapter, Layout, Pick, PickQuery, PlacedLayer, View
from compositor.settings import Settings
from compositor.util import watch

_WHOLE = View()


class Engine:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.library = Library(settings)
        self._drawing = Drawing(settings)
        self._redraws = Redraws(self._drawing, settings.frame_cache_bytes // 2)
        self._picks = Picks(self._drawing, self._painter, settings.frame_cache_bytes // 2)

    def render(
        self, scene: Scene, files: Resolver, view: View | None = None, series: Hashable = None
    ) -> Frame:
        """Scenes of one `series` are never changed in place, and only what differs from the last is drawn."""
        view = view or _WHOLE
        dpi = scene.dpi and scene.dpi * view.scale
        painter = self._painter(self._tree(scene, files), view)
        if view.output != "color":
            record = Record.NUMBER if view.output == "ids" else Record.DEPTH_BITS
            words = self._drawing.draw(
                painter.stage, partial(Hits(painter, Rule(view.threshold)).surface, record)
            )
            return Frame(words if view.output == "ids" else read_depths(words), dpi)
        if series is None:
            return Frame(self._drawing.draw(painter.stage, painter.picture), dpi)
        return Frame(self._redraws.draw((series, view.scale, view.region), painter), dpi)

    def pick(self, scene: Scene, files: Resolver, query: PickQuery, revision: Hashable = None) -> Pick:
        """A `revision` stands for one scene and its files for good, so its hits can be kept."""
        return self._picks.pick(partial(self._tree, scene, files), query, revision)

    def silhouettes(
        self, scene: Scene, files: Resolver, view: View | None = None, threshold: float = 0.5
    ) -> Silhouettes:
        painter = self._painter(self._tree(scene, files), view or _WHOLE)
        return silhouettes_of(self._drawing, painter, Rule(threshold, labels=True))

    def layout(self, scene: Scene, files: Resolver) -> Layout:
        """It needs no device, and checks the files' headers."""
        tree = self._tree(scene, files)
        place(tree.roots, IDENTITY, (1, 1))
        return Layout(width=tree.size[0], height=tree.size[1], layers=list(map(_placed_layer, tree.nodes)))

    def arranged(self, scene: Scene, files: Resolver) -> Scene:
        """The same picture with every box in pixels, so that its layers can be drawn apart."""
        return arrange(scene, SceneFiles(self._settings, self.library, files))

    def check(self, scene: Scene, files: Resolver, view: View | None = None) -> None:
        """Raises what a render would for a scene past a limit, and draws nothing."""
        painter = self._painter(self._tree(scene, files), view or _WHOLE)
        sliced(painter.stage, painter.stage.rect, painter.picture)

    def adapter(self) -> Adapter:
        return self._drawing.runner.adapter

    @property
    def texture_bytes(self) -> int:
        return self._drawing.opened.texture_bytes if self._drawing.opened else 0

    def warm_up(self) -> None:
        """Compiles the pipelines that most scenes use."""
        from compositor.plan.rehearsal import rehearsals

        for scene in rehearsals():
            self.render(scene, _source_of_bytes)
            self.pick(scene, _source_of_bytes, PickQuery(x=20, y=20))

    def close(self) -> None:
        if self._drawing.opened:
            self._drawing.opened.close()

    def _tree(self, scene: Scene, files: Resolver) -> Tree:
        with watch.stage("plan"):
            found = SceneFiles(self._settings, self.library, files)
            return Tree(arrange(scene, found), found)

    def _painter(self, tree: Tree, view: View) -> Painter:
        max_side = self._drawing.runner.max_side
        with watch.stage("plan"):
            return Painter(Stage(self._settings, self.library, tree, view, max_side, self._drawing.bake))


def _source_of_bytes(file: object) -> Source:
    assert isinstance(file, bytes)
    return Source.of(file)


def _placed_layer(node: Node) -> PlacedLayer:
    top_left, top_right, bottom_right, bottom_left = moved(node.matrix)
    return PlacedLayer(
        id=node.layer.name,
        groups=[group.layer.name for group in node.groups],
        number=node.numbers[0] if node.layer.layers is None else None,
        width=node.box[0],
        height=node.box[1],
        corners=(top_left, top_right, bottom_right, bottom_left),
        origin=node.origin,
    )
