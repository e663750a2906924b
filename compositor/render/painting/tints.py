"""A tint is a layer that has a blend mode and no label, such as a vignette. It colours objects and hides none."""

from compositor.render.layout.tree import ROOT, Tree


def tints_of(tree: Tree) -> dict[int, int]:
    """The leaves that are tints or parts of one, each with the nearest labelled group around it, or else ROOT."""
    blended = {at for at in tree.having("blend") if tree.layers[at].blend != "pass-through"}
    blended |= {at for at, base in tree.bases.items() if base in blended}
    found = {}
    for tint in sorted(at for at in blended if not tree.layers[at].label):
        owner = next((at for at in reversed(tree.groups_of(tint)) if tree.layers[at].label), ROOT)
        pending = [tint]
        while pending:
            if (at := pending.pop()) not in tree.children:
                found[at] = owner
            pending += (child for child in tree.children.get(at, ()) if not tree.layers[child].label)
    return found
