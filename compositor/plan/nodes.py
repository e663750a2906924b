"""The scene as a tree of measured boxes, built from the leaves up. placement.py then puts them in the output."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from compositor.errors import InvalidInput
from compositor.plan.files import Asset, SceneFiles
from compositor.plan.geometry import (
    IDENTITY,
    SAME,
    Bounds,
    Matrix,
    Point,
    Span,
    bounds_of,
    moved,
    nearest_whole,
    through,
    turn,
)
from compositor.scene.document import Layer, Scene, walk
from compositor.scene.links import clip_bases
from compositor.scene.paint import DepthMap

if TYPE_CHECKING:
    from compositor.text import TextBlock

_ANCHORS: dict[str, Point] = {
    "top-left": (0, 0), "top": (0.5, 0), "top-right": (1, 0),
    "left": (0, 0.5), "center": (0.5, 0.5), "right": (1, 0.5),
    "bottom-left": (0, 1), "bottom": (0.5, 1), "bottom-right": (1, 1),
}  # fmt: skip


@dataclass(slots=True, eq=False)
class Node:
    layer: Layer
    parent: "Node | None"
    numbers: range = range(0)
    """In the id map: its own, or all those in the group."""
    box: Span = SAME
    """From the unit square to the layer's own pixels."""
    to_parent: Matrix = IDENTITY
    """From the box's unit square to the parent's pixels."""
    image: Asset | None = None
    text: "TextBlock | None" = None
    mask: Asset | None = None
    depth_map: Asset | None = None
    displacement: Asset | None = None
    children: Sequence["Node"] = ()
    base: "Node | None" = None
    """What it is clipped to."""
    clipped: Sequence["Node"] = ()
    casters: Sequence["Node"] = ()
    """The layers whose shadows or reflections fall on it."""
    is_ground: bool = False
    """Whether a knockout in this group cuts down to where it began."""

    # Set by placement.py.
    origin: Matrix = IDENTITY
    """From the parent's pixels to output pixels."""
    matrix: Matrix = IDENTITY
    """From the box's unit square to output pixels."""
    frame: Matrix = IDENTITY
    """From the content's unit square to output pixels. That square is the part that shows, flipped."""
    to_box: Span = SAME
    to_source: Span = SAME
    """From the content's unit square to the box's, and to the pixels of the image or the box."""
    zoom: Point = (1, 1)
    """Output pixels to one pixel of an effect."""

    @property
    def groups(self) -> list["Node"]:
        """From the outermost."""
        return [*self.parent.groups, self.parent] if self.parent else []

    @property
    def ground(self) -> "Node | None":
        """The group that its knockout cuts down to. None is the canvas."""
        return next((group for group in self.groups if group.layer.id == self.layer.knockout), self.parent)

    @property
    def crop(self) -> Bounds:
        """As x, y, width and height."""
        assert self.image
        return self.layer.crop or (0, 0, self.image.info.width, self.image.info.height)

    def shown_leaves(self) -> Iterator["Node"]:
        for child in self.children:
            if child.layer.visible:
                yield from [child] if child.layer.layers is None else child.shown_leaves()


