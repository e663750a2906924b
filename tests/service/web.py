"""A web server on loopback, whose pages a test sets."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler

from tests.servers import serving


class Site:
    def __init__(self):
        self.pages = {}
        """By path: the status, the headers and the body, or a function from the request's headers to them.

        None hangs up.
        """
        self.asked = []
        """Each request's path and headers."""
        self.release = threading.Event()
        """For pages that keep their caller waiting."""

    @property
    def host(self):
        return self.url.removeprefix("http://")

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])

    def add(self, path, body, **headers):
        self.pages[path] = 200, {name.replace("_", "-"): value for name, value in headers.items()}, body
        return self.url + path

    def count(self, path):
        return [asked for asked, _ in self.asked].count(path)


@contextmanager
def website(host="127.0.0.1", port=0, tls=None):
    site = Site()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            site.asked.append((self.path, self.headers))
            page = site.pages.get(self.path, (404, {}, b""))
            if not (answer := page(self.headers) if callable(page) else page):
                self.close_connection = True
                return
            status, headers, body = answer
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    if value is not None:
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with serving(Handler, host, port, tls) as site.url:
        try:
            yield site
        finally:
            site.release.set()
