"""The `srcset` attribute, by "parse a srcset attribute" in the HTML standard."""

import re
from typing import NamedTuple

# An address runs to the next white space, commas included. One that ends in a comma has no descriptors.
_CANDIDATE = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|((?:[^,(]++|\([^)]*+\)?)*+))|[\s,]++", re.ASCII)
_DESCRIPTORS = re.compile(
    r"(?:\d{1,9}h\s+(?=\d+w$))?(?P<width>\d{1,9})w(?:\s+\d{1,9}h)?|(?P<density>(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)x|",
    re.ASCII,
)


class Candidate(NamedTuple):
    reference: str
    width: int = 0
    density: float = 1.0


def parse_srcset(srcset: str) -> list[Candidate]:
    """The candidates in the order written. Those with faulty descriptors are left out, as a browser leaves them."""
    candidates = []
    for reference, descriptors in _CANDIDATE.findall(srcset):
        if reference and (size := _DESCRIPTORS.fullmatch(descriptors.strip())):
            width = int(size["width"] or 0)
            if width or not size["width"]:
                candidates.append(Candidate(reference.rstrip(","), width, float(size["density"] or 1)))
    return candidates
