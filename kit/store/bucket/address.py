"""Which bucket, at which endpoint, with which keys."""

import hashlib
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from kit import settings
from kit.errors import InputError, NotAllowedError
from kit.net.transport import is_loopback

_URL = re.compile(r"(?i:s3)://([A-Za-z0-9][\w.-]{1,254})((?:/(?!\.\.?(?:/|$))[\w.=+ -]+)*)/*", re.ASCII)
_KEYS = {
    "access_key_id": "AWS_ACCESS_KEY_ID",
    "secret_access_key": "AWS_SECRET_ACCESS_KEY",
    "session_token": "AWS_SESSION_TOKEN",
}


@dataclass(frozen=True)
class Address:
    bucket: str
    prefix: str
    endpoint: str
    region: str
    credentials: dict[str, str] = field(repr=False)
    """Empty only where the operator has asked for the machine's own."""

    @classmethod
    def of(cls, url: str) -> "Address":
        """`url`, with the rest from the environment. Nothing is contacted."""
        if not (parts := _URL.fullmatch(url.strip())):
            # The text is not quoted, since a mistyped URL may hold a key.
            raise InputError(
                "The store's URL cannot be read. Write it like s3://bucket/prefix, in ASCII, with no keys. "
                "The host goes in AWS_ENDPOINT_URL, and a store in a folder is chosen with KIT_HOME."
            )
        region = _first("AWS_REGION", "AWS_DEFAULT_REGION") or "us-east-1"
        if not re.fullmatch(r"[A-Za-z0-9_-]+", region):
            raise InputError("AWS_REGION is not a region. Set it like us-east-1, or to auto for R2.")
        return cls(parts[1], parts[2].strip("/"), _endpoint(region), region, _credentials())

    @property
    def digest(self) -> str:
        """A folder name that no other bucket has."""
        return hashlib.sha256(f"{self.endpoint} {self}".encode()).hexdigest()[:12]

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.prefix}".rstrip("/")


def _first(*variables: str) -> str:
    return next(filter(None, map(settings.text, variables)), "")


def _endpoint(region: str) -> str:
    given = _first("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT").rstrip("/")
    if not given:
        return f"https://s3.{region}.amazonaws.com"
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9A-Fa-f:]+\])(:\d{1,5})?(/[\w./-]*)?", given, re.ASCII):
        raise InputError("AWS_ENDPOINT_URL is not a URL. Write it like https://s3.example.com, with no keys.")
    on_this_machine = is_loopback(urlsplit(given).hostname)
    if given.startswith("http:") and not (on_this_machine or settings.is_on("AWS_ALLOW_HTTP")):
        raise NotAllowedError(
            f"{given} would carry the evidence unencrypted. Use https://, or set AWS_ALLOW_HTTP=true."
        )
    return given


def _credentials() -> dict[str, str]:
    found = {name: value for name, variable in _KEYS.items() if (value := settings.text(variable))}
    for name, value in found.items():
        if not (value.isascii() and value.isprintable()):
            raise InputError(f"{_KEYS[name]} holds a character that no key has. Put the bare key in it.")
    if found.keys() >= {"access_key_id", "secret_access_key"}:
        return found
    # With no keys, obstore would ask a cloud's metadata address for some.
    if not found and settings.is_on("KIT_INSTANCE_CREDENTIALS"):
        return {}
    raise NotAllowedError(
        "The bucket needs keys. Set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. "
        "To use this machine's cloud role instead, set neither, and set KIT_INSTANCE_CREDENTIALS=1."
    )
