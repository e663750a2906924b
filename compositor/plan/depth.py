"""Gives a sprite its layer's depth, for the passes that need more than its rank."""

from enum import IntEnum

from compositor.plan.footprint import lying_of
from compositor.plan.nodes import Node
from compositor.plan.sprite import Sprite
from compositor.plan.stage import Stage
from compositor.plan.textures import depth_texture
from compositor.scene.paint import DepthMap


class Depth(IntEnum):
    """Twin: DEPTH in wgsl/lib/depth.wgsl."""

    CONSTANT = 0
    CORNERS = 1
    MAPPED = 2


def varies(node: Node) -> bool:
    return isinstance(node.layer.depth, tuple | DepthMap)


def at_depth(stage: Stage, node: Node, sprite: Sprite) -> Sprite:
    """Where the depth varies, the sprite must have the node's frame."""
    depth, look = node.layer.depth, sprite.look
    if isinstance(depth, DepthMap):
        bitmap, to_texel = depth_texture(stage, lying_of(node, sprite.mesh), sprite.bounds)
        params = {"to_depth_map": to_texel, "depths": (depth.near, depth.far)}
        return sprite.but(look=look.plus({"depth_map": bitmap}, params, work=1, DEPTH=Depth.MAPPED))
    if isinstance(depth, tuple):
        return sprite.but(
            look=look.plus(params={"to_box": node.to_box, "depths": depth}, DEPTH=Depth.CORNERS)
        )
    sprite.depth = depth
    return sprite.but(look=look.plus(DEPTH=Depth.CONSTANT)) if "DEPTH" in look.switches else sprite
