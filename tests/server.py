"""A real HTTP/1.1 server on loopback that misbehaves on request.

    with Site({"/": page("Home", "/a"), "/a": [Answer(status=503), page("A")]}) as site:
        crawl(site.url("/"))
        assert site.asked("/a") == 2

An answer is an HTML string, bytes, an `Answer`, None (404), a list of answers served in turn (the last one
repeats), or a function from the `Asked` request to any of these. Paths are matched with their query.
"""

import socket
import ssl
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from http.client import responses
from typing import Any, NamedTuple


class Asked(NamedTuple):
    time: float  # by time.monotonic()
    method: str
    path: str  # the request target as sent
    headers: dict[str, str]  # by lower-case name
    body: bytes


@dataclass
class Answer:
    body: str | bytes = ""
    status: int = 200
    headers: dict[str, Any] = field(default_factory=dict)  # a list repeats a header, and None leaves it out
    delay: float = 0  # seconds before the first byte
    chunked: bool = False
    cut_after: int | None = None  # close after this many bytes of the body
    drip: float = 0  # seconds before each piece of the body
    piece: int = 1  # bytes in each piece of a drip
    hang: bool = False  # never answer; with cut_after, stall there in place of closing
    drop: bool = False  # close without answering
    raw: bytes | None = None  # send only these bytes, then close


def page(title: str, *links: str) -> str:
    anchors = "".join(f'<a href="{escape(link)}">{escape(link)}</a> ' for link in links)
    title = escape(title)
    return f"<!doctype html><html><head><title>{title}</title></head><body><h1>{title}</h1>{anchors}</body></html>"


def redirect(to: str, status: int = 302) -> Answer:
    return Answer(status=status, headers={"Location": to})


class Site:
    """`host` is a loopback address to listen on, and `tls` a server's context."""

    def __init__(
        self, pages: dict[str, Any] | Callable[[Asked], Any], host: str = "127.0.0.1", tls: ssl.SSLContext | None = None
    ) -> None:
        self.pages = pages
        self.host = host
        self.tls = tls
        self.log: list[Asked] = []
        self.connections = 0  # how many were accepted
        self._turns: Counter[str] = Counter()
        self._open: set[socket.socket] = set()
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self._listener = socket.create_server((host, 0), family=family, backlog=1024)
        self.port: int = self._listener.getsockname()[1]
        self._acceptor = threading.Thread(target=self._accept, daemon=True)

    def __enter__(self) -> "Site":
        self._acceptor.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        with suppress(OSError):  # closing a listener does not wake accept() on every system, but a caller does
            socket.create_connection((self.host, self.port)).close()
        self._acceptor.join()
        self._listener.close()
        for client in self._open.copy():
            with suppress(OSError):
                socket.socket.shutdown(client, socket.SHUT_RDWR)  # beneath any TLS, which its own thread is using

    def url(self, path: str = "/") -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.tls else 'http'}://{host}:{self.port}{path}"

    def asked(self, path: str) -> int:
        """How many requests for `path` came."""
        return sum(request.path == path for request in self.log)

    def _accept(self) -> None:
        while True:
            client, _ = self._listener.accept()
            if self._stopped.is_set():
                client.close()
                return
            self.connections += 1
            with suppress(OSError):
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                if self.tls:
                    client = self.tls.wrap_socket(client, server_side=True, do_handshake_on_connect=False)
                self._open.add(client)
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with suppress(OSError), client, client.makefile("rb") as reader:
            if not reader.peek(1)[:1].isalpha():  # such as a TLS greeting at a plain port
                client.sendall(b"HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n")
            else:
                while (request := _read_request(reader)) and self._send(client, request, self._answer(request)):
                    pass
        self._open.discard(client)

    def _answer(self, request: Asked) -> Answer:
        self.log.append(request)
        answer = self.pages if callable(self.pages) else self.pages.get(request.path)
        while callable(answer) or isinstance(answer, list):
            if callable(answer):
                answer = answer(request)
                continue
            with self._lock:
                answer = answer[min(self._turns[request.path], len(answer) - 1)]
                self._turns[request.path] += 1
        if answer is None:
            return Answer(page("Not found"), 404)
        return answer if isinstance(answer, Answer) else Answer(answer)

    def _send(self, client: socket.socket, request: Asked, answer: Answer) -> bool:
        """Whether the connection stays open."""
        if answer.drop or (answer.delay and self._stopped.wait(answer.delay)):
            return False
        if answer.raw is not None:
            client.sendall(answer.raw)
            return False
        if answer.hang and answer.cut_after is None:
            return not self._stopped.wait()
        head, body, keep = _render(request, answer)
        body = body[: answer.cut_after]
        if answer.drip:
            client.sendall(head)
            for start in range(0, len(body), answer.piece):
                if self._stopped.wait(answer.drip):
                    return False
                client.sendall(body[start : start + answer.piece])
        else:
            client.sendall(head + body)
        if answer.hang:
            self._stopped.wait()
        return keep and answer.cut_after is None


def _read_request(reader: Any) -> Asked | None:
    words = reader.readline().decode("latin-1").split(" ")
    if len(words) != 3:
        return None
    headers: dict[str, str] = {}
    while line := reader.readline().strip():
        name, _, value = line.decode(errors="surrogateescape").partition(":")
        name, value = name.lower(), value.strip(" \t")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    body = reader.read(int(headers.get("content-length", 0)))
    return Asked(time.monotonic(), words[0], words[1], headers, body)


def _render(request: Asked, answer: Answer) -> tuple[bytes, bytes, bool]:
    """The head, the body as framed, and whether another request may follow."""
    body = answer.body.encode() if isinstance(answer.body, str) else answer.body
    headers: dict[str, Any] = {
        "Content-Type": "text/html; charset=utf-8" if isinstance(answer.body, str) else "text/html"
    }
    if answer.chunked:
        headers["Transfer-Encoding"] = "chunked"
        pieces = [body[start : start + 4096] for start in range(0, len(body), 4096)]
        body = b"".join(b"%x\r\n%b\r\n" % (len(piece), piece) for piece in [*pieces, b""])
    else:
        headers["Content-Length"] = len(body)
    if request.headers.get("connection") == "close":
        headers["Connection"] = "close"
    headers |= {name.title(): value for name, value in answer.headers.items()}
    lines = [f"HTTP/1.1 {answer.status} {responses.get(answer.status, 'Unknown')}"]
    for name, values in headers.items():
        if values is not None:
            lines += [f"{name}: {value}" for value in (values if isinstance(values, list) else [values])]
    head = "\r\n".join([*lines, "", ""]).encode(errors="surrogateescape")
    keep = headers.get("Connection") != "close" and (answer.chunked or headers["Content-Length"] is not None)
    return head, b"" if request.method == "HEAD" or answer.status in (204, 304) else body, keep
