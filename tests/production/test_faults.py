import shutil
import signal
import subprocess
import time
from pathlib import Path

import httpx
import pytest

from compositor import Client, TooLarge
from tests.production.helpers import jobs, metric, slow_scene, writes_held_up
from tests.servers import COMMAND, Server, environment, has_ended, until
from tests.service.pictures import BLUE, at, decoded, noise, png, two_fills


def test_a_worker_that_dies_is_replaced_and_none_outlives_its_supervisor(tmp_path, pool, long):
    with Server(tmp_path) as server:
        stored = server.http.post("/v1/scenes", json=two_fills()).headers["location"]
        for deaths in range(1, 11 if long else 2):
            render = pool.submit(server.http.post, "/v1/composite", json=slow_scene())
            until(lambda: jobs(server, "working"))
            server.worker.kill()
            killed = time.monotonic()
            with pytest.raises(httpx.TransportError):
                render.result()
            assert at(decoded(httpx.get(f"{server.url}{stored}/image", timeout=60).content), 2, 2) == BLUE
            print(f"serving again after {time.monotonic() - killed:.2f} s")
            assert metric(server, "compositor_restarts_total") == deaths
        assert server.events("worker died")[0]["exit_code"] == -signal.SIGKILL
        worker = server.worker
        server.process.kill()
        until(lambda: has_ended(worker))


def test_a_worker_that_loses_its_device_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("saboteur")))
    with Server(tmp_path, backend="Vulkan") as server, Client(server.url) as client:
        server.worker.send_signal(signal.SIGUSR1)
        assert server.process.stdout.readline() == "device destroyed\n"
        assert at(client.render(two_fills()).array, 2, 2) == BLUE
        assert metric(server, "compositor_restarts_total") == 1


def test_a_worker_that_hangs_is_replaced(tmp_path):
    with Server(tmp_path, request_timeout=0.5, stuck_timeout=2) as server:
        with writes_held_up(server), pytest.raises(httpx.TransportError):
            server.http.post("/v1/scenes", json=two_fills(), timeout=20)
        assert server.http.get("/v1/scenes").json()["scenes"] == []
        assert "create_scene" in server.log.partition("Timeout")[2]


def test_sigterm_finishes_the_requests_in_hand(tmp_path, pool):
    def refuses():
        try:
            return not httpx.get(f"{server.url}/healthz")
        except httpx.TransportError as error:
            return isinstance(error, httpx.ConnectError)

    with Server(tmp_path, max_jobs=1) as server:
        with writes_held_up(server):
            in_hand = [pool.submit(server.http.post, "/v1/scenes", json=two_fills()) for _ in range(2)]
            until(lambda: jobs(server, "waiting"))
            server.process.terminate()
            until(refuses)
        assert [answer.result().status_code for answer in in_hand] == [201, 201]
        assert server.process.wait(20) == 0
        assert "Traceback" not in server.log


def test_a_service_that_cannot_start_says_why_and_ends(tmp_path):
    (tmp_path / "compositor.db").write_bytes(b"not a database" * 99)
    command = [*COMMAND, "serve", "--port", "0"]
    done = subprocess.run(
        command, env=environment(data_dir=tmp_path), capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.endswith("compositor: the database cannot be used: file is not a database\n")


@pytest.fixture
def small_disk(tmp_path):
    """A disk of eight megabytes at `tmp_path`, in a mount namespace. Gives the command that enters that."""
    script = 'mount -t tmpfs -o size=8m small "$0" && echo && read line'
    command = "unshare", "-rm", "sh", "-c", script, tmp_path
    if not shutil.which("unshare"):
        pytest.skip("needs a mount namespace")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("needs a mount namespace")
        yield "nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"


@pytest.mark.parametrize("filled_by", ["uploads", "another program"])
def test_a_full_disk_is_a_clear_error_loses_nothing_and_can_be_freed(tmp_path, small_disk, filled_by):
    with Server(tmp_path, command=(*small_disk, *COMMAND)) as server:
        http, uploads = server.http, []
        stored = http.post("/v1/scenes", files={"f": ("a", png(noise(1)))}).headers["location"]
        assert http.get("/readyz").status_code == 200
        for side in 500, 100, 20:
            while (answer := http.post("/v1/assets", content=png(noise(len(uploads), side)))).is_success:
                uploads.append(answer.headers["location"])
            assert (answer.status_code, "disk is full" in answer.text) == (503, True)
        for number in range(1, 1000):
            if not (answer := http.patch(f"{stored}/layers/a", json={"label": str(number)})).is_success:
                break
        assert (answer.status_code, http.get("/readyz").status_code) == (503, 503)
    if filled_by == "another program":
        subprocess.run([*small_disk, "cp", "/dev/zero", tmp_path / "log"], stderr=subprocess.DEVNULL)

    with Server(tmp_path, command=(*small_disk, *COMMAND)) as server:
        http = server.http
        assert [scene["revision"] for scene in http.get("/v1/scenes").json()["scenes"]] == [number]
        assert (decoded(http.get(f"{stored}/image").content) == noise(1)).all()
        subprocess.run([*small_disk, *COMMAND, "collect", "--data-dir", tmp_path], check=True)
        assert {http.delete(path).status_code for path in (stored, *uploads)} == {204}
        assert http.get("/readyz").status_code == 200
        assert http.post("/v1/scenes", json=two_fills()).status_code == 201


def test_a_job_that_would_fill_the_disk_fails_and_harms_nothing_else(tmp_path, small_disk):
    with Server(tmp_path, command=(*small_disk, *COMMAND)) as server, Client(server.url) as client:
        board = client.create_scene({"layers": [{"id": "photo", "image": noise(0, 200)}]})
        job = board.submit([{"photo.x": x} for x in range(100)])
        with pytest.raises(TooLarge, match="the disk is full"):
            job.wait()
        assert job.status().state == "failed"
        assert server.http.get("/readyz").status_code == 200
        board.update("photo", image=noise(1, 200))
        job.delete()
        assert board.submit([{"photo.x": 1}]).wait().drawn == 1


def test_a_disk_that_cannot_be_written_to_is_not_ready(tmp_path, small_disk):
    with Server(tmp_path, command=(*small_disk, *COMMAND)) as server:
        subprocess.run([*small_disk, "mount", "--bind", "-o", "ro", tmp_path, tmp_path], check=True)
        assert server.http.get("/readyz").status_code == 503
