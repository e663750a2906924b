"""The raster pass of wgsl/raster/ids.wgsl."""

import struct
from functools import cache

import wgpu

from compositor.devices.declarations import WGSL, Config
from compositor.devices.wgpu.adapters import Gpu
from compositor.devices.wgpu.bindings import layout_of
from compositor.util.rects import size_of

_DEPTH = "depth32float"
_NOTHING = {WGSL.RECORD_DEPTH: 1.0, WGSL.RECORD_FRAGMENT: WGSL.NO_FRAGMENT}


@cache
def id_pipeline(gpu: Gpu, format: str) -> wgpu.GPURenderPipeline:
    module = gpu.module("raster/ids")
    return gpu.device.create_render_pipeline(
        layout=gpu.device.create_pipeline_layout(bind_group_layouts=[layout_of(gpu.device)]),
        vertex={"module": module, "entry_point": "place"},
        primitive={"topology": "triangle-strip"},
        depth_stencil={"format": _DEPTH, "depth_write_enabled": True, "depth_compare": "less-equal"},
        fragment={"module": module, "entry_point": "record", "targets": [{"format": format}]},
    )


def draw_ids(
    gpu: Gpu,
    encoder: wgpu.GPUCommandEncoder,
    bound: wgpu.GPUBindGroup,
    offsets: list[int],
    config: Config,
    heap: wgpu.GPUBuffer,
) -> None:
    record, size = config.record, (*size_of(config.rect), 1)
    format, pixel_words = ("rgba32uint", 4) if record == WGSL.RECORD_HIT else ("r32uint", 1)
    ids = gpu.device.create_texture(size=size, format=format, usage="RENDER_ATTACHMENT|COPY_SRC")
    depths = gpu.device.create_texture(size=size, format=_DEPTH, usage="RENDER_ATTACHMENT")
    (nothing,) = struct.unpack("I", struct.pack("f", _NOTHING.get(record, 0)))
    raster = encoder.begin_render_pass(
        color_attachments=[
            {
                "view": ids.create_view(),
                "clear_value": (nothing, 0, 0, 0),
                "load_op": "clear",
                "store_op": "store",
            }
        ],
        depth_stencil_attachment={
            "view": depths.create_view(),
            "depth_clear_value": 1.0,
            "depth_load_op": "clear",
            "depth_store_op": "discard",
        },
    )
    raster.set_pipeline(id_pipeline(gpu, format))
    raster.set_bind_group(0, bound, offsets)
    raster.draw(4, config.prims)
    raster.end()

    (left, top), stride = config.output.corner, config.output.stride
    start = config.output.start + (config.rect[1] - top) * stride + (config.rect[0] - left) * pixel_words
    place = {"buffer": heap, "offset": 4 * start, "bytes_per_row": 4 * stride}
    encoder.copy_texture_to_buffer({"texture": ids}, place, size)
