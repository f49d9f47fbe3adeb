"""Several companies' chosen files: what a screen, or a question for many companies, works on."""

from collections.abc import Sequence
from typing import NamedTuple

from kit.analysis.filings.choosing import FileFilter
from kit.analysis.filings.listing import EVERYTHING
from kit.analysis.filings.supplier import FileSupplier
from kit.errors import ConflictError, DamagedCatalogError, KitError, NotAllowedError, NotFoundError
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.wire.evidence import Skipped

# A failure of one ticker. Any other, such as a server that is down, would be every ticker's.
OF_ONE_TICKER = (NotFoundError, ConflictError, DamagedCatalogError, NotAllowedError)
FAILURES_SHOWN = 5


class CompanyFiles(NamedTuple):
    """`CompanyFiles(inventory, *choice)`. A file's form and year are taken as `files` has them."""

    inventory: Inventory
    files: Sequence[File]
    unjudged: Sequence[Skipped] = ()


async def stored_files(
    supplier: FileSupplier, inventory: Inventory, path: str | None, wanted: FileFilter
) -> CompanyFiles:
    """Those that pass, brought into the store."""
    files, unjudged = await supplier.chosen(inventory, path, wanted)
    await supplier.fetch(inventory, files)
    if not all(file.kind and file.fiscal_year for file in files):
        # Every file needs its year, and only now are they all at hand to be read for it.
        described = {file.path: file for file in (await supplier.chosen(inventory, path, EVERYTHING)).files}
        files = [described[file.path] for file in files]
    return CompanyFiles(inventory, files, unjudged)


def as_one_error(failures: Sequence[KitError]) -> KitError:
    """For when every ticker has failed."""
    if not failures[1:]:
        return failures[0]
    more = f"\nAnd so for {len(failures) - FAILURES_SHOWN:,} more." if failures[FAILURES_SHOWN:] else ""
    return type(failures[0])("\n".join(map(str, failures[:FAILURES_SHOWN])) + more)


def skipped_in(ticker: str, path: str, reason: str) -> Skipped:
    return Skipped(path=f"{ticker}/{path}", reason=reason)


def skipped_ticker(ticker: str, reason: object) -> Skipped:
    return Skipped(path=ticker, reason=str(reason).removeprefix(f"{ticker}: "))
