"""The raster passes of wgsl/raster/gates.wgsl, on real depth, stencil and multisample attachments."""

from functools import cache, lru_cache
from itertools import groupby
from typing import Any

import numpy as np
import wgpu

from compositor.devices.declarations import Config
from compositor.devices.gates import VERTEX, Clear, Gates, Tests, Triangles
from compositor.devices.protocol import Texels
from compositor.devices.wgpu.adapters import Gpu, padded
from compositor.util.rects import size_of

_BITS, _WORDS, _DEPTH_STENCIL = "rgba8unorm", "rgba32uint", "depth24plus-stencil8"
_ADD = {"src_factor": "one", "dst_factor": "one", "operation": "add"}
_VERTEX_FORMATS = "float32x2", "unorm8x4", "sint32x2", "float32"
_USAGE = wgpu.TextureUsage
_SCREEN = np.array([(0, 0), (2, 0), (0, 2)])
# WebGPU's pattern for four samples.
_SAMPLE_PLACES = np.array([(3, 1), (7, 3), (1, 5), (5, 7)]) / 8


def draw_gates(gpu: Gpu, gates: Gates, fragments: Texels | None) -> Texels:
    """`fragments` are what the triangles with tests are made of."""
    out = Texels.empty(gates.rect, gates.planes, gates.samples)
    if gates.samples > 1 and gpu.adapter.backend == "OpenGL":
        # There a multisampled texture reads as zeros, so each sample is drawn as a pixel's centre.
        for sample, place in enumerate(_SAMPLE_PLACES):
            commands = [_moved(each, 0.5 - place) for each in gates.commands]
            one = draw_gates(gpu, gates._replace(samples=1, commands=commands), fragments)
            out.words[..., sample :: gates.samples] = one.words
        return out
    with gpu.turn():
        rasteriser = _Rasteriser(gpu, gates, fragments)
    for plane, group in groupby(gates.commands, lambda command: command.plane):
        with gpu.turn():
            rasteriser.draw(list(group), out.words[plane : plane + 1])
    return out


def _moved(command: Triangles | Clear, offset: np.ndarray[Any, Any]) -> Triangles | Clear:
    if isinstance(command, Clear):
        return command
    vertices = command.vertices.copy()
    vertices["px"] += offset
    return command._replace(vertices=vertices)


