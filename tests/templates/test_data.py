"""`data`, `bind`, `when` and `repeat`, and the limits on Liquid."""

import datetime
from decimal import Decimal

import jsonschema
import numpy as np
import pytest

from compositor import InvalidInput, LimitExceeded, Settings
from compositor.messages.queries import Canvas
from compositor.scene.document import walk
from compositor.scene.parse import parse_scene
from compositor.templates.template import instance_of
from tests.engine.art import rect, scene, solid

SAMPLES = {"name": "Lamp", "price": 19.9, "was": 29, "perks": ["Free delivery"], "ends": "2027-03-31"}
SAMPLES |= {"new": True, "seller": {"name": "Hearth"}, "locale": "en-US", "currency": "USD"}


def instance(*layers, data=None, overrides=None, samples=SAMPLES, **fields):
    parsed = parse_scene(scene(*layers, data=samples, **fields), Settings())
    return instance_of(parsed, Settings(), Canvas(data=data), overrides)


def text(source, **data):
    return instance({"text": "", "bind": {"text": source}}, data=data or None).layers[0].text


@pytest.mark.parametrize(
    ("source", "data", "expected"),
    [
        ("{{ name }}, now {{ price | money }}", {}, "Lamp, now $19.90"),
        ("{{ price | money }}", {"price": 1249.5, "locale": "de-DE", "currency": "eur"}, "1.249,50\xa0€"),
        ("{{ price | money }}", {"price": 1249.5, "locale": "ja", "currency": "JPY"}, "￥1,250"),
        ("{{ price | money: 'GBP' }}", {"price": Decimal("2.665")}, "£2.67"),
        (
            "{{ price | money_without_trailing_zeros }} {{ was | money_without_trailing_zeros }}",
            {},
            "$19.90 $29",
        ),
        ("{{ price | decimal: 1 }} {{ was | decimal }}", {"price": 1234.55, "was": 1e6}, "1,234.6 1,000,000"),
        ("{{ was | minus: price | divided_by: was | percent }}", {"price": 15, "was": 20}, "25%"),
        ("{{ price | times: 2 }}", {"price": np.float32(1.5)}, "3"),
        ("{{ ends | date: 'long' }}", {"ends": datetime.date(2027, 5, 1), "locale": "fr"}, "1 mai 2027"),
        ("{{ ends | date: '%d/%m' }} {{ ends | date: 'EEE' }}", {}, "31/03 Wed"),
        ("{% for each in perks %}{{ each | upcase }};{% endfor %}", {"perks": "a | b\nc"}, "A;B;C;"),
        ("{{ seller.name }} {{ perks.size }} {{ perks[0] }}", {}, "Hearth 1 Free delivery"),
        ("[{{ name }}{{ seller.name }}] {{ name | default: 'none' }}", {"price": 1}, "[] none"),
        (
            "{{ name }}",
            {"name": "{{ price }} {% include 'x' %} **a**"},
            "{{ price }} {% include 'x' %} **a**",
        ),
        ("{{ name }}", {"name": '["a"]'}, '["a"]'),
    ],
)
def test_a_bound_text(source, data, expected):
    assert text(source, **data) == expected


def test_nothing_outside_bind_is_a_template_and_a_number_may_be_a_text():
    layers = instance({"text": "{{ name }}"}, {"text": 19.9}, {"text": [7, {"text": 8}]}).layers
    assert [each.characters for each in layers] == ["{{ name }}", "19.9", "78"]


def test_any_field_is_read_as_a_cell_is():
    bind = {
        "width": "{{ was }}%",
        "opacity": "{{ was }}%",
        "shadow.1.blur": "{{ price }}",
        "x": "{{ was }}vw",
    }
    bind |= {"pickable": "{{ new }}", "fill": "{{ name }}", "outline": '{"width": {{ was }}}'}
    data = {"was": 50, "price": 1.25, "new": "no"}
    made = instance(
        {"fill": "red", "shadow": [{}, {"y": 2}], "bind": bind}, data=data, bind={"dpi": "{{ was }}"}
    )
    (layer,) = made.layers
    assert (layer.width, layer.opacity, layer.x, layer.pickable, layer.fill) == (
        "50%",
        0.5,
        "50vw",
        False,
        "red",
    )
    assert (layer.shadow[1].blur, layer.shadow[1].y, layer.outline.width, made.dpi) == (1.25, 2, 50, 50)


