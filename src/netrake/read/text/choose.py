"""Which passages are the main text: the model's verdicts, then the rules that keep a text whole for its reader."""

from collections.abc import Sequence
from itertools import compress

from netrake.read.text.clues import Guess, first_guess, measures
from netrake.read.text.clutter import in_clutter, in_notice
from netrake.read.text.model import Model
from netrake.read.text.outline import Outline
from netrake.read.text.render import HEADINGS

_PROSE_TAGS = HEADINGS | {"p", "ul", "ol", "dl", "pre", "table", "blockquote"}
# A name that weighs less than this says "not main text" on its own.
_SUSPECT = -0.5
# In bytes of text.
_SMALL_PAGE = 1000
_SOME_PROSE = 200


def choose(page: Outline, model: Model) -> list[bool]:
    """For each passage, whether to keep it. At least one is kept."""
    guess = first_guess(page, model.weights)
    judged = _judge(page, guess, model)
    kept = _small_page(page, judged) if sum(page.sizes) < _SMALL_PAGE else judged
    kept = [keep and not notice for keep, notice in zip(kept, in_notice(page), strict=True)]
    if not any(kept):
        return judged
    _keep_neighbours(page, guess.named, kept)
    _keep_headings(page, kept)
    return kept


def _judge(page: Outline, guess: Guess, model: Model) -> list[bool]:
    rows = list(measures(page, guess, model.weights))
    margins = dict(zip(guess.groups, model.forest.margins(rows), strict=True))
    least = min(0, max(margins.values()))
    kept = [False] * len(page.boxes)
    for group, passages in guess.groups.items():
        style, linked, repeated, long = group
        # A one-line reply is as much a post as the long ones that are marked up like it.
        like_long = not (linked or repeated or long) and margins.get((style, False, False, True), -1) >= 0
        if like_long or margins[group] >= least:
            for passage in passages:
                kept[passage] = True
    return kept


def _small_page(page: Outline, judged: list[bool]) -> list[bool]:
    """A few lines give the model little to compare, so here a passage needs a reason to be dropped."""
    has_prose = sum(page.sizes) - sum(page.linked) > _SOME_PROSE
    kept = []
    for clutter, keep, size, linked in zip(in_clutter(page), judged, page.sizes, page.linked, strict=True):
        if clutter:
            kept.append(keep and size > _SOME_PROSE)
        else:
            kept.append(keep or not (has_prose and 2 * linked > size))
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
    """Keep the headings that stand directly over kept text, and the page's title. Drop one that is left dangling."""
    tags = [page.tags[box] for box in page.boxes]
    *earlier, last = compress(range(len(kept)), kept)
    if earlier and tags[earlier[-1]] not in HEADINGS and tags[last] in HEADINGS - {"h1"} and not page.linked[last]:
        kept[last] = False
    for passage in range(len(tags) - 2, -1, -1):
        if kept[passage + 1] and tags[passage] in HEADINGS:
            kept[passage] = True
    titles = [passage for passage, tag in enumerate(tags) if tag == "h1"]
    if not any(kept[title] for title in titles):
        start = kept.index(True)
        if above := [title for title in titles if title < start]:
            kept[above[-1]] = True
