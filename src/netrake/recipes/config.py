"""The user's config folder, and the small tables in it."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import msgspec

from netrake import toml
from netrake.errors import UsageError

LARGEST = 1_000_000
T = TypeVar("T")


def config_folder() -> Path:
    if home := os.environ.get("NETRAKE_HOME"):
        return Path(home).expanduser()
    import platformdirs

    return platformdirs.user_config_path("netrake", appauthor=False)


def read_table(name: str, kind: type[T]) -> dict[str, T]:
    path = config_folder() / name
    try:
        return msgspec.convert(toml.parse(toml.read_text(path, LARGEST)), dict[str, kind])  # type: ignore[valid-type]
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise UsageError(f"{path} cannot be read: {error}. Mend it, or delete it and save again") from None


def write_table(name: str, table: Mapping[str, object]) -> None:
    """All of it or nothing, and for its owner alone, as a temporary file is made."""
    path = config_folder() / name
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(msgspec.toml.encode(table))
        Path(file.name).replace(path)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}. Set NETRAKE_HOME elsewhere") from None


def drop_entry(name: str, entry: str) -> bool:
    """Whether it was there."""
    table = read_table(name, object)
    if found := table.pop(entry, None) is not None:
        write_table(name, table)
    return found
