"""TDMRep: whether a site reserves its text and data mining rights. The W3C report gives three places, in order."""

import re
from urllib.parse import unquote

import msgspec

from netrake.read.document import Document
from netrake.reasons import Problem
from netrake.scope.address import split
from netrake.scope.patterns import glob

WELL_KNOWN = "/.well-known/tdmrep.json"
_MEANING = {"1": True, "0": False}  # any other value says nothing


class SiteRules:
    """The rules of a site's tdmrep.json. One that cannot be read has none."""

    def __init__(self, body: bytes) -> None:
        try:
            rules = msgspec.json.decode(body.removeprefix(b"\xef\xbb\xbf"), type=list[object])
        except (ValueError, RecursionError):
            rules = []
        self._rules = [
            (unquote(rule["location"]), _MEANING.get(str(rule.get("tdm-reservation"))))
            for rule in rules
            if isinstance(rule, dict) and isinstance(rule.get("location"), str)
        ]

    def reserves(self, url: str) -> bool:
        """The first rule that matches decides, unlike in robots.txt."""
        rest = unquote(split(url)[2])
        for location, reserved in self._rules:
            if re.fullmatch(glob(location[:-1] if location.endswith("$") else location + "*"), rest, re.DOTALL):
                return bool(reserved)
        return False


def reserved_by(site_file: bool, header: str, document: Document | None) -> str | None:
    """The place that reserves this page, if one does. A later place overrides an earlier one."""
    tag = next((content for name, content, _ in (document.metas if document else ()) if name == "tdm-reservation"), "")
    for place, value in (("a meta tag", tag), ("a header", header.partition(",")[0].strip())):
        if value in _MEANING:
            return place if _MEANING[value] else None
    return "tdmrep.json" if site_file else None


def tdm_problem(place: str) -> Problem:
    return Problem("tdm_reserved", f"the site reserves its text and data mining rights, in {place}")
