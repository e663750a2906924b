"""Adjustment layers as the scene's colour steps."""

from collections.abc import Callable
from typing import Any

import numpy as np
from psd_tools.constants import Tag

from compositor.layered.psd import mixes
from compositor.layered.psd.descriptors import as_data, block
from compositor.layered.psd.document import Subject
from compositor.layered.psd.tones import LEVELS, Step, Values, curve, hermite

_FINE = np.linspace(0, 1, 4096)


def adjustment_steps(subject: Subject) -> list[Step] | None:
    """None if it is no adjustment layer."""
    for tag, convert in _STEPS.items():
        if tag in subject.layer.tagged_blocks:
            if subject.document.psd.depth == 32:
                subject.report("adjustment in 32 bits")
            return convert(subject, block(subject.layer, tag))
    return None


def _channel_names(subject: Subject) -> dict[int, str]:
    """In the order in which they apply. Number 0 is all channels together, which a grey file does not use."""
    colors = subject.document.colors
    return {1: "rgb"} if colors.channels == 1 else {1: "red", 2: "green", 3: "blue", 0: "rgb"}


def _levels(subject: Subject, records: Any) -> list[Step]:
    steps = []
    for number, channel in _channel_names(subject).items():
        record = records[number]
        black, gamma = min(record.input_floor, 254), min(max(record.gamma / 100, 0.01), 10)
        given = {"black": black, "white": max(record.input_ceiling, black + 1), "gamma": gamma}
        given |= {"out_black": record.output_floor, "out_white": record.output_ceiling}
        if list(given.values()) != [0, 255, 1, 0, 255]:
            steps.append({"levels": {"channel": channel, **given}})
    return steps


def _curves(subject: Subject, data: Any) -> list[Step]:
    if data.extra:
        stored = {item.channel_id: item.points for item in data.extra}
    else:
        numbers = [bit for bit in range(32) if data.version != 1 or data.count_map >> bit & 1]
        stored = dict(zip(numbers, data.data, strict=False))
    curves = {}
    for number, channel in _channel_names(subject).items():
        if points := stored.get(number):
            # A curve that was drawn by hand is all its outputs. A point of any other is (output, input).
            outputs = dict(enumerate(points)) if data.is_map else {level: out for out, level in points}
            curves[channel] = sorted(outputs.items())
    return [{"curves": curves}]


def _exposure(subject: Subject, data: Any) -> list[Step]:
    # Photoshop takes light to be a plain power of the value, where the scene's step has sRGB's curve.
    power = 1.75 if subject.document.colors.channels == 1 else 2.2
    light = (LEVELS**power * 2**data.exposure + data.offset).clip(0, 1)
    return [curve(light ** (1 / max(data.gamma, 0.01) / power))]


def _brightness_and_contrast(subject: Subject, old: Any) -> list[Step]:
    given = as_data(block(subject.layer, Tag.CONTENT_GENERATOR_EXTRA_DATA)) or {}
    brightness, contrast = given.get("Brgh", old.brightness), given.get("Cntr", old.contrast)
    if given.get("useLegacy", "Brgh" not in given):
        pivot, lift = 127 / 255, brightness / 255
        if contrast > 0:
            return [curve((LEVELS + lift - pivot) * 100 / max(100 - contrast, 0.01) + pivot)]
        return [curve((LEVELS - pivot) * (1 + contrast / 100) + pivot + lift)]
    brighter = _brightened(min(abs(brightness), 150))
    values = np.interp(LEVELS, *((_FINE, brighter) if brightness >= 0 else (brighter, _FINE)))
    from_middle = values - 0.5
    return [curve(values + 0.0076 * contrast * from_middle * (1 - 2 * np.abs(from_middle)))]


def _brightened(amount: float) -> Values:
    """A gain up to mid-grey, which then eases into white."""
    if amount > 100:
        return np.interp(_brightened(100), _FINE, _brightened(amount - 100))
    gain = 2 ** (amount / 110)
    rest, last_slope = 1 - 0.5 / gain, max(0.1, 1 / (12 * gain - 11))
    eased = hermite(1 - (1 - _FINE) / rest, 0.5, 1, gain * rest, last_slope * rest)
    return np.where(_FINE * gain < 0.5, _FINE * gain, eased).clip(0, 1)


def _hue_and_saturation(_: Subject, data: Any) -> list[Step]:
    def shift(hue: int, saturation: int, lightness: int) -> dict[str, Any]:
        return {"hue": hue, "saturation": saturation / 100, "lightness": lightness / 100}

    if data.enable:
        return [{"hue_saturation": {**shift(*data.colorization), "colorize": True}}]
    ranges = [{"hues": list(hues), **shift(*values)} for hues, values in data.items if any(values)]
    return [{"hue_saturation": shift(*data.master) | ({"ranges": ranges} if ranges else {})}]


def _posterize(_: Subject, count: int) -> list[Step]:
    count = max(count, 2)
    return [curve(np.arange(256) * count // 256 / (count - 1))]


_STEPS: dict[Tag, Callable[[Subject, Any], list[Step]]] = {
    Tag.LEVELS: _levels,
    Tag.CURVES: _curves,
    Tag.EXPOSURE: _exposure,
    Tag.BRIGHTNESS_AND_CONTRAST: _brightness_and_contrast,
    Tag.HUE_SATURATION: _hue_and_saturation,
    Tag.HUE_SATURATION_V4: _hue_and_saturation,
    Tag.INVERT: lambda *_: [{"invert": 1}],
    Tag.POSTERIZE: _posterize,
    Tag.BLACK_AND_WHITE: mixes.black_and_white,
    Tag.CHANNEL_MIXER: mixes.channel_mixer,
    Tag.COLOR_BALANCE: mixes.color_balance,
    Tag.COLOR_LOOKUP: mixes.color_lookup,
    Tag.GRADIENT_MAP: mixes.gradient_map,
    Tag.PHOTO_FILTER: mixes.photo_filter,
    Tag.SELECTIVE_COLOR: mixes.selective_color,
    Tag.THRESHOLD: mixes.threshold,
    Tag.VIBRANCE: mixes.vibrance,
}
