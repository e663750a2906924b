import pytest

from compositor.gpu import c_types


@pytest.mark.parametrize(
    "text", ["WGPUColor *", "WGPUBindGroupEntry[]", "WGPUCommandBuffer[3]", "uint32_t []"]
)
def test_the_short_cut_gives_what_the_parser_does(text):
    assert c_types.parse_type(text) == c_types.parse_slowly(text)
