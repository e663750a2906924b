from concurrent.futures import ThreadPoolExecutor

from compositor import Client, Compositor, StaleRevision
from tests.servers import Server
from tests.service.pictures import BLUE, RED, at, decoded, png, ring, solid, two_fills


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
    with (
        Client(server.url) as client,
        Compositor(data_dir=server.data_dir) as local,
        ThreadPoolExecutor(8) as pool,
    ):
        board = client.create_scene(two_fills())
        boards = [session.get_scene(board.id) for session in (client, local) * 4]
        added = list(pool.map(lambda number: boards[number % 8].add(fill="red"), range(64)))
        board.refresh()
        assert sorted(layer.id for layer in board.scene.layers[2:]) == sorted(added)
        assert (len(set(added)), board.revision) == (64, 65)

        def move(number):
            try:
                boards[number].update("blue", x=number + 1, if_revision=65)
            except StaleRevision:
                return None
            return number + 1

        (winner,) = filter(None, pool.map(move, range(8)))
        board.refresh()
        assert (board.scene.layers[1].x, board.revision) == (winner, 66)
