"""`crawl`, `download` and `extract_many`, the Python face of the engine."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Unpack

from netrake.crawling import Crawl
from netrake.engine.blocking import completed
from netrake.engine.opening import start
from netrake.engine.run import Run
from netrake.engine.sending.memory import SiteMemory
from netrake.engine.stream import Watcher, opened, to_the_end
from netrake.errors import UsageError
from netrake.job.folder import Folder
from netrake.job.records import input_lines
from netrake.jobs import Job
from netrake.keywords import CrawlKeywords, DownloadKeywords, ExtractKeywords
from netrake.page import Pages, decode_page
from netrake.settings import checked

Source = str | os.PathLike[str]
Sources = Source | Iterable[Source]


def crawl(
    sources: Sources = (),
    *more: Source,
    memory: SiteMemory | None = None,
    progress: Watcher | None = None,
    **settings: Unpack[CrawlKeywords],
) -> Crawl:
    """Walk pages from one or more sources. The keywords are the command's flags.

    With `output`, the job is kept in that folder and the same call resumes it. Without, it is temporary.
    """
    given = _given(sources, more, settings, memory, progress)
    folder = Folder(Path(given["output"])) if "output" in given else None
    return Crawl(lambda: start(given, temporary=not folder), folder, memory, progress)


def download(
    sources: Sources = (),
    *more: Source,
    memory: SiteMemory | None = None,
    progress: Watcher | None = None,
    **settings: Unpack[DownloadKeywords],
) -> Job:
    """Take the files of pages, galleries, threads, sites or folders. The keywords are the command's flags.

    The job folder is `output`, or is named after the first source. The same call resumes it.
    """
    return completed(download_async(_listed(sources), *more, memory=memory, progress=progress, **settings))


async def download_async(
    sources: Sources = (),
    *more: Source,
    memory: SiteMemory | None = None,
    progress: Watcher | None = None,
    **settings: Unpack[DownloadKeywords],
) -> Job:
    """`download`, to be awaited. Cancelling it stops the job, resumably."""
    given = _given(sources, more, settings, memory, progress) | {"download": True}
    async with opened(start(given, temporary=False)) as job:
        summary = await to_the_end(Run(job, True, memory), progress)
    summary.require_success()
    return Job(job.folder.path)


def extract_many(
    urls: Sources = (),
    *more: Source,
    memory: SiteMemory | None = None,
    progress: Watcher | None = None,
    **settings: Unpack[ExtractKeywords],
) -> Pages:
    """Read just these pages, and give a list of them in the order given, a repeated address once.

    A page that cannot be read is in its place, with `ok` false and an `error`. The keywords are the command's flags.
    """
    return completed(extract_many_async(_listed(urls), *more, memory=memory, progress=progress, **settings))


async def extract_many_async(
    urls: Sources = (),
    *more: Source,
    memory: SiteMemory | None = None,
    progress: Watcher | None = None,
    **settings: Unpack[ExtractKeywords],
) -> Pages:
    """`extract_many`, to be awaited."""
    given = _given(urls, more, settings, memory, progress)
    for name in sorted(given.keys() - ExtractKeywords.__optional_keys__ - {"sources"}):
        raise UsageError(f"extract_many follows no links and keeps no job, so it takes no {name}. Use crawl.")
    if not given["sources"] and not given.get("lists"):
        return Pages([], "done")
    given |= {"sources": tuple(dict.fromkeys(given["sources"])), "keep_pages": False}
    async with opened(start(given, temporary=True, any_text=True)) as job:
        summary = await to_the_end(Run(job, False, memory), progress)
        pages = (decode_page(line) for _, line in input_lines(job.store.db) if line)

        return Pages(pages, "done" if summary.ending == "done" else "time_budget")


def _listed(sources: Sources) -> tuple[str, ...]:
    """A caller's generator is used up in the caller's thread, where its database cursor, say, belongs."""
    return tuple(checked({"sources": sources}).get("sources", ()))


def _given(
    sources: Sources, more: tuple[Source, ...], settings: Mapping[str, Any], memory: object, progress: object
) -> dict[str, Any]:
    if not isinstance(memory, SiteMemory | None):
        raise UsageError(f"memory takes a netrake.SiteMemory(), not {memory!r}.")
    if progress is not None and not callable(progress):
        raise UsageError(f"progress takes a function, such as print, not {progress!r}.")
    return checked({"sources": (*_listed(sources), *more), **settings})
