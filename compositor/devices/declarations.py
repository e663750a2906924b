"""The constants and structs of wgsl/lib/types.wgsl, for Python. They are declared only there."""

import json
from types import SimpleNamespace
from typing import Any

import numpy as np

from compositor.devices.code_cache import cached
from compositor.devices.shaders import files_of

_FILES = files_of("lib/types")


def _declared() -> bytes:
    from compositor.devices.frontend.program import Constant, Type
    from compositor.devices.frontend.resolve import Module

    def dtype(type: Type) -> object:
        if not type.members:
            return f"{len(type.kinds) if len(type.kinds) > 1 else ''}{type.kinds[0][0]}4"
        types, firsts = zip(*type.members.values(), strict=True)
        offsets = [4 * type.offsets[first] for first in firsts]
        return {
            "names": [*type.members],
            "formats": [*map(dtype, types)],
            "offsets": offsets,
            "itemsize": 4 * type.size,
        }

    module = Module(_FILES)
    found = {name: module[name] for name, (file, _) in module.declared.items() if file in _FILES}
    constants = {name: each.value for name, each in found.items() if isinstance(each, Constant)}
    return json.dumps(
        [constants, {name: dtype(each) for name, each in found.items() if isinstance(each, Type)}]
    ).encode()


_constants, _structs = json.loads(cached("types", _FILES, _declared))
WGSL: Any = SimpleNamespace(**_constants)
PRIM = np.dtype(_structs["Prim"])
# One record at a time is much quicker to fill with ctypes than with NumPy.
Config: Any = np.ctypeslib.as_ctypes_type(np.dtype(_structs["Config"]))
Header: Any = dict(Config._fields_)["output"]
"""The struct `Texture`."""
