"""Pages that the user sees in a window before a run, to sign in or to set a search up."""

import sqlite3

from netrake.engine.blocking import completed
from netrake.engine.storing.sign_ins import count_sign_in
from netrake.engine.visits.messages import Brief
from netrake.errors import NeedsYou, UsageError
from netrake.fetch.browser.finding import why_no_window
from netrake.fetch.exchange import ANY_NETWORK
from netrake.job.database import fact, set_fact
from netrake.job.secrets import Secrets
from netrake.recipes.book import Book
from netrake.recipes.needs import require_consent
from netrake.scope.address import parse_typed, site_of, split
from netrake.settings import Settings
from netrake.sources import ranges


def pages_to_show(settings: Settings, book: Book | None) -> dict[str, str]:
    """The first address of each source that is to be shown. Raises NeedsYou if it cannot be."""
    always = settings.sign_in or settings.show_page == "always"
    if settings.untrusted_sources:  # a window goes wherever its address leads, and is a sign of trust
        if always:
            raise UsageError("No window opens for --untrusted-sources. Give your sign-in with --cookies FILE.")
        return {}
    by_recipe = book and settings.download and settings.recipes and not settings.mode and settings.show_page == "needed"
    pages, task = {}, ""
    for source in settings.sources if always or by_recipe else ():
        if not source.startswith("file:"):
            url = parse_typed(next(ranges.expand(source)))[0]
            call = book.match(url, ["site"]) if book and by_recipe else None
            if book and call and (recipe := book[call.recipe]).needs.user:
                require_consent(recipe, settings.accept)
                task = f"{recipe.title or recipe.name} needs you to {recipe.needs.user}, or --show-page never; but "
            if always or (call and task):
                pages[source] = url
    if always and not pages:
        raise UsageError("--sign-in and --show-page need a web address among the sources. Add the site's own.")
    if pages and (lack := why_no_window(settings.browser_path)):
        if settings.cookies:
            return {}
        raise _lacking(task + lack)
    return pages


def show_pages(
    pages: dict[str, str], settings: Settings, brief: Brief, db: sqlite3.Connection, secrets: Secrets
) -> None:
    """Keep the window's cookies and, before the job's first run, where the user ended up."""
    from netrake.fetch.browser.showing import show_page

    starts = {}
    for source, url in pages.items():
        jar = secrets.get(f"cookies {site_of(split(url)[1])}")
        showing = show_page(brief.connection, settings.browser_path, url, jar, ANY_NETWORK, settings.allow_private)
        try:
            shown = completed(showing)
        except UsageError as error:  # such as a screen that is named but does not answer
            if settings.cookies:
                return
            raise _lacking(str(error)) from error
        if shown is None:
            raise NeedsYou("The window was cancelled, so nothing was fetched. The same command opens it again.")
        for site, cookies in shown.cookies.items():
            secrets.put(f"cookies {site}", cookies.dump())
        starts[source] = shown.url
    count_sign_in(db)
    set_fact(db, "shown", fact(db, "shown", {} if fact(db, "fed") else starts))


def _lacking(said: str) -> NeedsYou:
    return NeedsYou(f"{said[0].upper()}{said[1:]}.")
