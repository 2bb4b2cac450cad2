"""What is known about the passages of a page. The training script measures with these same functions.

1. A first guess at each passage adds up the weights of its shape and of the words that name the boxes around it.
2. That chance times the passage's size is its *mass*: how much main text it is expected to hold.
3. Passages that are marked up alike form a group, so the paragraphs of an article, or the posts of a thread, are kept
   or dropped together. Where the page's mass lies gives each group a row of measures, which `model.py` judges.

None of this reads the words of the text, so it holds in any language.
"""

from itertools import accumulate, repeat
from math import tanh
from string import ascii_letters
from typing import NamedTuple

from netrake.read.text.outline import HIDDEN, Outline

_LETTERS_ONLY = bytes(ord(chr(code).lower()) if chr(code) in ascii_letters else 32 for code in range(256))
_SENTENCE_ENDS = tuple(mark.encode() for mark in ".!?。！？।؟")
_SHORT = 60
_LOOK_AHEAD = 5
_NO_TITLE = -1_000_000
SIZE_STEPS = 12


class Weights(NamedTuple):
    """The parts of the first guess, in log odds."""

    words: dict[str, float]
    tags: dict[str, float]
    sizes: list[float]
    links: list[float]
    sentence: float


class Group(NamedTuple):
    passages: list[int]
    measures: tuple[float, ...]


def box_names(page: Outline) -> list[str]:
    """What the markup calls each box."""
    hidden = set(page.elements[0].select(HIDDEN))
    names = [
        f"{tag} {'hidden' if element in hidden else ''} {element.attr('id', '')} {element.attr('class', '')}"
        for tag, element in zip(page.tags, page.elements, strict=True)
    ]
    names[0] = ""  # the body's classes describe the whole page, so they set no part of it apart
    return names


def name_words(name: str) -> list[str]:
    """The first few words of a box's name, in lower case."""
    return name[:80].encode("ascii", "replace").translate(_LETTERS_ONLY).decode().split()


def shapes(page: Outline) -> list[tuple[int, int, bool]]:
    """For each passage: its size and its share of links, both in steps, and whether it ends a sentence."""
    largest = SIZE_STEPS - 1
    return [
        (size.bit_length() if size < 1 << largest else largest, 3 * linked // size, text.endswith(_SENTENCE_ENDS))
        for text, size, linked in zip(page.texts, page.sizes, page.linked, strict=True)
    ]


def name_weights(names: list[str], weights: Weights) -> list[float]:
    """For each box, how much its own name speaks for main text."""
    weigh, unknown = weights.words.get, repeat(0.0)
    known = {name: sum(map(weigh, name_words(name), unknown)) for name in set(names)}
    return [known[name] for name in names]


def groups(page: Outline, named: list[float], weights: Weights) -> list[Group]:
    """The groups of a page that has some text. `named` is its `name_weights`."""
    tags, parents, boxes, sizes = page.tags, page.parents, page.boxes, page.sizes

    # Boxes reached through the same tags share a path. If their names weigh the same too, they share a style.
    inherited, paths, styles = [0.0], [0], [0]
    numbers: dict[tuple[int, str] | tuple[int, str, float], int] = {}
    for box in range(1, len(tags)):
        parent, tag, weight = parents[box], tags[box], named[box]
        inherited.append(inherited[parent] + weight)
        paths.append(numbers.setdefault((paths[parent], tag), box))
        styles.append(numbers.setdefault((styles[parent], tag, weight), box))

    _, by_tag, by_size, by_links, by_sentence = weights
    mass, size, path_mass, path_size = ([0.0] * len(tags) for _ in range(4))
    masses = []
    members: dict[tuple[int, bool, bool, bool], list[int]] = {}
    seen = set()
    for passage, (box, text, length, shape) in enumerate(zip(boxes, page.texts, sizes, shapes(page), strict=True)):
        step, links, sentence = shape
        odds = inherited[box] + by_tag[tags[box]] + by_size[step] + by_links[links] + by_sentence * sentence
        # The logistic function, in a form that neither overflows nor reaches zero.
        expected = length * (0.501 + 0.499 * tanh(odds / 2))
        masses.append(expected)
        mass[box] += expected
        size[box] += length
        path_mass[paths[box]] += expected
        path_size[paths[box]] += length
        members.setdefault((styles[box], links > 1, text in seen, length > _SHORT), []).append(passage)
        seen.add(text)
    for box in range(len(tags) - 1, 0, -1):
        parent = parents[box]
        mass[parent] += mass[box]
        size[parent] += size[box]

    # The trunk is the line of boxes that each hold most of the mass, and the core is the innermost of them.
    total = mass[0]
    half = total / 2
    core = 0
    largest_in_core = 0.0
    branches, surroundings = [0], [0]  # where each box leaves the trunk; the nearest box around it with more text
    for box in range(1, len(tags)):
        parent = parents[box]
        if mass[box] > half:
            core, largest_in_core = box, 0.0
        elif parent == core and mass[box] > largest_in_core:
            largest_in_core = mass[box]
        branches.append(box if mass[parent] > half else branches[parent])
        surroundings.append(parent if size[parent] > size[box] else surroundings[parent])

    mass_before, size_before = list(accumulate(masses, initial=0.0)), list(accumulate(sizes, initial=0))
    title = next((passage for passage, box in enumerate(boxes) if tags[box] == "h1"), None)
    whole_page = (total, total / size[0], mass[core] / total, largest_in_core / total)
    found = []
    for (_, linked, repeated, _), passages in members.items():
        first = passages[0]
        box = boxes[first]
        around, branch, path = surroundings[box], branches[box], paths[box]
        wider = surroundings[around]
        ahead = min(first + _LOOK_AHEAD, len(boxes))
        group_mass = sum(map(masses.__getitem__, passages))
        group_size = sum(map(sizes.__getitem__, passages))
        measures = (
            group_mass / group_size,
            group_mass / total,
            group_size / len(passages),
            len(passages),
            linked,
            repeated,
            by_tag[tags[box]],
            inherited[box] - inherited[parents[branch]],
            core in (branch, parents[branch]),
            _NO_TITLE if title is None else first - title,
            mass_before[first] / total,
            mass_before[passages[-1] + 1] / total,
            (mass_before[ahead] - mass_before[first]) / (size_before[ahead] - size_before[first]),
            mass[around] / size[around],
            mass[around] / total,
            mass[wider] / total,
            mass[branch] / size[branch],
            path_mass[path] / path_size[path],
            path_mass[path] / total,
            *whole_page,
        )
        found.append(Group(passages, measures))
    return found
