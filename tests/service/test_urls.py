"""Files that are named by URL. Every URL here holds the loopback address of the test's own server."""

import json
import threading
import tracemalloc
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest

from compositor import Client, Compositor, InvalidInput, MissingFile
from compositor.assets.source import asset_id
from compositor.cli import main
from tests.production.helpers import jobs
from tests.servers import Server, until
from tests.service.pictures import BLUE, GREEN, RED, at, decoded, noise, png, solid, two_fills
from tests.service.test_python import session
from tests.service.web import website

__all__ = ["session"]

KEY = "a-key-of-some-length"


@pytest.fixture
def site():
    with website() as running:
        yield running


@pytest.fixture(scope="module")
def fetching(tmp_path_factory):
    with Server(
        tmp_path_factory.mktemp("data"), allowed_hosts="127.0.0.1", max_jobs=1, api_key=KEY
    ) as running:
        running.http.headers["Authorization"] = f"Bearer {KEY}"
        yield running
        assert "Traceback" not in running.log


@pytest.fixture(params=["Compositor", "Client"])
def allowed(request, tmp_path):
    if request.param == "Compositor":
        opened = Compositor(allowed_hosts=["127.0.0.1"], data_dir=tmp_path / "data")
    else:
        opened = Client(request.getfixturevalue("fetching").url, key=KEY)
    with opened:
        yield opened


def photo(file):
    return {"width": 32, "height": 32, "layers": [{"id": "photo", "image": file}]}


def test_no_host_is_allowed_by_default(session, site):
    with pytest.raises(MissingFile, match=r"layer 'photo', field 'image'.*COMPOSITOR_ALLOWED_HOSTS"):
        session.render(photo(site.add("/a.png", png(solid(RED)))))
    assert site.asked == []


def test_data_urls_always_work(session, http, tmp_path):
    url = "data:image/png;base64," + b64encode(png(solid(GREEN))).decode()
    svg = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='9' height='9'>"
    svg += "<path d='M0 0h9v9H0' fill='#00f'/></svg>"
    (tmp_path / "scene.json").write_text(json.dumps(photo(url.rstrip("="))))
    assert at(session.render(tmp_path / "scene.json").array, 0, 0) == GREEN
    assert at(decoded(http.post("/v1/composite", json=photo(svg)).content), 0, 0) == BLUE
    assert session.create_scene(photo(url)).scene.layers[0].image == asset_id(png(solid(GREEN)))
    with pytest.raises(InvalidInput, match=r"layer 'photo'.*not base64"):
        session.render(photo("data:;base64,?"))

    large = "data:;base64," + b64encode(png(noise(3, side=200))).decode()
    (tmp_path / "rows.csv").write_text(f'file,photo\na,"{large}"')
    assert session.batch(photo(url), tmp_path / "rows.csv", tmp_path / "out").drawn == 1


def test_stored_scenes_and_links_keep_the_bytes(allowed, site):
    red, green, blue = (
        site.add(f"/{color[:3]}".replace(" ", ""), png(solid(color))) for color in (RED, GREEN, BLUE)
    )
    board = allowed.create_scene(photo(red))
    assert at(board.render({"photo": {"image": green}}).array, 0, 0) == GREEN
    board.link({"photo": {"image": blue}})
    board.add(image=green, x=16)
    site.pages.clear()
    assert (at(board.render().array, 0, 0), at(board.render().array, 16, 0)) == (RED, GREEN)
    assert allowed.download(asset_id(png(solid(BLUE)))) == png(solid(BLUE))
    assert not any("Authorization" in headers for _, headers in site.asked)
    with pytest.raises(MissingFile, match=r"layer 'photo', field 'mask.image'.*404"):
        board.update("photo", mask={"image": red})


def together(site, count):
    """URLs that are answered only once all of them have been asked for."""
    barrier = threading.Barrier(count, timeout=10)

    def page(_):
        barrier.wait()
        return 200, {}, png(solid(GREEN))

    site.pages |= {f"/{number}": page for number in range(count)}
    return [f"{site.url}/{number}" for number in range(count)]


