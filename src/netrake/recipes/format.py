"""A recipe as plain data, key for key as docs/recipes.md describes its file."""

import re
from typing import Any, Literal

from msgspec import Struct

Kind = Literal["site", "host", "engine"]
FileKind = Literal["pictures", "video", "audio", "documents", "archives"]
# A chain of stages, or several chains of which the first to give anything counts.
Pick = str | list[str]

SIGNS = ("blocked", "expired", "refused", "busy", "gone", "error")  # in the order in which they are tried
NAME = re.compile(r"[a-z0-9][a-z0-9.-]*")
KEY_NAME = re.compile(r"[a-z0-9][a-z0-9-]*")
SEARCH_VALUES = ("words", "lang", "region")


def chains_of(pick: Pick) -> list[str]:
    return pick if isinstance(pick, list) else [pick] if pick else []


class Table(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Rule(Table, frozen=True, kw_only=True):
    each: Pick = ""
    when: Pick = ""
    unless: Pick = ""
    values: dict[str, Pick] = {}
    parts: Pick = ""


class LinkRule(Rule, frozen=True, kw_only=True):
    url: Pick


class FileRule(LinkRule, frozen=True, kw_only=True):
    name: Pick = ""
    page: Pick = ""
    kind: FileKind = "pictures"
    gone_size: int = 0


class ResultRule(LinkRule, frozen=True, kw_only=True):
    title: Pick = ""
    snippet: Pick = ""


class CallRule(Rule, frozen=True, kw_only=True):
    step: str = ""
    url: Pick = ""
    fields: Pick = ""


class Step(Table, frozen=True, kw_only=True):
    url: str = ""
    query: dict[str, str] = {}
    headers: dict[str, str] = {}
    basic_auth: str = ""
    form: dict[str, str] | None = None
    json: dict[str, Any] | None = None
    browser: bool = False
    follow: bool = True
    only_for: list[FileKind] = []
    pages: int = 0

    files: list[FileRule] = []
    links: list[LinkRule] = []
    results: list[ResultRule] = []
    calls: list[CallRule] = []
    next: CallRule | None = None

    blocked: Pick = ""
    expired: Pick = ""
    refused: Pick = ""
    busy: Pick = ""
    gone: Pick = ""
    error: Pick = ""
    empty: Pick = ""


class Address(Table, frozen=True, kw_only=True):
    match: str
    example: str
    step: str
    what: str = ""
    values: dict[str, Pick] = {}


class Key(Table, frozen=True, kw_only=True):
    get: str
    hosts: list[str] = []
    address: bool = False


class Token(Table, frozen=True, kw_only=True):
    step: str
    value: Pick
    hosts: list[str]
    seconds: Pick = ""


class Needs(Table, frozen=True, kw_only=True):
    conditions: str = ""
    robots: bool = False
    user: str = ""

    @property
    def consent(self) -> bool:
        return bool(self.conditions) or self.robots


class Recipe(Table, frozen=True, kw_only=True):
    format: Literal[1]
    name: str
    kind: Kind
    steps: dict[str, Step]
    title: str = ""
    note: str = ""
    checked: str = ""  # the date of a real answer, or "reference"
    unchecked: str = ""
    general: bool = False
    language: str = ""
    own: str = ""  # the origin of an engine whose address the user typed; no file can set it
    hosts: list[str] = []
    addresses: list[Address] = []
    needs: Needs = Needs()
    keys: dict[str, Key] = {}
    tokens: dict[str, Token] = {}

    @property
    def may_charge(self) -> bool:
        """Whether it is an engine that takes a key. What the user's plan costs cannot be told from here."""
        return self.kind == "engine" and not all(key.address for key in self.keys.values())
