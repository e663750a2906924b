"""Addresses, stored scenes, other tabs, keys and a service in trouble."""

import re

from playwright.sync_api import expect

from tests.editor.scenes import CLEAR, WHITE
from tests.servers import Server
from tests.service.pictures import BLUE, GREEN, RED

KEY = "only-for-the-editors-tests"


def test_a_first_visit_gets_the_sample_and_a_later_one_the_last_scene(tab):
    editor = tab()
    asked = []
    editor.page.on("request", lambda request: asked.append(request.url))
    sample = editor.visit("/").page.url
    assert re.search(r"/scenes/\w+", sample)
    expect(editor.button("Balloon")).to_be_visible()
    assert editor.visit("/").page.url == sample

    editor.button("New scene").click()
    editor.page.get_by_label("Start with").select_option("clear")
    editor.button("Create").click()
    editor.shows(600, 300, CLEAR)
    blank = editor.path
    editor.page.go_back()
    expect(editor.button("Balloon")).to_be_visible()
    editor.page.get_by_role("link", name="1200 × 630").first.click()
    editor.lists()

    editor.page.locator("#scenes li:has([aria-current]) button").click()
    editor.page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(editor.page.locator("#hint")).to_contain_text("Open a scene")
    editor.page.goto(editor.server.url + blank.removeprefix("/v1"))
    expect(editor.alert).to_contain_text("There is no scene at that address")
    editor.forgive(404)
    assert all(url.startswith(editor.server.url) for url in asked)


def test_an_edit_that_meets_another_tabs_overwrites_nothing(editor, tab):
    other = tab().visit(editor.path.removeprefix("/v1"))
    editor.click(130, 130)
    editor.layers(revision=2)
    other.shows(80, 80, BLUE)
    other.drag((340, 240), (360, 120))
    expect(other.alert).to_contain_text("changed elsewhere")
    other.forgive(412)
    other.shows(80, 80, RED)
    other.shows(340, 240, GREEN)
    assert [(name, layer["x"]) for name, layer in other.layers(revision=2).items()] == [
        ("bar", 300),
        ("frame", 70),
        ("card", 60),
    ]

    other.drag((340, 240), (360, 120))
    assert other.layers(revision=3)["bar"]["x"] == 320
    editor.button("Undo").click()  # Its own last edit lies under the other tab's.
    editor.forgive(412)
    expect(editor.button("Undo")).to_be_disabled()
    assert editor.layers(revision=3)["bar"]["x"] == 320


def test_it_waits_out_a_busy_service_and_says_when_an_edit_is_lost(editor):
    editor.page.route(
        f"**{editor.path}", lambda route: route.fulfill(status=429, headers={"Retry-After": "1"}), times=1
    )
    editor.drag((340, 240), (360, 120))
    assert editor.layers(revision=2)["bar"]["x"] == 320
    editor.forgive(429)

    editor.page.route(f"**{editor.path}", lambda route: route.abort(), times=1)
    editor.drag((360, 120), (340, 240))
    expect(editor.alert).to_have_text("The service cannot be reached.")
    expect(editor.page.locator(".saving")).to_have_text("Last edit not saved")
    editor.shows(340, 240, WHITE)
    assert editor.errors.pop().endswith("ERR_FAILED")


def test_a_service_with_a_key_asks_for_it_once(tab, tmp_path):
    with Server(tmp_path, api_key=KEY) as server:
        server.http.headers["Authorization"] = f"Bearer {KEY}"
        editor = tab(server, permissions=["clipboard-read", "clipboard-write"])
        editor.page.goto(server.url)
        field = editor.page.get_by_role("dialog").get_by_label("Key")
        field.fill("wrong")
        field.press("Enter")
        expect(editor.alert).to_have_text("That key was not accepted.")
        field.fill(KEY)
        field.press("Enter")
        expect(editor.button("Balloon")).to_be_visible()
        editor.forgive(401)

        editor.page.reload()
        editor.click(600, 420)
        assert list(editor.layers(revision=2))[-1] == "Sun"
        editor.export("Copy as curl")
        expect(editor.page.get_by_text("Copied as curl.")).to_be_visible()
        code = editor.page.evaluate("navigator.clipboard.readText()")
        assert "Bearer $COMPOSITOR_API_KEY" in code
        assert KEY not in code
        editor.page.goto("about:blank")


def test_the_reference_works_with_no_other_host(tab):
    editor = tab()
    asked = []
    editor.page.on("request", lambda request: asked.append(request.url))
    reply = editor.page.goto(f"{editor.server.url}/docs#/Health/healthz")
    assert "default-src 'none'" in reply.headers["content-security-policy"]
    editor.button("Try it out").click()
    editor.button("Execute").click()
    expect(editor.page.locator(".live-responses-table")).to_contain_text('"status": "ok"')
    assert all(url.startswith((editor.server.url, "data:")) for url in asked)
