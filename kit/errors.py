"""Every failure that the kit raises is a KitError. Those that can cross the wire are all here.

KitError
├── InputError              a bad argument, or a file that cannot be taken as it is
├── UnreadableError         a file with no readable text
├── ConflictError           a write that would overwrite someone's work
├── NotFoundError           no such ticker, version, path, tool, ...
│   └── QuoteNotFoundError  a quote that is not in the evidence
├── StoreError              the store cannot be read or written
│   ├── IntegrityError      bytes that do not match their hash
│   ├── DamagedCatalogError a damaged history or list of files
│   └── BucketError         the bucket gave no answer
├── ManifestError           a sources.toml that cannot be used
├── IncompleteError         a job that partly failed
├── WaitTimeoutError        a wait for tasks that ran out of time
├── NotAllowedError         a guard refused: a paid call, a token, a path
└── ServerError             the server failed, or its reply makes no sense
    ├── AuthenticationError
    ├── RateLimitError
    ├── ServerTimeoutError
    └── UnreachableError
"""

from collections.abc import Iterable
from typing import Any

from kit.terminal import printable


class KitError(Exception):
    """A failure the user can act on. Its message gives the cause, then the remedy."""

    def __str__(self) -> str:
        # A message may quote evidence or a server.
        return printable(super().__str__())

    def _render_traceback_(self) -> list[str]:
        return [f"{type(self).__name__}: {self}"]


class InputError(KitError):
    """An argument or an input file is not acceptable."""


class UnreadableError(KitError):
    """A file has no text that the kit can read."""


class ConflictError(KitError):
    """A write would overwrite something that the writer has not seen."""


class NotFoundError(KitError):
    """The thing asked for does not exist. It is never the same as an empty result."""


class QuoteNotFoundError(NotFoundError):
    """The quote is not in the evidence. `closest` is the Citation of the passage most like it, or None."""

    def __init__(self, message: str, closest: Any = None) -> None:
        super().__init__(message)
        self.closest = closest


class StoreError(KitError):
    """The store or the database cannot be read or written."""


class IntegrityError(StoreError):
    """Bytes do not match the hash that names them."""


class DamagedCatalogError(StoreError):
    """A history, or a version's list of files, is damaged."""


class BucketError(StoreError):
    """The bucket gave no answer, so nothing is known about what was asked of it."""


class ManifestError(KitError):
    """sources.toml cannot be used as it is."""


class IncompleteError(KitError):
    """Part of a job failed. What succeeded was kept, and `report` lists both."""

    def __init__(self, message: str, report: object = None) -> None:
        super().__init__(message)
        self.report = report


class WaitTimeoutError(KitError, TimeoutError):
    """The task was not finished in time. It is still on the board."""


class NotAllowedError(KitError):
    """A safety rule refused the action."""


class ServerError(KitError):
    """The server failed or sent a reply that makes no sense."""


class AuthenticationError(ServerError):
    """The token is missing or wrong."""


class RateLimitError(ServerError):
    """The server asked for fewer requests."""


class ServerTimeoutError(ServerError):
    """No reply came in time. The call may still have run."""


class UnreachableError(ServerError):
    """The connection could not be opened, or it broke."""


# A server names an error by its closest class in this table, and the client raises that class.
BY_NAME: dict[str, type[KitError]] = {
    kind.__name__: kind
    for kind in (
        *(KitError, InputError, UnreadableError, ConflictError, NotFoundError, QuoteNotFoundError),
        *(StoreError, IntegrityError, BucketError, ManifestError, IncompleteError, WaitTimeoutError),
        *(NotAllowedError, ServerError, AuthenticationError, RateLimitError, ServerTimeoutError),
        *(UnreachableError, DamagedCatalogError),
    )
}


def nearest(wanted: str, existing: Iterable[str], limit: int = 5) -> str:
    """A sentence that names the closest of `existing`, to end a NotFoundError's message."""
    from rapidfuzz import process, utils

    names = list(existing)
    if not names:
        return "There are none."
    label = "Available" if len(names) <= limit else "Nearest"
    ranked = process.extract(wanted, names, processor=utils.default_process, limit=limit)
    return f"{label}: {', '.join(name for name, _, _ in ranked)}."


def wire_name(error: KitError) -> str:
    return next(kind.__name__ for kind in type(error).__mro__ if kind in BY_NAME.values())
