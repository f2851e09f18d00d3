"""A loopback server for the site, with the compression and caching that a good host gives."""

import errno
import io
import os
import re
import sys
from collections.abc import Mapping
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from typing import Any, BinaryIO

from handcue.errors import HandcueError

HOST = "127.0.0.1"
FOREVER = "public, max-age=31536000, immutable"


class SiteServer(ThreadingHTTPServer):
    """Port 0 takes a free one. `headers` are added to every response."""

    # On Windows this option would let two servers share a port.
    allow_reuse_address = os.name != "nt"
    request_queue_size = 64

    def __init__(self, folder: Path, port: int, headers: Mapping[str, str] | None = None) -> None:
        handler = partial(
            _SiteHandler, directory=str(folder.resolve()), extra_headers=headers or {}
        )
        try:
            super().__init__((HOST, port), handler)
        except (OSError, OverflowError) as error:
            is_busy = getattr(error, "errno", None) == errno.EADDRINUSE
            cause = "is in use" if is_busy else f"cannot be used ({error})"
            raise HandcueError(f"Port {port} {cause}. Choose another with --port.") from error
        self.url = f"http://{HOST}:{self.server_address[1]}/"

    def server_bind(self) -> None:
        # HTTPServer would look up its own name here, which takes seconds on some networks.
        TCPServer.server_bind(self)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _SiteHandler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    # Named here, because Windows takes types from a registry that often has these wrong.
    extensions_map = {  # noqa: RUF012
        ".css": "text/css",
        ".html": "text/html; charset=utf-8",
        ".js": "text/javascript",
        ".mjs": "text/javascript",
        ".svg": "image/svg+xml",
        ".wasm": "application/wasm",
        ".webm": "video/webm",
    }

    def __init__(self, *args: Any, extra_headers: Mapping[str, str], **kwargs: Any) -> None:
        self._extra_headers = extra_headers
        super().__init__(*args, **kwargs)

    def send_head(self) -> BinaryIO | None:
        path = self._requested_file()
        if path is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return None
        if path.is_dir():
            return super().send_head()  # redirects to the name with a slash
        if wanted := re.fullmatch(r"bytes=(\d{1,15})-(\d{0,15})", self.headers.get("Range", "")):
            return self._send_range(path, int(wanted[1]), int(wanted[2] or sys.maxsize))
        twin = path.with_name(f"{path.name}.br")
        compressed = "br" in self.headers.get("Accept-Encoding", "") and self._is_served(twin)
        sent = twin if compressed else path
        status = sent.stat()
        tag = f'"{status.st_mtime_ns:x}-{status.st_size:x}"'
        unchanged = self.headers.get("If-None-Match") == tag
        self.send_response(HTTPStatus.NOT_MODIFIED if unchanged else HTTPStatus.OK)
        self.send_header("ETag", tag)
        self.send_header("Vary", "Accept-Encoding")
        self.send_header("Cache-Control", FOREVER if path.parent.name == "assets" else "no-cache")
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Length", str(status.st_size))
        if compressed:
            self.send_header("Content-Encoding", "br")
        self.end_headers()
        return None if unchanged else sent.open("rb")

    def end_headers(self) -> None:
        # The site is public code, and a page on another port must be able to embed it.
        usual = {"Access-Control-Allow-Origin": "*", "X-Content-Type-Options": "nosniff"}
        for name, value in {**usual, **self._extra_headers}.items():
            self.send_header(name, value)
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _send_range(self, path: Path, first: int, last: int) -> BinaryIO | None:
        """Without ranges, browsers cannot seek in a video and Safari does not play it."""
        content = path.read_bytes()
        part = content[first : last + 1]
        if not part:
            self.send_error(HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE)
            return None
        self.send_response(HTTPStatus.PARTIAL_CONTENT)
        self.send_header("Content-Range", f"bytes {first}-{first + len(part) - 1}/{len(content)}")
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Length", str(len(part)))
        self.end_headers()
        return io.BytesIO(part)

    def _requested_file(self) -> Path | None:
        name = self.translate_path(self.path)
        path = Path(name, "index.html") if name.endswith("/") else Path(name)
        return path if self._is_served(path) or self._is_served(path / "index.html") else None

    def _is_served(self, path: Path) -> bool:
        try:
            return path.is_file() and path.resolve().is_relative_to(self.directory)
        except (OSError, ValueError):
            return False
