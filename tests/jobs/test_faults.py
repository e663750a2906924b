"""A job outlives its processes. With --long it has 5,000 rows."""

import json
import subprocess
from contextlib import closing

import psutil
import pytest

from compositor import Client, Unavailable
from tests.backing import Postgres, free_port, ray_cluster, s3_server
from tests.jobs.shop import HOSTS, SLOW, by_batch, receiver, stock, unzipped
from tests.servers import Server, until
from tests.service.test_typescript import compile_typescript

PATIENCE = 60


@pytest.fixture
def count(long):
    return 5000 if long else 1500


def drawn_at_least(server, least):
    """Gives the files that it has by then."""
    (job,) = until(lambda: server.http.get("/v1/jobs").json()["jobs"], PATIENCE)
    path = f"/v1/jobs/{job['id']}"
    until(lambda: server.http.get(path, params={"limit": 0}).json()["drawn"] >= least, PATIENCE)
    files = server.http.get(f"{path}/files").json()["files"]
    assert server.http.get(path).json()["state"] == "running"
    return files


def check_results(server, job_id, folder, bad, earlier, calls):
    """Files are listed in the order in which they were stored, so one that was drawn again would have moved."""
    job = server.http.get(f"/v1/jobs/{job_id}").json()
    assert (job["state"], job["drawn"]) == ("done", job["total"] - 3)
    assert [each["file_name"] for each in job["failures"]] == [f"card-{place - 1}.png" for place in bad]
    assert server.http.get(f"/v1/jobs/{job_id}/files").json()["files"][: len(earlier)] == earlier
    assert unzipped(server.http.get(f"/v1/jobs/{job_id}/zip").content) == by_batch(folder)[1]
    until(lambda: calls)
    assert [json.loads(body)["data"] for _, body in calls] == [job]


@pytest.fixture(scope="module")
def shop(server, tmp_path_factory):
    """The command that submits a folder's rows.json from Node, and prints the job's id once it has ended."""
    folder = compile_typescript(server, tmp_path_factory.mktemp("node"), "shop.ts")
    return "node", folder / "shop.js"


def submitting(shop, folder, rows, webhook, *urls):
    (folder / "rows.json").write_text(json.dumps(rows))
    return subprocess.Popen([*shop, webhook, *urls], cwd=folder, stdout=subprocess.PIPE, text=True)


def test_from_node_though_the_service_is_killed_twice(shop, tmp_path, count):
    (rows, bad), start = stock(tmp_path, count, SLOW), (tmp_path / "data", "--port", str(free_port()))
    with receiver() as (webhook, calls):
        with Server(*start, **HOSTS) as server:
            node = submitting(shop, tmp_path, rows, webhook, server.url)
            drawn_at_least(server, count // 10)
            server.kill()
        with Server(*start, **HOSTS) as server:
            before = server.http.get("/v1/jobs").json()["jobs"][0]["drawn"]
            earlier = drawn_at_least(server, before + 1)
            server.kill()
        with Server(*start, **HOSTS) as server:
            check_results(
                server, node.communicate(timeout=PATIENCE)[0].strip(), tmp_path, bad, earlier, calls
            )


def test_another_replica_takes_over_from_one_that_is_killed_for_good(shop, tmp_path, count):
    rows, bad = stock(tmp_path, count, SLOW)
    with closing(Postgres()) as postgres, s3_server(), receiver() as (webhook, calls):
        shared = {"database_url": postgres.new_database(), "bucket_url": "s3://test/jobs", **HOSTS}
        with Server(tmp_path / "one", **shared) as one, Server(tmp_path / "two", **shared) as two:
            node = submitting(shop, tmp_path, rows, webhook, one.url, two.url)
            earlier = drawn_at_least(two, count // 10)
            holder, other = (one, two) if one.events("job taken") else (two, one)
            assert not other.events("job taken")
            holder.kill()
            check_results(other, node.communicate(timeout=PATIENCE)[0].strip(), tmp_path, bad, earlier, calls)


def test_on_ray_though_the_service_is_killed(shop, tmp_path, count, monkeypatch):
    (rows, bad), start = stock(tmp_path, count, SLOW), (tmp_path / "data", "--port", str(free_port()))
    with ray_cluster() as (address, cluster, variables), receiver() as (webhook, calls):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        with Server(*start, ray_address=address, **HOSTS) as server:
            node = submitting(shop, tmp_path, rows, webhook, server.url)
            earlier = drawn_at_least(server, count // 10)
            assert any(each.name().startswith("ray::BatchActor") for each in cluster.children(recursive=True))
            server.kill()
        with Server(*start, ray_address=address, **HOSTS) as server:
            check_results(
                server, node.communicate(timeout=PATIENCE)[0].strip(), tmp_path, bad, earlier, calls
            )


def test_a_job_whose_process_keeps_dying_fails_and_can_be_retried(tmp_path):
    stock(tmp_path, 10)
    with Server(tmp_path / "data") as server, Client(server.url) as client:
        job, killed = client.create_scene(tmp_path / "scene.json").submit(tmp_path / "rows.csv"), set()
        for _ in range(3):
            (process,) = until(lambda: set(server.worker.children()) - killed)
            process.kill()
            killed.add(process)
        with pytest.raises(Unavailable, match="died"):
            job.wait()
        job.retry()
        assert job.wait().drawn == 7
        if psutil.POSIX:
            assert min(each.nice() for each in server.worker.children()) > server.worker.nice()
