import json
import re

import pytest

from compositor import Layer, Settings
from compositor.scene.parse import parse_scene
from tools.fields import PAGE, page


def test_the_reference_is_that_of_the_schema():
    assert PAGE.read_text("utf-8") == page(), "write it anew: python -m tools.fields"


def test_the_blend_modes_are_those_of_the_schema():
    table = re.search(r"\| Family .*?\n\n", PAGE.with_name("effects.md").read_text("utf-8"), re.DOTALL)[0]
    _, *listed = re.findall("`(.*?)`", table)
    assert sorted(listed) == sorted(
        Layer.model_json_schema()["$defs"]["Layer"]["properties"]["blend"]["enum"]
    )


@pytest.mark.parametrize(
    "name",
    ["../README", "scenes", "layout", "text", "effects", "styles", "animation", "templates", "mockups"],
)
def test_the_examples_are_valid(name):
    blocks = re.findall("```json\n(.*?)```", (PAGE.parent / f"{name}.md").read_text("utf-8"), re.DOTALL)
    assert blocks
    for example in map(json.loads, blocks):
        layers = example if isinstance(example, list) else [example]
        assert parse_scene(example if "layers" in example else {"layers": layers}, Settings()).layers
