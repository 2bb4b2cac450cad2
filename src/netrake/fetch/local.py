"""Local files, read through the same seam as the web."""

import asyncio
import mimetypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from netrake.fetch.exchange import FetchFailed
from netrake.reasons import Problem
from netrake.scope.kinds import ending_of

PIECE = 1 << 20

_TYPES = dict(mimetypes.types_map)


def file_url(path: str) -> str:
    """The address of an absolute path."""
    return "file:///" + spelled(path.replace(os.sep, "/").lstrip("/"))


def spelled(path: str) -> str:
    """A path as a link to it would spell it."""
    # With nothing else to escape, quote takes a far shorter way.
    return quote(path, " /!$&'()*+,:;=@[]|", errors="surrogateescape").replace(" ", "%20")


def media_type_of(url: str) -> str:
    """What a file's ending stands for, by Python's own table, which is the same on every machine."""
    return _TYPES.get("." + ending_of(url), "")


def path_of(url: str) -> Path:
    path = unquote(urlsplit(url).path, errors="surrogateescape")
    return Path(path.lstrip("/") if os.name == "nt" else path)


def read_file(url: str, within: str | None, limit: int | None) -> bytes | None:
    """A file's bytes, or None for a folder. With no limit, only that it is there is checked."""
    with _explained():
        path = _inside(url, within)
        if path.is_dir():
            return None
        size = path.stat().st_size
        if limit is None:
            return b""
        if size > limit:
            raise FetchFailed(Problem("too_large", f"larger than the limit of {limit:,} bytes (--max-page-size)"))
        return _ordinary(path).read_bytes()


class LocalBody:
    """A file to be copied, a piece at a time."""

    def __init__(self, url: str, within: str | None) -> None:
        with _explained():
            path = _inside(url, within)
            status = path.stat()
            self.length, self.validators = status.st_size, f"{status.st_size}-{status.st_mtime_ns}\n"
            self._file = _ordinary(path).open("rb", buffering=0)

    async def piece(self) -> bytes:
        if self._file.tell() >= PIECE:
            await asyncio.sleep(0)
        with _explained():
            return self._file.read(PIECE)

    def close(self) -> None:
        self._file.close()


def _inside(url: str, within: str | None) -> Path:
    """Links, symbolic ones too, may not lead out of the folder `within`."""
    path = path_of(url)
    if within and not path.resolve().is_relative_to(path_of(within).resolve()):
        raise FetchFailed(Problem("unreadable", "it leads outside the folder that you gave"))
    return path


def _ordinary(path: Path) -> Path:
    if not path.is_file():  # reading a pipe or a device may never end
        raise FetchFailed(Problem("unreadable", "it is not an ordinary file"))
    return path


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, NotADirectoryError) as error:
        raise FetchFailed(Problem("gone", "there is no such file")) from error
    except (OSError, ValueError, RuntimeError) as error:
        raise FetchFailed(Problem("unreadable", getattr(error, "strerror", None) or str(error))) from error
