"""Draws docs/images/photos.webp from scikit-image's photos."""

import json
from pathlib import Path

from skimage import data

from compositor import Compositor

HERE, SIDE = Path(__file__).parent, 400
DARK = {"stops": ["#14161d", [0.62, "#3a3f4e"], "#2a2e3a"]}

if __name__ == "__main__":
    with Compositor() as compositor:
        template, tiles = json.loads((HERE / "listing.json").read_text()), []
        for row, photo in enumerate((data.coffee(), data.astronaut())):
            backdrop, subject = template["layers"]
            box = {"y": row * SIDE, "width": SIDE, "height": SIDE}
            tiles.append({"image": photo, "fit": "cover", "focus": "auto", **box})
            for column, fill in enumerate((backdrop["fill"], DARK), 1):
                listing = template | {"layers": [backdrop | {"fill": fill}, subject | {"image": photo}]}
                tiles.append({"image": compositor.render(listing).array, "x": column * SIDE, **box})
        sheet = compositor.render({"width": 3 * SIDE, "height": 2 * SIDE, "layers": tiles})
        sheet.save(HERE.parents[1] / "docs" / "images" / "photos.webp", 85)
