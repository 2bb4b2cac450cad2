"""A locked job that is ready to run, with the recipes that it calls for."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from netrake.engine.visits.messages import Brief
from netrake.job.folder import Folder
from netrake.job.secrets import Secrets
from netrake.job.store import Store
from netrake.recipes.book import Book
from netrake.scope.reach import Reach
from netrake.settings import Settings

if TYPE_CHECKING:
    from netrake.recipes.searching import Choice


class Shelf(NamedTuple):
    book: Book | None = None  # None where no recipe can apply
    choice: "Choice | None" = None

    def notes(self) -> list[str]:
        """Which engines are left out, and why."""
        groups: dict[str, list[str]] = {}
        for engine in self.choice.left_out if self.choice else ():
            groups.setdefault(_LEFT_OUT[engine.reason], []).append(engine.name)
        return [f"Not asked, for {why}: {', '.join(names)}." for why, names in groups.items()]


_LEFT_OUT = {
    "consent": "their conditions or robots.txt (--accept NAME)",
    "key": "want of your key or server (netrake recipe key NAME)",
    "cost": "what they may charge to your key (--accept NAME)",
    "browser": "want of a browser (netrake doctor)",
    "language": "being in one language (--lang or --engine NAME)",
    "special": "covering only part of the web (--engine NAME)",
}


@dataclass
class OpenJob:
    folder: Folder
    settings: Settings
    store: Store
    secrets: Secrets
    reach: Reach
    brief: Brief
    last_written: float
    was_done: bool
    shelf: Shelf
