"""Mending a recipe on the answers that a job has kept. No request is made until the job runs again."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from netrake.assist.detached import Order, launch
from netrake.engine.trying import Trial, try_on_some
from netrake.errors import UsageError
from netrake.job.database import explained, reading
from netrake.job.folder import Folder, replacing
from netrake.job.steps import RECIPE_IN_KEY
from netrake.recipes.book import shipped_text
from netrake.recipes.config import config_folder
from netrake.recipes.describing import review
from netrake.recipes.keys import load_keys
from netrake.recipes.loading import LARGEST, parse_recipe, read_recipe
from netrake.settings import Settings

MOST_ANSWERS = 40  # of those that failed, and again of the others
MOST_FINDS = 100
LONGEST_ANSWER = 300_000


def recipes_of(folder: Folder) -> list[dict[str, Any]]:
    """The recipes to which the job has kept answers, those that failed first."""
    sql = f"""SELECT {RECIPE_IN_KEY}, count(reason) FROM steps CROSS JOIN addresses ON id = address
        WHERE head NOT NULL GROUP BY 1 ORDER BY 2 DESC"""
    with reading(folder.database) as db:
        return [{"name": name, "failed": failed} for name, failed in db.execute(sql)]


def recipe_text(folder: Folder, name: str) -> str:
    """Of the file that the job would now use."""
    places = [config_folder() / "recipes", *map(Path, Settings(**folder.read_settings()).recipe)]
    for place in reversed(places):
        for path in sorted(place.glob("*.toml"), reverse=True) if place.is_dir() else [place]:
            with suppress(UsageError):
                if read_recipe(path).name == name:
                    return path.read_text("utf-8-sig")
    try:
        return shipped_text(name)
    except UsageError:
        raise UsageError(
            f"{name} is an engine that is known by its address alone, so it has no file to mend."
        ) from None


def rerun(folder: Folder, text: str, chosen: int | None) -> dict[str, Any]:
    """What each step now finds, and in full the `chosen` answer or else the first that fails. Raises UsageError."""
    recipe = parse_recipe(text)
    trials = try_on_some(folder, recipe, MOST_ANSWERS)
    shown = next((each for each in trials if each.number == chosen), None)
    shown = shown or next((each for each in trials if each.result.problem), trials[0])
    answer = shown.text
    with suppress(msgspec.DecodeError, RecursionError, UnicodeError):  # an API sends it all on one line
        answer = msgspec.json.format(answer)
    step = re.search(rf"^\[+steps\.{re.escape(shown.call.step)}[.\]]", text, re.MULTILINE)
    return {
        "answers": list(map(_brief, trials)),
        "shown": _brief(shown)
        | {
            "status": shown.head and shown.head.status,
            "text": answer[:LONGEST_ANSWER],
            "is_whole": len(answer) <= LONGEST_ANSWER,
            "finds": list(islice(shown.finds(), MOST_FINDS)),
            "line": text.count("\n", 0, step.start()) if step else 0,
        },
        "review": list(review(recipe, load_keys())),
    }


def _brief(trial: Trial) -> dict[str, Any]:
    said = trial.result.described().removeprefix(f"{trial.call.label}: ")
    failed = bool(trial.result.problem)
    return {"number": trial.number, "step": trial.call.step, "url": trial.url, "said": said, "failed": failed}


def save_recipe(text: str) -> Path:
    """Among the user's own, where it takes the place of a shipped one of its name."""
    if len(text.encode()) > LARGEST:
        raise UsageError(f"That is too long for a recipe, which has at most {LARGEST:,} bytes.")
    path = config_folder() / "recipes" / f"{parse_recipe(text).name}.toml"
    with explained(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial:
            partial.write_text(text, "utf-8")
    return path


def run_again(folder: Folder, recipe: Path) -> None:
    """Read the kept answers with a saved recipe, and go on from what they now give."""
    launch(Order("resume", str(folder.path), replay={"recipe": [str(recipe)]}))
