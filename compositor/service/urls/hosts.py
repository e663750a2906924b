"""Which hosts may be fetched from, and at which addresses."""

from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv6Address, IPv6Network, ip_address

import httpx

from compositor.errors import InvalidInput

_NAT64 = IPv6Network("64:ff9b::/96")


class AllowedHosts:
    """An entry is a name, `*.` before a name, or an address. With a port it allows that port alone."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._entries = set()
        for entry in entries:
            with suppress(ValueError):
                entry = f"[{IPv6Address(entry)}]"
            try:
                url = httpx.URL(f"//{entry.removeprefix('*.')}")
            except httpx.InvalidURL as error:
                raise InvalidInput(f"setting allowed_hosts (COMPOSITOR_ALLOWED_HOSTS): {error}") from None
            self._entries.add(("*." * entry.startswith("*.") + host_of(url), url.port))

    def allows_host(self, host: str, port: int) -> bool:
        labels = host.split(".")
        wildcards = (".".join(["*", *labels[cut:]]) for cut in range(1, len(labels)))
        return any(self._lists(name, port) for name in (host, *wildcards))

    def allows_address(self, address: str, port: int) -> bool:
        """Whoever runs an allowed name could point it into our own network."""
        return is_public(address) or self._lists(str(ip_address(address)), port)

    def _lists(self, host: str, port: int) -> bool:
        return (host, port) in self._entries or (host, None) in self._entries


def host_of(url: httpx.URL) -> str:
    """In one spelling."""
    host = url.raw_host.decode().lower().removesuffix(".")
    return str(IPv6Address(host)) if ":" in host else host


def is_public(address: str) -> bool:
    parsed = ip_address(address)
    if isinstance(parsed, IPv6Address):
        if parsed.is_site_local or parsed.teredo:
            return False
        # These reach the IPv4 address that they hold.
        parsed = (
            ip_address(parsed.packed[-4:])
            if parsed in _NAT64
            else parsed.ipv4_mapped or parsed.sixtofour or parsed
        )
    return parsed.is_global and not (parsed.is_multicast or parsed.is_reserved)
