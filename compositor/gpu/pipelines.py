"""Compiles each program once for each kind of pass that it runs in."""

import re
from collections.abc import Hashable
from importlib.resources import files
from typing import Any

import wgpu
from cachetools import LRUCache

from compositor.plan.steps import FLOAT_INPUTS, INPUTS, PARAMS, PLIES, QUAD, STACK, Format, Program

PARAMS_BYTES = 16 * len(PARAMS)

_USES = re.compile(r"^// uses: (.+)$", re.MULTILINE)
_QUAD_LAYOUT = {
    "array_stride": QUAD.itemsize,
    "step_mode": "instance",
    "attributes": [
        {"format": "float32x4", "offset": 16 * at, "shader_location": at} for at in range(QUAD.itemsize // 16)
    ],
}
_STACK_LAYOUT = {
    "array_stride": STACK.itemsize,
    "step_mode": "instance",
    "attributes": [
        {"format": "float32x4", "offset": 0, "shader_location": 0},
        {"format": "uint32x4", "offset": 16, "shader_location": 1},
    ],
}
_MOST_PIPELINES = 512


def shader_source(name: str) -> str:
    """WGSL has no imports, so a file names the ones that it needs from lib/, and they are joined to it."""
    folder = files("compositor.wgsl")
    sources = [(folder / f"{name}.wgsl").read_text("utf-8")]
    joined: set[str] = set()
    for source in sources:
        for needed in ", ".join(_USES.findall(source)).split(", "):
            if needed and needed not in joined:
                joined.add(needed)
                sources.append((folder / "lib" / f"{needed}.wgsl").read_text("utf-8"))
    return "\n".join(sources)


class Pipelines:
    def __init__(self, device: wgpu.GPUDevice) -> None:
        self._device = device
        self._modules: dict[str, wgpu.GPUShaderModule] = {}
        self._compiled: LRUCache[Hashable, wgpu.GPURenderPipeline] = LRUCache(_MOST_PIPELINES)
        both, fragment = wgpu.ShaderStage.VERTEX | wgpu.ShaderStage.FRAGMENT, wgpu.ShaderStage.FRAGMENT
        self.frame_layout = device.create_bind_group_layout(
            entries=[
                {"binding": 0, "visibility": both, "buffer": {"type": "uniform", "has_dynamic_offset": True}},
                {"binding": 1, "visibility": both, "texture": {"sample_type": "uint"}},
                {"binding": 2, "visibility": fragment, "sampler": {"type": "filtering"}},
            ]
        )
        self.inputs_layout = device.create_bind_group_layout(
            entries=[
                {
                    "binding": at,
                    "visibility": both if at < PLIES else fragment,
                    "texture": {"sample_type": "float" if name in FLOAT_INPUTS else "uint"},
                }
                for at, name in enumerate(INPUTS)
            ]
        )
        self._layout = device.create_pipeline_layout(
            bind_group_layouts=[self.frame_layout, self.inputs_layout]
        )

    def get(
        self, program: Program, format: Format, depth: Format | None, samples: int
    ) -> wgpu.GPURenderPipeline:
        key = program, format, depth, samples
        if (pipeline := self._compiled.get(key)) is None:
            pipeline = self._compiled[key] = self._compile(*key)
        return pipeline

    def _compile(
        self, program: Program, format: Format, depth: Format | None, samples: int
    ) -> wgpu.GPURenderPipeline:
        if (module := self._modules.get(program.shader)) is None:
            module = self._modules[program.shader] = self._device.create_shader_module(
                code=shader_source(program.shader)
            )
        target: dict[str, Any] = {
            "format": format,
            "write_mask": wgpu.ColorWrite.ALL if program.color_write else 0,
        }
        if program.blend:
            equation = {"src_factor": program.blend[0], "dst_factor": program.blend[1], "operation": "add"}
            target["blend"] = {"color": equation, "alpha": equation}
        vertex, layout = (
            ("stack_vertex", _STACK_LAYOUT) if program.shader == "laminate" else ("vertex", _QUAD_LAYOUT)
        )
        constants = {name: int(value) for name, value in program.switches}
        return self._device.create_render_pipeline(
            layout=self._layout,
            vertex={"module": module, "entry_point": vertex, "buffers": [layout], "constants": constants},
            primitive={"topology": "triangle-strip"},
            depth_stencil=_depth_stencil(program, depth) if depth else None,
            multisample={"count": samples},
            fragment={
                "module": module,
                "entry_point": program.entry + "_uint" * ("uint" in format),
                "constants": constants,
                "targets": [target],
            },
        )


def _depth_stencil(program: Program, format: Format) -> dict[str, Any]:
    tests, face = program.tests, program.tests.stencil._asdict()
    state: dict[str, Any] = {
        "format": format,
        "depth_compare": tests.depth_compare,
        "depth_write_enabled": tests.depth_write,
    }
    if "stencil" in format:
        state |= {"stencil_front": face, "stencil_back": face}
        state |= {
            "stencil_read_mask": tests.stencil_read_mask,
            "stencil_write_mask": tests.stencil_write_mask,
        }
    return state
