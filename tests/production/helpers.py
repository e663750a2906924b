import socket
import sqlite3
from contextlib import closing, contextmanager

import httpx
from prometheus_client.parser import text_string_to_metric_families


def metric(server, name, /, **labels):
    """The sum of the samples that have these labels."""
    families = text_string_to_metric_families(server.http.get("/metrics").raise_for_status().text)
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def jobs(server, state, lane="heavy"):
    return metric(server, "compositor_jobs", lane=lane, state=state)


@contextmanager
def writes_held_up(server):
    """A request that stores something stays at work until this ends, and uses no CPU."""
    with closing(sqlite3.connect(server.data_dir / "compositor.db")) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


def connect(server):
    return socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), timeout=30)


def head(method, path, length=0):
    return f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode()


def slow_scene():
    """Seconds of drawing on a CPU."""
    layers = [{"fill": "red", "shape": "ellipse", "x": x, "blur": 3, "opacity": 0.5} for x in range(40)]
    return {"width": 1500, "height": 1500, "layers": layers}
