"""Refusing a wrong call before a folder is made or a request is sent."""

import ipaddress
import re
import ssl
from collections.abc import Sequence
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from netrake.engine.shared.credentials import parse_headers
from netrake.engine.storing.download_modes import Modes
from netrake.engine.visits.messages import Brief, Browsing, Downloading
from netrake.errors import UsageError
from netrake.fetch.browser.finding import why_no_browser
from netrake.fetch.exchange import Connection
from netrake.fetch.proxies import check_proxy
from netrake.job.database import blank, set_fact
from netrake.job.export import Export, export_of
from netrake.job.flat import fields_of, reading_of
from netrake.job.folder import shown
from netrake.job.tracking import key_fault
from netrake.read.page import Wanted
from netrake.recipes.book import Book
from netrake.scope.address import name_of, parse_typed, split
from netrake.scope.reach import Reach
from netrake.settings import Settings, described

MOST_TABS = 8


def check(settings: Settings) -> Brief:
    """Raises UsageError, or gives what the run's visits share."""
    if not settings.sources and not settings.lists and not settings.search:
        raise UsageError("Nothing to read. Give an address, a file or a folder, --from FILE or --search WORDS.")
    if not settings.search and (settings.engine or settings.lang or settings.region):
        raise UsageError("--engine, --lang and --region belong to a search. Give its words with --search.")
    if list(settings.lists).count("-") > 1:
        raise UsageError("Standard input can be read only once. Give --from - once.")
    if settings.column and not settings.lists:
        raise UsageError("--column picks a column of a list. Give the list with --from FILE.")
    narrows = settings.external_only and (settings.external == "ignore" or not settings.download)
    if settings.external != "follow" and (settings.external_hops != 1 or settings.external_depth or narrows):
        raise UsageError("--external-hops, --external-depth and --external-only need --external follow.")
    if not settings.user_agent.isprintable() or not settings.user_agent.strip():
        raise UsageError("--user-agent must be one line of text.")
    if export := export_of(settings):
        _check_export(export, settings)
    elif settings.table or settings.columns:
        raise UsageError("--table and --columns describe the file that --export FILE writes. Add --export.")
    if settings.ca_file:
        try:
            ssl.create_default_context(cafile=settings.ca_file)
        except OSError as error:
            raise UsageError(
                f"Cannot read certificates from {settings.ca_file} ({error.strerror}). Give a PEM file."
            ) from None
    downloading = _downloading(settings, Reach(settings))
    parse_headers(settings.header)
    check_proxy(settings.proxy)
    if settings.ray != "no":
        _check_ray(settings)
    resolve = dict(map(_name_and_address, settings.resolve))
    connection = Connection(
        settings.user_agent, settings.timeout, settings.proxy, settings.insecure, settings.ca_file, resolve
    )
    insists = settings.browser == "yes" or (settings.browser == "auto" and settings.browser_path)
    if insists and (lack := why_no_browser(settings.browser_path)):
        raise UsageError(f"There is no browser: {lack}.")
    tabs = min(settings.concurrency, MOST_TABS)
    browsing = Browsing(
        settings.browser_path, tabs, settings.allow_private, tuple(settings.exclude), settings.ignore_case
    )
    prints_text = not (settings.keep_pages or settings.markdown)
    wanted = Wanted(settings.records, settings.induce, fields_of(settings), settings.markdown)
    _check_key(settings.key, wanted)
    return Brief(
        connection,
        settings.max_page_size,
        settings.keep_pages,
        wanted,
        settings.respect_tdm,
        downloading,
        browsing,
        prints_text,
        lists_embedded=settings.check_links and not settings.download,
    )


def _downloading(settings: Settings, reach: Reach) -> Downloading | None:
    if not settings.download:
        for name, setting in described().items():
            if setting.for_download and getattr(settings, name) != setting.default:
                raise UsageError(f"A crawl takes no files, so {setting.flag} does not apply. Use `netrake download`.")
        return None
    if settings.mode not in (None, "site") and any(
        each.startswith("file:") and each.endswith("/") for each in settings.sources
    ):
        raise UsageError(
            f"--mode {settings.mode} starts from a page, not a folder. Give the page, such as its index.html."
        )
    if settings.list_only and settings.markdown:
        raise UsageError("A document's text needs the document. Leave out --list-only or --markdown.")
    return Downloading(Modes(reach, Book()).sieve.filters, settings.list_only, settings.save_pages)


def _check_key(key: str | None, wanted: Wanted) -> None:
    """Declared and induced records bring their own fields, so with those only the summary can tell."""
    own = wanted.fields
    if key and own and own.rows and not (wanted.records or wanted.induce) and (fault := key_fault(key, own.fields)):
        raise UsageError(fault)


def _check_ray(settings: Settings) -> None:
    port = re.fullmatch(r"(?:[\w.-]+|\[[\da-fA-F:]+\]):(\d{1,5})", settings.ray, re.ASCII)
    if settings.ray not in ("local", "auto") and not (port and 0 < int(port[1]) < 65536):
        raise UsageError(
            f"--ray takes the HOST:PORT that `ray start --head` printed, or auto, local or no, not {settings.ray!r}."
        )
    if settings.workers == 0:
        raise UsageError("With --ray, --workers is the number of actors. Give 1 or more, or leave it out.")
    if find_spec("ray") is None:
        raise UsageError("Ray is not installed. Run pip install 'netrake[ray]', or give --ray no.")


def _check_export(export: Export, settings: Settings) -> None:
    if export.path.exists() and any(Path(name).exists() and export.path.samefile(name) for name in settings.lists):
        raise UsageError(f"--export would overwrite your list {shown(export.path)}. Give the export another name.")
    if export.suffix == ".warc.gz" and not settings.keep_pages:
        raise UsageError("A WARC holds the kept pages. Leave out --no-keep-pages, or export a table.")
    # Declared and induced records bring their own columns, and those of a list are known once it has been opened.
    is_open_ended = export.table == "records" and (settings.records or settings.induce)
    if not is_open_ended and export.table != "inputs":
        check_columns(settings)


def check_columns(settings: Settings, list_columns: Sequence[str] = ()) -> None:
    """Raises UsageError if --columns names one that these settings and lists cannot give, or a sheet is too narrow."""
    if (export := export_of(settings)) and (export.chosen or export.suffix == ".xlsx"):
        with closing(blank()) as db:
            set_fact(db, "reading", reading_of(settings))
            set_fact(db, "columns", ["input", *list_columns])
            export.columns(db)


def _name_and_address(text: str) -> tuple[str, str]:
    name, _, address = text.partition("=")
    try:
        return name_of(split(parse_typed(f"http://{name}")[0])[1]), str(ipaddress.ip_address(address.strip("[] ")))
    except ValueError:
        raise UsageError(f"--resolve takes NAME=IP, such as example.com=127.0.0.1, not '{text}'.") from None
