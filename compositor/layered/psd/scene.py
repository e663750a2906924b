"""A whole document as a scene."""

from psd_tools.constants import ColorMode, Tag

from compositor.encode.png import encode_png
from compositor.layered.draft import Draft, Fields
from compositor.layered.psd.channels import ALPHA, has_channel
from compositor.layered.psd.descriptors import block
from compositor.layered.psd.document import Document
from compositor.layered.psd.images import make_files
from compositor.layered.psd.layers import Place, convert_layers


def read_psd(data: bytes, draft: Draft) -> Fields:
    return scene_of(Document(data, draft, scene_of))


def scene_of(document: Document) -> Fields:
    draft = document.draft
    document.check_limits()
    if document.layers:
        layers = _layers(document)
    else:
        layers = [{"id": draft.new_id("Background"), "image": encode_png(document.merged())}]
    if document.psd.color_mode == ColorMode.DUOTONE:
        draft.report(layers[0]["id"], "duotone inks")
    if steps := document.colors.steps_to_srgb():
        layers.append({"id": draft.new_id("Colour profile"), "adjust": steps})
    in_light = {"blend_space": "linear"} if document.psd.depth == 32 else {}
    make_files(scene := {**document.sized, **in_light, "layers": layers})
    return scene


def _layers(document: Document) -> list[Fields]:
    layers = list(document.psd)
    if not any(block(layer, Tag.KNOCKOUT_SETTING) for layer in document.layers):
        return convert_layers(document, layers, Place(None))
    # A knockout spares the Background, which is the one layer with no alpha. So all the rest make a group.
    bottom, *rest = layers
    spared = (
        bottom.kind == "pixel"
        and not has_channel(bottom, ALPHA)
        and not (rest and rest[0].low_level.clipping)
    )
    background = convert_layers(document, layers[:spared], Place(None))
    group = document.draft.new_id("Layers")
    above = convert_layers(document, layers[spared:], Place(group, depth=1))
    return [*background, {"id": group, "blend": "pass-through", "layers": above}]
