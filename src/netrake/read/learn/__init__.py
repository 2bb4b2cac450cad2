"""Fields worked out from example values.

`sightings` finds each place where a page shows a value. `proposals` and `labels` write many fields that would read it
there, each with a weight for how well such selectors last. `choice` tries them on the other pages and keeps the best.
When the example is one row of a listing, the other rows play the part of the other pages.
"""

from statistics import fmean

from netrake.errors import UsageError
from netrake.read.document import Document
from netrake.read.fields import Field, Fields
from netrake.read.learn.choice import Sample, agreement, best_field
from netrake.read.learn.listing import listing_of, rows_selector
from netrake.read.learn.sightings import Sighting, closest_text, sightings_of

_ROWS_TRIED = 8  # of each page


def learn_fields(documents: list[Document], want: dict[str, str]) -> Fields:
    """Fields that give the wanted values on the page that shows them, and their like on the site's other pages."""
    if not documents or not want:
        raise UsageError("learning needs at least one page and one value; give PAGE --want NAME=VALUE")
    seen: dict[str, list[list[Sighting]]] = {}
    for name, value in want.items():
        if not value.strip():
            raise UsageError(f"the value wanted for {name!r} is empty; give it as one of the pages shows it")
        seen[name] = [sightings_of(value, document) for document in documents]
        if not any(seen[name]):
            closest = closest_text(value, documents)
            hint = f"the closest text is {closest!r}" if closest else "they have no text, so scripts may draw them"
            raise UsageError(f"{name}={value!r} is on none of the pages; {hint}")

    # The user looked at one page, so those that show the most of the values are the likely ones.
    shown = [sum(bool(pages[index]) for pages in seen.values()) for index in range(len(documents))]
    for index, document in enumerate(documents):
        if shown[index] == len(want):
            here = {name: pages[index] for name, pages in seen.items()}
            if fields := _learn_rows(document, documents, want, here):
                return fields

    samples = [Sample(document, document.tree) for document in documents]
    learned: dict[str, Field] = {}
    for name, pages in seen.items():
        most = max(count for count, found in zip(shown, pages, strict=True) if found)
        examples = {s: found for s, found, count in zip(samples, pages, shown, strict=True) if count == most and found}
        field = best_field(name, want[name], examples, samples)
        if field is None:
            raise UsageError(f"{name}={want[name]!r} cannot be cut from the text around it; give that whole text")
        learned[name] = field
    return Fields(fields=learned)


def _learn_rows(
    document: Document, documents: list[Document], want: dict[str, str], seen: dict[str, list[Sighting]]
) -> Fields | None:
    listing = listing_of(document, seen, documents)
    if listing is None:
        return None
    row, rows = listing
    selector = rows_selector(document, rows)
    example = Sample(document, row)
    samples = [example]
    for page in documents:
        others = [other for other in page.tree.select(selector) if other is not row]
        samples += [Sample(page, other) for other in others[:: len(others) // _ROWS_TRIED + 1]]
    learned = {}
    for name, value in want.items():
        inside = [s for s in seen[name] if s.element is row or any(above is row for above in s.element.ancestors)]
        field = best_field(name, value, {example: inside}, samples)
        if field is None:
            return None
        learned[name] = field
    # The parts of a layout repeat too, but the others hold nothing like these values.
    if fmean(agreement(field, example, samples) for field in learned.values()) < 0.6:
        return None
    return Fields(rows=selector, fields=learned)
