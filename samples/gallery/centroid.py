"""Why `"antialias": "msaa"` interpolates at the centroid.

A shader runs once for a pixel, at its centre, even if the triangle covers only a corner of it. The texture
coordinate there lies outside the image. This shader paints that magenta; a real one would read the next image.
"""

import numpy as np
import wgpu

from compositor import Compositor, Frame

SIDE = 32
SHADER = """
struct Varying { @builtin(position) position: vec4f, @location(0) @interpolate(perspective, WHERE) uv: vec2f }

@vertex fn vertex(@builtin(vertex_index) corner: u32) -> Varying {
    let uv = vec2f(vec2u(corner & 1u, corner >> 1u));
    return Varying(vec4f(mat2x2f(1.2, 0.45, -0.45, 1.2) * (uv - 0.5), 0.0, 1.0), uv);
}

@fragment fn fragment(at: Varying) -> @location(0) vec4f {
    return select(vec4f(1.0, 0.0, 1.0, 1.0), vec4f(0.16, 0.75, 0.88, 1.0), all(at.uv == saturate(at.uv)));
}
"""


def square(device, where):
    module = device.create_shader_module(code=SHADER.replace("WHERE", where))
    pipeline = device.create_render_pipeline(
        layout="auto",
        vertex={"module": module},
        primitive={"topology": "triangle-strip"},
        multisample={"count": 4},
        fragment={"module": module, "targets": [{"format": "rgba8unorm"}]},
    )
    kind = {"size": (SIDE, SIDE, 1), "format": "rgba8unorm"}
    samples = device.create_texture(**kind, sample_count=4, usage="RENDER_ATTACHMENT")
    pixels = device.create_texture(**kind, usage="RENDER_ATTACHMENT|COPY_SRC")
    views = {"view": samples.create_view(), "resolve_target": pixels.create_view()}
    encoder = device.create_command_encoder()
    commands = encoder.begin_render_pass(
        color_attachments=[{**views, "load_op": "clear", "clear_value": (1, 1, 1, 1), "store_op": "store"}]
    )
    commands.set_pipeline(pipeline)
    commands.draw(4)
    commands.end()
    device.queue.submit([encoder.finish()])
    data = device.queue.read_texture({"texture": pixels}, {"bytes_per_row": 4 * SIDE}, pixels.size)
    return np.frombuffer(data, np.uint8).reshape(SIDE, SIDE, 4)


def draw(compositor: Compositor) -> Frame:
    device, layers = wgpu.utils.get_default_device(), []
    for x, where in (0, "center"), (256, "centroid"):
        layers += [
            {"image": square(device, where), "x": x, "scale": 8, "sampling": "nearest"},
            {"text": f"at the {where}", "x": x, "y": 250, "width": 256, "size": 16, "align": "center"},
        ]
    return compositor.render({"width": 512, "height": 280, "background": "white", "layers": layers})


if __name__ == "__main__":
    with Compositor() as opened:
        draw(opened).save("centroid.png")
