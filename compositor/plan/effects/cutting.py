"""Effects that take parts of a layer away: rounded corners and masks."""

from compositor.plan.content import rounded_by
from compositor.plan.footprint import lying_of
from compositor.plan.geometry import Rect
from compositor.plan.nodes import Node
from compositor.plan.sheets import flattened, merged
from compositor.plan.sprite import Picture, Sprite
from compositor.plan.stage import Stage
from compositor.plan.textures import mask_texture


def rounded(stage: Stage, node: Node, below: Picture, rect: Rect) -> list[Sprite]:
    width, height = node.box[:2]
    radius = min(node.layer.radius, width / 2, height / 2)
    # In one draw, displacement would move the corners too.
    sprites = (flattened if node.layer.displace else merged)(stage, below(rect), node)
    return [rounded_by(sprite, (radius / width, radius / height)) for sprite in sprites]


def masked(stage: Stage, node: Node, below: Picture, rect: Rect) -> list[Sprite]:
    return [_masked(stage, node, sprite) for sprite in merged(stage, below(rect), node)]


def _masked(stage: Stage, node: Node, sprite: Sprite) -> Sprite:
    footprint = lying_of(node, sprite.mesh)
    bitmap, to_texel = texture = mask_texture(stage, footprint, sprite.bounds)
    look = sprite.look.plus({"mask": bitmap}, {"to_mask": to_texel}, work=0.5, MASKED=True)
    return sprite.but(look=look, cutters=(*sprite.cutters, texture))
