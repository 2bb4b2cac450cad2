"""Rows that are lines of preformatted text, as in a web server's plain directory listing."""

import re
from urllib.parse import unquote

from turbohtml import Element, Text

from netrake.read.document import Document
from netrake.read.rows.markup import link_address

_DATE_AND_SIZE = re.compile(r" +(\d[\w-]{7,10} \d\d:\d\d(?::\d\d)?) +(\S+)")


def read_lines(document: Document) -> list[dict[str, str]]:
    """Each link that a date and a size follow, under the names that the same listing has as a table."""
    rows = []
    for block in document.tree.iter_elements("pre"):
        for link in block.iter_elements("a"):
            if (after := _text_after(link)) and (url := link_address(link, document)):
                name = link.text
                if name.endswith("..>"):  # cut to the column's width
                    name = unquote(url.rstrip("/").rpartition("/")[2]) + "/" * url.endswith("/")
                rows.append({"name": name, "name_url": url, "last_modified": after[1], "size": after[2]})
    return rows


def _text_after(link: Element) -> re.Match[str] | None:
    after = next(iter(link.next_siblings), None)
    return _DATE_AND_SIZE.match(after.data) if isinstance(after, Text) else None
