"""The options that every verb takes, and the client that they choose."""

import sys
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from kit.client.shared import shared
from kit.client.transport.options import Options
from kit.commands._words import split_words
from kit.progress import in_kernel
from kit.terminal import printable

if TYPE_CHECKING:
    from kit.client.client import Client
    from kit.client.evidence.snapshot import Snapshot

InSnapshot = Annotated[str | None, Parameter(alias="--prefix")]
"""The type of `path`: a file or a folder of a snapshot."""
FreeText = Annotated[str, Parameter(allow_leading_hyphen=True)]


def tell(text: str) -> None:
    """Say something beside a verb's result: out of a pipe's way, and in a notebook not as an error."""
    print(printable(text), file=sys.stdout if in_kernel() else sys.stderr, flush=True)


def as_target(server: str) -> str | tuple[str, ...]:
    """On a command line, a server that is neither a name nor a URL is a command to start."""
    if server in ("demo", "local") or "://" in server.partition(" ")[0]:
        return server
    return tuple(word.text for word in split_words(server))


@Parameter(name="*", group="Common options")
@dataclass(frozen=True, kw_only=True)
class VerbSession:
    server: str | None = None
    """demo, local, a URL, or a quoted command. By default KIT_URL, else local."""
    token_env: str | None = None
    """The environment variable that holds this server's token."""
    lock: str | None = None
    """A lock file in place of the project's kit.lock."""
    no_lock: bool = False
    """Use no lock file."""
    offline: bool = False
    """Use only what was downloaded from the server."""
    allow_paid: bool = False
    """Allow the calls that can cost money."""
    json: bool = False
    """Print the result as JSON."""
    all: bool = False
    """Show a long result to its end, which a notebook otherwise cuts."""

    def options(self, *, inherit: bool = True) -> Options:
        """What was typed, over the notebook's connection. Naming a server inherits nothing, tokens least."""
        if self.server is not None:
            base = Options(as_target(self.server))
        else:
            base = shared.default if inherit else Options()
        return replace(
            base,
            token_env=self.token_env or base.token_env,
            lock=False if self.no_lock else self.lock or base.lock,
            offline=self.offline or base.offline,
            allow_paid=self.allow_paid or base.allow_paid,
        )

    async def client(self) -> "Client":
        return await shared.get(self.options())

    async def snapshot(self, ticker: str, version: str | None = None) -> "Snapshot":
        return await (await self.client()).evidence.snapshot(ticker, version)

    async def snapshots(self, tickers: list[str] | None) -> list["Snapshot"]:
        """One for each TICKER or TICKER@VERSION."""
        pins = [ticker.partition("@") for ticker in tickers or ()]
        return [await self.snapshot(ticker, version or None) for ticker, _, version in pins]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class FileFilters:
    path: InSnapshot = None
    """Only this file or folder."""
    form: str | None = None
    """Only this form, such as 10-K, or release or transcript."""
    year: int | None = None
    """Only filings for this fiscal year."""
    quarter: int | None = None
    """Only filings for this fiscal quarter, from 1 to 4."""

    @property
    def filters(self) -> dict[str, Any]:
        return {"path": self.path, "form": self.form, "year": self.year, "quarter": self.quarter}


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class FileChoice(FileFilters):
    version: str | None = None
    """An older version."""


DEFAULTS = VerbSession()
UNFILTERED = FileFilters()
ALL_FILES = FileChoice()
