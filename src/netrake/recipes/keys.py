"""The user's own keys, each with the hosts that it may be sent to."""

import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

import msgspec

from netrake.errors import UsageError
from netrake.recipes.book import config_folder, shipped_book
from netrake.recipes.calls import Secret
from netrake.recipes.templates import web_address
from netrake.scope.address import origin_of

_PREFIX = "NETRAKE_KEY_"
_NAME = re.compile(r"[a-z0-9][a-z0-9-]*")


class Keys:
    """`keys.toml` in the config folder, readable by its owner alone. Variables win over it."""

    def __init__(self) -> None:
        self.path = config_folder() / "keys.toml"

    def load(self) -> dict[str, Secret]:
        keys = self._saved()
        for variable, value in os.environ.items():
            if variable.startswith(_PREFIX) and not variable.endswith("_HOSTS") and value.strip():
                name = variable.removeprefix(_PREFIX).lower().replace("_", "-")
                stated = os.environ.get(f"{variable}_HOSTS", "").replace(",", " ").split()
                keys[name] = Secret(value.strip(), stated or (keys[name].hosts if name in keys else usual_hosts(name)))
        return keys

    def save(self, name: str, value: str, hosts: Iterable[str] = ()) -> Secret:
        """Without hosts, a key is for those of the shipped recipe that uses it."""
        key = Secret(value.strip(), list(hosts) or usual_hosts(name))
        if not _NAME.fullmatch(name) or not key.value:
            raise UsageError("a key needs a value, and a name of small letters, digits and dashes")
        if not key.hosts and not web_address(key.value):
            raise UsageError(f"name the hosts that the key {name} may be sent to, such as api.example.com")
        for host in key.hosts:
            if origin_for(host) is None:
                raise UsageError(f"{host!r} is no host; write api.example.com, or http://HOST:PORT for plain http")
        self._write(self._saved() | {name: key})
        return key

    def forget(self, name: str) -> bool:
        """Whether it was there."""
        keys = self._saved()
        if found := keys.pop(name, None) is not None:
            self._write(keys)
        return found

    def _saved(self) -> dict[str, Secret]:
        try:
            return msgspec.toml.decode(self.path.read_bytes(), type=dict[str, Secret])
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise UsageError(f"{self.path} cannot be read: {error}. Mend it, or delete it and save again") from None

    def _write(self, keys: dict[str, Secret]) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with tempfile.NamedTemporaryFile(dir=self.path.parent, delete=False) as file:  # made for its owner alone
                file.write(msgspec.toml.encode(keys))
            Path(file.name).replace(self.path)
        except OSError as error:
            raise UsageError(f"{self.path} cannot be written: {error.strerror}. Set NETRAKE_HOME elsewhere") from None


def variable_of(name: str) -> str:
    return _PREFIX + name.upper().replace("-", "_")


def usual_hosts(name: str) -> list[str]:
    """Only a shipped recipe is trusted to say where a key belongs."""
    return next((recipe.keys[name].hosts for recipe in shipped_book() if name in recipe.keys), [])


def origin_for(host: str) -> str | None:
    url = web_address(host if "://" in host else f"https://{host}")
    return origin_of(url) if url and url == origin_of(url) + "/" and "*" not in url else None


def is_for(secret: Secret, url: str) -> bool:
    """Scheme, name and port must all agree."""
    return origin_of(url) in map(origin_for, secret.hosts)