@pytest.mark.parametrize(("was", "shows"), [(29, True), (19.9, False), (None, False), ("", False)])
def test_a_hidden_layer_needs_no_values(was, shows):
    old = {"text": "", "when": "was > price", "bind": {"text": "{{ was | money }}"}}
    (layer,) = instance(old, data={"was": was, "price": 19.9}).layers
    assert (layer.visible, layer.text) == (shows, "$29.00" * shows)


def test_copies_are_numbered_and_keep_their_links():
    tag = {"id": "tag", "text": "", "repeat": "item.tags", "clip": "plate", "bind": {"text": "{{ item }}"}}
    plate = {"id": "plate", "fill": "red", "when": "not forloop.last", "bind": {"y": "{{ forloop.index0 }}"}}
    samples = {"cards": [{"tags": []}, {"tags": ["a", "b"]}]}
    made = instance({"id": "card", "repeat": "cards", "layers": [plate, tag]}, samples=samples)
    assert [(each.id, each.clip, each.text, each.visible) for each in walk(made.layers)] == [
        ("card-1", None, None, True),
        ("plate-1", None, None, True),
        ("card-2", None, None, True),
        ("plate-2", None, None, False),
        ("tag-1-2", "plate-2", "a", True),
        ("tag-2-2", "plate-2", "b", True),
    ]
    assert len(instance({"fill": "red", "repeat": "was"}, data={"was": 3}).layers) == 3


def test_an_override_wins_over_a_binding_and_other_layers_stay_the_same_objects():
    title = {"id": "title", "text": "", "bind": {"text": "{{ name }}", "size": "{{ was }}"}}
    (layer,) = instance(title, overrides={"title": {"text": "Mine"}}).layers
    assert (layer.text, layer.size) == ("Mine", 29)
    parsed = parse_scene(scene({"layers": [{"fill": "red"}]}, title, data=SAMPLES), Settings())
    assert instance_of(parsed, Settings(), Canvas(data={"was": 9})).layers[0] is parsed.layers[0]


