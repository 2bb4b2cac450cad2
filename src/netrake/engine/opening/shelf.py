"""The recipes and engines that a job's settings call for."""

from netrake.engine.shared.open_job import Shelf
from netrake.errors import NeedsYou, UsageError
from netrake.fetch.browser.finding import why_not_drawn
from netrake.recipes.book import Book, load_book
from netrake.settings import Settings


def shelf_for(settings: Settings) -> Shelf:
    """Raises UsageError, or NeedsYou for an engine that was named and cannot be asked."""
    if not settings.download and not settings.search:
        if settings.accept or settings.recipe:
            raise UsageError("A crawl follows no site's recipe. --accept and --recipe are for --search and `download`.")
        return Shelf()
    book = load_book(settings.recipe)
    if not settings.search:
        if settings.accept:
            from netrake.recipes.needs import check_accepted

            check_accepted(book, settings.accept)
        return Shelf(book)
    from netrake.recipes.keys import load_keys
    from netrake.recipes.searching import choose_engines, search_call

    has_browser = not why_not_drawn(settings)
    choice = choose_engines(book, settings.engine, load_keys(), settings.accept, settings.lang, has_browser)
    if not choice.engines:
        raise NeedsYou("No engine can be asked as it is. `netrake recipe list` shows what each needs.")
    for words in settings.search:
        search_call(choice.engines[0], words, settings.lang, settings.region)
    return Shelf(book, choice)


def book_of(settings: Settings) -> Book:
    """For reading a job's kept answers, which takes no key or consent."""
    from netrake.recipes.searching import engine_named

    book = load_book(settings.recipe)
    for text in settings.engine:
        engine_named(book, text)
    return book
