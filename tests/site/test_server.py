import http.client
import threading

import pytest

from handcue.cli import main
from handcue.site.server import SiteServer


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    site = root / "site"
    (site / "assets").mkdir(parents=True)
    (root / "secret.txt").write_text("secret")
    (site / "link.txt").symlink_to(root / "secret.txt")
    (site / "index.html").write_text("page")
    (site / "assets" / "a.wasm").write_text("plain")
    (site / "assets" / "a.wasm.br").write_text("packed")
    with SiteServer(site, 0) as started:
        threading.Thread(target=started.serve_forever, daemon=True).start()
        yield started
        started.shutdown()


def get(server, path, headers=None):
    connection = http.client.HTTPConnection(*server.server_address)
    connection.request("GET", path, headers=headers or {})
    response = connection.getresponse()
    body = response.read()
    connection.close()
    return response.status, response.headers, body


def test_it_listens_on_loopback_only(server):
    assert server.server_address[0] == "127.0.0.1"


def test_assets_are_compressed_on_request_and_cached_for_good(server):
    _, headers, body = get(server, "/assets/a.wasm?x=1", {"Accept-Encoding": "gzip, br"})
    assert (body, headers["Content-Encoding"]) == (b"packed", "br")
    assert headers["Content-Type"] == "application/wasm"
    assert "immutable" in headers["Cache-Control"]
    assert get(server, "/assets/a.wasm")[2] == b"plain"


def test_the_page_is_revalidated(server):
    _, headers, body = get(server, "/")
    assert (body, headers["Cache-Control"]) == (b"page", "no-cache")
    assert get(server, "/", {"If-None-Match": headers["ETag"]})[0] == 304


def test_ranges(server):
    status, headers, body = get(server, "/assets/a.wasm", {"Range": "bytes=1-"})
    assert (status, headers["Content-Range"], body) == (206, "bytes 1-4/5", b"lain")
    assert get(server, "/assets/a.wasm", {"Range": "bytes=5-9"})[0] == 416


@pytest.mark.parametrize(
    "path",
    [
        "/../secret.txt",
        "/%2e%2e/secret.txt",
        "/assets/..%2f..%2fsecret.txt",
        "/..%5csecret.txt",
        "/link.txt",
        "/assets/",
        "/%00",
        "/" + "a" * 5000,
    ],
    ids=lambda path: path[:30],
)
def test_nothing_but_the_sites_files_is_served(server, path):
    assert get(server, path)[0] == 404


def test_a_busy_port_gets_one_line(server, capsys):
    port = server.server_address[1]
    assert main(["serve", "--port", str(port)]) == 1
    assert (
        capsys.readouterr().err == f"handcue: Port {port} is in use. Choose another with --port.\n"
    )
