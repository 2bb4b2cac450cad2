"""Train the model that chooses a page's main text, and write it into the package.

    pip install lightgbm scikit-learn
    python bench/train_text.py CORPUS/web [--aside 1|2|3]

The folder holds gzipped pages and `labels.jsonl.gz`, with `file`, `url` and the wanted `text` on each line.
With `--aside`, that third of the sites is only scored. The model that ships is trained on all sites.
"""

import argparse
import gzip
import json
import math
import re
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from urllib.parse import urlsplit

import lightgbm
import msgspec
import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from netrake.read.document import Document
from netrake.read.text import clues, main_markdown
from netrake.read.text.clutter import CLUTTER_WORDS
from netrake.read.text.model import MODEL_FILE, Forest, Model
from netrake.read.text.outline import BOX_TAGS, Outline, outline, readable_copy

FEWEST_SITES = 8  # a word seen on fewer sites would teach the model those sites
WORD_SCALE = 3
THIRDS = (1, 1, 1, 2, 2, 2, 3, 3, 3, 3)  # by the last digit of a checksum of the site
FOLDS = 4
TREES = 100
TREE_SETTINGS = {
    "objective": "cross_entropy",
    "num_leaves": 16,
    "extra_trees": True,
    "learning_rate": 0.12,
    "min_data_in_leaf": 120,
    "feature_fraction": 0.4,
    "lambda_l2": 100,
    "max_bin": 24,
    "num_threads": 1,
    "verbose": -1,
}
KEEP_ABOVE = 0.4  # under a half, since lost text does a reader more harm than a stray line
LEAF_DIGITS = 6


@dataclass
class Example:
    site: str
    page: Outline
    wanted: list[float]  # for each passage, from 0 to 1
    importance: list[float]  # for each passage, about its share of the page's score

    @property
    def fold(self):
        return zlib.crc32(self.site[::-1].encode()) % FOLDS


def words(text):
    return re.findall(r"\w+", text.lower())


def triples(sequence):
    return zip(sequence, sequence[1:], sequence[2:], strict=False)


def align(page, text):
    """How much of each passage is in the wanted text. Each part of that text is given to only one passage."""
    passages = [words(passage.decode()) for passage in page.texts]
    unclaimed = Counter(triples(words(text)))
    found = {}
    # Links claim last, or a table of contents would take the headings' place.
    for index in sorted(range(len(passages)), key=lambda index: 2 * page.linked[index] > page.sizes[index]):
        if len(passages[index]) > 3:
            own = Counter(triples(passages[index]))
            claimed = own & unclaimed
            unclaimed.subtract(claimed)
            found[index] = min(1, max(0, (claimed.total() / own.total() - 0.15) / 0.6))

    # A few words can occur anywhere by chance, so the longer passages on each side have a say.
    lines, whole = {tuple(words(line)) for line in text.splitlines()}, f" {' '.join(words(text))} "
    wanted, before = [], 0
    for index, passage in enumerate(passages):
        after = next((found[later] for later in range(index, len(passages)) if later in found), 0)
        if index in found:
            wanted.append(before := found[index])
        elif not passage:
            wanted.append(min(before, after))
        elif tuple(passage) in lines:
            wanted.append(max(before, after))
        else:
            wanted.append((before + after) / 2 * (f" {' '.join(passage)} " in whole))
    return wanted


def labelled_pages(folder, aside):
    for line in gzip.decompress((folder / "labels.jsonl.gz").read_bytes()).splitlines():
        label = json.loads(line)
        if label["text"]:
            site = (urlsplit(label["url"]).hostname or "").removeprefix("www.")
            document = Document(gzip.decompress((folder / label["file"]).read_bytes()), label["url"])
            yield site, THIRDS[zlib.crc32(site.encode()) % 10] == aside, document, label["text"]


def examples_from(folder, aside):
    for site, held_aside, document, text in labelled_pages(folder, aside):
        if not held_aside and (page := outline(readable_copy(document))).boxes:
            scale = len(text.encode()) + 900
            importance = [100 * min(0.15, (size + 12) / scale) for size in page.sizes]
            yield Example(site, page, align(page, text), importance)


