"""The trained part: the weights of the first guess, and the decision trees that judge each group of passages.

`bench/train_text.py` writes both to `model.json`.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from operator import and_, getitem
from pathlib import Path

import msgspec

from netrake.read.text.clues import PAGE_MEASURES, Weights

MODEL_FILE = Path(__file__).with_name("model.json")


class Forest(msgspec.Struct):
    """Many small trees, laid out to be added up at once, which is quicker than walking each in Python.

    Every leaf is one bit of a long integer. For each measure, and each range between its `cuts`, a mask holds the
    leaves that a value in that range can reach. So the masks of a row have just one leaf of each tree in common.
    The leaves' values are small whole numbers, and `digits` has a mask for each binary digit, the highest first.
    """

    cuts: list[list[float]]
    masks: list[list[int]]
    digits: list[int]
    pass_mark: int

    def margins(self, rows: Sequence[Sequence[float]]) -> Iterator[int]:
        """For each group of one page: above zero for main text."""
        own = len(self.cuts) - PAGE_MEASURES
        cuts = self.cuts[:own]
        shared = reduce(and_, map(getitem, self.masks[own:], map(bisect_left, self.cuts[own:], rows[0][own:])))
        for row in rows:
            leaves: int = reduce(and_, map(getitem, self.masks, map(bisect_left, cuts, row)), shared)
            total = 0
            for digit in self.digits:
                total = 2 * total + (leaves & digit).bit_count()
            yield total - self.pass_mark


class Model(msgspec.Struct):
    weights: Weights
    forest: Forest


@cache
def trained_model() -> Model:
    return msgspec.json.decode(MODEL_FILE.read_bytes(), type=Model)