class _Rasteriser:
    def __init__(self, gpu: Gpu, gates: Gates, fragments: Texels | None) -> None:
        self._gpu, self._device, self._gates = gpu, gpu.device, gates
        self._size = (*size_of(gates.rect), 1)
        self._config = self._device.create_buffer_with_data(
            data=bytes(Config(rect=gates.rect)), usage="UNIFORM"
        )
        self._bits = self._texture(
            _BITS, _USAGE.TEXTURE_BINDING if gates.samples > 1 else _USAGE.COPY_SRC, gates.samples
        )
        self._depths = self._texture(_DEPTH_STENCIL) if fragments else None
        self._clears: dict[str, float] = {"depth": 1, "stencil": 0}
        self._read = self._upload(fragments) if fragments else self._bits

    def _upload(self, fragments: Texels) -> wgpu.GPUTexture:
        """A float's last byte has its sign, and is a quarter as much to move."""
        varies = any(
            isinstance(each, Triangles) and each.vertices["depth"][0] < 0 for each in self._gates.commands
        )
        data = fragments.words[0] if varies else fragments.words[0].view(np.int8)[:, 3::4].copy()
        size, usage = (*size_of(fragments.rect), 1), _USAGE.TEXTURE_BINDING | _USAGE.COPY_DST
        texture = self._device.create_texture(
            size=size, format="r32float" if varies else "r8snorm", usage=usage
        )
        self._device.queue.write_texture({"texture": texture}, data, {"bytes_per_row": data[0].nbytes}, size)
        return texture

    def _texture(self, format: str, usage: int = 0, samples: int = 1) -> wgpu.GPUTexture:
        usage |= _USAGE.RENDER_ATTACHMENT
        return self._device.create_texture(size=self._size, format=format, usage=usage, sample_count=samples)

    def draw(self, commands: list[Triangles | Clear], out: np.ndarray[Any, Any]) -> None:
        encoder, load = self._device.create_command_encoder(), "clear"
        draws = list[Triangles]()
        for command in commands:
            if isinstance(command, Triangles):
                draws.append(command)
                continue
            if draws:  # Only the beginning of a pass can clear.
                self._pass(encoder, self._bits, load, draws)
                draws, load = [], "load"
            self._clears |= {name: value for name, value in command._asdict().items() if value is not None}
        self._pass(encoder, self._bits, load, draws)
        result = self._bits
        if self._gates.samples > 1:
            screen = np.zeros(3, VERTEX)
            screen["px"] = _SCREEN * self._size[:2] + self._gates.rect[:2]
            self._pass(
                encoder, result := self._texture(_WORDS, _USAGE.COPY_SRC), "clear", [Triangles(0, screen)]
            )
        stride = padded(out.shape[2])
        staging = self._device.create_buffer(size=4 * stride * self._size[1], usage="MAP_READ|COPY_DST")
        encoder.copy_texture_to_buffer(
            {"texture": result}, {"buffer": staging, "bytes_per_row": 4 * stride}, self._size
        )
        self._gpu.read(self._gpu.submit(encoder, staging, staging.size), staging, out, stride)

    def _pass(
        self, encoder: wgpu.GPUCommandEncoder, target: wgpu.GPUTexture, load: str, draws: list[Triangles]
    ) -> None:
        raster = encoder.begin_render_pass(
            color_attachments=[
                {
                    "view": target.create_view(),
                    "clear_value": (0, 0, 0, 0),
                    "load_op": load,
                    "store_op": "store",
                }
            ],
            depth_stencil_attachment=self._depths and self._depth_stencil(self._depths),
        )
        if vertices := b"".join(each.vertices.tobytes() for each in draws):
            entry = "tested" if self._depths else "covered" if target is self._bits else "gathered"
            raster.set_vertex_buffer(0, self._device.create_buffer_with_data(data=vertices, usage="VERTEX"))
            resources = (
                [(0, {"buffer": self._config})],
                [(int(entry == "gathered"), self._read.create_view())],
            )
            for at, layout in enumerate(_layouts(self._gpu, entry)):
                entries = [{"binding": binding, "resource": resource} for binding, resource in resources[at]]
                raster.set_bind_group(at, self._device.create_bind_group(layout=layout, entries=entries))
            first, pipeline, (x, y, *_) = 0, None, self._gates.rect
            for each in draws:
                if pipeline is not (
                    pipeline := _pipeline(self._gpu, entry, target.format, target.sample_count, each.tests)
                ):
                    raster.set_pipeline(pipeline)
                if each.scissor:
                    raster.set_scissor_rect(each.scissor[0] - x, each.scissor[1] - y, *size_of(each.scissor))
                raster.set_stencil_reference(each.stencil_reference)
                raster.draw(len(each.vertices), 1, first)
                first += len(each.vertices)
        raster.end()

    def _depth_stencil(self, texture: wgpu.GPUTexture) -> dict[str, object]:
        attachment: dict[str, object] = {"view": texture.create_view()}
        for name in ("depth", "stencil"):
            attachment[f"{name}_load_op"] = "clear" if name in self._clears else "load"
            attachment |= {f"{name}_clear_value": self._clears.pop(name, 0), f"{name}_store_op": "store"}
        return attachment


@cache
def _layouts(gpu: Gpu, entry: str) -> list[wgpu.GPUBindGroupLayout]:
    config = {"binding": 0, "visibility": "VERTEX|FRAGMENT", "buffer": {"type": "uniform"}}
    texture = {"sample_type": "unfilterable-float", "multisampled": entry == "gathered"}
    read = {"binding": int(entry == "gathered"), "visibility": "FRAGMENT", "texture": texture}
    return [
        gpu.device.create_bind_group_layout(entries=[each])
        for each in (config, read)[: 1 + (entry != "covered")]
    ]


@lru_cache(256)
def _pipeline(gpu: Gpu, entry: str, format: str, samples: int, tests: Tests | None) -> wgpu.GPURenderPipeline:
    module, depth_stencil = gpu.module("raster/gates"), None
    if tests:
        face = dict(zip(("compare", "fail_op", "depth_fail_op", "pass_op"), tests.stencil, strict=True))
        depth_stencil = {
            "format": _DEPTH_STENCIL,
            "depth_compare": tests.depth_compare,
            "depth_write_enabled": tests.depth_write,
            "stencil_front": face,
            "stencil_back": face,
            "stencil_read_mask": tests.read_mask,
            "stencil_write_mask": tests.write_mask,
        }
    attributes = [
        {"format": kind, "offset": field[1], "shader_location": at}
        for at, (kind, field) in enumerate(zip(_VERTEX_FORMATS, (VERTEX.fields or {}).values(), strict=True))
    ]
    target = {"format": format, "blend": {"color": _ADD, "alpha": _ADD} if format == _BITS else None}
    return gpu.device.create_render_pipeline(
        layout=gpu.device.create_pipeline_layout(bind_group_layouts=_layouts(gpu, entry)),
        vertex={
            "module": module,
            "entry_point": "place",
            "buffers": [{"array_stride": VERTEX.itemsize, "attributes": attributes}],
        },
        depth_stencil=depth_stencil,
        multisample={"count": samples},
        fragment={"module": module, "entry_point": entry, "targets": [target]},
    )
