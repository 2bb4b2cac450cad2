"""What is known about the passages of a page. The training script measures with these same functions.

1. A first guess at each passage adds up the weights of its shape and of the words that name the boxes around it.
2. That chance times the passage's size is its *mass*: how much main text it is expected to hold.
3. Passages that are marked up alike form a group, so the paragraphs of an article, or the posts of a thread, are kept
   or dropped together. Where the page's mass lies gives each group a row of measures, which `model.py` judges.

None of this reads the words of the text, so it holds in any language.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress, islice, repeat
from math import tanh
from string import ascii_letters
from typing import NamedTuple

from netrake.read.text.outline import Outline

_LETTERS_ONLY = bytes(ord(chr(code).lower()) if chr(code) in ascii_letters + "\0" else 32 for code in range(256))
_SENTENCE_ENDS = tuple(mark.encode() for mark in ".!?。！？।؟")
PAGE_MEASURES = 5  # the last in each row, which are the same for all groups of a page
_SHORT = 60
_LOOK_AHEAD = 5
_NO_TITLE = -1_000_000
SIZE_STEPS = 12

Group = tuple[int, bool, bool, bool]  # the style of some passages, and whether they are links, repeats and long


class Weights(NamedTuple):
    """The parts of the first guess, in log odds."""

    words: dict[str, float]
    tags: dict[str, float]
    sizes: list[float]
    links: list[float]
    sentence: float


class Guess(NamedTuple):
    """The first guess at a page."""

    # For each box:
    named: Sequence[float]  # the weight of its name and of the names around it
    paths: Sequence[int]  # the same for boxes that are reached through the same tags
    # For each passage:
    masses: list[float]
    groups: dict[Group, list[int]]  # the passages of each


def name_words(tag: str, name: str) -> tuple[str, ...]:
    """A box's tag and the first few words of its name, in lower case."""
    return (tag, *next(_words_of_each([name])))


def _words_of_each(names: Iterable[str]) -> Iterator[list[str]]:
    joined = "\0".join([name[:80] for name in names])  # no attribute holds a NUL
    return map(str.split, joined.encode("ascii", "replace").translate(_LETTERS_ONLY).decode().split("\0"))


def shapes(page: Outline) -> list[tuple[int, int, bool]]:
    """For each passage: its size and its share of links, both in steps, and whether it ends a sentence."""
    largest = SIZE_STEPS - 1
    return [
        (size.bit_length() if size < 1 << largest else largest, 4 * linked // (size + 1), text.endswith(_SENTENCE_ENDS))
        for text, size, linked in zip(page.texts, page.sizes, page.linked, strict=True)
    ]


def first_guess(page: Outline, weights: Weights) -> Guess:
    tags = page.tags
    named, paths, styles = _styles(page, weights.words)
    _, by_tag, by_size, by_links, by_sentence = weights
    masses = []
    groups = defaultdict(list)
    seen = set()
    for passage, (box, text, size, (step, links, sentence)) in enumerate(
        zip(page.boxes, page.texts, page.sizes, shapes(page), strict=True)
    ):
        odds = named[box] + by_tag[tags[box]] + by_size[step] + by_links[links] + by_sentence * sentence
        # The logistic function, in a form that neither overflows nor reaches zero.
        masses.append(size * (0.501 + 0.499 * tanh(odds / 2)))
        groups[styles[box], links > 1, text in seen, size > _SHORT].append(passage)
        seen.add(text)
    return Guess(named, paths, masses, groups)


def _styles(page: Outline, words: dict[str, float]) -> tuple[Sequence[float], Sequence[int], Sequence[int]]:
    """Boxes that share a path also share a style if their names weigh the same, as `post-17` and `post-18` do."""
    weigh, unknown = words.get, repeat(0.0)
    names = set(page.names)
    by_name = {name: sum(map(weigh, own, unknown)) for name, own in zip(names, _words_of_each(names), strict=True)}
    numbers: dict[tuple[int, str] | tuple[int, str, float], int] = {}
    known: dict[tuple[int, str, str], tuple[float, int, int]] = {}
    found = [(0.0, 0, 0)]
    for parent, tag, name in islice(zip(page.parents, page.tags, page.names, strict=True), 1, None):
        named, path, style = found[parent]
        if (facts := known.get((style, tag, name))) is None:
            weight = weigh(tag, 0.0) + by_name[name]
            facts = known[style, tag, name] = (
                named + weight,
                numbers.setdefault((path, tag), len(found)),
                numbers.setdefault((style, tag, weight), len(found)),
            )
        found.append(facts)
    all_named, paths, styles = zip(*found, strict=True)
    return all_named, paths, styles


def measures(page: Outline, guess: Guess, weights: Weights) -> Iterator[tuple[float, ...]]:
    """A row for each group of a page that has some text."""
    tags, parents, boxes, sizes = page.tags, page.parents, page.boxes, page.sizes
    named, paths, masses, groups = guess
    mass, size, path_mass, path_size = ([0.0] * len(tags) for _ in range(4))
    for box, expected, length in zip(boxes, masses, sizes, strict=True):
        mass[box] += expected
        size[box] += length
        path_mass[paths[box]] += expected
        path_size[paths[box]] += length

    # The trunk is the line of boxes that each hold most of the mass, and the core is the innermost of them.
    total = sum(masses)
    half = total / 2
    core = 0
    for box in range(len(tags) - 1, 0, -1):
        parent = parents[box]
        mass[parent] += mass[box]
        size[parent] += size[box]
        if not core and mass[box] > half:
            core = box
    largest_in_core = max(compress(mass, map(core.__eq__, parents)), default=0.0)

    mass_before, size_before = list(accumulate(masses, initial=0.0)), list(accumulate(sizes, initial=0))
    title = next((passage for passage, box in enumerate(boxes) if tags[box] == "h1"), None)
    whole_page = (total, total / size[0], mass[core] / total, largest_in_core / total, sum(page.linked) / size[0])
    for (_, linked, repeated, _), passages in groups.items():
        first = passages[0]
        around = branch = box = boxes[first]
        while around and size[around] == size[box]:  # to the nearest box with more text
            around = parents[around]
        while mass[parents[branch]] <= half:  # to where the box leaves the trunk
            branch = parents[branch]
        fork, path = parents[branch], paths[box]
        ahead = min(first + _LOOK_AHEAD, len(boxes))
        group_mass = group_size = 0.0
        for passage in passages:
            group_mass += masses[passage]
            group_size += sizes[passage]
        yield (
            group_mass / group_size,
            group_mass / total,
            group_size / len(passages),
            len(passages),
            linked,
            repeated,
            weights.tags[tags[box]],
            named[box] - named[fork],
            core in (branch, fork),
            _NO_TITLE if title is None else first - title,
            mass_before[first] / total,
            mass_before[passages[-1] + 1] / total,
            (mass_before[ahead] - mass_before[first]) / (size_before[ahead] - size_before[first]),
            mass[around] / size[around],
            mass[around] / total,
            mass[branch] / size[branch],
            mass[branch] / total,
            path_mass[path] / path_size[path],
            path_mass[path] / total,
            *whole_page,
        )
