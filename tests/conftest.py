from pathlib import Path

import pytest

from compositor.render.execution.renderer import Renderer
from compositor.render.layout.tree import Tree
from compositor.util.rects import area_of
from tests.servers import Server

CORPUS = Path(__file__).parents[2] / "shared" / "corpus"


@pytest.fixture(scope="session")
def corpus():
    if not CORPUS.is_dir():
        pytest.skip("needs other people's files in ../shared/corpus, which are not part of the project")
    return CORPUS


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run tests/production at full length")


@pytest.fixture(scope="session")
def long(request):
    return request.config.getoption("--long")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as running:
        yield running
        assert "Traceback" not in running.log


@pytest.fixture
def drawn_pixels(monkeypatch):
    counts, run = [], Renderer._run

    def counting(renderer, made, *others):
        counts.append(area_of(made.rect))
        run(renderer, made, *others)

    monkeypatch.setattr(Renderer, "_run", counting)
    return counts


@pytest.fixture
def laid_out(monkeypatch):
    counts, measure = [], Tree.__init__

    def counting(tree, scene, used):
        measure(tree, scene, used)
        counts.append(len(tree))

    monkeypatch.setattr(Tree, "__init__", counting)
    return counts
