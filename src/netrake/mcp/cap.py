"""Keeping an answer within its size, and saying in it what was left out."""

from bisect import bisect_right
from typing import Any

import msgspec

MOST_BYTES = 75_000  # about the 25,000 tokens past which common clients refuse a tool's answer
Json = dict[str, Any]


def weight(value: object) -> int:
    """UTF-8 bytes as JSON, counted with a space after each comma and colon, as a client may write it again."""
    return len(msgspec.json.format(msgspec.json.encode(value), indent=0))


def fit_pages(answer: Json, most: int = MOST_BYTES) -> Json:
    """Leave out the heaviest records, then the heaviest summary answers, then the last pages, until it fits."""
    pages, over = answer["pages"], weight(answer) - most
    with_records = [page for page in pages if page.get("records")] if over > 0 else []
    for page in sorted(with_records, key=lambda page: -weight(page["records"])):
        if over > 0:
            over -= weight(page)
            page["records_left_out"] = len(page.pop("records"))
            over += weight(page)
    over = drop_heaviest(pages, "summary", over)
    while over > 0 and pages:
        pages.pop()
        answer["pages_left_out"] = answer.get("pages_left_out", 0) + 1
        over = weight(answer) - most
    return answer


def drop_heaviest(holders: list[Json], key: str, over: int) -> int:
    """Move entries of each holder's `key` to a list of names, until `over` bytes are saved. Gives what is over."""
    if over <= 0:
        return over
    left_out = f"{key}_left_out"
    entries = [(weight(value), name, holder) for holder in holders for name, value in holder.get(key, {}).items()]
    for size, name, holder in sorted(entries, key=lambda entry: -entry[0]):
        if over <= 0:
            break
        del holder[key][name]
        over -= size + len(": ") + len(", ") * bool(holder[key])
        over += len(", ") if left_out in holder else len(f', "{left_out}": []')
        holder.setdefault(left_out, []).append(name)
    return over


def leading(items: list[Any], room: int) -> list[Any]:
    """As many of the first items as fit into `room` bytes of a list."""
    for number, item in enumerate(items):
        room -= weight(item) + len(", ")
        if room < 0:
            return items[:number]
    return items


def clipped(text: str, most: int) -> str:
    """The text, or its start and an ellipsis, in at most `most` bytes of JSON."""
    return text if weight(text) <= most else text[: _fitting(text, most - len("…".encode()))] + "…"


def in_parts(text: str, most: int) -> list[str]:
    """Parts of at most `most` bytes of JSON that join to the text. Each ends at a paragraph if one is near."""
    parts, start = [], 0
    while start < len(text):
        end = start + _fitting(text[start : start + most], most)
        if end < len(text):
            breaks = ((text.rfind(gap, (start + end) // 2, end), gap) for gap in ("\n\n", "\n", " "))
            end = next((place + len(gap) for place, gap in breaks if place >= 0), end)
        parts.append(text[start:end])
        start = end
    return parts or [""]


def _fitting(text: str, most: int) -> int:
    """How many of the first characters fit."""
    return max(bisect_right(range(min(len(text), most) + 1), most, key=lambda end: weight(text[:end])) - 1, 1)
