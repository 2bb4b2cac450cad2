"""Recognising forum software from what forums.toml says of it."""

import tomllib
from functools import cache
from importlib.resources import files

import msgspec
from turbohtml import Element

from netrake.read.document import Document


class Engine(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    sign: str
    posts: str
    attachments: str
    topic: str
    trim: str = ""
    offset: str = ""


@cache
def _engines() -> list[Engine]:
    text = files(__package__).joinpath("forums.toml").read_text("utf-8")
    return msgspec.convert(tomllib.loads(text)["engine"], list[Engine])


def recognise(document: Document) -> tuple[Engine | None, set[Element]]:
    """The software and the bodies of the posts, if this is a thread of a known engine."""
    for engine in _engines():
        if document.tree.select_one(engine.sign) and (posts := document.tree.select(engine.posts)):
            return engine, set(posts)
    return None, set()
