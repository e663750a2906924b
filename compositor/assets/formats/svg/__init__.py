"""SVG, as a browser draws it in an `<img>`.

resvg draws static SVG 1.1 well, but knows little CSS, and leaves out in silence what it does not know. So it never
sees the upload. The cascade is worked out here, and what is displayed is written again in resvg's own terms: with
no style sheet, no link out of the file, and nothing that it would drop. What cannot be put so is refused by name.
"""

from compositor.assets.formats.svg.reader import Svg

__all__ = ["Svg"]
