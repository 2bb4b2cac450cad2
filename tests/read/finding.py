"""Reading a small page's finds, with addresses shortened to their paths."""

from pathlib import Path

from netrake.read.document import Document
from netrake.read.finds.reader import read_finds
from netrake.read.finds.values import Finds, Mark

SITE = "https://site.example"
PROJECT = Path(__file__).parents[2]


def finds_of(page: str, path: str = "/") -> Finds:
    return read_finds(Document(page, SITE + path))


def example(path: str) -> Finds:
    return finds_of((PROJECT / "examples" / path).read_text("utf-8"), "/" + path)


def marked(finds: Finds, mark: Mark) -> list[str]:
    return [find.url.removeprefix(SITE) for find in finds.finds if find.marks & mark]


def taken(finds: Finds) -> list[str]:
    return [find.url.removeprefix(SITE) for find in finds.finds if not find.marks & Mark.SUPERSEDED]


def thread_pages(finds: Finds) -> dict[int, str]:
    return {find.number: find.url.removeprefix(SITE) for find in finds.finds if find.marks & Mark.THREAD}
