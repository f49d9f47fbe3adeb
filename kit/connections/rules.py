"""What a connection may ask for: origins, paths and headers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import unquote

import httpx

from kit.connections.secrets import Secret
from kit.errors import InputError, NotAllowedError
from kit.net.secrets import may_name_secret
from kit.net.transport import is_loopback

_CREDENTIAL_VALUE = re.compile(r"^\s*(?:bearer|basic|token)\s+\S|://[^/\s]*@", re.I)
# These would send the request somewhere, or as something, other than what was checked.
_ROUTING_HEADER = re.compile(
    r"host|content-length|transfer-encoding|(x-)?forwarded(-host)?|x-(http-)?method(-override)?"
    r"|x-(original|rewrite)-ur[il]",
    re.I,
)


def origin_of(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def clean_origin(origin: str) -> str:
    """The origin in its one spelling. The errors do not repeat it, since it may hold a password."""
    try:
        url = httpx.URL(origin)
    except (httpx.InvalidURL, TypeError, ValueError):
        url = httpx.URL()
    named = re.fullmatch(rb"[\w.:-]+", url.raw_host) and (url.port or 0) < 65536
    if url.scheme not in ("http", "https") or not named or url.userinfo or url.raw_path != b"/":
        raise InputError(
            "An origin is a scheme and a host, such as https://api.example.com, with no user, path or query."
        )
    if url.scheme == "http" and not is_loopback(url.host):
        raise NotAllowedError(f"Plain HTTP is allowed only to this machine. Use https://{url.host}.")
    return origin_of(url.copy_with(scheme=url.scheme))


@dataclass(frozen=True)
class Destination:
    """An origin, and the part of it that may be asked for."""

    origin: str
    path_prefix: str = "/"

    def __post_init__(self) -> None:
        prefix = self.path_prefix
        is_path = isinstance(prefix, str) and re.fullmatch(r"/[^?#\\]*", prefix)
        if not is_path or _without_dot_segments(prefix) != prefix:
            raise InputError("A path_prefix is a plain path such as /repos/, with no query or '..'.")
        object.__setattr__(self, "origin", clean_origin(self.origin))

    def url(self, reference: str) -> httpx.URL | None:
        """The normalised URL for a path and query, or None if it could lead outside this destination."""
        if not re.fullmatch(r"/(?!/)[^\x00-\x1f\x7f\ud800-\udfff]{0,16000}", reference):
            return None
        path, mark, query = reference.partition("#")[0].partition("?")
        path = _without_dot_segments(path)
        if "\\" in path or not self._holds(path):
            return None
        return httpx.URL(self.origin + path + mark + query)

    def _holds(self, path: str) -> bool:
        if self.path_prefix == "/":
            return True
        # Servers differ in how often they decode, and some drop what follows a semicolon.
        decoded = [unquote(segment, errors="replace") for segment in path.split("/")]
        if any(re.search(r"[/\\\x00-\x1f\ufffd]|%(2[ef5]|5c)|^\.\.[;\s]", s, re.I) for s in decoded):
            return False
        prefix, asked = unquote(self.path_prefix), "/".join(decoded)
        return asked == prefix or asked.startswith(prefix.removesuffix("/") + "/")


def _without_dot_segments(path: str) -> str:
    kept: list[str] = []
    for segment in path.split("/")[1:]:
        plain = unquote(segment)
        if plain == "..":
            del kept[-1:]
        elif plain != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if plain in (".", "..") else kept).lstrip("/")


def check_header(name: str, value: str | Secret) -> None:
    if not isinstance(name, str) or not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
        raise InputError("A header's name is one word, such as Accept or X-Api-Key.")
    if _ROUTING_HEADER.fullmatch(name):
        raise NotAllowedError(f"The {name} header would change where or how a request goes. Leave it out.")
    if isinstance(value, Secret):
        return
    if not isinstance(value, str) or not re.fullmatch(r"[ -~]*", value):
        raise InputError(f"The {name} header must be one line of ASCII text, or a use_secret(...).")
    if may_name_secret(name) or _CREDENTIAL_VALUE.search(value) or "Secret(name=" in value:
        raise NotAllowedError(
            f"The {name} header would hold a literal credential. Put the value in an environment variable, "
            'and declare the header as use_secret("NAME") or bearer(use_secret("NAME")).'
        )


def check_request_headers(extra: Mapping[str, str], declared: Mapping[str, str | Secret]) -> None:
    fixed = {name.lower() for name in declared}
    for name, value in extra.items():
        check_header(name, value)
        if isinstance(value, Secret) or name.lower() in fixed:
            raise NotAllowedError(f"Only define_connection can set the {name} header. Declare it there.")
