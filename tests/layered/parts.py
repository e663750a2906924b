"""What the Photoshop documents of several tests are made of."""

import struct

import numpy as np
from PIL import ImageCms

from tests.engine import art
from tests.layered.photoshop import Layer, color, descriptor

PHOTO, PATCH = art.smooth(1, 64, 48), art.noise(2, 30, 20, opaque=False)
BACKGROUND, BEHIND = Layer("Background", PHOTO[..., :3]), {"image": PHOTO}
RED = art.solid((255, 0, 0, 255), 24, 16)
WHITE = {"SoCo": descriptor({"Clr": color(255, 255, 255)})}
GREYS = {"Clrs": [{"Lctn": at, "Mdpn": 50, "Clr": color(*[at // 17] * 3)} for at in (0, 4096)], "Intr": 0.0}
GREYS["Trns"] = [{"Lctn": 0, "Mdpn": 50, "Opct": 100.0}]


def levels(*records):
    rows = [*records, *[(0, 255, 0, 255, 100)] * (29 - len(records))]
    return {"levl": struct.pack(">H", 2) + np.array(rows, ">u2").tobytes()}


def wide_profile():
    """sRGB's profile with its primaries further from white."""
    data = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    places = [
        struct.unpack_from(">I", data, data.index(tag) + 4)[0] + 8 for tag in (b"rXYZ", b"gXYZ", b"bXYZ")
    ]
    primaries = np.array([struct.unpack_from(">3i", data, at) for at in places])
    for at, xyz in zip(places, primaries + (primaries - primaries.mean(0)) / 20, strict=True):
        struct.pack_into(">3i", data, at, *map(round, xyz))
    return bytes(data)
