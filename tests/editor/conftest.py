import pytest

from tests.editor.driver import BROWSER, Editor, launched
from tests.editor.network import Network
from tests.editor.scenes import three_layers


def pytest_runtest_setup(item):
    if BROWSER != "chromium" and "chromium" in item.fixturenames:
        pytest.skip("needs a tool that only Chromium gives its driver")


@pytest.fixture
def chromium():
    """Marks a test that uses the DevTools protocol, or what rests on it: touches, permissions and request bodies."""


@pytest.fixture(scope="package")
def browser():
    """Closed with the package, since Playwright keeps an event loop running on this thread."""
    with launched(BROWSER) as running:
        yield running


@pytest.fixture
def tab(browser, server):
    """Opens tabs, each with storage of its own. None may leave anything in its console."""
    editors = []

    def open_tab(server=server, **options):
        editors.append(Editor.in_new_tab(browser, server, **options))
        return editors[-1]

    yield open_tab
    errors = [error for editor in editors for error in editor.errors]
    for editor in editors:
        editor.page.context.close()
    assert errors == []


@pytest.fixture
def store(server):
    """Stores a scene, and gives the path of its page."""

    def store_scene(scene=None, **query):
        created = server.http.post("/v1/scenes", json=scene or three_layers(server.http), params=query)
        return f"/scenes/{created.raise_for_status().json()['id']}"

    return store_scene


@pytest.fixture
def edit(tab, store):
    """Stores a scene and opens it."""
    return lambda scene=None, **options: tab(**options).visit(store(scene))


@pytest.fixture
def editor(edit):
    return edit()


@pytest.fixture
def network(server):
    proxy = Network(server)
    yield proxy
    proxy.close()
