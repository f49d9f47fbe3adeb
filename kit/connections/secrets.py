"""References to secrets, and keeping the values that connections send out of the replies."""

import re
from dataclasses import dataclass

from kit import settings
from kit.errors import AuthenticationError, InputError
from kit.net.secrets import HIDDEN, guard_logs, keep_secret, keep_variable_secret, spellings_of

# Hiding anything shorter would garble ordinary text and protect nothing.
SHORTEST_SECRET = 4
_LONGEST_LOWER_CASE_NAME = 24

# Only these are looked for in replies. A weak password in some other variable must not alter evidence.
_spellings: set[str] = set()

# At DEBUG, httpcore logs each reply's headers, which may echo a secret or redirect to a signed URL.
guard_logs()


@dataclass(frozen=True)
class Secret:
    """The name of an environment variable, which is read only when a request has passed its checks."""

    name: str
    prefix: str = ""

    def resolve(self) -> str:
        """The header's value. From now on `redact` hides it."""
        _remember(self._value())
        if not re.fullmatch("[ -~]+", self._value()):
            raise AuthenticationError(
                f"The secret {self.name} is not set, or holds more than one line of plain ASCII. "
                f"Export {self.name} before starting Jupyter or the command."
            )
        return self.prefix + self._value()

    def _value(self) -> str:
        # Never kept in a variable, where a traceback that lists locals would show it.
        return settings.text(self.name)


def use_secret(name: str) -> Secret:
    """Refer to the secret in the environment variable `name`."""
    is_name = isinstance(name, str) and re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)
    if not is_name or (
        len(name) > _LONGEST_LOWER_CASE_NAME and name != name.upper() and not settings.text(name)
    ):
        raise InputError(
            "use_secret takes the name of an environment variable, such as GITHUB_TOKEN, not its value."
        )
    keep_variable_secret(name)
    return Secret(name)


def bearer(secret: Secret) -> Secret:
    """An Authorization header that carries `secret` as a bearer token."""
    if not isinstance(secret, Secret):
        raise InputError('bearer takes a reference, not a token. Write bearer(use_secret("NAME")).')
    return Secret(secret.name, "Bearer ")


def _remember(value: str) -> None:
    if len(value) >= SHORTEST_SECRET and value not in _spellings:
        keep_secret(value, shortest=SHORTEST_SECRET)
        _spellings.update(spellings_of(value))


def spellings() -> list[str]:
    """Longest first, so that a secret that contains another is hidden whole."""
    return sorted(_spellings.copy(), key=len, reverse=True)


def redact_bytes(data: bytes) -> bytes:
    """`data` without any resolved secret. Signed URLs stay, since a program may need to follow them."""
    for spelling in spellings():
        data = data.replace(spelling.encode(errors="replace"), HIDDEN.encode())
    return data
