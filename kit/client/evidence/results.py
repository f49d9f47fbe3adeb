"""Lists of files, and of what happened to them."""

from collections.abc import Sequence
from typing import Any

from kit.analysis.filings.choosing import label
from kit.analysis.partial import PartialRows
from kit.display import byte_size, count, dtypes
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.wire.evidence import ChangesPage, FileChange


class Files(PartialRows[File]):
    """Files of one version of a ticker."""

    columns = dtypes(
        "path size form kind fiscal_year fiscal_period period_end filed sha256 source_url",
        size="int64",
        fiscal_year="Int64",
        period_end="datetime64[s]",
        filed="datetime64[s]",
    )

    def __init__(self, inventory: Inventory, files: Sequence[File], remarks: Sequence[str]) -> None:
        super().__init__(files, remarks=remarks)
        self.ticker = inventory.ticker
        self.version = inventory.version

    def to_json(self) -> Any:
        return {"ticker": self.ticker, "version": self.version, "files": [file.to_json() for file in self]}

    def _title(self) -> str:
        size = byte_size(sum(file.size for file in self))
        return f"{self.ticker} at {self.version}: {count(len(self), 'file')}, {size}"

    def _cells(self, rows: Sequence[File]) -> list[dict[str, object]]:
        dated = any(file.filed for file in rows)
        return [
            {
                "path": file.path,
                "size": byte_size(file.size),
                "form": label(file),
                "fiscal year": str(file.fiscal_year or ""),
                "period": file.fiscal_period,
                "period end": file.period_end,
                **({"date": file.filed} if dated else {}),
            }
            for file in rows
        ]


class Changes(PartialRows[FileChange]):
    """The files that differ between two versions."""

    _cut_short = "Incomplete: the server cut this list short."
    _json_keys = ("from_version", "to_version", "changes")
    columns = dtypes("path change")

    def __init__(self, ticker: str, from_version: str, pages: Sequence[ChangesPage], *, stale: bool) -> None:
        offline = "Offline: this ends at the last version seen online. The server may have a newer one."
        changes = (change for page in pages for change in page.changes)
        super().__init__(changes, truncated=pages[-1].truncated, remarks=[offline] if stale else [])
        self.ticker = ticker
        self.from_version = from_version
        self.to_version = pages[-1].to_version

    def _title(self) -> str:
        return f"{count(len(self), 'change')} in {self.ticker} from {self.from_version} to {self.to_version}"
