"""Which layers get masks, and how far those can reach."""

from collections.abc import Iterator
from typing import NamedTuple

from compositor.render.effects import displace, outline, parallax
from compositor.render.in_view import SceneInView
from compositor.render.layout.tree import Tree
from compositor.render.picking.excerpt import Excerpt
from compositor.util.rects import FAR, Rect, area_of, grown, overlap, union

# So far outside the picture an object's pixels are counted. Farther out, its box stands for them.
_COUNTED_MARGIN = 1024
NO_RECT = 0, 0, 0, 0


class Subject(NamedTuple):
    at: int
    numbers: range
    """Those of its leaves in the id map."""
    rect: Rect
    counted_share: float = 1
    """How much of it is within `rect`."""


def subjects_of(excerpt: Excerpt, every_root: bool) -> Iterator[Subject]:
    """The labelled layers in document order, and among them the scene's own layers if those are wanted."""
    in_view, tree, picture = excerpt.in_view, excerpt.in_view.boxes.tree, excerpt.in_view.rect
    roots, counted = excerpt.roots if every_root else (), grown(picture, _COUNTED_MARGIN)
    layers = [at for at in excerpt.layers() if tree.layers[at].label or at in roots]
    if tree.having("visible"):
        layers = list(filter(tree.is_shown, layers))
    may_move = in_view.content.placed.motions or (
        tree.groups and tree.given & {"outline", "displace", "printed_on"}
    )
    for at, reach in zip(layers, map(tuple, in_view.reaches.bounds[layers].tolist()), strict=True):
        reach, share = _with_its_groups(in_view, at, reach) if may_move else reach, 1.0
        if not (shown := overlap(reach, picture)):
            yield Subject(at, range(0), NO_RECT)
            continue
        if not tree.layers[at].label:
            rect = shown
        elif (rect := overlap(reach, counted) or shown) != reach:
            box = in_view.content.footprints.bounds[at].tolist()
            if reach[2] >= FAR:  # What it does to others is no part of it.
                rect = union([shown, overlap(box, counted) or shown])
            share = area_of(part) / area_of(box) if (part := overlap(box, counted)) else 1
        yield Subject(at, _numbers(tree, at), rect, share)


def _numbers(tree: Tree, at: int) -> range:
    if at not in tree.children:
        return range(number := tree.leaf_numbers[at], number + 1)
    own = [tree.leaf_numbers[each] for each in tree.inside(at) if each not in tree.children]
    return range(own[0], own[-1] + 1) if own else range(0)


def _with_its_groups(in_view: SceneInView, at: int, reach: Rect) -> Rect:
    """They may move it or give it a part of their outline, and a camera may move it with its base."""
    tree, placed = in_view.boxes.tree, in_view.content.placed
    for each in (*tree.groups_of(at), at) if reach[0] < reach[2] else ():
        if motion := placed.motions.get(tree.bases.get(each, each)):
            reach = grown(reach, parallax.reach_of(motion, placed.canvas))
        if each != at and (tree.layers[each].outline or tree.layers[each].is_displaced):
            group = in_view.painter().builder.node(each)
            reach = grown(reach, outline.margin_of(group) + displace.margin_of(group))
    return reach
