"""The guards and the cache of downloads.

Names are looked up in a table that holds only loopback addresses at which the test listens, so even a broken
guard could connect nowhere else. Other addresses are only classified.
"""

import gzip
import socket
import ssl
import subprocess
import threading
import time
import zlib
from contextlib import ExitStack, closing
from email.utils import formatdate

import brotli
import pytest

from compositor import InvalidInput, MissingFile, Settings, TooLarge
from compositor.service.urls.fetcher import Fetcher
from compositor.service.urls.hosts import AllowedHosts, is_public
from compositor.settings import load_settings
from tests.service.web import website


@pytest.fixture
def site():
    with website() as running:
        yield running


@pytest.fixture
def names():
    """Each name's answers, in turn. The last one stays."""
    return {name: ["127.0.0.1"] for name in ("127.0.0.1", "shop.test", "img.shop.test", "other.test")}


@pytest.fixture
def allowing(names):
    async def look_up(host, _):
        if host not in names:
            raise socket.gaierror("no such name")
        return [names[host].pop(0) if len(names[host]) > 1 else names[host][0]]

    def allowing(*hosts, **settings):
        fetcher = stack.enter_context(closing(Fetcher(Settings(allowed_hosts=hosts, **settings), look_up)))
        return lambda url: fetcher.start(url).result().source.read()

    with ExitStack() as stack:
        yield allowing


@pytest.mark.parametrize(
    ("entry", "allowed", "refused"),
    [
        (
            "Shop.Test",
            ["shop.test:80", "shop.test:8443"],
            ["img.shop.test:80", "myshop.test:80", "shop.test.evil.test:80"],
        ),
        ("*.shop.test", ["img.shop.test:80", "a.b.shop.test:443"], ["shop.test:80", "myshop.test:80"]),
        ("shop.test:443", ["shop.test:443"], ["shop.test:80"]),
        ("bücher.test.", ["xn--bcher-kva.test:80"], ["bucher.test:80"]),
        ("[0:0::1]:81", ["::1:81"], ["::1:80"]),
        ("::1", ["::1:80"], ["::2:80"]),
    ],
)
def test_which_hosts_an_entry_allows(entry, allowed, refused):
    hosts = AllowedHosts(Settings(allowed_hosts=entry).hosts)
    pairs = (each.rpartition(":") for each in allowed + refused)
    assert [hosts.allows_host(host, int(port)) for host, _, port in pairs] == [True] * len(allowed) + [
        False
    ] * len(refused)


@pytest.mark.parametrize("entry", ["*", "https://shop.test", "shop.test/img", "shop.*", "a.test,,b.test"])
def test_a_wrong_entry_is_explained(entry):
    with pytest.raises(InvalidInput, match="COMPOSITOR_ALLOWED_HOSTS"):
        load_settings(allowed_hosts=entry)


def test_which_addresses_are_public():
    inner = [
        "127.0.0.1",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.0.1",
        "169.254.0.7",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
    ]
    six = ["::", "::1", "fe80::1", "fd00::1", "fec0::1", "ff0e::1", "2002:a00:1::"]
    wrapped = [prefix + address for address in inner for prefix in ("::ffff:", "64:ff9b::", "::")]
    assert list(filter(is_public, inner + six + wrapped)) == []
    assert all(map(is_public, ["11.2.3.4", "2a00::1", "::ffff:11.2.3.4", "64:ff9b::11.2.3.4"]))


def test_a_name_may_lead_to_a_private_address_only_if_that_is_listed_too(site, allowing):
    site.add("/a", b"a")
    url = f"http://shop.test:{site.port}/a"
    for hosts in ["shop.test"], ["shop.test", f"127.0.0.1:{site.port + 1}"]:
        with pytest.raises(MissingFile, match="private address"):
            allowing(*hosts)(url)
    with pytest.raises(MissingFile, match="not among"):
        allowing("127.0.0.1")(url)
    assert site.asked == []
    assert allowing("shop.test", "127.0.0.1")(url) == b"a"
    assert site.asked[0][1]["Host"] == f"shop.test:{site.port}"


