"""What filters and rules know of a link or a file, and the words for kinds."""

import difflib

from msgspec import Struct

KINDS = ("pictures", "video", "audio", "documents", "archives", "pages", "other")

_MEANT = {
    word: kind
    for kind, words in {
        "pictures": "picture image images img photo photos pic pics",
        "video": "videos movie movies film films",
        "audio": "audios music sound sounds",
        "documents": "document docs",
        "archives": "archive",
        "pages": "page html",
        "other": "others",
    }.items()
    for word in (kind, *words.split())
}


class Facts(Struct, gc=False):
    """Each is None while it is unknown. `size` is that of the whole file, in bytes."""

    url: str | None = None
    text: str | None = None
    name: str | None = None
    kind: str | None = None
    media_type: str | None = None
    size: int | None = None
    width: int | None = None
    height: int | None = None


def kind_named(word: str) -> str:
    """The kind that a person means by a word. Raises ValueError with the cause."""
    if kind := _MEANT.get(word.lower()):
        return kind
    near = difflib.get_close_matches(word.lower(), _MEANT, 1, 0.7)
    hint = f"Did you mean {_MEANT[near[0]]}?" if near else f"The types are {', '.join(KINDS)}."
    raise ValueError(f"there is no type '{word}'. {hint}")
