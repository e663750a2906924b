"""Addresses, stored scenes, other tabs, keys and a service in trouble."""

import re

from playwright.sync_api import expect

from tests.editor.scenes import CLEAR
from tests.servers import Server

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
    editor.page.get_by_role("link", name="Untitled 1200 × 630").first.click()
    editor.lists()

    editor.page.locator("#scenes li:has([aria-current])").get_by_label("Delete").click()
    editor.page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(editor.page.locator("#hint")).to_contain_text("Open a scene")
    editor.page.goto(editor.server.url + blank.removeprefix("/v1"))
    expect(editor.alert).to_contain_text("There is no scene at that address")
    assert all(url.startswith(editor.server.url) for url in asked)


def test_it_waits_out_a_busy_service(editor):
    editor.page.route(
        f"**{editor.path}", lambda route: route.fulfill(status=429, headers={"Retry-After": "1"}), times=1
    )
    editor.drag((340, 240), (360, 120))
    assert editor.layers(revision=2)["bar"]["x"] == 320


def test_a_service_with_a_key_asks_for_it_once(tab, tmp_path, chromium):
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

        editor.page.reload()
        editor.click(630, 555)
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


def test_deleting_names_the_scene_and_says_that_its_links_end(tab, store):
    editor = tab().visit(store(name="Spring <sale>"))
    editor.page.locator("#scenes [aria-current]").hover()
    editor.button("Delete Spring <sale>").click()
    expect(editor.page.get_by_role("dialog", name="Delete “Spring <sale>”?")).to_contain_text(
        "Its links will stop working"
    )


def test_history_fits_a_phone(edit):
    editor = edit(viewport={"width": 360, "height": 640})
    for x in range(20):
        editor.server.http.patch(f"{editor.path}/layers/bar", json={"x": x}).raise_for_status()
    editor.button("Properties").click()
    editor.button("History").click()
    expect(editor.answer("Restore")).to_be_in_viewport(ratio=1)
    dialog = editor.page.get_by_role("dialog")
    expect(dialog).to_be_in_viewport(ratio=1)
    assert dialog.evaluate(
        "(it) => [it.scrollWidth - it.clientWidth, it.scrollHeight - it.clientHeight]"
    ) == [0, 0]
