"""What a download did, file by file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from kit.display import Rows, byte_size, count, dtypes
from kit.errors import IncompleteError

FAILED, KEPT, LEFT_OVER = "failed", "kept", "left over"
DOWNLOADED, COPIED, REPLACED, PRESENT = "downloaded", "copied", "replaced", "present"
TO_DOWNLOAD, TO_COPY, TO_REPLACE = "to download", "to copy", "to replace"
_ORDER = [FAILED, KEPT, LEFT_OVER, REPLACED, TO_REPLACE, DOWNLOADED, TO_DOWNLOAD, COPIED, TO_COPY, PRESENT]
SHOWN_ROWS = 20


@dataclass(frozen=True, slots=True)
class DownloadedFile:
    ticker: str
    path: str
    """Empty where the ticker's files could not be listed."""
    size: int
    status: str
    reason: str | None = None
    saved_as: str | None = None
    """Where the file is under the download's folder."""


class DownloadReport(Rows[DownloadedFile]):
    """A row for each file of a download, with whatever needs attention first.

    A status is "downloaded", "copied" from the store, "present", "failed", or one of three for a copy that
    was already there. It is "replaced" if it was from another version, empty or cut off in mid-line. With
    any other content it is taken to be yours and "kept", which counts as a failure. It is "left over", and
    not deleted, if this version has no such file.
    """

    columns = dtypes("ticker path size status reason saved_as", size="int64")

    def __init__(
        self,
        outcomes: Iterable[DownloadedFile],
        versions: dict[str, str],
        *,
        to: str | None,
        dry_run: bool,
        remarks: Sequence[str],
    ) -> None:
        super().__init__(
            sorted(outcomes, key=lambda row: (_ORDER.index(row.status), not row.reason, row.ticker, row.path))
        )
        self.versions = versions
        self.to = to
        self.dry_run = dry_run
        self.remarks = remarks
        self.counts = dict(Counter(row.status for row in self))
        self.failures = [row for row in self if row.status == FAILED or (row.status == KEPT and not dry_run)]

    @property
    def ok(self) -> bool:
        """Every file that was asked for is in place, with the right bytes."""
        return not self.failures

    @property
    def exit_status(self) -> int:
        return 0 if self.ok else 1

    def _as_error(self) -> IncompleteError:
        shown = [f"\n  {row.ticker}/{row.path}".rstrip("/") + f": {row.reason}" for row in self.failures[:5]]
        more = len(self.failures) - len(shown)
        return IncompleteError(
            f"The download is incomplete, with {count(len(self.failures), 'failure')}. What arrived "
            f"was kept, so the next run fetches only the rest.{''.join(shown)}"
            + (f"\n  And {more:,} more, in the report." if more else ""),
            self,
        )

    def to_json(self) -> Any:
        return {
            "ok": self.ok,
            "dry_run": self.dry_run,
            "to": self.to,
            "versions": self.versions,
            "counts": self.counts,
            "files": [self._record(row) for row in self],
            "failures": [self._record(row) for row in self.failures],
        }

    def _title(self) -> str:
        what = ", ".join(f"{ticker} at {version}" for ticker, version in self.versions.items()) or "Nothing"
        sizes: Counter[str] = Counter()
        for row in self:
            sizes[row.status] += row.size
        tally = ", ".join(
            f"{count(number, 'file')} {status} ({byte_size(sizes[status])})"
            for status, number in self.counts.items()
        )
        where = f"{what} in {self.to or 'the store'}"
        return f"{'Dry run of ' if self.dry_run else ''}{where}: {tally or 'no files'}"

    def _cells(self, rows: Sequence[DownloadedFile]) -> list[dict[str, object]]:
        return [
            {
                "file": f"{row.ticker}/{row.path}".rstrip("/"),
                "size": byte_size(row.size) if row.path else "",
                "status": ": ".join(filter(None, [row.status, row.reason])),
            }
            for row in rows
        ]

    def _limit(self, limit: int | None) -> int | None:
        """A terminal gets every row that needs attention, but not thousands that went well."""
        return limit or (None if self.dry_run else max(SHOWN_ROWS, sum(bool(row.reason) for row in self)))

    def _text_body(self, limit: int | None) -> str:
        return super()._text_body(self._limit(limit))

    def _notes(self, limit: int | None) -> list[str]:
        rest = len(self) - (self._limit(limit) or len(self))
        more = (
            [f"And {count(rest, 'more file')}. Use --json for all of them."] if not limit and rest > 0 else []
        )
        return [*more, *super()._notes(limit), *self.remarks]
