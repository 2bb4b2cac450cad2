"""Taking a command's cookies, headers and passwords into its job, and counting each fresh sign-in."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from netrake.engine.shared.credentials import Credentials
from netrake.engine.storing.sign_ins import count_sign_in
from netrake.job.database import fact
from netrake.job.secrets import Secrets
from netrake.job.store import Store
from netrake.scope.address import credentials_in, parse_typed
from netrake.settings import Settings
from netrake.sources import ranges

_SECRET = ("header", "proxy")


def read_cookies(settings: Settings) -> dict[str, bytes]:
    if not settings.cookies:
        return {}
    from netrake.fetch.cookies import read_cookies_file

    return {site: jar.dump() for site, jar in read_cookies_file(Path(settings.cookies)).items()}


def keep_logins(store: Store, secrets: Secrets, typed: Iterable[str]) -> None:
    for text in typed:
        if (login := credentials_in(text)) and not text.startswith("file:"):
            with suppress(ValueError):  # the feeder reports an unusable address
                Credentials.keep_login(secrets, parse_typed(next(ranges.expand(text)))[0], login)
                count_sign_in(store.db)


def keep_secrets(settings: Settings, store: Store, secrets: Secrets, cookies: dict[str, bytes]) -> None:
    """A sign-in that the job has had before is not taken again, as the site may have renewed its cookies since."""
    kept = {name: value for name in _SECRET if (value := getattr(settings, name))}
    had = json.loads(secrets.get("settings") or "{}").get("header", [])
    secrets.put("settings", json.dumps(kept).encode() if kept else None)
    fresh = [line.lower() for line in settings.header if line not in had or not fact(store.db, "signed_in")]
    if any(line.startswith("cookie") for line in fresh):  # the site's own values would overrule it
        for (site,) in store.run("SELECT DISTINCT site FROM given").fetchall():
            secrets.put(f"cookies {site}", None)
        secrets.put("cookies.txt", None)
    digest = hashlib.sha256(b"".join(cookies.values())).digest()
    if cookies and (digest != secrets.get("cookies.txt") or not fact(store.db, "signed_in")):
        secrets.put("cookies.txt", digest)
        for site, jar in cookies.items():
            secrets.put(f"cookies {site}", jar)
        count_sign_in(store.db)
    elif any(line.startswith(("cookie", "authorization")) for line in fresh):
        count_sign_in(store.db)
