"""Which passages are the main text: the model's verdicts, then the rules that keep a text whole for its reader."""

from collections.abc import Sequence
from itertools import compress
from operator import not_, or_, sub

from netrake.read.text.clues import Group, Guess, first_guess, measures
from netrake.read.text.clutter import clutter_finder, in_clutter, in_notice, outside_main
from netrake.read.text.model import Model
from netrake.read.text.outline import Outline
from netrake.read.text.render import HEADINGS

_BLOCK_TAGS = frozenset(("ul", "ol", "dl", "pre", "table"))
_PROSE_TAGS = HEADINGS | _BLOCK_TAGS | {"p", "blockquote"}
# A name that weighs less than this says "not main text" on its own.
_SUSPECT = -0.5
_LEAST_CHANCE, _LARGE_MASS = 0.2, 0.03
_LEAD_IN = 4  # passages
# In bytes of text.
_SMALL_PAGE = 1000
_SOME_PROSE = 200
_ENOUGH = 2000
_LEAST_SHARE = 0.08  # of the page's text


def choose(page: Outline, model: Model) -> list[bool]:
    """For each passage, whether to keep it. At least one is kept."""
    guess = first_guess(page, model.weights)
    judged = _judge(page, guess, model)
    outside = outside_main(page)
    # What surrounds the main part may differ with each answer, as a trail of visited pages does.
    is_small = sum(page.sizes) - sum(compress(page.sizes, outside)) < _SMALL_PAGE
    kept = _small_page(page, judged, outside) if is_small else judged
    kept = [keep and not notice for keep, notice in zip(kept, in_notice(page), strict=True)]
    if not any(kept):
        return judged
    _keep_neighbours(page, guess.named, kept)
    _keep_blocks(page, guess.named, kept)
    _keep_headings(page, kept)
    return kept


def _judge(page: Outline, guess: Guess, model: Model) -> list[bool]:
    guess = guess._replace(groups=_worth_judging(page, guess))
    rows = list(measures(page, guess, model.weights))
    margins = dict(zip(guess.groups, model.forest.margins(rows), strict=True))
    least = _least_margin(page, guess, margins)
    kept = [False] * len(page.boxes)
    for group, passages in guess.groups.items():
        style, linked, repeated, long = group
        # A one-line reply is as much a post as the long ones that are marked up like it.
        like_long = not (linked or repeated or long) and margins.get((style, False, False, True), -1) >= 0
        if like_long or margins[group] >= least:
            for passage in passages:
                kept[passage] = True
    return kept


def _worth_judging(page: Outline, guess: Guess) -> dict[Group, list[int]]:
    """Without the groups that the first guess is sure are not main text, which saves about half of the work."""
    mass_of, size_of, large = guess.masses.__getitem__, page.sizes.__getitem__, _LARGE_MASS * sum(guess.masses)
    worth = {
        group: passages
        for group, passages in guess.groups.items()
        if (mass := sum(map(mass_of, passages))) > large or mass > _LEAST_CHANCE * sum(map(size_of, passages))
    }
    return worth or guess.groups


def _least_margin(page: Outline, guess: Guess, margins: dict[Group, int]) -> int:
    """Zero, unless the model would then keep next to nothing, as it may on a page that is one long list of links."""
    needed = min(_LEAST_SHARE * sum(page.sizes), _ENOUGH)
    for group in sorted(margins, key=margins.__getitem__, reverse=True):
        needed -= sum(map(page.sizes.__getitem__, guess.groups[group]))
        if needed <= 0:
            break
    return min(0, margins[group])


def _small_page(page: Outline, judged: list[bool], outside: list[bool]) -> list[bool]:
    """A few lines give the model little to compare, so here a passage needs a reason to be dropped."""
    has_prose = sum(compress(map(sub, page.sizes, page.linked), map(not_, outside))) > _SOME_PROSE
    kept = []
    around = map(or_, in_clutter(page), outside)
    for clutter, keep, size, linked in zip(around, judged, page.sizes, page.linked, strict=True):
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


def _keep_blocks(page: Outline, named: Sequence[float], kept: list[bool]) -> None:
    """Code, a table or a list that follows kept text goes with it, as do the lines that lead up to it."""
    tags, parents, boxes = page.tags, page.parents, page.boxes
    # A box comes after those that hold it, so clutter with a higher number than the last kept box began since.
    clutter_around = clutter_finder(page)
    last, end = kept.index(True), len(kept) - kept[::-1].index(True)
    for passage in range(last, len(boxes)):
        if kept[passage]:
            last = passage
        elif passage - last <= _LEAD_IN + 1 or (passage < end and tags[boxes[passage]] == "pre"):
            box = boxes[passage]
            tag = tags[parents[box]] if tags[box] == "p" else tags[box]
            fits = tag == "pre" or (tag in _BLOCK_TAGS and _continues(page, named, last, passage, tag))
            if fits and clutter_around(box) <= boxes[last]:
                for line in range(last + 1, passage):
                    is_prose = tags[boxes[line]] in _PROSE_TAGS and _is_unlinked(page, line)
                    kept[line] = is_prose and clutter_around(boxes[line]) <= boxes[last]
                kept[passage], last = True, passage


def _continues(page: Outline, named: Sequence[float], last: int, passage: int, tag: str) -> bool:
    """Whether a table or list carries on from the last kept passage, and does not open another part of the page."""
    if not _is_unlinked(page, passage):
        return False
    shared = box = page.boxes[passage]
    while shared > page.boxes[last]:
        shared = page.parents[shared]
    return shared > 0 and (tag == "table" or (passage - last <= 2 and named[box] - named[shared] > _SUSPECT))


def _is_unlinked(page: Outline, passage: int) -> bool:
    return 2 * page.linked[passage] < page.sizes[passage]


def _keep_headings(page: Outline, kept: list[bool]) -> None:
    """Keep the headings that stand directly over kept text, and the page's title. Drop one that is left dangling."""
    tags = [page.tags[box] for box in page.boxes]
    *earlier, last = compress(range(len(kept)), kept)
    if earlier and tags[earlier[-1]] not in HEADINGS and tags[last] in HEADINGS - {"h1"} and not page.linked[last]:
        kept[last] = False
    for passage in range(len(tags) - 2, -1, -1):
        if kept[passage + 1] and tags[passage] in HEADINGS:
            kept[passage] = True
    start = kept.index(True)
    titles = [passage for passage, tag in enumerate(tags) if tag == "h1"]
    titles = titles or [passage for passage in range(max(0, start - _LEAD_IN), start + 1) if tags[passage] == "h2"]
    if not any(kept[title] for title in titles) and (above := [title for title in titles if title < start]):
        kept[above[-1]] = True
