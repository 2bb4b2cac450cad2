"""Telling addresses from the other things that people keep in lists."""

import re

from netrake.scope.address import has_public_suffix

ADDRESS_HEADER = re.compile(
    r"(?<![a-z])(?:ur[li]|link|href|web|www|(?:web ?|home ?)?(?:site|page|seite)|domain|host|add?resse?)s?(?![a-z])",
    re.IGNORECASE,
)

_SPACE = " \t\r\n\v\f\xa0\u2007\u202f\u3000\u200b\u200e\u200f\u2060\ufeff\x1a"
_OPENERS = "\"'`<“”„‘’«‹"
_CLOSERS = "\"'`>“”‘’»›"
_FULL = re.compile(r"https?://(?:[^\s/?#@]*@)?[^\s/?#,;|\"<>]+(?:[/?#][^\r\n\t]*)?", re.IGNORECASE)
_BARE = re.compile(r"(?://)?((?:[\w-]++\.)*+[^\s!-,./:-@\[-^`{-~]++|\[[0-9a-fA-F:]+\])\.?(:[0-9]{1,5})?([/?#]\S*)?")
_IPV4 = re.compile(r"(?:(?:25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])(?:\.|$)){4}")
_PRIVATE_ENDINGS = {"localhost", "local", "internal", "lan", "corp", "test", "example", "invalid"}
_FILE_ENDINGS = {"zip", "mov", "py"}  # top-level domains too, but hardly ever meant so
_COMMENT = re.compile(r"#|```|//(?:\s|https?:|$)|(?:;|--)\s")
_REMARK = re.compile(r"\s+(?:#|//\s|[-–—]\s|\()")
_BULLET = re.compile(r"(?:[-*+•–]|[0-9]+[.)]?)\s+")
_WITHIN = re.compile(r"https?://(?:(?![,;|]https?://)[^\s\"<>“”«»])+", re.IGNORECASE)
_SPACED_FILE = re.compile(r"https?://[^\s/]+/[^:]*\.[a-z][a-z0-9]{1,4}", re.IGNORECASE)
_BETWEEN = re.compile(r"[\s,;|]+")


def clean(text: str) -> str:
    """Without the spaces, quotes and angle brackets around it."""
    text = text.strip(_SPACE)
    if text and text[0] in _OPENERS:
        return text.rstrip(",;").lstrip(_OPENERS).rstrip(_CLOSERS).strip(_SPACE)
    return text


def is_address(text: str) -> bool:
    """Whether cleaned text is an address or a domain name, and no email address, number or file name."""
    if _FULL.fullmatch(text) or text.startswith("file:///"):
        return True
    found = _BARE.fullmatch(text)
    if not found:
        return False
    host, port, path = found[1].lower(), found[2], found[3]
    name, _, ending = host.rpartition(".")
    if not name:
        return host == "localhost" or (host.startswith("[") and host.count(":") > 1)
    if ending.isdigit():
        return bool(_IPV4.fullmatch(host))
    if ending in _FILE_ENDINGS and not path and "." not in name:
        return False
    return bool(port) or host.startswith("www.") or ending in _PRIVATE_ENDINGS or has_public_suffix(host)


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def addresses_in(line: str) -> list[str]:
    """The addresses on a line of text, which may also hold a bullet, a name or a remark."""
    text = clean(line)
    if " " not in text and text.count("://") < 2 and is_address(whole := text.rstrip(",;")):
        return [whole]
    if is_comment(text):
        return []
    if bullet := _BULLET.match(text):
        text = text[bullet.end() :]
    if _SPACED_FILE.fullmatch(text) and not _REMARK.search(text):
        return [text]
    before_remark = _REMARK.split(" ".join(text.split()), maxsplit=1)[0]
    if "://" not in before_remark:
        words = [clean(word) for word in _BETWEEN.split(before_remark) if word]
        if words and all(map(is_address, words)):
            return words
    # Among other words only a full address counts: "Amazon.com sellers" is a title.
    found = _WITHIN.findall(before_remark) or _WITHIN.findall(text)
    return [address for address in map(_without_punctuation, found) if is_address(address)]


def _without_punctuation(address: str) -> str:
    address = address.rstrip(".,;:!" + _CLOSERS)
    for opener, closer in ("()", "[]"):
        if address.count(closer) > address.count(opener):
            address = address.removesuffix(closer)
    return address
