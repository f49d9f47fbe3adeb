"""The one way to build an HTTP transport: which proxy it uses, and which certificates it trusts."""

import ipaddress
import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from kit import settings
from kit.errors import InputError

T = TypeVar("T")

CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_DIR")


def is_loopback(host: str | None) -> bool:
    """Judged by the name alone, since whoever owns any other name decides where it leads."""
    with suppress(ValueError):
        return ipaddress.ip_address(host or "").is_loopback
    return host == "localhost"


def build_transport(kind: Callable[..., T], proxy_kind: Callable[..., object], url: str, **options: Any) -> T:
    """A transport to the origin of `url`. The two classes are httpx's, httpx2's or built on them."""
    proxy = _proxy_for(url)
    proxy_context = _trusting(_named_certificates()) if proxy.lower().startswith("https:") else None
    # Loading certificates is slow, and plain HTTP needs none. The bare context trusts nobody.
    is_secure = urlsplit(url).scheme == "https" or proxy_context
    context = _trusting(_named_certificates()) if is_secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        through = proxy_kind(proxy, ssl_context=proxy_context) if proxy else None
        return kind(verify=context, proxy=through, **options)
    except Exception:
        # The library's words would quote the proxy's URL, which may hold a password.
        raise InputError(
            "The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY cannot be used. Write it like http://host:3128."
        ) from None


def bucket_options(url: str) -> dict[str, Any]:
    """The same choices as options of obstore, which has its own transport and reads the proxy variables."""
    # It has no switch for going direct, so it gets a proxy from which everything is excluded.
    direct = {"proxy_url": url, "proxy_excludes": "*,0.0.0.0/0,::/0"}
    options: dict[str, Any] = direct if is_loopback(urlsplit(url).hostname) else {}
    if urlsplit(url).scheme == "https" and (named := _named_certificates()):
        _trusting(named)  # Refuses a variable that names no certificates.
        places = [Path(place) for _, place in named]
        files = [file for at in places for file in ([at] if at.is_file() else at.glob("*.[0-9]"))]
        if pem := b"\n".join(file.read_bytes() for file in files if file.is_file()):
            options["root_certificate"] = pem
    return options


def _proxy_for(url: str) -> str:
    from urllib.request import getproxies, proxy_bypass

    parts = urlsplit(url)
    if is_loopback(parts.hostname) or proxy_bypass(parts.netloc.rpartition("@")[2]):
        return ""
    proxy = getproxies().get(parts.scheme) or getproxies().get("all", "")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _named_certificates() -> tuple[tuple[str, str], ...]:
    return tuple((name, place) for name in CERTIFICATE_VARIABLES if (place := settings.text(name)))


@lru_cache(2)
def _trusting(named: tuple[tuple[str, str], ...]) -> ssl.SSLContext:
    """The authorities that the variables name, or with none set, the system's and certifi's."""
    if not named:
        import certifi
        import httpx2

        context = httpx2.create_ssl_context(trust_env=False)
        context.load_verify_locations(certifi.where())
        return context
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
