"""What one robots.txt allows us (RFC 9309).

protego parses and matches. Its departures from the RFC are undone by rewriting lines before it sees them: it picks a
single group by substring, lets `Allow: /index.html` open `/`, lets an unknown line part two names of one group, and
tells "/" from "%2F" in a query.
"""

import re

from protego import Protego

LARGEST = 512_000

_US = "netrake"
_AGENT_LINE = re.compile(r"user[- ]?agent(?:\s*:|\s|$)\s*(.*)", re.IGNORECASE)
_INDEX_LINE = re.compile(r"allow\b.*/index\.html", re.IGNORECASE)
_CLOSING_LINE = re.compile(r"di[a-z]+[\s:]+[^\s:]", re.IGNORECASE)  # Disallow, or a misspelling, with a value
_RULE_LINE = re.compile(r"(?:allow|di[a-z]+)\b", re.IGNORECASE)
# By the RFC a Crawl-delay ends no list of names either, but a site that writes one there means it as a group's rule.
_OTHER_LINE = re.compile(r"crawl|site-?map", re.IGNORECASE)
_TOKEN = re.compile(r"[\w-]*")


class Robots:
    def __init__(self, body: bytes, user_agent: str) -> None:
        lines = [line.decode("utf-8-sig", "replace") for line in body[:LARGEST].splitlines()]  # at CR and LF alone
        if len(body) >= LARGEST and body[LARGEST - 1] not in b"\r\n":
            lines.pop()  # half a rule says something else than the whole
        # A crawler that starts with "Mozilla/5.0" gives its own name after "compatible;".
        tokens = {_US, _token(user_agent.lower().rpartition("compatible;")[2])} - {""}
        lines = [_corrected(line.partition("#")[0].strip(), tokens) for line in lines]
        self._rules = Protego.parse("\n".join(lines))
        self._open = not any(map(_CLOSING_LINE.match, lines))
        self.delay: float = self._rules.crawl_delay(_US) or 0.0
        self.sitemaps: list[str] = list(dict.fromkeys(self._rules.sitemaps))

    def allows(self, url: str) -> bool:
        return self._open or self._rules.can_fetch(url, _US)


def _token(name: str) -> str:
    found = _TOKEN.match(name.lstrip("* \t"))
    return found[0].lower() if found else ""


def _corrected(line: str, tokens: set[str]) -> str:
    if agent := _AGENT_LINE.match(line):
        if agent[1].split()[:1] == ["*"]:
            return "User-agent: *"
        return f"User-agent: {_US if _token(agent[1]) in tokens else 'other'}"  # groups of one name are merged
    if not _RULE_LINE.match(line):
        return line if _OTHER_LINE.match(line) else ""
    path, mark, query = (f"{line}*" if _INDEX_LINE.fullmatch(line) else line).partition("?")
    spellings = query, query.replace("/", "%2F"), re.sub("%2[Ff]", "/", query)
    return "\n".join(path + mark + spelling for spelling in dict.fromkeys(spellings))
