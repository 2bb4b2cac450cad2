"""What a page says in its title, meta tags, canonical link and first heading, as tagged."""

from netrake.read.document import Document, squash
from netrake.read.once import once_a_page

TAGS = ("title", "description", "keywords", "robots")  # these have flat columns under their own names


def read_meta(document: Document) -> dict[str, str]:
    """The title element and each meta tag by name. A repeated tag's different values are joined."""
    meta = {"title": document.title}
    repeated: dict[str, dict[str, None]] = {}
    for name, content, _ in document.metas:
        if name == "title":
            name = "name:title"
        if not meta.get(name):
            meta[name] = content
        elif content and name != "description":  # search engines show the first description alone
            repeated.setdefault(name, {meta[name]: None})[content] = None
    for name, values in repeated.items():
        meta[name] = (", " if name in ("keywords", "robots") else " | ").join(values)
    return meta


def read_canonical(document: Document) -> str | None:
    link = document.tree.select_one("link[rel~=canonical i][href]")
    return document.absolute(link.attr("href") or "") if link else None


@once_a_page
def read_heading(document: Document) -> str:
    heading = document.tree.select_one("h1")
    return squash(heading.to_text() if heading.select_one("br, script, style") else heading.text) if heading else ""
