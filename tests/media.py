"""Small files for a test site to serve."""

import random
import re
import struct
import zlib
from dataclasses import replace

from server import Answer


def png(seed, size=100, width=640, height=480):
    """A picture's header and noise, which differs by seed."""
    chunk = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    head = b"\x89PNG\r\n\x1a\n\0\0\0\r" + chunk + struct.pack(">I", zlib.crc32(chunk))
    return head + random.Random(str(seed)).randbytes(size - len(head))


def pdf(seed, size=100):
    return b"%PDF-1.4\n" + random.Random(str(seed)).randbytes(size - 9)


def readable_pdf(stream, trailer=b""):
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R"
        b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(stream), stream),
        b"<</Title(On  compost)>>",
        b"<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>" % (b"o" * 32, b"u" * 32),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % numbered for numbered in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R" + trailer + b">>\n%%EOF"


def served(body, kind="image/png", **options):
    return Answer(body, headers={"Content-Type": kind, **options.pop("headers", {})}, **options)


def picture(seed, size=100, **options):
    return served(png(seed, size), **options)


def ranged(body, first=None, tag='"v1"'):
    """A file that can be resumed. `first` holds the ways in which its answer to a plain request misbehaves."""

    def answer(request):
        whole = served(body, headers={"ETag": tag})
        wanted = re.fullmatch(r"bytes=(\d+)-", request.headers.get("range", ""))
        if not wanted or request.headers.get("if-range") != tag:
            return replace(whole, **(first or {}))
        start = int(wanted[1])
        if start >= len(body):
            return Answer("<h1>416</h1>", 416, {"Content-Range": f"bytes */{len(body)}"})
        headers = {"ETag": tag, "Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"}
        return served(body[start:], status=206, headers=headers)

    return answer


def showing(*sources, links=(), head=""):
    body = "".join(f'<img src="{source}">' for source in sources) + "".join(f'<a href="{to}">x</a>' for to in links)
    return f"<!doctype html><html><head><title>Page</title>{head}</head><body>{body}</body></html>"
