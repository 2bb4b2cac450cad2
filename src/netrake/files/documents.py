"""The title and text of a saved document. Safe to call from any number of threads."""

import io
import os
import re
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from netrake.processes import start_module
from netrake.read.plain import read_lines

LARGEST_TEXT = 20_000_000  # bytes of a text file, and characters out of any other document
MOST_MEMORY = 1_000_000_000
MOST_SECONDS = 120

TEXT_ENDINGS = frozenset("txt text md markdown rst csv tsv log tex srt vtt".split())
_LONGEST_TITLE = 200
# Each converter may take MOST_MEMORY, and one that shares a core would run out of time too soon.
_CONVERTERS = threading.Semaphore(min(os.cpu_count() or 1, 4))
# Terminal colours and control characters. PDFium leaves U+FFFE or U+0002 where it joins a hyphenated word.
_NOT_TEXT = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\ufffe]")


class DocumentText(NamedTuple):
    title: str
    markdown: str


class Unreadable(Exception):
    """The file is kept, but no text can be had from it. The message says why."""


def read_document(path: Path, ending: str, stop: threading.Event | None = None) -> DocumentText | None:
    """None if documents with this ending are not read. Setting `stop` gives the reading up."""
    ending = ending.lower()
    try:
        if ending in TEXT_ENDINGS:
            title, text = "", _plain_text(path)
        elif ending in ("pdf", "docx"):
            title, text = _converted(path, ending, stop or threading.Event())
        else:
            return None
    except OSError as error:
        raise Unreadable(f"it cannot be opened: {error.strerror}") from error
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


def _converted(path: Path, ending: str, stop: threading.Event) -> tuple[str, str]:
    """In a process of its own: PDFium is not thread-safe, and only a process can be held to limits."""
    with (
        _CONVERTERS,
        path.open("rb") as file,
        # Detached, or Ctrl-C would end it and the file would pass for damaged.
        start_module("netrake.files.converter", ending, stdin=file, answers=True, detached=True) as process,
    ):
        output, deadline = None, time.monotonic() + MOST_SECONDS
        while output is None:
            if stop.is_set() or time.monotonic() >= deadline:
                process.kill()
                raise Unreadable(f"reading it took more than {MOST_SECONDS} seconds")
            with suppress(subprocess.TimeoutExpired):
                output = process.communicate(timeout=0.1)[0]
    if process.returncode:
        raise Unreadable(f"it is damaged, or needs more than {MOST_MEMORY // 10**6:,} MB of memory to read")
    answer = msgspec.msgpack.decode(output)
    if isinstance(answer, str):
        raise Unreadable(answer)
    return answer[0], answer[1]
