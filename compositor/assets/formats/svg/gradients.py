"""Gradients that are not interpolated in sRGB, as ones with enough stops that they may be."""

from itertools import pairwise
from xml.etree.ElementTree import Element

from compositor.assets.formats.svg.values import number, only, tokens_of

_STEPS = 16


def interpolate(gradient: Element, in_linear_light: bool) -> None:
    """A stop's colour may be followed by its Oklab. One such has a browser interpolate them all in that space."""
    colors = [stop.get("stop-color", "#000000ff").partition(" ") for stop in gradient]
    for stop, (plain, _, _) in zip(gradient, colors, strict=True):
        stop.set("stop-color", plain)
    if not (in_linear_light or any(oklab for _, _, oklab in colors)):
        return
    from coloraide import Color

    stops, reached = [], 0.0
    for stop, (plain, _, oklab) in zip(gradient, colors, strict=True):
        reached = max(reached, min(number(only(tokens_of(stop.get("offset", "0")))), 1))
        color = Color(oklab or plain)
        stops.append((reached, color.set("alpha", color.alpha() * float(stop.get("stop-opacity", 1)))))
    gradient[:] = gradient[:1]
    for (start, first), (end, second) in pairwise(stops):
        mix = Color.interpolate(
            [first, second], space="srgb-linear" if in_linear_light else "oklab", premultiplied=False
        )
        for step in range(1, _STEPS + 1):
            mixed = mix(step / _STEPS).convert("srgb").clip().to_string(hex=True)
            gradient.append(
                Element("stop", {"stop-color": mixed}, offset=str(start + (end - start) * step / _STEPS))
            )
