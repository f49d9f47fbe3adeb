"""A company's files that came after a cited one. Each is fetched only when a check asks for it."""

import asyncio
from collections.abc import Sequence
from datetime import date
from functools import cmp_to_key

from kit.analysis.figures.places import FileFigures
from kit.analysis.filings import implied_end, is_amendment, is_dated, whole_reports
from kit.analysis.filings.calendar import FiscalCalendar, kind_of_file, placed
from kit.analysis.filings.spans import SAME_DAY
from kit.analysis.financials.reports import may_hold_statements
from kit.analysis.financials.splits import Split
from kit.analysis.memos.sources import Sources
from kit.analysis.quoting.pinned import PinnedText
from kit.analysis.whereabouts import Whereabouts
from kit.documents.dates import date_in_path, day_of
from kit.documents.forms import ANNOUNCEMENTS, REPORTS, kinds_in_path
from kit.errors import KitError
from kit.store.file import File
from kit.store.inventory import Inventory

MOST_UNDESCRIBED = 12


class NotOpened(Exception):
    """Checks run in a thread, which must not wait for a download. They stop, and are run again."""

    def __init__(self, company: "NewestVersion", file: File) -> None:
        self.company, self.file = company, file


class NewestVersion:
    """The newest version of one ticker. `remarks` says what could not be compared."""

    def __init__(self, sources: Sources, inventory: Inventory, files: Sequence[File]) -> None:
        self.sources, self.inventory, self._files = sources, inventory, list(files)
        self.remarks: set[str] = set()
        self.opened: dict[str, FileFigures | None] = {}
        self.splits: dict[tuple[str, str], tuple[Split, ...]] = {}
        self._calendar = FiscalCalendar(files)

    async def after(self, cited: PinnedText) -> "LaterFiles":
        await self._describe_likely(cited)
        known = (f for f in self._files if f.sha256 == cited.file.sha256 and is_dated(f))
        own = next(known, cited.file)
        later = [
            file
            for file in self._files
            if file.sha256 != own.sha256 and self._is_later(file, own)
            if kind_of_file(file) in (*REPORTS, *ANNOUNCEMENTS) or file.path == own.path
        ]
        return LaterFiles(self, own, sorted(later, key=cmp_to_key(self._order), reverse=True))

    async def open(self, file: File) -> None:
        try:
            document = await self.sources.document(self.inventory, file)
        except KitError as error:
            self.opened[file.path] = None
            self.not_compared(file, str(error))
        else:
            self.opened[file.path] = FileFigures(document)

    def not_compared(self, file: File, reason: str) -> None:
        self.remarks.add(f"Could not compare with {file.path} of {self.inventory.ticker}. {reason}")

    def latest(self, kind: str) -> list[File]:
        """The last whole report of that kind, if there is one."""
        return whole_reports([file for file in self._files if kind_of_file(file) == kind])[-1:]

    def end_of(self, file: File) -> date | None:
        return day_of(file.period_end or implied_end(file, self._calendar))

    def _is_later(self, file: File, cited: File) -> bool:
        order = self._order(file, cited)
        return order > 0 or (order == 0 and file.path == cited.path)

    def _order(self, one: File, other: File) -> int:
        """Above zero if `one` came later, and zero if nothing tells."""
        if one.filed and other.filed and one.filed != other.filed:
            return 1 if one.filed > other.filed else -1
        end, other_end = (self.end_of(file) or day_of(file.filed) for file in (one, other))
        if not (end and other_end):
            return 0
        days = (end - other_end).days
        return days if abs(days) > SAME_DAY else _stage(one) - _stage(other)

    async def _describe_likely(self, cited: PinnedText) -> None:
        """A server may say nothing of its files. Then those are read that their paths do not rule out."""
        likely = [file for file in self._files if not file.kind and _may_be_later(file, cited)]
        likely.sort(key=lambda file: (date_in_path(file.path), file.path), reverse=True)
        for file in likely[MOST_UNDESCRIBED:][:1]:
            self.not_compared(file, f"The server gives no dates. Run `kit download {cited.ticker}`.")
        await asyncio.gather(*(self.open(f) for f in likely[:MOST_UNDESCRIBED] if f.path not in self.opened))
        if likely:
            read = {path: figures.document.file for path, figures in self.opened.items() if figures}
            self._files = placed([read.get(file.path, file) for file in self._files])
            self._calendar = FiscalCalendar(self._files)


class LaterFiles:
    """`files` came after `cited`, and the newest is first."""

    def __init__(self, company: NewestVersion, cited: File, files: Sequence[File]) -> None:
        self.company, self.cited, self.files = company, cited, files
        self.end = company.end_of(cited)

    def open(self, file: File) -> FileFigures | None:
        """None if it cannot be read. Raises NotOpened."""
        if file.path not in self.company.opened:
            raise NotOpened(self.company, file)
        return self.company.opened[file.path]

    def days_on(self, file: File) -> int:
        """From the end of the cited file's period to that of this one's."""
        end = self.company.end_of(file)
        return (end - self.end).days if end and self.end else 0

    def of_later_periods(self, *kinds: str) -> list[File]:
        return [f for f in self.files if kind_of_file(f) in kinds and self.days_on(f) > SAME_DAY]


def filing_name(document: PinnedText) -> str:
    """Such as "NVIDIA 10-K, fiscal 2025"."""
    return Whereabouts(document).at(None).filing


def _stage(file: File) -> int:
    """A period's release comes first, then its report, and then any amendment."""
    return 0 if kind_of_file(file) not in REPORTS else 2 if is_amendment(file) else 1


def _may_be_later(file: File, cited: PinnedText) -> bool:
    if is_dated(file) or file.sha256 == cited.file.sha256 or not may_hold_statements(file):
        return False
    is_report = not kinds_in_path(f"{file.form or ''}/{file.path}").isdisjoint({*REPORTS, "release"})
    own, other = date_in_path(cited.file.path), date_in_path(file.path)
    is_new = file.path not in cited._inventory.by_path
    if own and other:
        return other[: len(own)] >= own[: len(other)] and (is_report or is_new)
    return is_report or (is_new and is_dated(cited.file))
