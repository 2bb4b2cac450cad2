import re
import unicodedata
from pathlib import PureWindowsPath
from urllib.parse import quote

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from netrake.files.names import fold, folders_for, name_for, numbered, safe_part

SITE = "https://example.com"
quick = settings(max_examples=200, deadline=None, derandomize=True, database=None)
PIECES = [*"./\\ \0\n:*~%\u202e\u00a0\udce9\ud800写é", "..", "con", "NUL", ".jpg", ".tar.gz", "e\u0301", "x" * 117]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=9).map("".join)


def assert_safe(part):
    assert 0 < len(part.encode()) <= 240
    assert not re.search(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|[. ]$', part)
    assert PureWindowsPath(part).name.partition(".")[0].strip().upper() not in ("CON", "NUL", "AUX", "PRN", "COM1")


@pytest.mark.parametrize(
    ("path", "media_type", "ending", "name"),
    [
        ("/a/Photo.JPEG?w=100", "image/jpeg", "jpg", "Photo.JPEG"),
        ("/a/photo.jpg", "image/jpeg", "webp", "photo.webp"),
        ("/a/photo.png", "image/jpeg", "", "photo.png"),
        ("/caf%C3%A9%20menu.pdf", "", "", "café menu.pdf"),
        ("/caf%E9.pdf", "", "", "café.pdf"),
        (f"/{quote('Фотография', encoding='cp1251')}.jpg", "", "", "Фотография.jpg"),
        ("/attachment.php?id=3", "application/octet-stream", "png", "attachment-id-3.png"),
        ("/file.php?id=3&sid=0123456789abcdef0123", "Image/PNG; q=1", "", "file-id-3.png"),
        ("/get.php?path=2024%2Fplan.pdf&x=1", "", "pdf", "plan.pdf"),
        ("/get.php?id=7", "", "", "get-id-7"),
        ("/attachments/rose-jpg.123/", "image/jpeg", "jpg", "rose-jpg.123.jpg"),
        ("/pdf/2301.12345v2", "application/pdf", "pdf", "2301.12345v2.pdf"),
        ("/photo.exe", "image/png", "png", "photo.png"),
        ("/photo.php", "image/gif", "", "photo.gif"),
        ("/photo.bat", "image/unheard-of", "", "photo.bat.picture"),
        ("/photo.jpg", "", "exe", "photo.jpg"),
        ("/comic.cbz", "application/zip", "zip", "comic.cbz"),
        ("/data.csv", "text/plain", "", "data.csv"),
        ("/README.md", "text/plain", "html", "README.md"),
        ("/", "text/html", "html", "index.html"),
        ("/blog/?page=2", "text/html", "", "index-page-2.html"),
        ("/about", "text/html", "", "about.html"),
        ("/view.php?t=5", "text/html", "html", "view-t-5.html"),
        ("/wiki/Node.js", "text/html", "html", "Node.js.html"),
        ("/old.htm", "text/html", "html", "old.htm"),
        ("/aux/con.pdf", "", "", "_con.pdf"),
        ("/NUL.txt", "", "", "_NUL.txt"),
        ("/.htaccess", "", "", "_htaccess"),
        ("/" + "a" * 300 + ".jpg", "", "jpg", "a" * 236 + ".jpg"),
        ("/" + quote("写" * 100) + ".jpg", "", "jpg", "写" * 78 + ".jpg"),
    ],
)
def test_a_name_comes_from_the_address_and_ends_as_the_file_is(path, media_type, ending, name):
    assert name_for(SITE + path, None, media_type, ending) == name


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ('attachment; filename="a; b.jpg"', "a; b.jpg"),
        ("attachment; FILENAME=my rose.jpg", "my rose.jpg"),
        ("filename=rose.jpg", "rose.jpg"),
        ('inline; filename="写真.jpg"', "写真.jpg"),
        ("attachment; filename*=UTF-8''%e2%82%ac.jpg; filename=euro.jpg", "€.jpg"),
        ("attachment; filename*=iso-8859-1'en'%A3.jpg", "£.jpg"),
        ('attachment; filename="50%25.jpg"', "50%25.jpg"),
        ('attachment; filename="../../x.jpg"', "x.jpg"),
        ('attachment; filename="C:\\up\\x.jpg"', "x.jpg"),
        ('attachment; filename="rose\u202egpj.exe"', "rosegpj.jpg"),
        ('attachment; filename=".."', "get-id-1.jpg"),
        ("attachment; filename*=undefined''x.jpg", "get-id-1.jpg"),
        ("attachment", "get-id-1.jpg"),
    ],
)
def test_the_sites_advice_is_taken_where_it_is_usable(header, name):
    assert name_for(SITE + "/get?id=1", header, "image/jpeg", "jpg") == name


def test_a_local_file_keeps_its_name():
    assert name_for("file:///notes/.plan%20b.php", None, "", "html") == ".plan b.php"


def test_folders_are_the_host_and_then_those_of_the_address():
    assert folders_for("http://example.com:81/More...//aux/a%2Fb/1.jpg?x=/y/") == [
        "example.com_81",
        "More",
        "_aux",
        "a_b",
    ]
    assert folders_for(SITE + "/%2e%2e/.git/y.jpg") == ["example.com", "_", "_git"]


def test_a_number_goes_before_the_ending():
    assert [numbered("plan.pdf", n) for n in (1, 2)] == ["plan.pdf", "plan-2.pdf"]
    assert numbered("all.tar.gz", 3) == "all-3.tar.gz"


def test_paths_that_some_disk_takes_as_one_fold_together():
    assert fold("A/Plan.pdf") == fold("a/plan.PDF") != fold("a/plan2.pdf")
    assert fold("CAFÉ") == fold("cafe\u0301") != fold("cafe")
    assert fold("ılık") == fold("ILIK")


@quick
@given(texts)
@example("NUL\u00a0.txt")
@example("con" + " " * 300 + "x.jpg")
def test_any_text_becomes_a_safe_part_that_stays_as_it_is(text):
    part = safe_part(text)
    assert_safe(part)
    assert safe_part(part) == part == unicodedata.normalize("NFC", part)
    others = [numbered(part, n) for n in (2, 3, 10**6)]
    assert len({part, *others}) == 4
    for other in others:
        assert_safe(other)


@quick
@given(st.lists(texts, max_size=30), texts, st.sampled_from(["", "filename=", "filename*=", "filename*0*=a''"]), texts)
def test_any_address_and_header_give_a_safe_bounded_path(parts, query, parameter, advice):
    url = f"{SITE}/{'/'.join(quote(part, errors='replace') for part in parts)}?{quote(query, '=', errors='replace')}"
    path = [*folders_for(url), name_for(url, f"attachment; {parameter}{advice}", "", "png")]
    for part in path:
        assert_safe(part)
        assert not part.startswith(".")
    assert path[-1].endswith(".png")
    assert len("/".join(path).encode()) <= 640
