import asyncio
import os
import signal
import sys
import zipfile
import zlib
from contextlib import closing

import pytest
from helpers import children_of
from media import readable_pdf

from netrake.files import converters, documents
from netrake.files.converting import Unreadable

WORDS = zlib.compress(b"BT /F 12 Tf 50 700 Td (Leaves rot) Tj 0 -14 Td (in a year.) Tj ET")


def docx(path, body, title=None):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as parts:
        parts.writestr(
            "word/document.xml", f'<document xmlns="{namespace}" xmlns:w="{namespace}"><body>{body}</body></document>'
        )
        if title:
            parts.writestr("docProps/core.xml", f'<c xmlns:dc="urn:dc"><dc:title>{title}</dc:title></c>')
    return path


def saved(folder, content, name="file"):
    (folder / name).write_bytes(content)
    return folder / name


def with_converters(work):
    with closing(converters.Converters()) as pool:
        return asyncio.run(work(lambda path, ending="pdf": documents.read_document(path, ending, pool)))


def read_document(path, ending):
    return with_converters(lambda read: read(path, ending))


def test_pdfs_are_read_at_once_and_titled_by_their_first_line_if_need_be(tmp_path):
    stated, plain = saved(tmp_path, readable_pdf(WORDS, b"/Info 5 0 R"), "ä\n"), saved(tmp_path, readable_pdf(WORDS))

    async def both(read):
        return await asyncio.gather(read(stated), read(plain, "PDF"))

    titled, untitled = with_converters(both)
    assert titled == ("On compost", "Leaves rot\nin a year.")
    assert untitled.title == "Leaves rot"


@pytest.mark.skipif(sys.platform != "linux", reason="uses /proc")
def test_a_converter_serves_until_it_dies_or_retires_and_costs_no_document(tmp_path, monkeypatch):
    path, others = saved(tmp_path, readable_pdf(WORDS)), set(children_of(os.getpid()))

    async def work(read):
        async def used():
            assert (await read(path)).title == "Leaves rot"
            return set(children_of(os.getpid())) - others

        monkeypatch.setattr(converters, "RETIRE_AFTER", 1000)
        (first,) = await used()
        assert await used() == {first}
        os.kill(first, signal.SIGKILL)
        assert len(await used() - {first}) == 1
        monkeypatch.setattr(converters, "RETIRE_AFTER", 0)
        assert not await used()
        monkeypatch.setattr(converters, "RETIRE_AFTER", 1000)
        assert await used()

    with_converters(work)
    assert set(children_of(os.getpid())) <= others


def test_a_docx_keeps_its_headings_and_emphasis(tmp_path):
    body = '<p><pPr><pStyle w:val="Heading1"/></pPr><r><t>Räke</t></r></p><p><r><rPr><b/></rPr><t>Now</t></r></p>'
    assert read_document(docx(tmp_path / "a", body, "Tools"), "docx") == ("Tools", "# Räke\n\n**Now**")
    assert read_document(docx(tmp_path / "b", body), "docx").title == "Räke"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_plain_text_is_read_in_any_usual_encoding(tmp_path, encoding):
    path = saved(tmp_path, "\r\n# Größe\r\n\r\nDie Bäume sind schön.\r\n".encode(encoding))
    assert read_document(path, "md") == ("Größe", "# Größe\n\nDie Bäume sind schön.")
    assert read_document(path, "csv").title == ""
    assert read_document(path, "jpg") is None


@pytest.mark.parametrize(
    ("content", "ending", "cause"),
    [
        (b"%PDF-1.4 and no more", "pdf", "damaged, or not a PDF"),
        (readable_pdf(WORDS, b"/Encrypt 6 0 R/ID[(a)(a)]"), "pdf", "encrypted"),
        (readable_pdf(zlib.compress(b"0 0 9 9 re f")), "pdf", "a scan needs OCR"),
        (readable_pdf(WORDS).replace(b"[3 0 R]", b"[9 0 R]"), "pdf", "damaged"),
        (b"PK\x03\x04", "docx", "damaged, or not a DOCX"),
        (b"\xd0\xcf\x11\xe0", "docx", "encrypted"),
        (b"\x01\0\0\0\x02", "txt", "not plain text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_document_says_why(tmp_path, content, ending, cause):
    with pytest.raises(Unreadable, match=cause):
        read_document(saved(tmp_path, content), ending)


def test_a_damaged_page_is_marked_and_costs_no_other(tmp_path):
    content = readable_pdf(WORDS).replace(b"[3 0 R]/Count 1", b"[3 0 R 9 0 R]/Count 2")
    assert read_document(saved(tmp_path, content), "pdf").markdown == "Leaves rot\nin a year.\n\n[Page 2 is damaged.]"


def test_a_charts_data_does_not_count_as_text(tmp_path):
    with zipfile.ZipFile(docx(tmp_path / "a", "<p><r><t>Yield</t></r></p>"), "a") as parts:
        parts.writestr("word/charts/chart1.xml", " " * 16_000_000)
    assert read_document(tmp_path / "a", "docx").markdown == "Yield"


def test_a_stray_nul_and_terminal_colours_are_dropped(tmp_path):
    assert read_document(saved(tmp_path, b"\x1b[32mRa\0ke\x1b[0m"), "txt") == ("Rake", "Rake")


def test_an_oversized_or_slow_document_is_unreadable(tmp_path, monkeypatch):
    with pytest.raises(Unreadable, match="unpacks to more than"):
        read_document(docx(tmp_path / "a", " " * 16_000_000), "docx")
    with pytest.raises(Unreadable, match="more than 20 MB"):
        read_document(saved(tmp_path, b"a" * 20_000_001), "txt")
    monkeypatch.setattr(converters, "MOST_SECONDS", 0)
    with pytest.raises(Unreadable, match="took more than"):
        read_document(saved(tmp_path, readable_pdf(WORDS)), "pdf")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to a limit on memory")
def test_a_pdf_that_unpacks_past_the_memory_limit_is_unreadable(tmp_path):
    packer = zlib.compressobj()
    start, block = (packer.compress(b" " * 10**6) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    with pytest.raises(Unreadable, match="memory"):
        read_document(saved(tmp_path, readable_pdf(start + block * 900)), "pdf")
