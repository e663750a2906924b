import pytest

from tests.editor.driver import launched
from tests.flow.dice import Dice, html

BOXES = """async () => {
    await Promise.all([document.fonts.load("10px a"), ...[...document.images].map(image => image.decode())]);
    const shown = [...document.querySelectorAll("[id^=n]")].filter(each => each.getClientRects().length);
    return shown.map(each => [each.id, each.getBoundingClientRect().toJSON()]);
}"""


@pytest.fixture(scope="module")
def page():
    with launched() as browser:
        yield browser.new_page()


def faults(compositor, page, scene):
    page.set_content(html(scene))
    ours = {layer.id: (*layer.corners[0], *layer.corners[2]) for layer in compositor.layout(scene).layers}
    theirs = {
        id: [box[edge] for edge in ("left", "top", "right", "bottom")] for id, box in page.evaluate(BOXES)
    }
    return [(id, ours[id], box) for id, box in theirs.items() if ours[id] != pytest.approx(box, abs=1)]


@pytest.mark.parametrize("seed", range(200))
def test_boxes_lie_within_a_pixel_of_chromiums(compositor, page, seed):
    assert faults(compositor, page, Dice(seed).scene()) == []
