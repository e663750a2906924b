"""Photoshop's descriptors, which hold the settings of effects, fills and smart objects, as plain data."""

from typing import Any

from psd_tools.api.layers import Layer
from psd_tools.constants import Tag
from psd_tools.psd.descriptor import List, UnitFloats

Descriptor = dict[str, Any]
"""Keys and enumerated values are Photoshop's, without their padding: `Clr ` is `Clr`."""


def as_data(value: Any) -> Any:
    if hasattr(value, "classID") and hasattr(value, "items"):
        return {_name(key): as_data(item) for key, item in value.items()}
    if isinstance(value, List):
        return [as_data(item) for item in value]
    if isinstance(value, UnitFloats):
        return list(value.values)
    return _name(value.enum) if hasattr(value, "enum") else getattr(value, "value", value)


def block(layer: Layer, *tags: Tag, default: Any = None) -> Any:
    """The first of these blocks that the layer has. psd-tools leaves as bytes what it cannot parse."""
    for tag in tags:
        if tag in layer.tagged_blocks:
            data = layer.tagged_blocks.get_data(tag)
            if isinstance(data, bytes):
                raise ValueError(f"the {tag.name.lower().replace('_', ' ')} of {layer.name!r} cannot be read")
            return data
    return default


def _name(key: bytes) -> str:
    return key.decode("latin-1").rstrip()
