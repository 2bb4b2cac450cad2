"""Text files and names that state no encoding."""

from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from turbohtml.detect import EncodingMatch

_BLOCK = 1 << 20


def guess_encoding(text: bytes) -> "EncodingMatch":
    from turbohtml.detect import detect

    return detect(text.replace(b"<", b" "))  # so that a quoted meta tag cannot pass for the text's own declaration


def read_lines(path: Path) -> Generator[str, None, None]:
    """The lines of a file with their line ends, streamed, with no byte-order mark."""
    found = guess_encoding(_telling_block(path))
    if found.bom:
        encoding = "utf-8-sig" if found.encoding == "UTF-8-SIG" else "utf-16"
        with path.open(encoding=encoding, errors="replace", newline="") as file:
            yield from file
    else:
        # The detector's codecs cannot stream. Latin-1 finds the line ends and gives each byte back unchanged.
        with path.open(encoding="latin-1", newline="") as file:
            for line in file:
                yield line if line.isascii() else line.encode("latin-1").decode(found.codec or "utf-8")


def _telling_block(path: Path) -> bytes:
    """The first whole lines that are not all ASCII, which may come late in a long list."""
    with path.open("rb") as file:
        while (block := file.read(_BLOCK) + file.readline(_BLOCK)) and block.isascii():
            pass
    return block
