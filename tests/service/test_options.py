"""Python's keyword arguments are the options of the models, and any other is refused by name."""

import pytest

from compositor import Compositor, InvalidInput
from compositor.batch.options import Options
from compositor.batch.run import BatchOptions
from compositor.messages import options, queries
from tests.service.pictures import two_fills


@pytest.mark.parametrize(
    ("keywords", "model", "others"),
    [
        (options.CanvasOptions, queries.ExportQuery, {"format"}),
        (options.LayoutOptions, queries.LayoutQuery, set()),
        (options.FrameOptions, queries.View, {"time"}),
        (options.ViewOptions, queries.View, set()),
        (options.LabelOptions, queries.LabelQuery, set()),
        (options.PickOptions, queries.PickQuery, {"x", "y", "all"}),
        (BatchOptions, Options, {"sizes", "findings"}),
    ],
)
def test_type_checkers_know_every_option(keywords, model, others):
    assert keywords.__optional_keys__ == model.model_fields.keys() - others


@pytest.mark.parametrize(("wrong", "meant"), [("sizes", "size"), ("scael", "scale")])
def test_an_unknown_option_is_refused_with_a_hint(wrong, meant, tmp_path, server):
    words = f"'{wrong}': there is no such field; did you mean '{meant}'"
    with Compositor() as compositor:
        with pytest.raises(InvalidInput, match=words):
            compositor.render(two_fills(), **{wrong: 2})
        with pytest.raises(InvalidInput, match=words):
            compositor.batch(two_fills(), [{}], tmp_path / "out", **{wrong: ["8x8"]})
    assert not (tmp_path / "out").exists()
    assert f"did you mean '{meant}'" in server.http.post(f"/v1/composite?{wrong}=2", json=two_fills()).text
