"""Works the editor as a person would, in a real browser, and reads back what it shows and stores."""

import base64
import os
import shutil
import time
from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.service.pictures import decoded

BROWSER = os.environ.get("EDITOR_BROWSER", "chromium")
PATIENCE = 20

expect.set_options(timeout=1000 * PATIENCE)

_READ_PIXEL = """(canvas, [x, y]) => {
    const {left, top, width, height} = canvas.getBoundingClientRect();
    if (canvas.hidden) return null;
    const probe = new OffscreenCanvas(1, 1).getContext("2d");
    const at = [(x - left) * canvas.width / width, (y - top) * canvas.height / height].map(Math.floor);
    probe.drawImage(canvas, ...at, 1, 1, 0, 0, 1, 1);
    return [...probe.getImageData(0, 0, 1, 1).data];
}"""

_CATCH_FILE = """() => {
    const { createObjectURL } = URL;
    let file;
    URL.createObjectURL = (blob) => createObjectURL(file = blob);
    window.caught = new Promise((resolve) => {
        HTMLAnchorElement.prototype.click = async function () { resolve([this.download, [...await file.bytes()]]); };
    });
}"""


@contextmanager
def launched(name="chromium"):
    """The system's own browser, so that Playwright downloads none. It drives Firefox by WebDriver BiDi."""
    package = {"chromium": "chromium", "firefox": "firefox-esr"}[name]
    path = shutil.which(package) or shutil.which(name)
    if not path:
        pytest.skip(f"needs {name}; on Debian: apt-get install {package}")
    with sync_playwright() as playwright:
        if name == "firefox":
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        else:
            yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


class Editor:
    def __init__(self, page, server):
        self.page, self.server = page, server
        self.errors = []
        page.set_default_timeout(1000 * PATIENCE)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._note)
        page.on("dialog", lambda dialog: dialog.accept())

    @classmethod
    def in_new_tab(cls, browser, server, **options):
        context = browser.new_context(**{"viewport": {"width": 1200, "height": 700}} | options)
        return cls(context.new_page(), server)

    def _note(self, line):
        """Chromium logs every request that fails, which is no fault of the page's."""
        if line.type in ("error", "warning") and not line.text.startswith("Failed to load resource"):
            self.errors.append(line.text)

    def visit(self, path):
        self.page.goto(self.server.url + path)
        expect(self.page.locator("#picture")).to_be_visible()
        return self

    def open(self, path):
        """Another scene, from the list."""
        link = self.page.locator(f"#scenes a[href='{path}']")
        link.click()
        expect(link).to_have_attribute("aria-current", "page")

    def says(self, status):
        expect(self.page.locator(".saving")).to_have_text(status)

    @property
    def path(self):
        """That of the open scene in the API."""
        return "/v1" + self.page.url.removeprefix(self.server.url)

    def stored(self):
        return self.server.http.get(self.path).raise_for_status().json()

    def layers(self, revision=None):
        """The stored top layers by id, once the page says that all is saved, at exactly this revision."""
        if revision:
            self.until(lambda: self.stored()["revision"], revision)
        self.says("Saved")
        return {layer["id"]: layer for layer in self.stored()["scene"]["layers"]}

    def until(self, read, wanted=True):
        deadline = time.monotonic() + PATIENCE
        while (value := read()) != wanted:
            assert time.monotonic() < deadline, f"waited for {wanted!r}, and it is still {value!r}"
            self.page.wait_for_timeout(10)

    def on_page(self, x, y):
        """Where a point of the canvas is shown."""
        self.page.locator("#sheet").wait_for()  # It is hidden until a scene has loaded.
        sheet = self.page.locator("#sheet").bounding_box()
        zoom = sheet["width"] / self.stored()["scene"]["width"]
        return sheet["x"] + x * zoom, sheet["y"] + y * zoom

    def pixel(self, x, y, canvas="#picture"):
        shown = self.page.locator(canvas).evaluate(_READ_PIXEL, self.on_page(x + 0.5, y + 0.5))
        return shown and tuple(shown)

    def picture(self):
        """All that the page's canvas holds."""
        url = self.page.locator("#picture").evaluate("(canvas) => canvas.toDataURL()")
        return decoded(base64.b64decode(url.partition(",")[2]))

    def settles(self, **query):
        """Waits until the page shows the stored scene, which must fit the stage at its own size."""
        self.says("Saved")
        stored = decoded(self.server.http.get(f"{self.path}/image", params=query).content)
        self.until(lambda: np.abs(self.picture().astype(int) - stored).mean() < 0.05)

    def shows(self, x, y, color):
        self.until(lambda: self.pixel(x, y), color)

    def click(self, x, y):
        self.page.mouse.click(*self.on_page(x, y))

    def hold(self, start, end):
        """Presses at a point of the canvas or on a named handle, and moves to `end`."""
        self.page.mouse.move(*(self.handle(start) if isinstance(start, str) else self.on_page(*start)))
        self.page.mouse.down()
        self.page.mouse.move(*self.on_page(*end), steps=4)

    def drag(self, start, end):
        self.hold(start, end)
        self.page.mouse.up()

    def drag_row(self, name, onto, share):
        box = self.button(onto).bounding_box()
        self.button(name).hover()
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + 60, box["y"] + share * box["height"], steps=3)
        self.page.mouse.up()

    def swipe(self, *steps):
        """Each step lists where the fingers are on the page."""
        touchscreen = self.page.context.new_cdp_session(self.page)
        for index, points in enumerate([*steps, []]):
            kind = "touchStart" if index == 0 else "touchMove" if points else "touchEnd"
            touches = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(points)]
            touchscreen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

    def handle(self, name):
        box = self.page.locator(f"[data-handle={name}] rect").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.page.locator("#properties").get_by_label(label, exact=True)

    def enter(self, label, text):
        self.field(label).fill(str(text))
        self.field(label).press("Enter")

    def choose(self, name, **options):
        """Selects a layer in the list."""
        self.page.locator("#layers").get_by_role("button", name=name, exact=True).click(**options)

    def selects(self, *names):
        expect(self.page.locator("#layers .choose[aria-pressed=true] .name")).to_have_text(list(names))

    def lists(self, *names):
        expect(self.page.locator("#layers .name")).to_have_text(list(names))

    def upload(self, opener, *files):
        """Answers the file dialog that a button opens, with (name, bytes) pairs."""
        with self.page.expect_file_chooser() as chooser:
            self.button(opener).click()
        chooser.value.set_files([{"name": name, "mimeType": "", "buffer": data} for name, data in files])

    def export(self, item):
        self.button("Export").click()
        self.page.locator("#exports").get_by_role("button", name=item).click()

    def saved_by(self, button):
        """The name and bytes of the file that a click saves. Firefox's driver is not told of downloads."""
        if BROWSER == "firefox":
            self.page.evaluate(_CATCH_FILE)
            button.click()
            name, data = self.page.evaluate("caught")
            return name, bytes(data)
        with self.page.expect_download() as started:
            button.click()
        return started.value.suggested_filename, started.value.path().read_bytes()

    def download(self, item):
        self.button("Export").click()
        return self.saved_by(self.page.locator("#exports").get_by_role("button", name=item))

    def answer(self, label):
        return self.page.get_by_role("dialog").get_by_role("button", name=label, exact=True)

    @property
    def alert(self):
        return self.page.get_by_role("alert")
