"""Where a webhook may be sent: never into the server's own networks, unless the admin says so."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from httpx2 import URL

from marutsuke.errors import InputError
from marutsuke.settings import Settings

_NAT64 = ip_network("64:ff9b::/96")


class UnknownHostError(InputError):
    """It may be found later, so a webhook with it can be stored."""


def allowed_addresses(settings: Settings, url: URL) -> list[str]:
    """Connect to these, and not to the name: a second lookup could give another answer."""
    try:
        found = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    except OSError:
        raise UnknownHostError("The host “{host}” cannot be found.", host=url.host) from None
    addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
    for address in map(_destination, addresses):
        if any(address in network for network in settings.webhook_networks):
            continue
        if not address.is_global or address.is_multicast:
            raise InputError(
                "“{host}” is a private address. An administrator can allow its network in "
                "MARUTSUKE_WEBHOOK_NETWORKS.",
                host=url.host,
            )
        if url.scheme != "https":
            raise InputError("A webhook carries marks, so its address must begin with https://.")
    return addresses


def _destination(text: str) -> IPv4Address | IPv6Address:
    """An IPv6 address can be a wrapper around a private IPv4 one."""
    address = ip_address(text)
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
