import io
import zipfile
from base64 import b64decode
from struct import pack

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netrake.files.sniff import dimensions, kind_of_type, sniff

AVIF = b64decode(
    "AAAAIGZ0eXBhdmlmAAAAAGF2aWZtaWYxbWlhZk1BMUIAAADrbWV0YQAAAAAAAAAhaGRscgAAAAAAAAAAcGljdAAAAAAAAAAAAAAAAAAAAAAOcGl0"
    "bQAAAAAAAQAAAB5pbG9jAAAAAEQAAAEAAQAAAAEAAAETAAAARwAAAChpaW5mAAAAAAABAAAAGmluZmUCAAAAAAEAAGF2MDFDb2xvcgAAAABqaXBy"
    "cAAAAEtpcGNvAAAAFGlzcGUAAAAAAAABLAAAAMgAAAAQcGl4aQAAAAADCAgIAAAADGF2MUOBAAwAAAAAE2NvbHJuY2x4AAEADQAGgAAAABdpcG1h"
    "AAAAAAAAAAEAAQQBAoMEAAAAT21kYXQSAAoKGCHleO0QENBoQDI3ETHh4ZlAgggnlAAAAMIRaNaU8g1tYq+p28qROTlX8t2n590QpoaTOnAuMWWq"
    "PWEtyv7bFacEMQ=="
)


def tiff(*tags):
    return b"II*\0" + pack("<IH", 8, len(tags)) + b"".join(pack("<HHII", t, 3, 1, v) for t, v in tags) + bytes(4)


def jpeg(width, height, orientation=1, padding=0):
    exif = b"Exif\0\0" + tiff((274, orientation)) + bytes(padding)
    frame = b"\xff\xc0" + pack(">HBHHB", 11, 8, height, width, 1) + b"\x01\x11\0"
    return b"\xff\xd8\xff\xe1" + pack(">H", len(exif) + 2) + exif + frame + b"\xff\xda\0\x02"


def zipped(*names, first=""):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, first if name == "mimetype" else "x")
    return file.getvalue()


PICTURES = {
    "jpg": jpeg(200, 300, orientation=6),
    "png": b"\x89PNG\r\n\x1a\n" + pack(">I4sIIBB", 13, b"IHDR", 300, 200, 8, 2) + bytes(7),
    "gif": b"GIF89a" + pack("<HH", 300, 200) + bytes(3),
    "webp": b"RIFF\0\0\0\0WEBPVP8X" + pack("<II", 10, 0) + (299).to_bytes(3, "little") + (199).to_bytes(3, "little"),
    "avif": AVIF,
    "bmp": b"BM" + bytes(12) + pack("<IiiHH", 40, 300, -200, 1, 24),
    "tif": tiff((256, 300), (257, 200)),
    "svg": b'<?xml version="1.0"?>\n<!-- a > b -->\n<svg xmlns="x" width="300px" height="200"></svg>',
}


@pytest.mark.parametrize("ending", PICTURES)
def test_a_picture_is_known_and_no_part_of_it_gives_wrong_dimensions(ending):
    picture = PICTURES[ending]
    assert sniff(picture) == ("pictures", ending)
    assert dimensions(picture) == (300, 200)
    assert {dimensions(picture[:cut]) for cut in range(len(picture))} <= {None, (300, 200)}


def test_dimensions_wait_for_the_end_of_a_long_exif_block():
    picture = jpeg(65000, 64000, padding=60_000)
    assert dimensions(picture[:50_000]) is None
    assert dimensions(picture) == (65000, 64000)


@pytest.mark.parametrize(
    ("head", "found"),
    [
        (b"\xef\xbb\xbf\n <!-- x --><!DOCTYPE HTML><svg>", ("pages", "html")),
        (b"<br />\n<b>Warning</b>: no such file", ("pages", "html")),
        (b"%PDF-1.7\n1 0 obj", ("documents", "pdf")),
        (zipped("[Content_Types].xml", "_rels/.rels", "word/document.xml"), ("documents", "docx")),
        (zipped("[Content_Types].xml", "xl/workbook.xml"), ("documents", "xlsx")),
        (zipped("mimetype", first="application/vnd.oasis.opendocument.text"), ("documents", "odt")),
        (zipped("mimetype", first="application/epub+zip"), ("documents", "epub")),
        (zipped("[Content_Types].xml"), ("", "")),
        (zipped("notes.txt"), ("archives", "zip")),
        (b"\0\0\0\x18ftypisom\0\0\0\0isommp42", ("video", "mp4")),
        (b"OggS" + bytes(24) + b"\x80theora", ("video", "ogv")),
        (b"ID3\x03" + bytes(20), ("audio", "mp3")),
        (b"wOF2\0\x01\0\0" + bytes(20), ("other", "woff2")),
        (b"BMW,320\nAudi,80\n", ("", "")),
        (b"<?xml version='1.0'?><rss>", ("", "")),
        (b"", ("", "")),
    ],
    ids=lambda value: value[1] if isinstance(value, tuple) else "",
)
def test_first_bytes_show_the_kind(head, found):
    assert sniff(head) == found


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_text_with_a_byte_order_mark_is_unknown(encoding):
    assert sniff("name,price\n".encode(encoding)) == ("", "")


def test_a_media_type_shows_the_kind():
    kinds = {
        "IMAGE/x-new; a=b": "pictures",
        "image/vnd.djvu": "documents",
        "application/pdf": "documents",
        "text/plain": "documents",
        "application/xhtml+xml": "pages",
        "application/x-7z-compressed": "archives",
        "text/css": "other",
        "font/woff2": "other",
        "application/octet-stream": "",
        "application/x-msdownload": "",
        "": "",
    }
    assert {media_type: kind_of_type(media_type) for media_type in kinds} == kinds


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(list(PICTURES.values())), st.integers(0, 80), st.binary(max_size=8), st.booleans())
def test_a_broken_picture_raises_nothing(picture, at, junk, goes_on):
    broken = picture[:at] + junk + (picture[at + len(junk) :] if goes_on else b"")
    sniff(broken)
    assert min(dimensions(broken) or [1]) > 0
