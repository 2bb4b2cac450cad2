"""netrake: point it at sites, address lists or folders, and get tables of data and folders of files.

for page in netrake.crawl("https://example.com/", depth=2):
    print(page.url, page.title)
"""

from importlib import import_module

from netrake.errors import JobError, NeedsYou, NetrakeError, NothingRead, UsageError
from netrake.version import VERSION as __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from netrake.api import crawl, download, download_async, extract_many, extract_many_async
    from netrake.crawling import Crawl
    from netrake.engine.progress import Progress
    from netrake.engine.sending.memory import SiteMemory
    from netrake.job.summary import Status, Summary
    from netrake.jobs import Job
    from netrake.page import Page, Pages
    from netrake.read.fields import Fields
    from netrake.reading import extract, learn
    from netrake.recipes.fusion import Hit
    from netrake.recipes.ranking import Ranking
    from netrake.searching import search, search_async

__all__ = [
    "Crawl",
    "Fields",
    "Hit",
    "Job",
    "JobError",
    "NeedsYou",
    "NetrakeError",
    "NothingRead",
    "Page",
    "Pages",
    "Progress",
    "Ranking",
    "SiteMemory",
    "Status",
    "Summary",
    "UsageError",
    "__version__",
    "crawl",
    "download",
    "download_async",
    "extract",
    "extract_many",
    "extract_many_async",
    "learn",
    "search",
    "search_async",
]

# Loaded on first use, so that `netrake --help` does not pay for the engine.
_HOMES = {
    "Crawl": "crawling",
    "crawl": "api",
    "download": "api",
    "download_async": "api",
    "extract_many": "api",
    "extract_many_async": "api",
    "SiteMemory": "engine.sending.memory",
    "Progress": "engine.progress",
    "Job": "jobs",
    "Status": "job.summary",
    "Summary": "job.summary",
    "Pages": "page",
    "Page": "page",
    "Fields": "read.fields",
    "extract": "reading",
    "learn": "reading",
    "Hit": "recipes.fusion",
    "Ranking": "recipes.ranking",
    "search": "searching",
    "search_async": "searching",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'netrake' has no attribute {name!r}")
        return getattr(import_module(f"netrake.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
