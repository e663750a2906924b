"""An edit checks only the layers that it touches, and must agree with a check of the whole scene."""

import random

from compositor import InvalidInput, Settings
from compositor.scene import edits
from compositor.scene.document import walk
from compositor.scene.parse import parse_scene

SETTINGS = Settings(max_layers=14, max_group_depth=2)


def fields(chance, names):
    other = chance.choice(names)
    return chance.choice(
        [
            *(
                {"clip": other},
                {"clip": None},
                {"shadow": {"onto": other}},
                {"shadow": None},
                {"reflection": {"onto": other}},
            ),
            *(
                {"knockout": other},
                {"knockout": None},
                {"blend": "pass-through"},
                {"blend": None},
                {"id": other},
                {"x": 1},
            ),
            *(
                {"fill": None, "adjust": []},
                {"fill": None, "layers": [{"fill": "red"}]},
                {"state": {}},
                {"order": "listed"},
            ),
            *({"order": None}, {"width": "50%"}, {"layout": {}}, {"layout": None}, {"reflection": None}),
        ]
    )


def outcome(edit, *arguments):
    try:
        return edit(*arguments, SETTINGS)
    except InvalidInput as error:
        return str(error)


def test_seeded_edits_agree_with_a_full_check(monkeypatch):
    chance, made = random.Random(11), 0
    for step in range(3000):
        if step % 100 == 0:
            groups = [{"layers": [{"fill": "red"}] * 3}] * 2
            scene = parse_scene({"layers": [*groups, {"fill": "red"}]}, SETTINGS)
        names = [layer.id for layer in walk(scene.layers)]
        name, patch = chance.choice(names), fields(chance, names)
        call = chance.choice(
            [(edits.update_layer, scene, name, patch)] * 4
            + [(edits.add_layer, scene, {"fill": "red"} | patch, chance.choice([name, None]))] * 2
            + [(edits.remove_layer, scene, name)] * (len(names) > 8)
        )
        quick = outcome(*call)
        with monkeypatch.context() as patched:
            patched.setattr(edits, "_checked", lambda whole, _, settings: parse_scene(whole, settings))
            assert quick == outcome(*call)
        if not isinstance(quick, str):
            scene, made = quick, made + 1
    assert 500 < made < 2500
