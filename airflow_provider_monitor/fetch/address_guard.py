"""Refuses private network addresses, so that a crawled page cannot make us request them (SSRF)."""

import asyncio
import socket
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from airflow_provider_monitor.model.errors import RefusedError

_WRAPS_IPV4 = (IPv6Network("64:ff9b::/96"), IPv6Network("::ffff:0:0/96"), IPv6Network("::/96"))


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if ip.is_site_local:
            return False
        ip = IPv4Address(ip.packed[-4:]) if any(ip in net for net in _WRAPS_IPV4) else ip.sixtofour or ip
    return ip.is_global and not ip.is_multicast


class AddressGuard:
    """Allows public addresses, and the hosts that the section's config names."""

    def __init__(self, named_hosts: frozenset[str]) -> None:
        self._named_hosts = named_hosts

    async def addresses(self, host: str, port: int) -> list[str]:
        """The host's checked addresses. Connect to these, since the name may resolve differently later."""
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        addresses = list(dict.fromkeys(str(address[0]) for *_, address in found))
        for address in addresses:
            self.check(host, address)
        return addresses

    def check(self, host: str, address: str) -> None:
        if host not in self._named_hosts and not is_public(address):
            raise RefusedError(f"{host} is a private address, and the section's config does not name it")
