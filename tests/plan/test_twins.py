"""What Python and WGSL must both spell out."""

import re

import pytest

from compositor.gpu.pipelines import shader_source
from compositor.plan.blending import MODES
from compositor.plan.picking.passes import Record
from compositor.plan.plies import Reading
from compositor.plan.sprite import Paint
from compositor.plan.steps import INPUTS, PARAMS, QUAD


def constants(shader):
    return {name: int(value) for name, value in re.findall(r"const (\w+) = (\d+)u;", shader_source(shader))}


def fields(struct):
    body = re.search(rf"struct {struct} {{(.*?)\n}}", shader_source("sprite"), re.DOTALL)[1]
    return re.findall(r"(\w+): vec4f,", body)


@pytest.mark.parametrize(("numbers", "shader"), [(Paint, "sprite"), (Record, "pick"), (Reading, "laminate")])
def test_numbers(numbers, shader):
    assert {each.name: each.value for each in numbers}.items() <= constants(shader).items()


def test_modes():
    assert {mode.upper().replace("-", "_"): number for mode, number in MODES.items()}.items() <= constants(
        "sprite"
    ).items()


def test_layouts():
    assert fields("Params") == list(PARAMS)
    assert 16 * len(fields("Quad")) == QUAD.itemsize
    bound = re.findall(r"@group\(1\) @binding\((\d+)\) var (\w+)", shader_source("sprite"))
    assert bound == [(str(at), name) for at, name in enumerate(INPUTS)]
