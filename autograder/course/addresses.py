"""Where a secret may be sent: over HTTPS, or to this machine."""

import ipaddress
from urllib.parse import urlsplit


def is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def keeps_secrets(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme == "https" or is_this_machine(parts.hostname or "")