def test_a_file_may_be_a_value(compositor):
    red, blue = solid((255, 0, 0, 255), 4, 4), solid((0, 0, 255, 255), 4, 4)
    tile = {"id": "tile", "image": red, "repeat": "tiles", "bind": {"image": "{{ item }}"}}
    drawn = scene(tile, size=(8, 4), layout={}, data={"tiles": [red]})
    assert np.array_equal(compositor.render(drawn, data={"tiles": [blue, red]}).array, np.hstack([blue, red]))
    with pytest.raises(InvalidInput, match=r"'tile', field 'image': it has no value.*item 2 of tiles"):
        compositor.render(drawn, data={"tiles": [blue, None]})


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"bind": {"text": "{{ nmae }}"}}, "no variable 'nmae'; did you mean 'name'"),
        (
            {"bind": {"text": "{% if new == 0 %}{{ seller.nam }}{% endif %}"}},
            "no variable 'seller.nam'; did you",
        ),
        ({"bind": {"text": "{{ item }}"}, "visible": False}, "no variable 'item'"),
        ({"bind": {"text": "{{ item.name }}"}, "repeat": "perks"}, "no variable 'item.name'"),
        ({"bind": {"text": "{{ price | mony }}"}}, "no filter 'mony'; did you mean 'money'"),
        ({"bind": {"text": "{{ name | money }}"}}, "`money` needs a number"),
        ({"bind": {"text": "{{ price | divided_by: 0 }}"}}, "got 0 to divide by"),
        ({"bind": {"text": "{% include '/etc/hosts' %}"}}, "not valid Liquid"),
        ({"bind": {"text": "{% render 'a' %}"}}, "not valid Liquid"),
        ({"bind": {"size": "{{ name }}"}}, "size: should be a number"),
        ({"bind": {"txet": ""}}, "no field 'txet'; did you mean 'text'"),
        ({"bind": {"when": "{{ name }}"}}, "cannot be bound"),
        ({"when": "wsa > price"}, "no variable 'wsa'"),
        ({"when": "{{ new }}"}, "write the condition alone"),
        ({"repeat": "name"}, "should be a list or a count"),
        ({"repeat": "price"}, "takes a whole number"),
    ],
)
def test_a_mistake_is_refused_when_the_scene_is_stored(compositor, fields, words):
    with pytest.raises(InvalidInput, match=words) as raised:
        compositor.create_scene(scene({"id": "it", "text": "", **fields}, data=SAMPLES))
    assert raised.value.layer == "it"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"prize": 1}, r"'data\.prize': .*did you mean 'price'"),
        ({"price": "cheap"}, "should be a number, not 'cheap'"),
        ({"price": float("inf")}, "should be a number"),
        ({"price": 1, "perks": [["a"]]}, r"'data\.perks\[0\]': should be a text"),
        ({"price": 1, "ends": "1/2/27"}, "should be a date such as"),
        ({"price": 1, "locale": "xx-YY"}, "needs a `locale`"),
        ({"price": 1, "currency": ""}, "needs a `currency`"),
        ({"name": "No price"}, "`money` needs a number.*no value"),
    ],
)
def test_a_wrong_value_is_named(data, words):
    with pytest.raises(InvalidInput, match=words):
        text("{{ price | money }}", **data)


def test_bindings_and_values_need_variables(compositor):
    with pytest.raises(InvalidInput, match="needs `data` on the scene"):
        compositor.render(scene({"fill": "red", "when": "true"}))
    with pytest.raises(InvalidInput, match="has no such variable"):
        compositor.render(scene(), data={"name": "a"})


@pytest.mark.parametrize(
    "source",
    [
        "{% for a in (1..99999999999) reversed limit: 1 %}{% endfor %}",
        "{% if (1..99999999999) contains 'a' %}{% endif %}",
        "{{ name" + " | replace: 'a', name" * 9 + " }}",
        "{% for a in perks %}{% for b in perks %}{% endfor %}{% endfor %}",
        "{% assign b = name %}{% for a in perks %}{% assign b = b | append: b %}{% endfor %}",
        "{% assign b = 9 %}{% for a in perks %}{% assign b = b | times: b %}{% endfor %}",
        "{% for a in perks %}{{ perks | uniq | size }}{% endfor %}",
        "{% for a in perks %}{{ name }}{% endfor %}",
        "{{ 5 | round: -999999999 }}",
    ],
)
def test_a_template_cannot_take_endless_time_or_memory(source):
    with pytest.raises(InvalidInput, match=r"Liquid|range|digits"):
        text(source, name="a" * 1000, perks=list(map(str, range(1000))))


def test_copies_count_towards_max_layers():
    nested = {
        "repeat": "was",
        "layers": [{"repeat": "was", "layers": [rect("red", 0, 0, 1, 1, repeat="was")]}],
    }
    with pytest.raises(LimitExceeded, match="max_layers"):
        instance(nested, data={"was": 1000})


def test_the_schema_of_the_variables(compositor):
    photo = {"image": "a.png", "bind": {"image": "{{ photo }}"}}
    schema = compositor.data_schema(scene(photo, data=SAMPLES | {"photo": "a.png"}))
    jsonschema.Draft202012Validator.check_schema(schema)
    is_valid = jsonschema.Draft202012Validator(schema).is_valid
    assert (
        is_valid(schema["examples"][0])
        and is_valid({"was": None})
        and schema["properties"]["photo"]["format"] == "asset"
    )
    assert not any(
        map(is_valid, ({"prize": 1}, {"price": "a"}, {"perks": [1]}, {"seller": {"a": 1}}, {"ends": "May"}))
    )
