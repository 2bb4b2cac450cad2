"""Local files, read through the same seam as the web."""

import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ada_url import normalize_url

from netrake.fetch.exchange import FetchFailed
from netrake.reasons import Problem


def file_url(path: str) -> str:
    """The address of an absolute path, spelled as a link to it would be."""
    text = path.replace(os.sep, "/").encode(errors="surrogateescape")
    escaped = "".join(chr(byte) if 32 < byte < 127 and byte not in b"%?#\\" else f"%{byte:02X}" for byte in text)
    return normalize_url("file:///" + escaped.lstrip("/"))


def path_of(url: str) -> Path:
    path = unquote(urlsplit(url).path, errors="surrogateescape")
    return Path(path.lstrip("/") if os.name == "nt" else path)


def read_file(url: str, within: str | None, limit: int | None) -> bytes | None:
    """A file's bytes, or None for a folder. With no limit, only that it is there is checked.

    Links, symbolic ones too, may not lead out of the folder `within`.
    """
    path = path_of(url)
    try:
        if within and not path.resolve().is_relative_to(path_of(within).resolve()):
            raise FetchFailed(Problem("unreadable", "it leads outside the folder that you gave"))
        if path.is_dir():
            return None
        size = path.stat().st_size
        if limit is None:
            return b""
        if size > limit:
            raise FetchFailed(Problem("too_large", f"larger than the limit of {limit:,} bytes (--max-page-size)"))
        if not path.is_file():  # reading a pipe or a device may never end
            raise FetchFailed(Problem("unreadable", "it is not an ordinary file"))
        return path.read_bytes()
    except (OSError, ValueError, RuntimeError) as error:
        raise FetchFailed(Problem("unreadable", getattr(error, "strerror", None) or str(error))) from error