class Tree:
    def __init__(self, scene: Scene, files: SceneFiles) -> None:
        self.scene = scene
        self.nodes: list[Node] = []
        """In document order."""
        self.leaves: list[Node] = []
        self._files = files
        self._casters: list[Node] = []
        self.size = self._canvas_size()
        self.roots = self._measure_all(scene.layers, None, self.size)
        self._link_casters()

    def _canvas_size(self) -> tuple[int, int]:
        width, height = self.scene.width, self.scene.height
        if width and height:
            return width, height
        first = next((layer for layer in walk(self.scene.layers) if layer.image is not None), None)
        if first is None:
            cause = "a scene with no image layer needs a width and a height"
            raise InvalidInput(cause, field="height" if width else "width")
        across, down = (max(1, nearest_whole(side)) for side in self._image_size(Node(first, None)))
        return width or across, height or down

    def _measure_all(self, layers: list[Layer], parent: Node | None, room: Point) -> list[Node]:
        nodes = [self._measure(layer, parent, room) for layer in layers]
        if any(layer.clip for layer in layers):
            _link_clips(nodes)
        return nodes

    def _measure(self, layer: Layer, parent: Node | None, room: Point) -> Node:
        """`room` is the size of the nearest sized group, or of the canvas."""
        node, first = Node(layer, parent), len(self.leaves) + 1
        self.nodes.append(node)
        if layer.layers is None:
            self.leaves.append(node)
        if layer.image is not None:
            node.box = (*self._image_size(node), 0, 0)
        elif layer.text is not None:
            node.text = self._files.text(layer)
            node.box = node.text.width, node.text.height, 0, 0
        else:
            room = layer.width or room[0], layer.height or room[1]
            node.box = (*room, 0, 0)
            if layer.layers is not None:
                node.children = self._measure_all(layer.layers, node, room)
                node.box = _group_box(node)
        node.numbers = range(first, len(self.leaves) + 1)
        node.to_parent = through(layer.corners) if layer.corners else _placed(layer, node.box)

        if layer.mask:
            node.mask = self._files.image(layer.mask.image, layer, "mask.image")
        if isinstance(layer.depth, DepthMap):
            node.depth_map = self._files.image(layer.depth.map, layer, "depth.map")
        if layer.displace:
            node.displacement = self._files.image(layer.displace.map, layer, "displace.map")
        if layer.shadow or layer.reflection:
            self._casters.append(node)
        if layer.knockout and node.ground:
            node.ground.is_ground = True
        return node

    def _image_size(self, node: Node) -> Point:
        layer = node.layer
        assert layer.image is not None
        node.image = _, info = self._files.image(layer.image, layer, "image")
        left, top, across, down = node.crop
        if left + across > info.width + 1e-6 or top + down > info.height + 1e-6:
            raise InvalidInput(
                f"it leaves the image, which is {info.width} × {info.height}", layer.id, "crop"
            )
        width, height = layer.width, layer.height
        if width and height:
            return width, height
        return width or across * (height or down) / down, height or down * (width or across) / across

    def _link_casters(self) -> None:
        order = {node.layer.id: at for at, node in enumerate(self.nodes)} if self._casters else {}
        fallen: dict[str, list[Node]] = {}
        for node in sorted(self._casters, key=lambda node: order[node.layer.id]):
            names = {name for shadow in node.layer.shadows for name in shadow.receivers}
            for name in names | ({node.layer.reflection.onto} if node.layer.reflection else set()):
                self.nodes[order[name]].casters = casters = fallen.setdefault(name, [])
                casters.append(node)


def _link_clips(siblings: list[Node]) -> None:
    bases = clip_bases([node.layer for node in siblings])
    by_id = {node.layer.name: node for node in siblings}
    hanging: dict[Node, list[Node]] = {}
    for node in siblings:
        if node.layer.clip:
            node.base = by_id[bases[node.layer.name].name]
            node.base.clipped = clipped = hanging.setdefault(node.base, [])
            clipped.append(node)


def _group_box(group: Node) -> Span:
    shaped = (child for child in group.children if child.layer.kind != "adjust")
    corners = [corner for child in shaped for corner in moved(child.to_parent)]
    left, top, right, bottom = bounds_of(corners) if corners else (0, 0, 1, 1)
    width, x = (group.layer.width, 0.0) if group.layer.width else (right - left or 1, left)
    height, y = (group.layer.height, 0.0) if group.layer.height else (bottom - top or 1, top)
    return width, height, x, y


def scale_of(layer: Layer) -> Point:
    return layer.scale if isinstance(layer.scale, tuple) else (layer.scale, layer.scale)


def _placed(layer: Layer, box: Span) -> Matrix:
    across, down = scale_of(layer)
    width, height, x, y, anchor = box[0] * across, box[1] * down, layer.x, layer.y, layer.anchor
    if anchor is None:
        anchor, x, y = (0.5, 0.5), x + box[2] * across + width / 2, y + box[3] * down + height / 2
    u, v = _ANCHORS[anchor] if isinstance(anchor, str) else anchor
    cos, sin = turn(layer.rotation)
    a, b, d, e = cos * width, -sin * height, sin * width, cos * height
    return a, b, x - a * u - b * v, d, e, y - d * u - e * v, 0, 0, 1
