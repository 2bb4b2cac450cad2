"""The settings as keywords that editors complete. `scripts/keywords.py` writes this from `settings.py`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypedDict

if TYPE_CHECKING:
    from netrake.read.fields import Fields


class _Reading(TypedDict, total=False):
    records: bool | None
    """Add every item that a page declares, as records."""
    induce: bool | None
    """Add the repeated rows of a listing, thread or table, as records."""
    fields: Fields | Mapping[str, Any] | str | PathLike[str] | Literal[False] | None
    """Add your own fields, from a fields file."""
    field: str | Iterable[str] | Mapping[str, str] | None
    """Add one field, such as price=.price."""
    markdown: bool | None
    """Add each page's main text, as Markdown."""
    respect_tdm: bool | None
    """Store nothing of a page whose text and data mining rights are reserved."""


class _Exporting(TypedDict, total=False):
    export: str | PathLike[str] | None
    """Write a table to a .csv, .xlsx, .jsonl, .parquet or .warc.gz."""
    table: str | None
    """The table for --export: pages, or records with rows; files for download."""
    columns: str | list[str] | tuple[str, ...] | None
    """The columns for --export, in order."""


class _Fetching(TypedDict, total=False):
    max_time: float | str | None
    """Stop each run after this long, such as 90, 10m or 2h; 0 is never."""
    max_page_size: int | str | None
    """Refuse a page that is larger, once unpacked."""
    delay: float | str | None
    """The pause between requests to one site."""
    per_site: int | None
    """Requests to one site at a time."""
    concurrency: int | None
    """Requests at a time, over all sites."""
    run_delay: float | str | None
    """The pause between any two requests of a run."""
    ignore_robots: bool | None
    """For your own sites: disregard robots.txt and nofollow."""
    ignore_crawl_delay: bool | None
    """For your own sites: disregard Crawl-delay."""
    user_agent: str | None
    """Who is asking."""
    header: str | Iterable[str] | Mapping[str, str] | None
    """A header for the sites that you name."""
    cookies: str | PathLike[str] | None
    """Start with the cookies in a cookies.txt."""
    proxy: str | None
    """An HTTP proxy, in place of the usual proxy variables."""
    timeout: float | str | None
    """Time for one answer; each 10 KB received adds a second."""
    retries: int | None
    """Further tries after a failure that may pass."""
    ca_file: str | PathLike[str] | None
    """Also trust the certificate issuers in this PEM file."""
    insecure: bool | None
    """Accept certificates that cannot be trusted."""
    resolve: str | Iterable[str] | Mapping[str, str] | None
    """Connect to this IP address for this name."""
    allow_private: bool | None
    """Let links and redirects lead to loopback, private and link-local addresses."""
    untrusted_sources: bool | None
    """For addresses that others chose: take only whole http(s) addresses, and only public ones."""
    workers: int | None
    """Extra processes for a busy job, or Ray actors. By default one for each free core."""
    ray: str | None
    """Visit pages on a Ray cluster: its HOST:PORT, auto, or local to start one."""
    browser: Literal["auto", "yes", "no"] | None
    """Draw pages in Chromium. Auto does where that finds more."""
    browser_path: str | None
    """Chromium or Chrome, if it is not in a usual place."""


class _Recipes(TypedDict, total=False):
    recipe: str | PathLike[str] | Iterable[str | PathLike[str]] | None
    """Also use this recipe, or those in this folder."""


class ReplayKeywords(_Reading, _Exporting, _Recipes, total=False):
    pass


class ExtractKeywords(_Reading, _Fetching, total=False):
    lists: str | PathLike[str] | Iterable[str | PathLike[str]] | None
    """Take addresses from a text, CSV or xlsx file; - is stdin."""
    column: str | None
    """The list's column of addresses, by header, letter or number."""
    ignore_case: bool | None
    """Compare addresses without regard to case."""
    exclude: str | Iterable[str] | None
    """Never ask for these addresses, such as '*/print/*'."""


class SearchKeywords(_Fetching, _Recipes, total=False):
    engine: str | Iterable[str] | None
    """An engine's name, or its address with {SEARCH_KEYWORD}. By default all that need nothing."""
    results: int | None
    """Results for each search."""
    lang: str | None
    """The language to search in, such as de."""
    region: str | None
    """The country to search for, such as at."""
    accept: str | Iterable[str] | None
    """Run this recipe or engine despite its conditions or robots.txt."""


