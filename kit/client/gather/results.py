"""How a gather run and a ticker's coverage are shown."""

from collections.abc import Mapping, Sequence
from typing import Any

from kit.client.transport.reply import ToolReply
from kit.display import Rows, coloured, count, dtypes
from kit.net.secrets import redact
from kit.wire.gather import LIVE, CoverageReply, RunRecord, SourceReport

SOURCES_IN_AN_ERROR = 5
_COLOURS = {"landed": "good", "failed": "bad"}


class _Sources(Rows[SourceReport]):
    columns = dtypes(
        "source state reason files added replaced failed kept_out last_filed gathered_at",
        files="Int64",
        added="Int64",
        replaced="Int64",
        failed="Int64",
        kept_out="Int64",
    )
    _shown: tuple[str, ...]

    def _cells(self, rows: Sequence[SourceReport]) -> list[dict[str, object]]:
        filled = [name for name in self._shown if any(getattr(row, name) is not None for row in rows)]
        return [
            {
                "source": row.source,
                "state": coloured(row.state, _COLOURS.get(row.state, "quiet")),
                **{name.replace("_", " "): getattr(row, name) for name in filled},
            }
            for row in rows
        ]

    def _notes(self, limit: int | None) -> list[str]:
        notes = []
        for row in self:
            notes += [f"{row.source}: {row.reason}"] if row.reason else []
            paths: dict[str, list[str]] = {}
            for problem in row.problems:
                paths.setdefault(problem.reason, []).append(problem.path)
            notes += [f"{row.source}: {', '.join(paths[reason])}: {reason}" for reason in paths]
            if (unlisted := (row.failed or 0) + (row.kept_out or 0) - len(row.problems)) > 0:
                notes.append(f"{row.source}: {count(unlisted, 'more file')} failed or stayed out.")
        return [*map(redact, notes), *super()._notes(limit)]


class GatherRun(_Sources):
    """One gather, with a row for each source."""

    _shown = ("files", "added", "replaced", "failed")

    def __init__(
        self, record: RunRecord, *, reply: Mapping[str, Any] | None = None, looked_up: bool = False
    ) -> None:
        super().__init__(record.sources)
        self.record = record
        self.reply = reply
        """The fields of another server's reply that the kit does not know."""
        self.call_id = record.call_id
        self.ticker = record.ticker
        self.state = record.state
        """queued, running, succeeded, failed, interrupted, or unknown where the server does not say"""
        self.version = record.version
        self.previous_version = record.previous_version
        self.ok = record.state == "succeeded"
        self._looked_up = looked_up

    def __bool__(self) -> bool:
        return self.ok

    def _why_not_ok(self) -> list[str]:
        return [f"{self._title()}.", *self._notes(SOURCES_IN_AN_ERROR)]

    def to_json(self) -> Any:
        return {"ok": self.ok, **self.record.model_dump(), **({"reply": self.reply} if self.reply else {})}

    def _title(self) -> str:
        record = self.record
        title = f"Gather of {self.ticker}" if self.ticker else "Gather"
        if self.state == "running" and record.total:
            return f"{title}: running, {record.done:,} of {count(record.total, 'file')}"
        if not self.version:
            return f"{title}: {self.state}"
        if self.version == self.previous_version:
            return f"{title}: {self.state}, nothing new; still at {self.version}"
        before = f", from {self.previous_version}" if self.previous_version else ""
        return f"{title}: {self.state}; now at {self.version}{before}"

    def _notes(self, limit: int | None) -> list[str]:
        record = self.record
        notes = [record.reason] if record.reason else []
        if self.state == "unknown" and not record.reason:
            notes.append("The kit cannot tell from this server's reply how the run went.")
        notes += super()._notes(limit)
        if self.reply:
            notes.append("The server also said: " + " ".join(str(ToolReply(self.reply)).split()))
        # A finished gather shows no id or time, so that a notebook's saved output stays the same.
        if self.call_id and (self._looked_up or self.state in (*LIVE, "unknown")):
            notes.append(self.call_id + (f", started {record.started_at}" if record.started_at else ""))
        return notes


class Coverage(_Sources):
    """What the last gather of each source brought for one ticker."""

    _shown = ("files", "last_filed")

    def __init__(self, ticker: str, reply: CoverageReply) -> None:
        super().__init__(reply.sources)
        self.ticker = ticker
        self.version = reply.version
        self.complete = bool(self) and all(
            row.state == "landed" and not (row.kept_out or row.has_gaps) for row in self
        )
        self._reply = reply

    def to_json(self) -> Any:
        return {"ticker": self.ticker, **self._reply.model_dump(exclude={"available"})}

    def _title(self) -> str:
        landed = sum(row.state == "landed" for row in self)
        at = f" at {self.version}" if self.version else ""
        if any(row.state not in ("landed", "missing", "failed") for row in self):
            return f"{self.ticker}{at}: {count(len(self), 'source')}"
        return f"{self.ticker}{at}: {landed} of {count(len(self), 'source')} landed"

    def _notes(self, limit: int | None) -> list[str]:
        notes = super()._notes(limit)
        if by_hand := self._reply.added_by_hand:
            notes.append(f"The snapshot also has {count(by_hand, 'file')} added by hand.")
        run = self._reply.latest_run
        if run and any(report.state == "pending" for report in run.sources):
            notes.append(f"This leaves out the latest gather ({run.state}). {run.reason or ''}".strip())
        return notes
