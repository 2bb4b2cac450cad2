"""The title and text of a saved document."""

import asyncio
import io
import re
from pathlib import Path

from netrake.files.converters import Converters
from netrake.files.converting import LARGEST_TEXT, DocumentText, Unreadable
from netrake.read.plain import read_lines

TEXT_ENDINGS = frozenset("txt text md markdown rst csv tsv log tex srt vtt".split())
_LONGEST_TITLE = 200
# Terminal colours and control characters. PDFium leaves U+FFFE or U+0002 where it joins a hyphenated word.
_NOT_TEXT = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\ufffe]")


async def read_document(path: Path, ending: str, converters: Converters) -> DocumentText | None:
    """None if documents with this ending are not read. Raises Unreadable."""
    ending = ending.lower()
    if ending in TEXT_ENDINGS:
        title, text = "", await asyncio.to_thread(_plain_text, path)
    elif ending in ("pdf", "docx"):
        title, text = await converters.read(path, ending)
    else:
        return None
    return await asyncio.to_thread(_tidied, title, text, ending)


def _tidied(title: str, text: str, ending: str) -> DocumentText:
    title, text = _NOT_TEXT.sub("", title), _NOT_TEXT.sub("", text)
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip("\n").rstrip()
    if ending == "pdf" and not text and not title.strip():
        raise Unreadable("its pages hold no text; a scan needs OCR first")
    # The first line of a table is its header, and that of a log or subtitles is no more a title.
    if not title.strip() and ending not in ("csv", "tsv", "log", "srt", "vtt"):
        title = _first_line(text)
    return DocumentText(" ".join(title.split())[:_LONGEST_TITLE], text)


def _first_line(text: str) -> str:
    lines = (line.strip("#*= \t") for line in text[:5000].splitlines())
    return next((line for line in lines if any(map(str.isalnum, line))), "")


def _plain_text(path: Path) -> str:
    if path.stat().st_size > LARGEST_TEXT:
        raise Unreadable(f"it holds more than {LARGEST_TEXT // 10**6} MB of text")
    lines = io.StringIO(newline="")  # a list of short lines would take forty times the file's size
    lines.writelines(read_lines(path))
    text = lines.getvalue()
    if text.count("\0") > 1 + len(text) // 1000:  # a stray one is common in exports and logs
        raise Unreadable("it is not plain text")
    return text
