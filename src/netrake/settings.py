"""Every setting, declared once. Flags, `job.toml`, Python keywords and the reference docs derive from `Settings`."""

import difflib
import os
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Meta, Struct

from netrake.errors import UsageError
from netrake.version import VERSION

Count = Annotated[int, Meta(ge=0, le=10**15)]
Positive = Annotated[int, Meta(ge=1, le=10**15)]
Seconds = Annotated[float, Meta(ge=0, le=10**9)]
Unlimited = Literal["unlimited"]

SOURCES, REACH, LIMITS = "Sources", "Where a job may go", "Limits"
SEARCH, FILES, RECIPES, BROWSER = "Search", "Which files are kept", "Recipes", "Browser"
MANNERS, NETWORK, READING, OUTPUT = "Manners", "Network", "What is read", "Output"
REPLAYED = ("records", "induce", "fields", "field", "markdown")  # these change for all pages or for none


class About(NamedTuple):
    group: str
    help: str
    value: str = ""  # what the flag's value is called; a setting with none is a switch
    flag: str = ""  # only where it is not the name with dashes
    secret: bool = False  # kept in the owner-only file, never in job.toml
    path: bool = False  # made absolute, so that a job resumes from any folder


class Settings(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a job does."""

    sources: Annotated[Sequence[str], About(SOURCES, "Addresses, ranges, local files or folders.", "SOURCE")] = ()
    lists: Annotated[
        Sequence[str],
        About(SOURCES, "Take addresses from a text, CSV or xlsx file; - is stdin.", "FILE", "--from", path=True),
    ] = ()
    column: Annotated[
        str | None, About(SOURCES, "The list's column of addresses, by header, letter or number.", "NAME")
    ] = None
    sitemap: Annotated[bool, About(SOURCES, "Also take the pages in each root's sitemaps.")] = False
    search: Annotated[Sequence[str], About(SEARCH, "Take the results of a web search as roots.", "WORDS")] = ()
    engine: Annotated[
        Sequence[str],
        About(
            SEARCH, "An engine's name, or its address with {SEARCH_KEYWORD}. By default all that need nothing.", "NAME"
        ),
    ] = ()
    results: Annotated[Annotated[int, Meta(ge=1, le=1000)], About(SEARCH, "Results for each search.", "N")] = 20
    lang: Annotated[str | None, About(SEARCH, "The language to search in, such as de.", "CODE")] = None
    region: Annotated[str | None, About(SEARCH, "The country to search for, such as at.", "CODE")] = None
    download: Annotated[bool, About(SOURCES, "Take files: the job was begun by `download`.")] = False

    scope: Annotated[
        Literal["page", "folder", "host", "domain"] | None,
        About(REACH, "What belongs to a root. By default its folder: the address and what sits under it.", "SCOPE"),
    ] = None
    depth: Annotated[
        Count | Unlimited | None,
        About(REACH, "Links to follow from a root. By default unlimited; 3 for download, 0 for lists.", "N"),
    ] = None
    folder_depth: Annotated[
        Count | None, About(REACH, "The whole host from its home page, N levels of folders; 0 is all.", "N")
    ] = None
    base_url_only: Annotated[
        bool, About(REACH, "Start each root at its home page; with --external follow, each outside site instead.")
    ] = False
    ignore_case: Annotated[bool, About(REACH, "Compare addresses without regard to case.")] = False
    also: Annotated[
        Sequence[str], About(REACH, "Addresses that belong to the job too, such as 'site.com/gallery/*'.", "PATTERN")
    ] = ()
    only: Annotated[Sequence[str], About(REACH, "Within the scope, follow only these addresses.", "PATTERN")] = ()
    exclude: Annotated[
        Sequence[str], About(REACH, "Never ask for these addresses, such as '*/print/*'.", "PATTERN")
    ] = ()
    external: Annotated[
        Literal["ignore", "files", "follow"] | None,
        About(REACH, "What to do with links to other sites. By default ignore; files for download.", "HOW"),
    ] = None
    external_hops: Annotated[
        Positive | Unlimited, About(REACH, "How many sites away --external follow may go, or unlimited.", "N")
    ] = 1
    external_depth: Annotated[
        Count | Literal["unlimited", "rest"],
        About(REACH, "Links to follow within each outside site; rest is what remains of --depth.", "N"),
    ] = 0
    external_only: Annotated[Sequence[str], About(REACH, "Visit only these outside addresses.", "PATTERN")] = ()
    check_links: Annotated[
        bool, About(REACH, "Ask for the status of links that are not followed, and of what pages embed.")
    ] = False
    ignore_traps: Annotated[bool, About(REACH, "Follow calendars and other endless runs of addresses.")] = False

    mode: Annotated[
        Literal["page", "gallery", "forum", "site"] | None,
        About(FILES, "What the address is. By default forum on a recognised thread, and else site.", "MODE"),
    ] = None
    types: Annotated[
        Sequence[str],
        About(FILES, "Of pictures (the default), video, audio, documents, archives, pages, other; or all.", "A,B"),
    ] = ()
    name: Annotated[
        Sequence[str], About(FILES, "Only files with such a name, as '*.pdf'. Alone, it replaces --types.", "PATTERN")
    ] = ()
    file_rule: Annotated[
        Sequence[str], About(FILES, "Addresses that are files, as 'site.com/get-image/* = pictures'.", "RULE")
    ] = ()
    min_size: Annotated[
        Count | None, About(FILES, "The least size of a file. By default none; 20,480 bytes in a forum.", "BYTES")
    ] = None
    max_size: Annotated[Count, About(FILES, "The largest size of a file, such as 50MB.", "BYTES")] = 0
    min_width: Annotated[Count, About(FILES, "The least width of a picture, in pixels.", "N")] = 0
    min_height: Annotated[Count, About(FILES, "The least height of a picture, in pixels.", "N")] = 0
    icons: Annotated[bool, About(FILES, "Also take the icons, bullets and sprites that only CSS names.")] = False
    listing_pages: Annotated[
        Count, About(FILES, "Pages of one listing or thread, or scrolls in a browser; 0 is all.", "N")
    ] = 0
    follow_when: Annotated[
        Sequence[str], About(FILES, "Follow a link only if such a rule holds, as 'text contains 2024'.", "RULE")
    ] = ()
    no_follow_when: Annotated[Sequence[str], About(FILES, "Do not follow a link if this holds.", "RULE")] = ()
    no_keep_when: Annotated[
        Sequence[str], About(FILES, "Do not keep a file if this holds, as 'type = video and size > 5MB'.", "RULE")
    ] = ()
    keep_folders: Annotated[bool, About(FILES, "File things as their source does: the host, then its folders.")] = False
    save_pages: Annotated[bool, About(FILES, "Also save every page met, as a file.")] = False
    list_only: Annotated[bool, About(FILES, "Only list the files, in the table of files.")] = False

    recipe: Annotated[
        Sequence[str], About(RECIPES, "Also use this recipe, or those in this folder.", "FILE", path=True)
    ] = ()
    recipes: Annotated[bool, About(RECIPES, "Follow the recipe of a site that has one, unless --mode is given.")] = True
    image_hosts: Annotated[bool, About(RECIPES, "Read a link to an image host as a link to its picture.")] = True
    accept: Annotated[
        Sequence[str], About(RECIPES, "Run this recipe or engine despite its conditions or robots.txt.", "NAME")
    ] = ()

    max_pages: Annotated[Positive | Unlimited, About(LIMITS, "Stop when the job has N pages.", "N")] = "unlimited"
    max_pages_per_root: Annotated[Positive | Unlimited, About(LIMITS, "Take at most N pages from each root.", "N")] = (
        "unlimited"
    )
    max_files: Annotated[Positive | Unlimited, About(LIMITS, "Stop when the job has N files.", "N")] = "unlimited"
    max_time: Annotated[
        Seconds, About(LIMITS, "Stop each run after this long, such as 90, 10m or 2h; 0 is never.", "SECONDS")
    ] = 0
    max_page_size: Annotated[Positive, About(LIMITS, "Refuse a page that is larger, once unpacked.", "BYTES")] = (
        32_000_000
    )

    delay: Annotated[Seconds, About(MANNERS, "The pause between requests to one site.", "SECONDS")] = 1.0
    per_site: Annotated[Positive, About(MANNERS, "Requests to one site at a time.", "N")] = 1
    concurrency: Annotated[Positive, About(MANNERS, "Requests at a time, over all sites.", "N")] = 600
    file_concurrency: Annotated[Positive, About(MANNERS, "Files fetched at a time, over all sites.", "N")] = 8
    run_delay: Annotated[Seconds, About(MANNERS, "The pause between any two requests of a run.", "SECONDS")] = 0
    ignore_robots: Annotated[bool, About(MANNERS, "For your own sites: disregard robots.txt and nofollow.")] = False
    ignore_crawl_delay: Annotated[bool, About(MANNERS, "For your own sites: disregard Crawl-delay.")] = False

    user_agent: Annotated[str, About(NETWORK, "Who is asking.", "TEXT")] = f"netrake/{VERSION} (web crawler)"
    header: Annotated[
        Sequence[str], About(NETWORK, "A header for the sites that you name.", "'NAME: VALUE'", secret=True)
    ] = ()
    cookies: Annotated[
        str | None, About(NETWORK, "Start with the cookies in a cookies.txt.", "FILE", secret=True, path=True)
    ] = None
    proxy: Annotated[
        str | None, About(NETWORK, "An HTTP proxy, in place of the usual proxy variables.", "ADDRESS", secret=True)
    ] = None
    timeout: Annotated[
        Annotated[float, Meta(gt=0, le=10**9)],
        About(NETWORK, "Time for one answer; each 10 KB received adds a second.", "SECONDS"),
    ] = 30.0
    retries: Annotated[Count, About(NETWORK, "Further tries after a failure that may pass.", "N")] = 2
    ca_file: Annotated[
        str | None, About(NETWORK, "Also trust the certificate issuers in this PEM file.", "FILE", path=True)
    ] = None
    insecure: Annotated[bool, About(NETWORK, "Accept certificates that cannot be trusted.")] = False
    resolve: Annotated[Sequence[str], About(NETWORK, "Connect to this IP address for this name.", "NAME=IP")] = ()
    allow_private: Annotated[
        bool, About(NETWORK, "Let links and redirects lead to loopback, private and link-local addresses.")
    ] = False
    untrusted_sources: Annotated[
        bool,
        About(NETWORK, "For addresses that others chose: take only whole http(s) addresses, and only public ones."),
    ] = False
    workers: Annotated[
        Count | None,
        About(NETWORK, "Extra processes for a busy job, or Ray actors. By default one for each free core.", "N"),
    ] = None
    ray: Annotated[
        str, About(NETWORK, "Visit pages on a Ray cluster: its HOST:PORT, auto, or local to start one.", "ADDRESS")
    ] = "no"

    browser: Annotated[
        Literal["auto", "yes", "no"], About(BROWSER, "Draw pages in Chromium. Auto does where that finds more.", "WHEN")
    ] = "auto"
    browser_path: Annotated[
        str | None, About(BROWSER, "Chromium or Chrome, if it is not in a usual place.", "FILE")
    ] = None
    show_page: Annotated[
        Literal["never", "needed", "always"],
        About(BROWSER, "Open the start page in a window first, and start from where you end up.", "WHEN"),
    ] = "needed"
    sign_in: Annotated[bool, About(BROWSER, "Open a window to sign in first; the same as --show-page always.")] = False

    records: Annotated[bool, About(READING, "Add every item that a page declares, as records.")] = False
    induce: Annotated[bool, About(READING, "Add the repeated rows of a listing, thread or table, as records.")] = False
    fields: Annotated[Any, About(READING, "Add your own fields, from a fields file.", "FILE")] = None
    field: Annotated[Sequence[str], About(READING, "Add one field, such as price=.price.", "NAME=SELECTOR")] = ()
    markdown: Annotated[bool, About(READING, "Add each page's main text, as Markdown.")] = False
    respect_tdm: Annotated[
        bool, About(READING, "Store nothing of a page whose text and data mining rights are reserved.")
    ] = False
    keep_pages: Annotated[bool, About(READING, "Keep each page as it was received.")] = True

    output: Annotated[
        str | None, About(OUTPUT, "The job folder. By default it is named after the first source.", "JOB", path=True)
    ] = None
    export: Annotated[
        str | None, About(OUTPUT, "Write a table to a .csv, .xlsx, .jsonl, .parquet or .warc.gz.", "FILE", path=True)
    ] = None
    table: Annotated[
        str | None, About(OUTPUT, "The table for --export: pages, or records with rows; files for download.", "TABLE")
    ] = None
    key: Annotated[
        str | None, About(OUTPUT, "The field by which an update knows a record. By default its SKU or link.", "FIELD")
    ] = None
    columns: Annotated[str | None, About(OUTPUT, "The columns for --export, in order.", "A,B")] = None


class Setting(NamedTuple):
    name: str
    flag: str
    about: About
    kind: Any
    default: Any

    @property
    def repeatable(self) -> bool:
        return get_origin(self.kind) is Sequence

    @property
    def for_download(self) -> bool:
        is_for_files = self.about.group == FILES and self.name != "listing_pages"
        return is_for_files or self.name in ("max_files", "file_concurrency", "recipes", "image_hosts")

    @property
    def choices(self) -> tuple[str, ...]:
        literals = [kind for kind in (self.kind, *get_args(self.kind)) if get_origin(kind) is Literal]
        return get_args(literals[0]) if literals and self.about.value != "N" else ()


@cache
def described() -> dict[str, Setting]:
    """Each setting by name, in the order declared."""
    found, defaults = {}, Settings()
    for name, hint in get_type_hints(Settings, include_extras=True).items():
        kind, *limits, about = get_args(hint)
        flag = about.flag or "--" + name.replace("_", "-")
        found[name] = Setting(name, flag, about, Annotated[kind, *limits] if limits else kind, getattr(defaults, name))
    return found


def names_in(*groups: str) -> list[str]:
    return [name for name, setting in described().items() if setting.about.group in groups]


def limit(value: int | Unlimited | None) -> float:
    return value if isinstance(value, int) else float("inf")


def checked(given: Mapping[str, Any], by_key: bool = False) -> dict[str, Any]:
    """Values from a command line, Python or `job.toml`, each as its setting's type. Errors name a flag, or a key."""
    known = {name: setting._replace(flag=name) for name, setting in described().items()} if by_key else described()
    for name in given.keys() - known.keys():
        near = difflib.get_close_matches(name, known, 1)
        raise UsageError(f"There is no setting '{name}'. " + (f"Did you mean {near[0]}?" if near else "See --help."))
    return {name: _convert(known[name], value) for name, value in given.items() if value is not None}


def changed(settings: Settings, given: Mapping[str, Any]) -> Settings:
    """`settings` with checked values laid over them. Repeatable ones add up, but hold one value for each name."""
    new = dict(given)
    for name, value in given.items():
        setting = described()[name]
        if setting.repeatable and not set(value) <= set(getattr(settings, name)):
            renewed = {_key_of(setting, item) for item in value}
            new[name] = (*(old for old in getattr(settings, name) if _key_of(setting, old) not in renewed), *value)
        elif setting.repeatable:
            del new[name]
    return msgspec.structs.replace(settings, **new)


def _key_of(setting: Setting, item: str) -> str:
    if setting.name == "header":
        return item.partition(":")[0].strip().lower()
    return item.partition("=")[0].strip() if setting.about.value.startswith("NAME=") else item


UNITS = {"SECONDS": {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}, "BYTES": {"kb": 1e3, "mb": 1e6, "gb": 1e9}}
_EXPECTED = {"N": "a whole number", "SECONDS": "seconds, such as 0.5, 30 or 10m", "BYTES": "a size, such as 50MB"}
_JOINED_BY = {"header": ": ", "field": "=", "resolve": "="}  # Python may give these as a dict


def _convert(setting: Setting, value: Any) -> Any:
    if setting.name == "fields":  # the job holds the fields themselves, so it does not change with the file
        from netrake.read.fields import load_fields

        return None if value is False else load_fields(value).to_dict()
    if setting.repeatable:
        if setting.name in _JOINED_BY and isinstance(value, Mapping):
            value = [f"{name}{_JOINED_BY[setting.name]}{text}" for name, text in value.items()]
        items = [value] if isinstance(value, str) or not hasattr(value, "__iter__") else value
        of_one = setting._replace(kind=str)
        texts = [_convert(of_one, item) for item in items]
        if setting.name in ("engine", "accept"):  # an engine's address may hold commas of its own
            texts = [part.strip() for text in texts for part in ([text] if "/" in text else text.split(","))]
        return tuple(texts)

    plain = os.fspath(value) if isinstance(value, os.PathLike) else value
    if setting.name == "columns" and isinstance(plain, list | tuple):
        plain = ",".join(map(str, plain))
    if isinstance(plain, str) and setting.choices:
        plain = plain.lower()
    if isinstance(plain, str) and setting.about.value in _EXPECTED:
        amount = re.fullmatch(r"(\d*\.?\d+) ?([a-z]*)", plain.strip().lower())
        factor = amount and {"": 1, **UNITS.get(setting.about.value, {})}.get(amount[2])
        if amount and factor:
            number = float(amount[1]) * factor
            plain = int(number) if number.is_integer() else number
    try:
        plain = msgspec.convert(plain, setting.kind)
        if isinstance(plain, str):
            plain.encode()
    except UnicodeError:
        raise UsageError(f"{value!r} is not valid UTF-8. Rename it, or type it again.") from None
    except msgspec.ValidationError as error:
        wanted = " or ".join(setting.choices) or _EXPECTED.get(setting.about.value, "text")
        least = re.search(r">(=?) (\d)", str(error))
        wanted += f", {'from' if least[1] else 'above'} {least[2]}" if least else ""
        wanted += f", up to {int(most[1]):,}" if (most := re.search(r"<= (\d+)", str(error))) else ""
        if setting.name == "sources":  # which no flag names
            raise UsageError(f"A source is an address or a path, not {value!r}. Leave out empty cells.") from None
        raise UsageError(
            f"{setting.flag} takes {wanted if setting.about.value else 'true or false'}, not {value!r}."
        ) from None
    if isinstance(plain, str) and "\0" in plain and setting.about.value == "FILE":
        raise UsageError(f"{setting.flag} takes a path, which cannot hold a null character.")
    if setting.about.path and not plain:  # such as a shell variable that is not set
        raise UsageError(f"{setting.flag} takes a path, and got an empty one.")
    if setting.about.path and (plain != "-" or setting.name != "lists"):
        return full_path(plain)
    return plain


def full_path(typed: str | os.PathLike[str]) -> str:
    """Not by pathlib, which would slow --help, and raises on a name such as ~old."""
    return os.path.abspath(os.path.expanduser(typed))  # noqa: PTH100, PTH111
