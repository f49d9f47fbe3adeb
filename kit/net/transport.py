"""What every HTTP client of the kit reads in the same way: loopback, Retry-After and certificates."""

import email.utils
import ipaddress
import os
import ssl
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from kit.errors import InputError

CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_DIR")


def is_loopback(host: str | None) -> bool:
    """Judged by the name alone, since whoever owns any other name decides where it leads."""
    with suppress(ValueError):
        return ipaddress.ip_address(host or "").is_loopback
    return host == "localhost"


def retry_after(header: str) -> float | None:
    """The seconds that a Retry-After header asks for, given as a number or as a date."""
    with suppress(ValueError):
        return seconds if (seconds := float(header)) >= 0 else None
    with suppress(ValueError, OverflowError):
        return max(email.utils.parsedate_to_datetime(header).timestamp() - time.time(), 0)
    return None


def certificates(scheme: str) -> ssl.SSLContext | bool:
    """An HTTP client's `verify`: what the variables name, or with none set, True for the library's own."""
    if scheme != "https":
        # Loading certificates is slow, and plain HTTP needs none. This context trusts nobody.
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    named = tuple((name, os.environ[name]) for name in CERTIFICATE_VARIABLES if os.getenv(name))
    return _trusting(named) if named else True


@lru_cache(2)
def _trusting(named: tuple[tuple[str, str], ...]) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for variable, place in named:
        is_folder = variable == "SSL_CERT_DIR" or Path(place).is_dir()
        try:
            context.load_verify_locations(**{"capath" if is_folder else "cafile": place})
        except OSError as error:
            raise InputError(
                f"{variable} names no certificates ({error.strerror}). Correct it or unset it."
            ) from None
    return context
