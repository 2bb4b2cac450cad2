"""A process that reads PDF and DOCX files. A line of JSON names each, and one answers with its text or a reason."""

import gc
import json
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

LARGEST_TEXT = 20_000_000  # bytes of a text file, and characters out of any other document
MOST_MEMORY = 1_000_000_000
MOST_SECONDS = 120

_LARGEST_XML = 15_000_000  # its tree takes some sixty times as much memory
_TEXT_PART = re.compile(r"(?:word|docProps)/(?:_rels/)?[^/]*\.(?:xml|rels)")  # charts and drawings lie deeper
_TOO_LONG = f"it holds more than {LARGEST_TEXT // 10**6} million characters"


class DocumentText(NamedTuple):
    title: str
    markdown: str


class Unreadable(Exception):
    """The file is kept, but no text can be had from it. The message says why."""


def _pdf(file: BinaryIO) -> DocumentText:
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(file)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Unreadable("it is encrypted") from None
        raise
    pages, length, lost = [], 0, 0
    for index in range(len(pdf)):
        try:
            page = pdf[index]
            pages.append(page.get_textpage().get_text_range().strip())
            page.close()
        except pypdfium2.PdfiumError:
            if (lost := lost + 1) == len(pdf):
                raise
            pages.append(f"[Page {index + 1} is damaged.]")
        length += len(pages[-1])
        if length > LARGEST_TEXT:
            raise Unreadable(_TOO_LONG)
    title = ""
    with suppress(UnicodeError):  # a broken title does not cost the text
        title = pdf.get_metadata_value("Title")
    return DocumentText(title, "\n\n".join(filter(None, pages)))


def _docx(file: BinaryIO) -> DocumentText:
    import zipfile
    from xml.etree import ElementTree

    import mammoth

    from netrake.read.document import Document
    from netrake.read.text.render import render

    if file.read(4) == b"\xd0\xcf\x11\xe0":
        raise Unreadable("it is encrypted, or in Word's old format")
    title = ""
    with zipfile.ZipFile(file) as parts:
        if sum(part.file_size for part in parts.infolist() if _TEXT_PART.fullmatch(part.filename)) > _LARGEST_XML:
            raise Unreadable(f"its text unpacks to more than {_LARGEST_XML // 10**6} MB")
        with suppress(KeyError, ElementTree.ParseError):
            title = ElementTree.fromstring(parts.read("docProps/core.xml")).findtext("{*}title", "")
    html = mammoth.convert_to_html(
        file, style_map="p.Title => h1:fresh", include_embedded_style_map=False, convert_image=lambda image: []
    ).value
    document = Document(html)
    body = document.tree.select_one("body")
    text = render(body, document) if body else ""
    if len(text) > LARGEST_TEXT:
        raise Unreadable(_TOO_LONG)
    return DocumentText(title, text)


def _limit_self() -> None:
    if sys.platform != "win32":
        import resource

        # The limit on time ends this process even if the job was killed first.
        limits = {resource.RLIMIT_DATA: MOST_MEMORY, resource.RLIMIT_CPU: MOST_SECONDS, resource.RLIMIT_CORE: 0}
        for which, most in limits.items():
            with suppress(ValueError, OSError):  # a lower limit is in force, or the system has none of this kind
                resource.setrlimit(which, (most, most))


def _answer(path: str, ending: str) -> DocumentText | str:
    try:
        with Path(path).open("rb") as file:
            return {"pdf": _pdf, "docx": _docx}[ending](file)
    except Unreadable as error:
        return str(error)
    except MemoryError:
        return f"it needs more than {MOST_MEMORY // 10**6:,} MB of memory to read"
    except ImportError as error:
        return f"{error.name} is not installed; install netrake again"
    except Exception:  # a broken file can make these libraries raise anything
        return f"it is damaged, or not a {ending.upper()} file"


def main() -> None:
    _limit_self()
    gc.set_threshold(500_000)  # searching a growing XML tree for cycles would take over half the time
    for line in sys.stdin:
        print(json.dumps(_answer(*json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
