"""The whole web as a proxy on loopback. It answers for every host itself, over TLS too, so no name is looked up."""

import socket
import ssl
import time
from contextlib import suppress
from functools import cache

import standins
import trustme
from server import Answer, Site
from standin_parts import Request

from netrake.recipes.keys import save_key

ISSUER = trustme.CA()


@cache
def _context(name):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    ISSUER.issue_cert(name).configure_cert(context)
    return context


class Web(Site):
    """`own` goes before the stand-ins: by HOST/PATH or by HOST, an answer or a function from a `Request` to one."""

    def __init__(self):
        super().__init__(self._route)
        self.own = {}
        self.requests = []  # all but those for robots.txt
        self.times = []

    def to(self, host):
        return [request for request in self.requests if request.host == host]

    def _route(self, asked):
        host = asked.headers["host"]
        path, _, query = asked.path.removeprefix(f"http://{host}").partition("?")
        request = Request(asked.method, host, path, query, asked.body, asked.headers)
        if path == "/robots.txt":
            return self.own.get(host + path)
        self.requests.append(request)
        self.times.append(time.monotonic())
        own = self.own.get(host + path) or self.own.get(host)
        return (own(request) if callable(own) else own) or standins.answer(*request)

    def _serve(self, client):
        with suppress(OSError):
            if client.recv(8, socket.MSG_PEEK) == b"CONNECT ":
                with client.makefile("rb") as reader:
                    name = reader.readline().split()[1].decode().rpartition(":")[0]
                    while reader.readline().strip():
                        pass
                client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                self._open.discard(client)
                client = _context(name).wrap_socket(client, server_side=True)
                self._open.add(client)
        super()._serve(client)


def robots(text):
    return Answer(f"User-agent: *\n{text}\n", headers={"Content-Type": "text/plain"})


def save_keys(*recipes):
    """Those that the stand-ins accept."""
    for recipe in recipes:
        for name, key in standins.keys_of(recipe).items():
            save_key(name, key.value, key.hosts)


def urls(job, table="files"):
    return [row["url"] for row in job.rows(table)]


def ends(addresses):
    """The last two parts of each path."""
    return " ".join("/".join(url.partition("?")[0].rstrip("/").split("/")[-2:]) for url in addresses)


def failures(job):
    return [(row["code"], row["message"]) for row in job.rows("failed")]
