import pytest

from tests.editor.driver import Editor, chromium
from tests.editor.scenes import three_layers


@pytest.fixture(scope="package")
def browser():
    """Closed with the package, since Playwright keeps an event loop running on this thread."""
    with chromium() as launched:
        yield launched


@pytest.fixture
def tab(browser, server):
    """Opens tabs, each with storage of its own. None may leave anything in its console."""
    editors = []

    def open_tab(server=server, **options):
        context = browser.new_context(**{"viewport": {"width": 1200, "height": 700}} | options)
        editors.append(Editor(context.new_page(), server))
        return editors[-1]

    yield open_tab
    errors = [error for editor in editors for error in editor.errors]
    for editor in editors:
        editor.page.context.close()
    assert errors == []


@pytest.fixture
def edit(tab, server):
    """Stores a scene and opens it."""

    def open_scene(scene=None, **options):
        created = server.http.post("/v1/scenes", json=scene or three_layers(server.http))
        return tab(**options).visit(f"/scenes/{created.raise_for_status().json()['id']}")

    return open_scene


@pytest.fixture
def editor(edit):
    return edit()
