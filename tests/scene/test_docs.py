import json
import re

import pytest

from compositor import Settings
from compositor.scene.parse import parse_scene
from tests.scene.reference import PAGE, page


def test_the_reference_is_that_of_the_schema():
    assert PAGE.read_text("utf-8") == page(), "write it anew: python -m tests.scene.reference"


@pytest.mark.parametrize("name", ["scenes.md", "layout.md", "text.md", "animation.md"])
def test_the_examples_are_valid(name):
    blocks = re.findall("```json\n(.*?)```", PAGE.with_name(name).read_text("utf-8"), re.DOTALL)
    assert blocks
    for example in map(json.loads, blocks):
        layers = example if isinstance(example, list) else [example]
        assert parse_scene(example if "layers" in example else {"layers": layers}, Settings()).layers
