"""Shows at each pixel what lies a little way off, as far as a map says."""

from math import hypot

from compositor.plan.footprint import lying_of
from compositor.plan.geometry import IDENTITY, Rect, grown, overlap
from compositor.plan.nodes import Node
from compositor.plan.sheets import surface_of
from compositor.plan.sprite import Picture, Sprite, moving
from compositor.plan.stage import Stage
from compositor.plan.textures import displacement_texture


def displaced(stage: Stage, node: Node, below: Picture, rect: Rect) -> list[Sprite]:
    sprites = below(grown(rect, margin_of(node)))
    if node.layer.layers is not None and (surface := surface_of(stage, sprites)):
        sprites = moving(surface, IDENTITY, surface.rect, node)
    return [moved for sprite in sprites for moved in pushed(stage, node, sprite, rect)]


def margin_of(node: Node) -> float:
    assert node.layer.displace
    return abs(node.layer.displace.amount) * hypot(*node.zoom) * 128 / 127 + 1


def pushed(stage: Stage, node: Node, sprite: Sprite, rect: Rect) -> list[Sprite]:
    assert node.layer.displace
    if (bounds := overlap(grown(sprite.bounds, margin_of(node)), rect)) is None:
        return []
    bitmap, to_texel = displacement_texture(stage, lying_of(node, sprite.mesh), bounds)
    # The push is along the box's axes, which a flip does not turn.
    reach = [
        node.layer.displace.amount * node.zoom[axis] * (1 if node.to_box[axis] > 0 else -1) for axis in (0, 1)
    ]
    look = sprite.look.plus(
        {"displacement": bitmap}, {"to_displacement": to_texel, "reach": reach}, 1, DISPLACED=True
    )
    return [sprite.but(look=look, bounds=bounds, pixel=None, solid=False, cutters=())]