def test_a_scenes_urls_are_fetched_together_and_once(allowed, site):
    frame = allowed.render({"layers": [{"image": url} for url in together(site, 8) * 2]})
    assert (at(frame.array, 0, 0), len(site.asked)) == (GREEN, 8)


def test_a_batch_fetches_ahead_and_a_bad_url_fails_only_its_row(allowed, site, tmp_path):
    rows = [{"photo": url} for url in [*together(site, 6), f"{site.url}/gone"]]
    report = allowed.batch(photo("unused.png"), rows, tmp_path, size=["8x8", (16, 8)])
    assert (report.drawn, len(site.asked)) == (12, 7)
    (failure,) = report.failures
    assert (failure.row, failure.error.layer, "404" in str(failure)) == (7, "photo", True)


def test_a_batch_draws_again_what_has_changed_at_its_url(site, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("COMPOSITOR_ALLOWED_HOSTS", site.host)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scene.json").write_text(json.dumps(photo("unused.png")))
    (tmp_path / "rows.csv").write_text(f"photo\n{site.add('/a', png(solid(RED)))}\n{site.url}/b")
    for color, said in (RED, "2 drawn, 0 kept"), (GREEN, "1 drawn, 1 kept"):
        site.add("/b", png(solid(color)))
        assert main(["batch", "scene.json", "rows.csv", "-o", "out"]) == 0
        assert capsys.readouterr().out.startswith(said)


def test_a_download_holds_no_turn(fetching, site):
    site.pages["/slow"] = lambda _: site.release.wait(20) and (200, {}, png(solid(GREEN)))
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(fetching.http.post, "/v1/composite", json=photo(f"{site.url}/slow"))
        until(lambda: site.asked)
        assert (jobs(fetching, "working"), jobs(fetching, "waiting")) == (0, 1)
        assert fetching.http.post("/v1/composite", json=two_fills(), timeout=5).status_code == 200
        site.release.set()
        assert at(decoded(slow.result().content), 0, 0) == GREEN


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_batch_takes_no_caches_word_for_a_url(allowed, site, tmp_path, overwrite):
    for color in RED, GREEN:
        url = site.add("/a", png(solid(color)), last_modified="Sun, 09 Sep 2001 01:46:40 GMT")
        allowed.render(photo(url))
        assert allowed.batch(photo(url), [{"photo.x": 0}], tmp_path / "out", overwrite=overwrite).drawn == 1
        assert at(decoded((tmp_path / "out/00001.png").read_bytes()), 0, 0) == color
        assert allowed.upload(url).id == asset_id(png(solid(color)))


def test_a_server_that_is_down_costs_no_picture(allowed, site, tmp_path):
    rows = [{"photo": site.add(f"/{name}", png(solid(RED)))} for name in "ab"]
    allowed.batch(photo("unused.png"), rows, tmp_path / "out")
    for site.pages["/b"] in (503, {}, b""), (200, {}, b"<h1>Back soon</h1>"), None:
        (failure,) = allowed.batch(photo("unused.png"), rows, tmp_path / "out").failures
        assert (failure.row, (tmp_path / "out/00002.png").exists()) == (2, True)


def test_a_batchs_downloads_do_not_pile_up_in_memory(site, tmp_path):
    size = 2 * 2**20
    body = png(solid(GREEN)).ljust(size, b"\0")
    rows = [{"photo": site.add(f"/{number}", body)} for number in range(70)]
    with Compositor(allowed_hosts="127.0.0.1", url_cache_bytes=(budget := 16 * size)) as compositor:
        compositor.batch(photo("unused.png"), rows[:1], tmp_path)
        tracemalloc.start()
        try:
            assert compositor.batch(photo("unused.png"), rows, tmp_path).drawn == 69
            assert tracemalloc.get_traced_memory()[1] < budget
        finally:
            tracemalloc.stop()
