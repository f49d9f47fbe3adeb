"""Several companies' chosen files: what a screen, or a question for many companies, works on."""

from collections.abc import Sequence
from typing import NamedTuple

from kit.store.file import File
from kit.store.inventory import Inventory
from kit.wire.evidence import Skipped


class CompanyFiles(NamedTuple):
    """`CompanyFiles(inventory, *choice)`. A file's form and year are taken as `files` has them."""

    inventory: Inventory
    files: Sequence[File]
    unjudged: Sequence[Skipped] = ()


def skipped_in(ticker: str, path: str, reason: str) -> Skipped:
    return Skipped(path=f"{ticker}/{path}", reason=reason)


def skipped_ticker(ticker: str, reason: object) -> Skipped:
    return Skipped(path=ticker, reason=str(reason).removeprefix(f"{ticker}: "))