def test_the_connection_goes_to_the_address_that_was_checked(site, allowing, names):
    names["shop.test"] = ["127.0.0.1", "127.0.0.2"]
    fetch = allowing("shop.test", "127.0.0.1")
    with website("127.0.0.2", site.port) as inner:
        site.add("/a", b"a")
        assert fetch(f"http://shop.test:{site.port}/a") == b"a"
        with pytest.raises(MissingFile, match="private address"):
            fetch(f"http://shop.test:{site.port}/a")
    assert inner.asked == []


def test_every_redirect_is_checked_and_no_cookie_is_sent(site, allowing, names):
    names["img.shop.test"] = ["127.0.0.2"]
    fetch = allowing("127.0.0.1", "*.shop.test")
    site.add("/a", b"a")
    with website("127.0.0.2", site.port) as inner:
        for location, words in (
            (f"http://other.test:{site.port}/a", "not among"),
            (f"http://img.shop.test:{site.port}/a", "private address"),
            (f"http://user:password@{site.host}/a", "never sent"),
            ("ftp://shop.test/a", "only http and https"),
            ("/moved", "more than 10 times"),
        ):
            site.pages["/moved"] = 302, {"Location": location}, b""
            with pytest.raises(MissingFile, match=words):
                fetch(f"{site.url}/moved")
    assert (inner.asked, site.count("/a")) == ([], 0)
    site.pages["/moved"] = 307, {"Location": "a", "Set-Cookie": "who=me"}, b""
    assert fetch(f"{site.url}/moved") == fetch(f"{site.url}/a") == b"a"
    assert not any("Cookie" in headers or "Authorization" in headers for _, headers in site.asked)


@pytest.mark.parametrize("pools", [32, 0])
def test_a_certificate_is_checked_against_the_name(allowing, tmp_path, monkeypatch, pools):
    monkeypatch.setattr("compositor.service.urls.fetcher._MOST_POOLS", pools)
    key, certificate, tls = (
        tmp_path / "key",
        tmp_path / "certificate",
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
    )
    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=shop.test -addext subjectAltName=DNS:shop.test"
    )
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    fetch = allowing("127.0.0.1", "*.test")
    with website(tls=tls) as site:
        site.add("/a", b"a")
        assert fetch(f"https://shop.test:{site.port}/a") == b"a"
        with pytest.raises(MissingFile, match="mismatch"):
            fetch(f"https://other.test:{site.port}/a")


def test_bytes_and_time_are_limited(site, allowing):
    fetch = allowing("127.0.0.1", "nowhere.test", max_upload_bytes=1000, url_timeout=0.5)
    assert fetch(site.add("/packed", gzip.compress(bytes(1000)), content_encoding="gzip")) == bytes(1000)
    site.pages["/unstated"] = 200, {"Content-Length": None}, bytes(1001)
    for url in (
        site.add("/big", bytes(1001)),
        site.add("/swollen", gzip.compress(bytes(9999)), content_encoding="gzip"),
        f"{site.url}/unstated",
    ):
        with pytest.raises(TooLarge, match="max_upload_bytes"):
            fetch(url)
    site.pages["/stalled"] = 200, {"Content-Length": 9}, b"a"
    site.pages["/cut"] = 200, {"Content-Length": 9, "Connection": "close"}, b"a"
    for path, words in ("/stalled", "url_timeout"), ("/cut", "complete"), ("/absent", "404 Not Found"):
        with pytest.raises(MissingFile, match=words):
            fetch(site.url + path)
    with pytest.raises(MissingFile, match="no such name"):
        fetch("http://nowhere.test/a")


