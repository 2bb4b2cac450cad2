"""Choosing among proposed fields by what they give on the other pages."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace
from turbohtml import Node

from netrake.read.document import Document
from netrake.read.fields import Field
from netrake.read.fields.apply import cut, field_values
from netrake.read.fields.content import attribute_of
from netrake.read.learn.paths import counts_places
from netrake.read.learn.proposals import Proposal, cuts, proposals, with_cut
from netrake.read.learn.sightings import Sighting, folded, text_nodes

_MATCHES = 60  # looked at on each page


class Sample:
    """A page, or a row of one, to try fields on."""

    def __init__(self, document: Document, top: Node) -> None:
        self.document, self.top = document, top
        self.text = "\n".join(folded(node.data) for node, _ in text_nodes(top))
        self._read: dict[Field, list[str]] = {}

    def values(self, field: Field) -> list[str]:
        """What each match gives. Many proposals differ only in their cut, so the uncut texts are kept."""
        uncut = replace(field, after=None, before=None)
        if uncut not in self._read:
            self._read[uncut] = list(islice(field_values(self.document, self.top, uncut), _MATCHES))
        return [value for text in self._read[uncut] if (value := cut(text, field.after, field.before))]

    def shows(self, label: str) -> bool:
        """Whether the label is anywhere in the text."""
        return folded(label).rstrip(":s") in self.text


class _Trial(NamedTuple):
    proposal: Proposal
    sighting: Sighting
    example: Sample
    results: dict[Sample, list[str]]


def best_field(name: str, value: str, examples: dict[Sample, list[Sighting]], samples: list[Sample]) -> Field | None:
    """The field that gives the value on an example and is likeliest to give its like elsewhere."""
    trials = [
        _Trial(proposal, sighting, example, {sample: sample.values(proposal.field) for sample in samples})
        for example, sightings in islice(examples.items(), 3)
        for sighting in sightings
        for proposal in _fitting(value, sighting, example)
    ]
    # Where a label stands right before the value, the pages without that label have no such value.
    lacking: dict[Sighting, set[Sample]] = defaultdict(set)
    # Separate places that agree on another page too, such as the heading and the title, bear each other out.
    witnesses: dict[tuple[Sample, str], set[Sighting]] = defaultdict(set)
    for trial in trials:
        proposal = trial.proposal
        if proposal.label and proposal.weight - trial.sighting.weight > 2.9:
            without = {sample for sample in samples if not sample.shows(proposal.label)}
            if proposal.plain or (len(proposal.label.split()) <= 3 and len(samples) - len(without) > 1):
                lacking[trial.sighting] |= without
        for sample, found in trial.results.items():
            if found and proposal.weight > 2:
                witnesses[sample, folded(found[0])].add(trial.sighting)
    best = max(trials, key=lambda t: _score(name, t, lacking[t.sighting], witnesses), default=None)
    return best.proposal.field if best else None


def agreement(field: Field, example: Sample, samples: list[Sample]) -> float:
    """From 0 to 1, how far the field gives the like of the example's value on the other samples."""
    value = example.values(field)[0]
    found = [sample.values(field) for sample in samples if sample is not example]
    return sum(_likeness(value, values[0]) for values in found if values) / max(1, len(found))


def _fitting(value: str, sighting: Sighting, example: Sample) -> Iterator[Proposal]:
    """The proposals whose first match on the example is the value."""
    if sighting.attribute and sighting.whole:  # the user may have given an address as the page spells it
        value = attribute_of(sighting.element, sighting.attribute, example.document) or value
    wanted, bonus = folded(value), sighting.weight
    for proposal in proposals(sighting, example.top):
        text = next((text for text in example.values(proposal.field) if wanted in folded(text)), "")
        for after, before, weight in cuts(value, text):
            if after and proposal.field.after:
                continue
            fitted = with_cut(proposal, after, before, weight + bonus)
            if folded(next(iter(example.values(fitted.field)), "")) == wanted:
                yield fitted


def _score(name: str, trial: _Trial, lacking: set[Sample], witnesses: dict[tuple[Sample, str], set[Sighting]]) -> float:
    proposal, field = trial.proposal, trial.proposal.field
    value = trial.results[trial.example][0]
    others = {sample: found for sample, found in trial.results.items() if sample is not trial.example}
    score = proposal.weight - len(field.select) / 2000

    words = re.findall(r"[^\W\d_]{3,}", name.lower())
    named = any(word in (proposal.label or field.select).lower() for word in words)
    # A selector that matches other things too is right only as long as the order holds.
    crowd = max(len(set(found)) for found in trial.results.values())
    crowded = crowd > 1
    if named:
        # A label changes with the offer (Price, Sale price, Total) more often than a class named after the field.
        score += 0.4 if proposal.label or crowded else 1.0
    if crowded:
        score -= 0.4 if proposal.label or (named and crowd < 4) else 1.0
    if proposal.label and not proposal.plain:
        # Text before the value that no other page has is probably this page's data.
        if not others:
            score -= 1.0 if re.search(r"\d", proposal.label) else 0.2
        elif not any(sample.shows(proposal.label) for sample in others):
            score -= 2.0
        else:
            score -= 0.2
    if not others:
        return score

    counts = not proposal.label and (
        crowded or counts_places(field.select) or "][" in (field.xpath or "") or field.after == ":"
    )
    fits = []
    for sample, found in others.items():
        if sample in lacking and (counts or not found):
            fits.append(0.0 if found else 0.75)
        elif found:
            fits.append(_likeness(value, found[0]) + 0.08 * (len(witnesses[sample, folded(found[0])]) > 1))
        else:
            fits.append(0.0)
    # What is the same on every page is more likely a menu entry than the page's own value.
    varies = any(found and found[0] != value for found in others.values())
    return score + 5 * fmean(fits) + 1.5 * varies


def _likeness(example: str, other: str) -> float:
    """From 0 to 1, how much another page's value looks like the example."""
    if other.endswith(":") and not example.endswith(":"):
        return 0.0
    short, long = sorted((len(example) + 6, len(other) + 6))
    first, second = _traits(example), _traits(other)
    same = sum(a == b for a, b in zip(first, second, strict=True)) / len(first)
    return 0.3 + 0.55 * same**2 + 0.15 * min(1.0, 2 * short / long)


def _traits(text: str) -> tuple[object, ...]:
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    brief = len(text) < 25
    return digits > letters, letters == 0, brief and digits > 0, bool(re.search("[$€£¥%]", text)), brief and ":" in text
