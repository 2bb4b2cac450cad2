"""Reading the finds of a page or a stylesheet."""

from collections.abc import Sequence

from netrake.read.document import Document
from netrake.read.finds.css import sheet_references
from netrake.read.finds.forums import recognise
from netrake.read.finds.galleries import Gallery
from netrake.read.finds.markup import Markup
from netrake.read.finds.paging import Paging
from netrake.read.finds.places import Places
from netrake.read.finds.posts import likely_posts, mark_posts
from netrake.read.finds.scripted import mark_scripted
from netrake.read.finds.sighting import EMBEDDED, Sighting, absolute, merged
from netrake.read.finds.values import Finds


def read_finds(document: Document, data: Sequence[bytes] = ()) -> Finds:
    """Everything that a page links or loads, marked with what the markup says of it. Its scripts fetched `data`."""
    engine, posts = recognise(document)
    posts = posts or likely_posts(document)
    markup = Markup(document, set(document.tree.select(engine.attachments)) if engine else ())
    paging = Paging(markup, engine)
    trim = set(document.tree.select(engine.trim)) if engine and engine.trim else ()
    places = Places(document, posts, bool(engine), trim)
    Gallery(markup, places)
    mark_scripted(markup, data)
    mark_posts(markup, places, bool(posts), bool(engine))
    return Finds(merged(markup.sightings, markup.declared), engine.name if engine else "", paging.number, paging.first)


def read_stylesheet(css: str, url: str) -> Finds:
    """The pictures and further stylesheets that the stylesheet at `url` names."""
    return Finds(
        merged(
            Sighting(address, "", marks, "pictures" if marks & EMBEDDED else "")
            for reference, marks in sheet_references(css)
            if (address := absolute(url, reference, url.startswith("file:")))
        )
    )
