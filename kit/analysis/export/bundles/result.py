"""What making a bundle returns."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kit.analysis.export.bundles.manifest import BundledFile, BundleManifest
from kit.analysis.memos.verdict import Verdict
from kit.display import Rows, byte_size, count, dtypes


class Bundle(Rows[BundledFile]):
    """A row for each file of evidence in the bundle at `path`. `verdict` is what a colleague will get."""

    columns = dtypes("ticker version path size sha256 source_url member", size="int64")

    def __init__(
        self, path: Path, manifest: BundleManifest, verdict: Verdict, remarks: Sequence[str]
    ) -> None:
        super().__init__(manifest.files)
        self.path, self.verdict, self.remarks = path, verdict, list(remarks)
        self.memo, self.html, self.size = manifest.memo, manifest.html, path.stat().st_size

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def exit_status(self) -> int:
        """1 if the memo fails its check, so that a script does not go on to send it."""
        return self.verdict.exit_status

    def to_json(self) -> Any:
        return {
            "path": str(self.path),
            **{name: getattr(self, name) for name in ("size", "memo", "html")},
            "ok": self.verdict.ok,
            "summary": self.verdict._title(),
            "files": [self._record(row) for row in self],
            "notes": self.remarks,
        }

    def _record(self, row: BundledFile) -> dict[str, Any]:
        return {name: getattr(row if hasattr(row, name) else row.file, name) for name in self.columns}

    def _cells(self, rows: Sequence[BundledFile]) -> list[dict[str, object]]:
        return [{"file": row.member, "size": byte_size(row.file.size)} for row in rows]

    def _title(self) -> str:
        contents = f"{self.memo}, {self.html} and {count(len(self), 'file')} of evidence"
        warning = "" if self.verdict.ok else ". The memo is not verified"
        return f"Wrote {self.path} ({byte_size(self.size)}): {contents}{warning}"

    def _notes(self, limit: int | None) -> list[str]:
        return [f"Its verdict is “{self.verdict._title()}”.", *self.remarks, *super()._notes(limit)]
