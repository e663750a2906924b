"""The least that any program on wgpu must do: open a device, draw once, and read the result."""

import wgpu

SHADER = """
@vertex fn vertex(@builtin(vertex_index) at: u32) -> @builtin(position) vec4f {
    return vec4f(f32(at & 1u) * 4.0 - 1.0, f32(at >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}
@fragment fn fragment() -> @location(0) vec4f { return vec4f(1.0); }
"""

device = wgpu.gpu.request_adapter_sync().request_device_sync()
module = device.create_shader_module(code=SHADER)
fragment = {"module": module, "targets": [{"format": "rgba8unorm"}]}
pipeline = device.create_render_pipeline(layout="auto", vertex={"module": module}, fragment=fragment)
target = device.create_texture(size=(256, 256, 1), format="rgba8unorm", usage="RENDER_ATTACHMENT|COPY_SRC")
encoder = device.create_command_encoder()
attachment = {"view": target.create_view(), "load_op": "clear", "store_op": "store"}
commands = encoder.begin_render_pass(color_attachments=[attachment])
commands.set_pipeline(pipeline)
commands.draw(3)
commands.end()
device.queue.submit([encoder.finish()])
assert device.queue.read_texture({"texture": target}, {"bytes_per_row": 1024}, (256, 256, 1))[0] == 255