def fit_weights(examples):
    """The first guess: a logistic regression."""
    sites = defaultdict(set)
    for example in examples:
        for tag, name in set(zip(example.page.tags, example.page.names, strict=True)):
            for word in clues.name_words(tag, name):
                sites[word].add(example.site)
    rows = []
    for example in examples:
        page, inherited = example.page, [Counter()]
        for tag, name, parent in zip(page.tags[1:], page.names[1:], page.parents[1:], strict=True):
            own = Counter(f"word {word}" for word in clues.name_words(tag, name) if len(sites[word]) >= FEWEST_SITES)
            own["clutter"] = WORD_SCALE * sum(word in CLUTTER_WORDS for word in clues.name_words(tag, name))
            inherited.append(inherited[parent] + own)
        for box, (size, links, sentence) in zip(page.boxes, clues.shapes(page), strict=True):
            # Words repeat down the tree. Scaling them down holds their weights back more than the shapes'.
            row = {word: count / WORD_SCALE for word, count in inherited[box].items()}
            rows.append(row | {f"tag {page.tags[box]}": 1, f"size {size}": 1, f"links {links}": 1, "end": +sentence})
    columns = DictVectorizer()
    fitted = LogisticRegression(C=0.02, max_iter=200, fit_intercept=False).fit(
        columns.fit_transform(rows),
        [wanted > 0.5 for example in examples for wanted in example.wanted],
        [importance for example in examples for importance in example.importance],
    )
    weight = defaultdict(float, zip(columns.feature_names_, fitted.coef_[0].round(3).tolist(), strict=True))
    known = CLUTTER_WORDS | {word for word in sites if len(sites[word]) >= FEWEST_SITES}
    return clues.Weights(
        words={
            word: round(weight[f"word {word}"] / WORD_SCALE + weight["clutter"] * (word in CLUTTER_WORDS), 3)
            for word in sorted(known)
        },
        tags={tag: weight[f"tag {tag}"] for tag in sorted(BOX_TAGS)},
        sizes=[weight[f"size {size}"] for size in range(clues.SIZE_STEPS)],
        links=[weight[f"links {links}"] for links in range(4)],
        sentence=weight["end"],
    )


def fit_trees(examples, fold_weights):
    rows, wanted, importance = [], [], []
    for fold, weights in enumerate(fold_weights):
        for example in (example for example in examples if example.fold == fold):
            # Each page is also shown bare, as if it had no classes, for the sites whose names say nothing.
            bare = example.page._replace(names=[""] * len(example.page.names))
            for page, share in ((example.page, 1), (bare, 0.25)):
                guess = clues.first_guess(page, weights)
                rows += clues.measures(page, guess, weights)
                for passages in guess.groups.values():
                    parts = [example.importance[passage] for passage in passages]
                    wanted.append(np.average([example.wanted[passage] for passage in passages], weights=parts))
                    importance.append(share * sum(parts) ** 0.8)
    return lightgbm.train(TREE_SETTINGS, lightgbm.Dataset(np.array(rows), wanted, weight=importance), TREES)


def leaves_of(node, ranges):
    """Each leaf's value, and for each measure on the way to it the range (low, high] that leads there."""
    if "leaf_value" in node:
        return [(node["leaf_value"], ranges)]
    measure, cut = node["split_feature"], float(f"{node['threshold']:.5g}")
    low, high = ranges.get(measure, (-math.inf, math.inf))
    left = leaves_of(node["left_child"], ranges | {measure: (low, cut)})
    return left + leaves_of(node["right_child"], ranges | {measure: (cut, high)})


def as_forest(booster):
    leaves, floor = [], 0
    for tree in booster.dump_model()["tree_info"]:
        own = leaves_of(tree["tree_structure"], {})
        lowest = min(value for value, _ in own)
        leaves += [(value - lowest, ranges) for value, ranges in own]
        floor += lowest
    unit = max(value for value, _ in leaves) / (2**LEAF_DIGITS - 1)

    def mask(flags):
        return sum(bool(flag) << place for place, flag in enumerate(flags))

    cuts, masks = [], []
    for measure in range(booster.num_feature()):
        spans = [ranges.get(measure, (-math.inf, math.inf)) for _, ranges in leaves]
        cuts.append(sorted({end for span in spans for end in span if math.isfinite(end)}))
        masks.append([mask(low < value <= high for low, high in spans) for value in [*cuts[-1], math.inf]])
    digits = [mask(round(value / unit) >> digit & 1 for value, _ in leaves) for digit in reversed(range(LEAF_DIGITS))]
    return Forest(cuts, masks, digits, round((math.log(KEEP_ABOVE / (1 - KEEP_ABOVE)) - floor) / unit))


def report(folder, aside):
    scores = defaultdict(list)
    for _, held_aside, document, text in labelled_pages(folder, aside):
        got, wanted = Counter(words(re.sub(r"\]\([^)]*\)", "]", main_markdown(document)))), Counter(words(text))
        part = "held aside" if held_aside else "trained on"
        scores[part].append(2 * (got & wanted).total() / (got.total() + wanted.total()))
    for part, values in scores.items():
        print(f"{part}: word F1 {mean(values):.3f} on {len(values)} pages")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--aside", type=int, choices=(1, 2, 3), help="the third of the sites to leave out of training")
    options = parser.parse_args()
    examples = list(examples_from(options.folder, options.aside))
    # The trees must learn how far to trust a first guess on unknown sites, so each fold is guessed by the others.
    fold_weights = [fit_weights([example for example in examples if example.fold != fold]) for fold in range(FOLDS)]
    model = Model(fit_weights(examples), as_forest(fit_trees(examples, fold_weights)))
    MODEL_FILE.write_bytes(msgspec.json.encode(model) + b"\n")
    report(options.folder, options.aside)


if __name__ == "__main__":
    main()
