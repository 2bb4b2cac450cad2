"""Which passages are the main text: the model's verdicts, then the rules that keep a text whole for its reader."""

from collections.abc import Sequence

from netrake.read.text.clues import first_guess, measures
from netrake.read.text.model import Model
from netrake.read.text.outline import Outline
from netrake.read.text.render import HEADINGS

_PROSE_TAGS = HEADINGS | {"p", "ul", "ol", "dl", "pre", "table", "blockquote"}
# A name that weighs less than this says "not main text" on its own.
_SUSPECT = -0.25


def choose(page: Outline, model: Model) -> list[bool]:
    """For each passage, whether to keep it. At least one is kept."""
    guess = first_guess(page, model.weights)
    margins = list(map(model.forest.margin, measures(page, guess, model.weights)))
    least = min(0, max(margins))
    kept = [False] * len(page.boxes)
    for margin, passages in zip(margins, guess.groups.values(), strict=True):
        if margin >= least:
            for passage in passages:
                kept[passage] = True
    _keep_neighbours(page, guess.named, kept)
    _keep_headings(page, kept)
    return kept


def _keep_neighbours(page: Outline, named: Sequence[float], kept: list[bool]) -> None:
    """A short line, a list of links or a repeated example that stands between kept paragraphs belongs with them."""
    waiting: dict[int, list[int]] = {}
    for passage, box in enumerate(page.boxes):
        if page.tags[box] in _PROSE_TAGS:
            parent = page.parents[box]
            if kept[passage]:
                for between in waiting.get(parent, ()):
                    kept[between] = True
                waiting[parent] = []
            elif parent in waiting and named[box] - named[parent] > _SUSPECT:
                waiting[parent].append(passage)


def _keep_headings(page: Outline, kept: list[bool]) -> None:
    """Keep the headings that stand directly over kept text, and the page's title."""
    tags = [page.tags[box] for box in page.boxes]
    for passage in range(len(tags) - 2, -1, -1):
        if kept[passage + 1] and tags[passage] in HEADINGS:
            kept[passage] = True
    titles = [passage for passage, tag in enumerate(tags) if tag == "h1"]
    if not any(kept[title] for title in titles):
        start = kept.index(True)
        if above := [title for title in titles if title < start]:
            kept[above[-1]] = True
