"""Tiny models with the real ones' inputs and outputs, and photos that they understand."""

import json

import numpy as np
import onnx
from scipy.ndimage import gaussian_filter

from tests.engine import art

MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
_NORMALISED = {"image_mean": MEAN.tolist(), "image_std": DEVIATION.tolist(), "rescale_factor": 1 / 255}


def _write(folder, text, config):
    folder.mkdir(parents=True)
    onnx.save(
        onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 17]> {text}'), folder / "model.onnx"
    )
    (folder / "preprocessor_config.json").write_text(json.dumps(_NORMALISED | config))
    return folder


def _mix(weights):
    """As a convolution of the normalised photo, this mix of its red, green and blue."""
    listed = ", ".join(map(str, weights * DEVIATION))
    return f"<float[1,3,1,1] weights = {{{listed}}}, float[1] bias = {{{weights @ MEAN}}}>"


def cutout_model(folder, gain=30.0, last="Identity", side=256):
    """Like BiRefNet it gives logits, unless `last` is Sigmoid. The subject is what is more red than green."""
    return _write(
        folder,
        f"""matte (float[1,3,{side},{side}] input_image) => (float[1,1,{side},{side}] output_image)
        {_mix(gain * np.array([1, -1, 0]))} {{
            redness = Conv(input_image, weights, bias)
            rough = AveragePool<kernel_shape = [3, 3], pads = [1, 1, 1, 1]>(redness)
            output_image = {last}(rough)
        }}""",
        {"size": {"width": side, "height": side}, "image_processor_type": "ViTFeatureExtractor"},
    )


def depth_model(folder):
    """Like Depth Anything it takes any size and gives disparity. Red is near."""
    return _write(
        folder,
        f"""depth (float[batch,3,height,width] pixel_values) => (float[batch,height,width] predicted_depth)
        {_mix(np.array([7.0, 0, 0]))} {{
            red = Conv(pixel_values, weights, bias)
            predicted_depth = ReduceMax<axes = [1], keepdims = 0>(red)
        }}""",
        {
            "size": {"width": 70, "height": 70},
            "keep_aspect_ratio": True,
            "ensure_multiple_of": 14,
            "do_pad": False,
        },
    )


def composite(seed, size=(640, 480), box=None, softness=1.5):
    """A red thing with a wavy outline on a green ground. Gives the photo, the thing's colours and its alpha."""
    (width, height), rng = size, np.random.default_rng(seed)
    left, top, right, bottom = box or (0.25 * width, 0.2 * height, 0.75 * width, 0.85 * height)
    y, x = np.mgrid[:height, :width] + 0.5
    u, v = (2 * x - left - right) / (right - left), (2 * y - top - bottom) / (bottom - top)
    waves = 0.02 * (1 + np.sin(rng.integers(20, 50) * np.arctan2(v, u)))
    alpha = gaussian_filter((np.hypot(u, v) < 1 - waves) * 1.0, softness)[..., None]
    thing = (190, 40, 30) + art.waves(seed, width, height, 3) * (50, 50, 90)
    ground = (20, 150, 30) + art.waves(seed + 1, width, height, 3, turns=3) * (50, 70, 60)
    photo = alpha * thing + (1 - alpha) * ground + rng.normal(0, 1.5, thing.shape)
    return photo.clip(0, 255).round().astype(np.uint8), thing, alpha[..., 0]
