"""What a SOURCE on the command line is: an address, a range, or something on disk."""

import os
import re
from pathlib import Path

from netrake.errors import UsageError
from netrake.fetch.local import file_url, path_of
from netrake.scope.address import is_ip, name_of, parse_typed, split, without_credentials
from netrake.scope.kinds import LOCAL_PAGE_ENDINGS, ending_of
from netrake.sources import ranges
from netrake.sources.sitemaps import looks_like_sitemap

_LIST_ENDINGS = ("txt", "csv", "tsv", "xlsx", "xls", "ods", "jsonl", "parquet")
_WEB_ARCHIVES = ("mht", "mhtml", "webarchive")


def settled(source: str, any_file: bool = True, any_text: bool = False) -> str:
    """A source in the form that a job stores, which means the same from any folder. Raises UsageError.

    Without `any_file`, a local file that looks like a list is refused. With `any_text`, what is neither a path nor an
    address passes, and becomes a `bad_address` of the job.
    """
    text = source.strip()
    path = path_of(text) if text.lower().startswith("file:") else Path(os.path.expanduser(source))  # noqa: PTH111
    ending = ending_of(text)
    if text and os.path.exists(path):  # noqa: PTH110  (Path.exists raises on a name that is too long)
        if path.is_dir():
            return file_url(str(path.resolve())).rstrip("/") + "/"
        if not path.is_file():
            raise UsageError(f"{source} is a pipe or a device. Save the page as a file, or for addresses use --from.")
        if not any_file and (may_be_list(text) or _is_sitemap(path)):
            raise UsageError(f"{source} is not a page. To read the addresses in it, use --from {source}.")
        if not any_file and ending in _WEB_ARCHIVES:
            raise UsageError(f"{source} is a web archive, which netrake cannot read. Save the page as HTML.")
        return file_url(str(path.resolve()))
    if text == "-":
        raise UsageError("To read addresses from stdin, use --from -.")
    on_disk = re.match(r"file:|[.~\\]|/(?!/)|[a-z]:[\\/]", text, re.IGNORECASE)
    if on_disk or ("/" not in text and ending in (*LOCAL_PAGE_ENDINGS, *_LIST_ENDINGS)):
        raise UsageError(f"There is no file or folder {source}. Check the path, or write a web address with https://.")
    shown = without_credentials(text)
    try:
        if ranges.count(text) and " " in text and "://" not in text:
            raise ValueError("it holds a space")
        parse_typed(next(ranges.expand(text)))
    except UsageError:
        raise
    except ValueError as error:
        if any_text:
            return shown
        raise UsageError(
            f"Cannot use '{shown[:200]}': {error}. Give an address like https://example.com/, or a file or folder."
        ) from None
    return shown


def may_be_list(source: str) -> bool:
    return ending_of(source) in _LIST_ENDINGS


def _is_sitemap(path: Path) -> bool:
    """A saved one, whose pages lie on a site and so in no scope of a local file."""
    if path.suffix.lower() not in (".xml", ".rss", ".atom"):
        return False
    try:
        with path.open("rb") as file:
            return looks_like_sitemap(file.read(4096))
    except OSError:
        return False  # its visit names the cause


def spellings(url: str) -> list[str]:
    """The addresses that a bare name may stand for, in the order to try them."""
    _, host, rest = split(url)
    name = name_of(host)
    hosts = [host] if is_ip(name) or name.startswith("www.") or "." not in name else [host, "www." + host]
    return [f"{scheme}://{each}{rest}" for scheme in ("https", "http") for each in hosts]
