"""Paint that lets what is behind it through, in a document whose colours a scene cannot mix."""

from PIL import Image, ImageFilter
from psd_tools.constants import BlendMode

from compositor.layered.psd.channels import ALPHA, has_channel, stored_box
from compositor.layered.psd.document import Subject
from compositor.layered.psd.masks import mask_plane

_IS_PARTIAL = [255 * (16 <= level < 240) for level in range(256)]


def report_soft_inks(subject: Subject) -> None:
    """Half of a cyan ink over magenta is far from half way between the two in sRGB. A mere edge is let pass."""
    document, layer = subject.document, subject.layer
    if document.colors.foreign not in ("CMYK", "Lab") or layer is document.layers[0]:
        return
    is_soft = bool(_IS_PARTIAL[layer.opacity * layer.fill_opacity // 255]) or any(
        not (
            effect.name.endswith(("Overlay", "Stroke"))
            and effect.opacity == 100
            and getattr(effect, "blend_mode", None) == BlendMode.NORMAL
        )
        for effect in layer.effects.active
    )
    if not is_soft and (mask := mask_plane(subject, document.canvas)):
        is_soft = _has_soft_area(Image.fromarray(mask()))
    if not is_soft and (box := stored_box(layer)).area and has_channel(layer, ALPHA):
        is_soft = _has_soft_area(Image.fromarray(document.plane(layer, ALPHA, box)))
    if is_soft:
        subject.report(f"soft or translucent paint in {document.colors.foreign}")


def _has_soft_area(alpha: Image.Image) -> bool:
    return alpha.point(_IS_PARTIAL).filter(ImageFilter.BoxBlur(2)).getextrema()[1] == 255
