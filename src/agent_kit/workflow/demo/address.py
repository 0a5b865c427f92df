"""The address of a demo that is a server, and requests to it. Only this machine is ever asked."""

from __future__ import annotations

import http.client
import ipaddress
import socket
import struct
import sys
import time
from urllib.parse import quote, urljoin, urlsplit

from agent_kit.errors import KitError

MAX_BYTES = 2_000_000
MAX_REDIRECTS = 5
ANSWER_SECONDS = 60
_KEPT_IN_A_PATH = "%/?&=+:@,;$!*'()[]~"
# Closing with a reset leaves no TIME_WAIT, which would keep the next start from taking the port.
_RESET_ON_CLOSE = struct.pack("hh" if sys.platform == "win32" else "ii", 1, 0)


class NoAnswer(KitError):
    """A request got no HTTP response."""


class Request:
    def __init__(self, path: str, method: str = "GET") -> None:
        self.path = path
        self.method = method
        self.headers: dict[str, str] = {}
        self.body: bytes | None = None


class Response:
    def __init__(self, answer: http.client.HTTPResponse) -> None:
        self.status = answer.status
        self.location = answer.headers.get("Location", "")
        self.content_type = answer.headers.get_content_type()
        body = _read_body(answer)
        try:
            self.body = body.decode(answer.headers.get_content_charset("utf-8"), "replace")
        except LookupError:
            self.body = body.decode(errors="replace")

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300


class Address:
    def __init__(self, url: str) -> None:
        self.url = url
        refusal = KitError(
            f"The demo's address in PLAN.md, {url}, has to be plain http on this machine, such as "
            "http://127.0.0.1:8765/. The kit asks no other host."
        )
        try:
            parts = urlsplit(url)
            self.port = parts.port or 80
        except ValueError:
            raise refusal from None
        self.host = parts.hostname or ""
        self.path = _path_and_query(url)
        if parts.scheme != "http" or not _is_loopback(self.host):
            raise refusal

    def __str__(self) -> str:
        return self.url

    def is_listening(self) -> bool:
        try:
            # With no reset, which a server that is waiting for a request would log as an error.
            socket.create_connection((self.host, self.port), ANSWER_SECONDS).close()
        except OSError:
            return False
        return True

    def fetch(self, request: Request) -> Response:
        """Return the response, after any redirects that stay on this server."""
        response = self._send(request)
        for _ in range(MAX_REDIRECTS):
            if not response.location or not 300 <= response.status < 400:
                break
            target = urljoin(urljoin(self.url, request.path), response.location)
            if not self._is_same_server(target):
                break
            if response.status not in (307, 308):  # those two repeat the request as it was
                request = Request("")
            request.path = _path_and_query(target)
            response = self._send(request)
        return response

    def _is_same_server(self, url: str) -> bool:
        try:
            return Address(url).port == self.port
        except KitError:
            return False

    def _connect(self) -> socket.socket:
        connection = socket.create_connection((self.host, self.port), ANSWER_SECONDS)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
        return connection

    def _send(self, request: Request) -> Response:
        connection = http.client.HTTPConnection(self.host, self.port)  # which uses no proxy
        path = quote(request.path, _KEPT_IN_A_PATH)
        headers = {"Accept": "text/html, */*", "Connection": "close", **request.headers}
        try:
            connection.sock = self._connect()
            connection.request(request.method, path, request.body, headers)
            with connection.getresponse() as answer:
                return Response(answer)
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise NoAnswer(f"gave no HTTP answer at {self} ({error})") from None
        finally:
            connection.close()


def faults_in(url: str) -> list[str]:
    try:
        Address(url)
    except KitError as error:
        return [str(error)]
    return []


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _path_and_query(url: str) -> str:
    parts = urlsplit(url)
    path = parts.path or "/"
    if parts.query:
        return f"{path}?{parts.query}"
    return path


def _read_body(answer: http.client.HTTPResponse) -> bytes:
    """Read a body, or the start of one that is huge or never ends."""
    deadline = time.monotonic() + ANSWER_SECONDS
    body = b""
    while len(body) < MAX_BYTES and time.monotonic() < deadline:
        chunk = answer.read1(MAX_BYTES)
        if not chunk:
            break
        body += chunk
    return body