class CrawlKeywords(ExtractKeywords, SearchKeywords, _Exporting, total=False):
    sitemap: bool | None
    """Also take the pages in each root's sitemaps."""
    search: str | Iterable[str] | None
    """Take the results of a web search as roots."""
    scope: Literal["page", "folder", "host", "domain"] | None
    """What belongs to a root. By default its folder: the address and what sits under it."""
    depth: int | Literal["unlimited"] | None
    """Links to follow from a root. By default unlimited; 3 for download, 0 for lists."""
    folder_depth: int | None
    """The whole host from its home page, N levels of folders; 0 is all."""
    base_url_only: bool | None
    """Start each root at its home page; with --external follow, each outside site instead."""
    also: str | Iterable[str] | None
    """Addresses that belong to the job too, such as 'site.com/gallery/*'."""
    only: str | Iterable[str] | None
    """Within the scope, follow only these addresses."""
    external: Literal["ignore", "files", "follow"] | None
    """What to do with links to other sites. By default ignore; files for download."""
    external_hops: int | Literal["unlimited"] | None
    """How many sites away --external follow may go, or unlimited."""
    external_depth: int | Literal["unlimited", "rest"] | None
    """Links to follow within each outside site; rest is what remains of --depth."""
    external_only: str | Iterable[str] | None
    """Visit only these outside addresses."""
    check_links: bool | None
    """Ask for the status of links that are not followed, and of what pages embed."""
    ignore_traps: bool | None
    """Follow calendars and other endless runs of addresses."""
    listing_pages: int | None
    """Pages of one listing or thread, or scrolls in a browser; 0 is all."""
    max_pages: int | Literal["unlimited"] | None
    """Stop when the job has N pages."""
    max_pages_per_root: int | Literal["unlimited"] | None
    """Take at most N pages from each root."""
    show_page: Literal["never", "needed", "always"] | None
    """Open the start page in a window first, and start from where you end up."""
    sign_in: bool | None
    """Open a window to sign in first; the same as --show-page always."""
    keep_pages: bool | None
    """Keep each page as it was received."""
    output: str | PathLike[str] | None
    """The job folder. By default it is named after the first source."""
    key: str | None
    """The field by which an update knows a record. By default its SKU or link."""


class DownloadKeywords(CrawlKeywords, total=False):
    mode: Literal["page", "gallery", "forum", "site"] | None
    """What the address is. By default forum on a recognised thread, and else site."""
    types: str | Iterable[str] | None
    """Of pictures (the default), video, audio, documents, archives, pages, other; or all."""
    name: str | Iterable[str] | None
    """Only files with such a name, as '*.pdf'. Alone, it replaces --types."""
    file_rule: str | Iterable[str] | None
    """Addresses that are files, as 'site.com/get-image/* = pictures'."""
    min_size: int | str | None
    """The least size of a file. By default none; 20,480 bytes in a forum."""
    max_size: int | str | None
    """The largest size of a file, such as 50MB."""
    min_width: int | None
    """The least width of a picture, in pixels."""
    min_height: int | None
    """The least height of a picture, in pixels."""
    icons: bool | None
    """Also take the icons, bullets and sprites that only CSS names."""
    follow_when: str | Iterable[str] | None
    """Follow a link only if such a rule holds, as 'text contains 2024'."""
    no_follow_when: str | Iterable[str] | None
    """Do not follow a link if this holds."""
    no_keep_when: str | Iterable[str] | None
    """Do not keep a file if this holds, as 'type = video and size > 5MB'."""
    keep_folders: bool | None
    """File things as their source does: the host, then its folders."""
    save_pages: bool | None
    """Also save every page met, as a file."""
    list_only: bool | None
    """Only list the files, in the table of files."""
    recipes: bool | None
    """Follow the recipe of a site that has one, unless --mode is given."""
    image_hosts: bool | None
    """Read a link to an image host as a link to its picture."""
    max_files: int | Literal["unlimited"] | None
    """Stop when the job has N files."""
    file_concurrency: int | None
    """Files fetched at a time, over all sites."""
