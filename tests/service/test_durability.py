from compositor import Client, Compositor
from tests.servers import Server
from tests.service.pictures import BLUE, RED, at, decoded, png, ring, solid
from tests.service.racing import race_edits


def test_pick_to_front_outlives_a_kill(tmp_path):
    files = [("f", ("photo", png(solid(RED)))), ("f", ("cutout", png(ring(BLUE))))]
    with Server(tmp_path / "new" / "folder") as server:
        stored = server.http.post("/v1/scenes", files=files).headers["location"]
        assert server.http.get(f"{stored}/pick?x=2&y=2").json()["hit"]["layer"] == "cutout"
        answer = server.http.post(f"{stored}/pick-to-front", json={"x": 16, "y": 16}).json()
        server.kill()
    assert (answer["hit"]["layer"], answer["raised"], answer["revision"]) == ("photo", True, 2)
    with Server(server.data_dir) as server:
        assert server.http.get(f"{stored}/pick?x=2&y=2").json()["hit"]["layer"] == "photo"
        assert at(decoded(server.http.get(f"{stored}/image").content), 2, 2) == RED


def test_racing_edits_from_two_processes_are_all_kept_or_refused(server):
    with Client(server.url) as client, Compositor(data_dir=server.data_dir) as local:
        race_edits(client, local)
