"""A PDF of one page, which is the picture at its true size."""

from math import ceil

import numpy as np
from numpy.typing import NDArray

from compositor.encode.options import Options
from compositor.encode.png import deflated_rows
from compositor.encode.profiles import srgb_profile
from compositor.util.pixels import Pixels, is_opaque

_CSS_DPI, _POINTS_AN_INCH = 96, 72
_LONGEST_SIDE = 14_400  # In units, which are points unless the page says otherwise.
_CATALOG, _PAGES, _PAGE, _CONTENTS, _PROFILE, _IMAGE, _MASK = range(1, 8)


def encode_pdf(pixels: Pixels, options: Options) -> bytes:
    """Lossless, unless a quality is given."""
    height, width, _ = pixels.shape
    points = _POINTS_AN_INCH / (options.dpi or _CSS_DPI)
    unit = ceil(max(width, height) * points / _LONGEST_SIDE)
    across, down = (f"{side * points / unit:.4f}" for side in (width, height))
    page = f"/Type /Page /Parent {_PAGES} 0 R /MediaBox [0 0 {across} {down}] /Contents {_CONTENTS} 0 R"
    page += f" /Resources << /XObject << /Picture {_IMAGE} 0 R >> >>" + f" /UserUnit {unit}" * (unit > 1)
    catalog = f"/Type /Catalog /Pages {_PAGES} 0 R"
    if options.cmyk:  # A printer leaves device inks as they are, and learns from this what they are for.
        intent = "/Type /OutputIntent /S /GTS_PDFX /OutputConditionIdentifier (Custom)"
        catalog += f" /OutputIntents [<< {intent} /DestOutputProfile {_PROFILE} 0 R >>]"
    return _document(
        _object(catalog),
        _object(f"/Type /Pages /Kids [{_PAGE} 0 R] /Count 1"),
        _object(page),
        _object("", f"{across} 0 0 {down} 0 0 cm /Picture Do".encode()),
        _object(f"/N {4 if options.cmyk else 3}", options.profile or srgb_profile()),
        *_images(pixels, options),
    )


def _images(pixels: Pixels, options: Options) -> list[bytes]:
    """The colours, and then their alpha if they need one."""
    height, width, _ = pixels.shape
    common = f"/Type /XObject /Subtype /Image /Width {width} /Height {height} /BitsPerComponent 8 /ColorSpace"
    words = pixels.view(np.uint32)[..., 0]

    def lossless(entries: str, samples: NDArray[np.uint32], channels: int) -> bytes:
        filters = f"/FlateDecode /DecodeParms << /Predictor 14 /Colors {channels} /Columns {width} >>"
        return _object(f"{common} {entries} /Filter {filters}", deflated_rows(samples, channels))

    masked = not options.cmyk and not is_opaque(pixels)
    entries = "/DeviceCMYK" if options.cmyk else f"[/ICCBased {_PROFILE} 0 R]"
    entries += f" /SMask {_MASK} 0 R" * masked
    masks = [lossless("/DeviceGray", pixels[..., 3].astype(np.uint32), 1)] if masked else []
    if options.quality is None:
        return [lossless(entries, words, 4 if options.cmyk else 3), *masks]

    from compositor.encode.jpeg import bare_jpeg

    entries += " /Decode [1 0 1 0 1 0 1 0]" * options.cmyk
    colors = bare_jpeg(pixels | np.array([0, 0, 0, 255], np.uint8) if masked else pixels, options)
    return [_object(f"{common} {entries} /Filter /DCTDecode", colors), *masks]


def _object(entries: str, stream: bytes | None = None) -> bytes:
    if stream is None:
        return f"<< {entries} >>".encode()
    return b"<< %b /Length %d >>\nstream\n%b\nendstream" % (entries.encode(), len(stream), stream)


def _document(*objects: bytes) -> bytes:
    parts, table = [b"%PDF-1.6\n%\xe2\xe3\xcf\xd3\n"], b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % sum(map(len, parts))
        parts += [b"%d 0 obj\n" % number, body, b"\nendobj\n"]
    count, start = len(objects) + 1, sum(map(len, parts))
    trailer = b"trailer\n<< /Size %d /Root %d 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (count, _CATALOG, start)
    return b"".join([*parts, b"xref\n0 %d\n" % count, table, trailer])
