"""Setting all of a job's settings anew between runs, as editing job.toml does. Flags can only add to a list."""

from collections.abc import Mapping
from typing import Any

from netrake.engine.opening.checks import check
from netrake.engine.opening.identity import check_resumable, is_fixed
from netrake.job.database import explained
from netrake.job.folder import Folder
from netrake.settings import REPLAYED, Settings, checked, described


def revise(folder: Folder, given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """What is not given goes back to its default, unless it holds for the whole job.

    Gives what job.toml cannot settle: the settings for `replay`, and for `resume` the secrets and a new sign-in.
    """
    values, defaults = checked(given), Settings()
    with explained(folder.path), folder.locked():
        stored = Settings(**folder.read_settings())
        free = {
            name: values.get(name, getattr(defaults, name))
            for name in described()
            if not is_fixed(name, stored.download)
        }
        reading = {name: free.pop(name) for name in REPLAYED if name in free}
        check_resumable(folder, stored, free)
        revised = Settings(**{name: getattr(stored, name) for name in described()} | free)
        check(revised)
        folder.write_settings(revised)
    if all(value == getattr(stored, name) for name, value in reading.items()):
        reading = {}
    elif reading["fields"] is None:
        reading["fields"] = False  # as --no-fields says it
    secrets = {name: value for name, value in values.items() if described()[name].about.secret}
    return reading, secrets | ({"sign_in": True} if revised.sign_in and not stored.sign_in else {})
