from concurrent.futures import ThreadPoolExecutor

from compositor import StaleRevision
from tests.service.pictures import two_fills


def race_edits(one, other):
    """Through two sessions on one store: plain edits are all kept, and of conditional ones exactly one."""
    board = one.create_scene(two_fills())
    boards = [session.get_scene(board.id) for session in (one, other) * 4]

    def move(number):
        try:
            boards[number].update("blue", x=number + 1, if_revision=65)
        except StaleRevision:
            return None
        return number + 1

    with ThreadPoolExecutor(8) as pool:
        added = list(pool.map(lambda number: boards[number % 8].add(fill="red"), range(64)))
        board.refresh()
        assert sorted(layer.id for layer in board.scene.layers[2:]) == sorted(added)
        assert (len(set(added)), board.revision) == (64, 65)
        (winner,) = filter(None, pool.map(move, range(8)))
    board.refresh()
    assert (board.scene.layers[1].x, board.revision) == (winner, 66)