@pytest.mark.parametrize(
    ("headers", "requests"),
    [
        ({}, 2),
        ({"cache_control": "public, max-age=60"}, 1),
        ({"cache_control": "max-age=60", "age": "60"}, 2),
        ({"cache_control": "max-age=60, s-maxage=0"}, 2),
        ({"cache_control": "max-age=60, no-store"}, 2),
        ({"cache_control": "max-age=60, private"}, 2),
        ({"cache_control": "No-Cache, max-age=60"}, 2),
        ({"cache_control": "max-age=60", "vary": "*"}, 2),
        ({"expires": formatdate(time.time() + 9999, usegmt=True)}, 1),
        ({"expires": "0", "last_modified": formatdate(10**9, usegmt=True)}, 2),
        ({"last_modified": formatdate(10**9, usegmt=True)}, 1),
    ],
)
def test_what_is_used_again(site, allowing, headers, requests):
    fetch, url = allowing("127.0.0.1"), site.add("/a", b"a", **headers)
    assert (fetch(url), fetch(url), len(site.asked)) == (b"a", b"a", requests)


def test_a_stale_file_is_asked_after_and_replaced_once_it_has_changed(site, allowing):
    def page(headers):
        return (304, {}, b"") if headers["If-None-Match"] == tag else (200, {"ETag": tag}, tag.encode())

    fetch, tag, site.pages["/a"] = allowing("127.0.0.1"), '"1"', page
    assert fetch(f"{site.url}/a") == fetch(f"{site.url}/a") == b'"1"'
    tag = '"2"'
    assert fetch(f"{site.url}/a") == b'"2"'
    assert [headers["If-None-Match"] for _, headers in site.asked] == [None, '"1"', '"1"']


@pytest.mark.parametrize("tag", ['"é"', '"é"'.encode().decode("latin-1")])
def test_a_tag_that_is_not_ascii_goes_back_as_it_came(site, allowing, tag):
    site.pages["/a"] = lambda asked: (
        (304, {"ETag": tag}, b"") if asked["If-None-Match"] else (200, {"ETag": tag}, b"a")
    )
    fetch = allowing("127.0.0.1")
    assert [fetch(f"{site.url}/a") for _ in range(3)] == [b"a"] * 3
    assert [headers["If-None-Match"] for _, headers in site.asked] == [None, tag, tag]


def test_a_kept_connection_that_the_server_drops_is_replaced(site, allowing):
    def page(_):
        """A connection's thread answers only once."""
        served.append(thread := threading.current_thread())
        return (200, {}, b"a") if served.count(thread) == 1 else None

    served, site.pages["/a"], fetch = [], page, allowing("127.0.0.1")
    assert [fetch(f"{site.url}/a") for _ in range(4)] == [b"a"] * 4
    assert len(site.asked) == 6


@pytest.mark.parametrize(
    ("coding", "pack"),
    [
        ("deflate", zlib.compress),
        ("deflate", lambda data: zlib.compress(data, wbits=-15)),
        ("br", brotli.compress),
        ("X-GZIP", gzip.compress),
        ("deflate, gzip, aws-chunked", lambda data: gzip.compress(zlib.compress(data))),
    ],
)
def test_a_compressed_file_is_unpacked_within_the_limit(site, allowing, coding, pack):
    fetch = allowing("127.0.0.1", max_upload_bytes=100_000)
    assert fetch(site.add("/a", pack(bytes(100_000)), content_encoding=coding)) == bytes(100_000)
    with pytest.raises(TooLarge):
        fetch(site.add("/b", pack(bytes(5_000_000)), content_encoding=coding))
    for body in b"not packed at all", pack(bytes(range(256)) * 9)[:40]:
        with pytest.raises(MissingFile, match="compression is damaged"):
            fetch(site.add("/c", body, content_encoding=coding))
    with pytest.raises(MissingFile, match="compressed as zstd"):
        fetch(site.add("/d", b"?", content_encoding="zstd"))
