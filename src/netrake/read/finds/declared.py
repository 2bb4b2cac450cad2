"""The pictures and recordings that a page declares in meta tags and JSON-LD."""

from collections.abc import Iterator
from typing import Any

from turbohtml import Element

from netrake.read.declared.items import as_list, types_of
from netrake.read.declared.jsonld import read_jsonld
from netrake.read.document import Document
from netrake.read.finds.sighting import EMBEDDED, SUPERSEDED
from netrake.scope.kinds import is_file

_TAGS = {
    f"og:{name}{part}": kind
    for name, kind in (("image", "pictures"), ("video", "video"), ("audio", "audio"))
    for part in ("", ":url", ":secure_url")
} | {"twitter:image": "pictures", "twitter:image:src": "pictures", "twitter:player:stream": "video"}
_TYPES = {"ImageObject": "pictures", "Photograph": "pictures", "VideoObject": "video", "AudioObject": "audio"}
_THUMBNAILS = ("thumbnailUrl", "thumbnail")
_PICTURES = ("image", "photo", "logo", "screenshot", "primaryImageOfPage", *_THUMBNAILS)

Declaration = tuple[str, int, str]  # the address as written, its marks and its kind


def declarations(document: Document) -> dict[Element, list[Declaration]]:
    """What each meta or script element declares."""
    found: dict[Element, list[Declaration]] = {}
    types = {name: content for name, content, _ in document.metas if name.endswith(":type")}
    for name, content, element in document.metas:
        if kind := _TAGS.get(name):
            # og:video names a player's page as often as a file, so its type or its address must tell.
            media = types.get(f"og:{kind}:type", "").startswith(kind) or name.endswith("stream")
            is_media = kind == "pictures" or media or is_file(content)
            found[element] = [(content, EMBEDDED, kind) if is_media else (content, 0, "")]
    for item in read_jsonld(document):
        found.setdefault(item.element, []).extend(_media(item.node))
    return found


def _media(top: dict[str, Any]) -> Iterator[Declaration]:
    waiting: list[tuple[Any, str, int]] = [(top, "", EMBEDDED)]
    while waiting:
        value, kind, marks = waiting.pop()
        if isinstance(value, str):
            if kind:
                yield value, marks, kind
        elif isinstance(value, list):
            waiting += [(inner, kind, marks) for inner in reversed(value)]
        elif isinstance(value, dict):
            kind = next((_TYPES[name] for name in types_of(value) if name in _TYPES), kind)
            # Beside contentUrl, and on a recording, url is the page about the file.
            content = value.get("contentUrl") or (kind == "pictures" and "image" not in value and value.get("url"))
            files = [one for one in as_list(content) if isinstance(one, str)]
            yield from ((one, marks, kind) for one in files)
            for key, inner in reversed(value.items()):
                if key in _PICTURES:
                    waiting.append((inner, "pictures", marks | SUPERSEDED if files and key in _THUMBNAILS else marks))
                elif key != "@graph" and isinstance(inner, dict | list):  # a graph's members are items already
                    waiting.append((inner, "", EMBEDDED))
