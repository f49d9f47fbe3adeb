"""What every kind of source provides."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import IO, Any, ClassVar

from pydantic import BaseModel, ConfigDict

from kit.errors import KitError
from kit.sources.as_filed import ARCHIVE, behind_viewer
from kit.store.file import File
from kit.store.store import Store


class NothingThere(KitError):
    """The source works, and has nothing for this ticker."""


@dataclass(frozen=True)
class OfferedFile:
    """A file that a source offers."""

    path: str
    source_url: str
    open: Callable[[], Awaitable[IO[bytes]]] = field(repr=False)
    details: Mapping[str, str | None] = field(default_factory=dict)
    """Its form and dates, where the source knows them."""
    stamp: str = ""
    """Changes when the file does. Empty for a file that is fetched only once."""
    lacks_suffix: bool = False
    """Its URL does not say what it is, so the path gets the suffix of what arrives."""
    fallbacks: tuple["OfferedFile", ...] = ()
    """What to take instead, in this order, if the server has no such file."""
    may_be_absent: bool = False
    """If the server has no such file, that is shown and does not fail the run."""


@dataclass
class Visit:
    """One run's visit to one source."""

    name: str
    ticker: str
    store: Store
    held: Mapping[str, File]
    force: bool
    identity: str | None
    """The manifest's name for its user, for any request to SEC."""
    cleanup: AsyncExitStack
    failures: dict[str, str] = field(default_factory=dict)
    """Why each path could not be listed or fetched."""
    unchecked: dict[str, str] = field(default_factory=dict)
    """Why the source could not say whether it has these. They are shown, and do not fail the run."""
    gaps: list[str] = field(default_factory=list)
    """What the source is known to lack, each with its remedy. They make coverage incomplete."""


class ManifestEntry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=True)


class Source(ManifestEntry, ABC):
    """A source's fields are its options in the manifest."""

    uses_network: ClassVar[bool] = True

    @abstractmethod
    async def items(self, visit: Visit) -> list[OfferedFile]:
        """Raises NothingThere, or another KitError if the source cannot be listed."""


def provenance(source_url: str | None) -> str | None:
    """What makes two files the same document. A filing is the same from SEC's site and from a mirror."""
    _, archive, filing = behind_viewer(source_url or "").partition(ARCHIVE)
    return archive + filing if archive else source_url


def by_ticker(table: Any) -> Any:
    """A manifest's table with its keys as tickers. TOML reads an unquoted BRK.B as a table in a table."""
    if not isinstance(table, dict):
        return table
    flat: dict[str, Any] = {}
    for key, value in table.items():
        ticker = key.strip().upper()
        nested = isinstance(value, dict) and "url" not in value
        entries = {f"{ticker}.{k}": v for k, v in by_ticker(value).items()} if nested else {ticker: value}
        if twice := flat.keys() & entries.keys():
            raise ValueError(f"{twice.pop()} is listed twice")
        flat.update(entries)
    return flat


def listed(value: Any) -> Any:
    """One value, where a list of them is expected."""
    return value if isinstance(value, list) else [value]
