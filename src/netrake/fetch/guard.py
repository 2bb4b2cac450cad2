"""Which class of network an address or a name belongs to. A page must not lead the crawler into one nobody opened."""

import socket
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from netrake.fetch.exchange import Network

# The last 32 bits are an IPv4 address: mapped, translated, the old "compatible" form, and NAT64.
_CARRY_IPV4 = [IPv6Network(prefix) for prefix in ("::ffff:0:0/96", "::ffff:0:0:0/96", "::/96", "64:ff9b::/96")]
_PRIVATE_ENDINGS = (".local", ".internal", ".lan", ".home.arpa")


@lru_cache(maxsize=4096)
def network_of(ip: str) -> int:
    """The `Network` class of an IP address, or 0 if it is public. Raises ValueError for anything else."""
    address = ip_address(ip)
    if isinstance(address, IPv6Address) and not address.is_loopback:
        carries = any(address in prefix for prefix in _CARRY_IPV4)
        address = IPv4Address(address.packed[-4:]) if carries else address.sixtofour or address
    if address.is_loopback or address.is_unspecified:  # connecting to 0.0.0.0 reaches this machine
        return Network.LOOPBACK.value
    if address.is_link_local:
        return Network.LINK_LOCAL.value
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    if not address.is_global or address.is_multicast or address.is_reserved or site_local:
        return Network.PRIVATE.value
    return 0


@lru_cache(maxsize=4096)
def network_of_name(name: str) -> int:
    """The class that a host's name shows without a look-up."""
    name = name.strip("[]").rstrip(".").lower()
    with suppress(ValueError):
        return network_of(name)
    with suppress(OSError, ValueError):
        return network_of(socket.inet_ntoa(socket.inet_aton(name)))  # spellings such as 127.1 and 0x7f000001
    if name == "localhost" or name.endswith(".localhost"):
        return Network.LOOPBACK.value
    return Network.PRIVATE.value if "." not in name or f".{name}".endswith(_PRIVATE_ENDINGS) else 0
