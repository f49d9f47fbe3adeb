"""References to secrets, and keeping their values out of everything that is shown."""

import base64
import html
import json
import logging
import os
import re
from dataclasses import dataclass
from urllib.parse import quote, quote_plus

from kit.errors import AuthenticationError, InputError
from kit.net import secrets as redaction

# Hiding anything shorter would garble ordinary text and protect nothing.
SHORTEST_SECRET = 4

_spellings: set[str] = set()
_declared: set[str] = set()


@dataclass(frozen=True)
class Secret:
    """The name of an environment variable, which is read only when a request has passed its checks."""

    name: str
    prefix: str = ""

    def resolve(self) -> str:
        """The header's value. From now on `redact` hides it."""
        remember(self._value())
        if not re.fullmatch("[ -~]+", self._value()):
            raise AuthenticationError(
                f"The secret {self.name} is not set, or holds more than one line of plain ASCII. "
                f"Export {self.name} before starting Jupyter or the command."
            )
        return self.prefix + self._value()

    def _value(self) -> str:
        # Never kept in a variable, where a traceback that lists locals would show it.
        return os.environ.get(self.name, "").strip()


def use_secret(name: str) -> Secret:
    """Refer to the secret in the environment variable `name`."""
    looks_like_a_value = isinstance(name, str) and len(name) > 24 and name not in (name.upper(), *os.environ)
    if looks_like_a_value or not isinstance(name, str) or not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise InputError(
            "use_secret takes the name of an environment variable, such as GITHUB_TOKEN, not its value."
        )
    _declared.add(name)
    return Secret(name)


def bearer(secret: Secret) -> Secret:
    """An Authorization header that carries `secret` as a bearer token."""
    if not isinstance(secret, Secret):
        raise InputError('bearer takes a reference, not a token. Write bearer(use_secret("NAME")).')
    return Secret(secret.name, "Bearer ")


def remember(value: str) -> None:
    """Make `redact` hide `value`, in each spelling that a server is likely to echo."""
    if len(value) < SHORTEST_SECRET or value in _spellings:
        return
    data, in_json = value.encode(errors="replace"), json.dumps(value)[1:-1]
    spellings = {value, in_json, in_json.replace("/", "\\/"), repr(value)[1:-1], html.escape(value)}
    spellings |= {quote(data), quote(data, safe=""), quote_plus(data), data.hex()}
    for shift in range(3):
        # Inside longer base64, the characters at each end depend on the neighbouring bytes.
        whole_groups = data[shift : shift + (len(data) - shift) // 3 * 3]
        if len(whole_groups) >= 6:
            spellings |= {base64.b64encode(whole_groups).decode()}
            spellings |= {base64.urlsafe_b64encode(whole_groups).decode()}
    _spellings.update(spellings)
    for spelling in spellings:
        redaction.keep_secret(spelling)


def remember_declared() -> None:
    """Hide every secret that `use_secret` has named, even one that no request has needed yet."""
    for name in _declared.copy():
        remember(os.environ.get(name, "").strip())


def spellings() -> list[str]:
    """Longest first, so that a secret that contains another is hidden whole."""
    return sorted(_spellings.copy(), key=len, reverse=True)


def redact(text: str) -> str:
    """`text` without any secret that this process has resolved, any server's token or any URL's signature."""
    for spelling in spellings():
        text = text.replace(spelling, redaction.HIDDEN)
    return redaction.redact(text)


def redact_bytes(data: bytes) -> bytes:
    """`data` without any resolved secret. Signed URLs stay, since a program may need to follow them."""
    for spelling in spellings():
        data = data.replace(spelling.encode(errors="replace"), redaction.HIDDEN.encode())
    return data


def _redact_log(record: logging.LogRecord) -> bool:
    record.msg, record.args = re.sub(r"\?[^\s'\"]+", "?<hidden>", redact(record.getMessage())), ()
    return True


# At DEBUG, httpcore logs each reply's headers, which may echo a secret or redirect to a signed URL.
logging.getLogger("httpcore.http11").addFilter(_redact_log)
