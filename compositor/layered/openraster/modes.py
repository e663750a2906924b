"""Blend modes under OpenRaster's names."""

from typing import get_args

from compositor.scene.values import Blend

# The modes that the standard has and that every editor reads. `exclusion` is the one CSS mode that it lacks.
OPERATIONS = {"normal": "svg:src-over"} | {
    mode: f"svg:{mode}" for mode in get_args(Blend)[1:16] if mode != "exclusion"
}
BLENDS = {operation: mode for mode, operation in OPERATIONS.items()} | {
    "svg:plus": "lighter",
    "svg:src-atop": "source-atop",
    "svg:dst-in": "destination-in",
    "svg:dst-out": "destination-out",
    "svg:dst-atop": "destination-atop",
    # What editors write for modes of their own.
    "svg:add": "linear-dodge",
    "svg:exclusion": "exclusion",
    "svg:-dp-minus": "subtract",
    "svg:-dp-divide": "divide",
    "krita:add": "linear-dodge",
    "krita:erase": "destination-out",
    "krita:behind": "destination-over",
    "krita:darker color": "darker-color",
    "krita:lighter color": "lighter-color",
    "krita:diff": "difference",
    "krita:dissolve": "dissolve",
    "krita:divide": "divide",
    "krita:exclusion": "exclusion",
    "krita:hard_mix_photoshop": "hard-mix",
    "krita:linear light": "linear-light",
    "krita:linear_burn": "linear-burn",
    "krita:linear_dodge": "linear-dodge",
    "krita:pin_light": "pin-light",
    "krita:soft_light_svg": "soft-light",
    "krita:subtract": "subtract",
    "krita:vivid_light": "vivid-light",
}
