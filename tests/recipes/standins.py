"""Stand-ins for every service that a shipped recipe asks. They keep no state and use no network.

    answer("GET", "wiby.me", "/json/", "q=heron&p=1")   # a `server.Answer`, which `server.Site` can serve

They refuse a request that lacks its key, token, cookie or form field. Ids and search words choose the answer:
`nothing` is empty, `missing` is gone, `blocked` is a check for humans, `busy` and `broken` are errors, and `changed` is
a page of an unknown shape. Any other word gives a listing of two pages. Every file that they name is served too.
"""

import gzip
import os
import re
import struct
import zlib
from pathlib import Path

import pytest
import standin_engines
import standin_hosts
import standin_sites
from server import Answer
from standin_parts import KEY, Request

from netrake.recipes.calls import Secret

RECORDED = Path(os.environ.get("NETRAKE_RECORDED", Path(__file__).parents[3] / "shared" / "recorded"))
_SERVICES = standin_engines.SERVICES | standin_hosts.SERVICES | standin_sites.SERVICES  # two sites are engines too


def answer(method, host, path, query="", body=b"", headers=None):
    """`query` is as sent, without its `?`. `headers` go by lower-case name."""
    request = Request(method, host, path, query, body or b"", headers or {})
    if service := _SERVICES.get(host.removeprefix("www.")):
        found = service(request)
        return Answer("Not found", 404) if found is None else found if isinstance(found, Answer) else Answer(found)
    if path.endswith(".mp4") or "/play/" in path:
        return Answer(b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom" + path.encode(), headers={"Content-Type": "video/mp4"})
    if re.search(r"\.(jpg|png|gif)$", path):
        return Answer(_picture(host + path), headers={"Content-Type": "image/png"})
    return Answer(f"<title>{host}</title><h1>A page</h1>") if host.endswith(".example") else Answer(status=404)


def keys_of(recipe):
    """What the stand-ins accept. The user's own servers are at NAME.example."""
    return {
        name: Secret(f"https://{name}.example") if key.address else Secret(KEY, key.hosts)
        for name, key in recipe.keys.items()
    }


def recorded(name, status=200):
    """A real answer. The test is skipped where the recordings, which are not ours to ship, are absent."""
    if not RECORDED.is_dir():
        pytest.skip("no recorded answers; NETRAKE_RECORDED names their folder")
    data = (RECORDED / name).read_bytes()
    return Answer(gzip.decompress(data) if name.endswith(".gz") else data, status)


def _picture(name):
    """A PNG of one pixel, whose bytes differ for each name."""
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0),
        b"tEXtTitle\0" + name.encode(),
        b"IDAT" + zlib.compress(b"\0\0"),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
