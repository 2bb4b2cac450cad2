"""The comparing half of a visit in an update."""

import msgspec

from netrake.engine.visits.messages import Before, Outcome
from netrake.job.packing import kept_document
from netrake.read.differences import Difference, fingerprint, page_differences, text_difference, words_of
from netrake.read.document import Document


def compare(url: str, before: Before, outcome: Outcome, limit: int) -> list[Difference]:
    """What differs between the stored page and the outcome's."""
    if before.body and before.body == outcome.body:
        return []
    old, new = msgspec.json.decode(before.record), msgspec.json.decode(outcome.record or b"")
    found = page_differences(old, new)
    was = _text(url, old.get("markdown"), before.head, before.body, limit)
    now = _text(url, new.get("markdown"), outcome.head, outcome.body, limit)
    if was is not None and now is not None:
        return found if was == now else [*found, text_difference(was, now)]
    prints = before.text if was is None else fingerprint(was), outcome.text if now is None else fingerprint(now)
    return [*found, Difference("text", None, now)] if all(prints) and prints[0] != prints[1] else found


def main_words(document: Document) -> str:
    from netrake.read.text import main_markdown

    return words_of(main_markdown(document))


def _text(url: str, markdown: str | None, raw_head: bytes | None, packed: bytes | None, limit: int) -> str | None:
    if markdown is not None or not packed:
        return None if markdown is None else words_of(markdown)
    return main_words(kept_document(url, raw_head or b"", packed, limit))
