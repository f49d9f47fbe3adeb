"""Who may talk to the server: its token, and the Host and Origin that it answers to."""

import hmac
import os
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response

from kit.errors import InputError, NotAllowedError
from kit.net.secrets import keep_secret
from kit.net.transport import is_loopback
from kit.store.storage import disk_errors

TOKEN_FILE = "server-token"
FULL, READ = "full", "read"


def checked_token(token: str, source: str) -> str:
    token = token.strip()
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise InputError(
            f"{source} holds a space or a character that no token has. Put the bare token in it, "
            "without the word Bearer."
        )
    keep_secret(token)
    return token


def kept_token(path: Path) -> str:
    """The token in `path`, made on first use. Only the file's owner can read it."""
    from filelock import FileLock

    with disk_errors(f"keep the server's token in {path}"):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            path.touch(mode=0o600)
            if os.name == "posix" and path.stat().st_mode & 0o077:
                path.chmod(0o600)
            if not path.read_bytes().strip():
                path.write_text(secrets.token_urlsafe(32), encoding="ascii")
            return checked_token(path.read_text(encoding="latin-1"), str(path))


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": message}, status, headers)


def _hostname(url: str) -> str | None:
    with suppress(ValueError):
        return urlsplit(url).hostname
    return None


@dataclass(frozen=True)
class Access:
    token: str | None = field(repr=False)
    host: str = "127.0.0.1"
    public_url: str | None = None
    """Where clients reach the server, if a reverse proxy stands in front of it."""
    read_token: str | None = field(default=None, repr=False)
    """A second token, for the tools that change nothing."""

    def __post_init__(self) -> None:
        if self.read_token and self.token in (None, self.read_token):
            raise InputError(
                "KIT_READ_TOKEN would limit nobody, since it is the full token or there is none. "
                "Give it another value, and leave out --no-auth."
            )
        if self.public_url and not (
            self.public_url.startswith(("http://", "https://")) and _hostname(self.public_url)
        ):
            raise InputError("--public-url is not a URL. Write it like https://kit.example.com.")
        for host in (self.host, _hostname(self.public_url) if self.public_url else self.host):
            if not self.token and not is_loopback(host):
                raise NotAllowedError(
                    f"--no-auth would open the store to everyone who can reach {host}. "
                    "Leave it out, or serve on 127.0.0.1 alone."
                )

    def check_address(self, headers: Headers) -> Response | None:
        """Stop a web page from reaching the server through its visitor's browser."""
        host = headers.get("host", "")
        # Off loopback the server cannot know all its names, and always has a token.
        if is_loopback(self.host) and not self._is_ours(f"//{host}"):
            return refusal(421, "This server does not answer to that Host. Start it with --public-url.")
        if "origin" in headers and not self._is_ours(headers["origin"]):
            return refusal(403, "This server takes no requests from that Origin.")
        return None

    def _is_ours(self, url: str) -> bool:
        name = _hostname(url)
        return is_loopback(name) or (name is not None and name == _hostname(self.public_url or ""))

    def role(self, headers: Headers) -> str | None:
        """FULL or READ, or None for a token that is missing or wrong."""
        if not self.token:
            return FULL
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            for role, token in ((FULL, self.token), (READ, self.read_token)):
                if token and hmac.compare_digest(given.strip().encode(), token.encode()):
                    return role
        return None
