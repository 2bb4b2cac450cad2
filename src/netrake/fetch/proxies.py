"""Which proxy a request goes through: the one given, or else what the usual variables say."""

from base64 import b64encode
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from ada_url import URL

from netrake.errors import UsageError


class Proxy(NamedTuple):
    url: str  # without credentials, so it is safe to show
    headers: dict[str, str]  # the credentials, if any


class Proxies:
    """Reads the variables once. no_proxy makes exceptions to the variables only, not to a proxy that is given."""

    def __init__(self, given: str | None) -> None:
        from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

        self._bypass = proxy_bypass_environment
        self._variables = {"all": given} if given else getproxies_environment()
        self._by_scheme: dict[str, Proxy] = {}
        for scheme in ("http", "https"):
            key = scheme if scheme in self._variables else "all"
            if key in self._variables:
                source = "--proxy" if given else f"the {key}_proxy variable"
                self._by_scheme[scheme] = _parse(self._variables[key], source)

    def choose(self, scheme: str, host: str) -> Proxy | None:
        """`host` includes any port."""
        proxy = self._by_scheme.get(scheme)
        if proxy is None:
            return None
        spellings = {host, host[1:].partition("]")[0]} if host.startswith("[") else {host}  # no_proxy lists ::1 bare
        return None if any(self._bypass(spelling, self._variables) for spelling in spellings) else proxy


def check_proxy(address: str | None) -> None:
    """Raises UsageError if the proxy given, or without one a proxy in the variables, cannot be used."""
    Proxies(address)


def _parse(address: str, source: str) -> Proxy:
    # No message repeats the address: in a malformed one, there is no telling which part is the password.
    address = address.strip()
    if address.lower().startswith("socks") and "://" in address:
        raise UsageError(f"{source} names a SOCKS proxy, which is not supported: give an http:// or https:// proxy")
    try:
        url = URL(address if "://" in address else f"http://{address}")
    except ValueError:
        url = None
    if url is None or url.protocol not in ("http:", "https:") or url.pathname != "/" or url.search or url.hash:
        raise UsageError(
            f"{source} is not a proxy address: write http://HOST:PORT or http://NAME:PASSWORD@HOST:PORT, "
            "with any / ? # in the password percent-encoded"
        )
    if not (url.username or url.password):
        return Proxy(url.origin, {})
    secret = b64encode(unquote_to_bytes(f"{url.username}:{url.password}")).decode()
    return Proxy(url.origin, {"Proxy-Authorization": f"Basic {secret}"})
