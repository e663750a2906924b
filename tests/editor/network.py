"""A proxy between the browser and the tests' own server, which can be slow, silent or broken."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

DOWN = "the request never arrives"
UNANSWERED = "it is carried out, and its answer is lost"
HUNG = "it is held until the faults change"


class Network(ThreadingHTTPServer):
    """Stands in for the server: `url` leads through the proxy, and `http` straight to the server."""

    request_queue_size = 64

    def __init__(self, server):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url, self.http = f"http://127.0.0.1:{self.server_port}", server.http
        self.onward = httpx.Client(base_url=server.url, timeout=60, trust_env=False, limits=httpx.Limits())
        self.changed = threading.Event()
        self.mend()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def spoil(self, fault, where=""):
        """API calls whose "METHOD /path" holds `where` meet a fault, or a delay in seconds, or a function's choice."""
        self.fault, self.where, self.spoilt = fault, where, 0
        released, self.changed = self.changed, threading.Event()
        released.set()

    def mend(self):
        self.spoil(None)

    @contextmanager
    def spoiling(self, fault, where=""):
        self.spoil(fault, where)
        yield
        self.mend()

    def close(self):
        self.mend()
        self.shutdown()
        self.server_close()
        self.onward.close()


class _Relay(BaseHTTPRequestHandler):
    def relay(self):
        network = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_meant = self.path.startswith("/v1/") and network.where in f"{self.command} {self.path}"
        fault = network.fault if is_meant else None
        fault = fault() if callable(fault) else fault
        network.spoilt += fault is not None
        if fault == DOWN:
            return
        if fault not in (None, UNANSWERED):
            network.changed.wait(None if fault == HUNG else fault)
        call = network.onward.stream(self.command, self.path, content=body, headers=self.headers.items())
        with suppress(ConnectionError, httpx.TransportError), call as reply:
            if fault == UNANSWERED:
                return
            self.send_response_only(reply.status_code)
            for name, value in reply.headers.items():
                if name not in ("transfer-encoding", "content-encoding", "content-length"):
                    self.send_header(name, value)
            self.end_headers()
            self.pass_on(reply)

    def pass_on(self, reply):
        """A stream of events breaks when the network does."""
        is_events = self.path.endswith("/events")
        for chunk in reply.iter_bytes():
            if is_events and self.server.fault == DOWN and self.server.where in f"GET {self.path}":
                return
            self.wfile.write(chunk)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay  # noqa: N815 (the names that http.server calls)
