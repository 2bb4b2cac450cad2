"""What one search came to."""

from collections.abc import Iterator
from dataclasses import dataclass

from netrake.errors import NeedsYou, NothingRead
from netrake.reasons import Problem
from netrake.recipes.fusion import Hit
from netrake.recipes.searching import LeftOut
from netrake.text import counted


@dataclass(frozen=True)
class Ranking:
    """Iterate over it for the hits, best first."""

    words: str
    hits: list[Hit]
    counts: dict[str, int]  # the results of each engine that was asked, repeats included
    troubles: dict[str, Problem]  # by engine; one that failed on a later page also has a count
    left_out: list[LeftOut]

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, index: int) -> Hit:
        return self.hits[index]

    def lines(self) -> Iterator[str]:
        gave = [f"{count} from {name}" for name, count in self.counts.items() if count or name not in self.troubles]
        yield f"{counted(len(self.hits), 'result')} for '{self.words}'" + f" ({', '.join(gave)})" * bool(gave) + "."
        yield from (f"  {name}: {trouble.message} ({trouble.code})" for name, trouble in self.troubles.items())

    def require_answer(self) -> None:
        """Raises NeedsYou or NothingRead, unless there are hits or an engine says that nothing matches."""
        if self.hits or len(self.troubles) < len(self.counts):
            return
        for name, trouble in self.troubles.items():
            if trouble.code in ("needs_you", "sign_in_required"):
                raise NeedsYou(f"{name}: {trouble.message}.")
        said = "; ".join(f"{name}: {trouble.message} ({trouble.code})" for name, trouble in self.troubles.items())
        raise NothingRead(f"No engine gave a result. {said}.")
