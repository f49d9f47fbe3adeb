"""The record of runs, what each source last gave, and what has been fetched."""

import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from filelock import BaseFileLock, FileLock, Timeout

from kit.database import Database, timestamp
from kit.store.file import File
from kit.store.storage import disk_errors
from kit.wire.gather import LIVE, RunRecord, SourceReport

SCHEMA_VERSION = 1
SILENT_SECONDS = 30
# `status` lists the live runs, the last few, and those that ended lately, for callers who still wait.
RECENT_RUNS = 10
RECENT_SECONDS = 120
INTERRUPTED = "The run stopped before it finished. Gather again; what it fetched is not fetched twice."

_tables = sql.MetaData()
_runs = sql.Table(
    "gather_runs",
    _tables,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("call_id", sql.String(64), nullable=False, unique=True),
    sql.Column("ticker", sql.String(32), nullable=False, index=True),
    sql.Column("state", sql.String(16), nullable=False, index=True),
    sql.Column("heartbeat", sql.Double, nullable=False, index=True),
    sql.Column("record", sql.JSON, nullable=False),
)
# The next two have no unique key, so that writers who race on PostgreSQL cannot fail. The last row counts.
_coverage = sql.Table(
    "gather_coverage",
    _tables,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("ticker", sql.String(32), nullable=False, index=True),
    sql.Column("source", sql.String(64), nullable=False),
    sql.Column("report", sql.JSON, nullable=False),
)
_fetched = sql.Table(
    "gather_fetched",
    _tables,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("ticker", sql.String(32), nullable=False),
    sql.Column("key", sql.String(64), nullable=False),
    sql.Column("stamp", sql.Text, nullable=False),
    sql.Column("file", sql.JSON, nullable=False),
    sql.Index("gather_fetched_key", "ticker", "key"),
)
_is_live = _runs.c.state.in_(LIVE)


class Runs:
    """A live run holds a file lock, which tells this machine at once that it died, and keeps a heartbeat
    in the database, which tells the others."""

    def __init__(self, database: Database, home: Path) -> None:
        database.prepare("gather", SCHEMA_VERSION, _tables)
        self._database = database
        self._locks = home / "runs"
        self._held: dict[str, BaseFileLock] = {}

    def begin(self, ticker: str, source: str | None, force: bool, names: Sequence[str]) -> RunRecord:
        call_id = f"run-{uuid.uuid4().hex[:16]}"
        run = RunRecord(
            call_id=call_id,
            ticker=ticker,
            state="queued",
            source=source,
            force=force,
            started_at=timestamp(),
            sources=[SourceReport(source=name, state="pending") for name in names],
        )
        with disk_errors(f"lock a file in {self._locks}"):
            self._held[call_id] = self._lock(call_id)
            self._held[call_id].acquire()
        try:
            with self._database.write() as connection:
                connection.execute(_runs.insert().values(call_id=call_id, ticker=ticker, **self._values(run)))
        except BaseException:
            self.release(call_id)
            raise
        return run

    def beat(self, run: RunRecord) -> bool:
        """Record progress. False if the run has been given up for dead."""
        with self._database.write() as connection:
            update = _runs.update().where(_runs.c.call_id == run.call_id, _is_live)
            return connection.execute(update.values(self._values(run))).rowcount == 1

    def finish(self, run: RunRecord) -> None:
        reports = [report for report in run.sources if report.state != "pending"]
        with self._database.write() as connection:
            connection.execute(_runs.update().where(_runs.c.call_id == run.call_id).values(self._values(run)))
            for report in reports:
                key = {"ticker": run.ticker, "source": report.source}
                connection.execute(_coverage.delete().filter_by(**key))
                connection.execute(_coverage.insert().values(**key, report=report.model_dump()))

    def release(self, call_id: str) -> None:
        self._held.pop(call_id).release()
        self._remove_lock(call_id)

    def recent(self) -> list[RunRecord]:
        """Newest first."""
        last_few = sql.select(_runs.c.id).order_by(_runs.c.id.desc()).limit(RECENT_RUNS)
        lately = _runs.c.heartbeat > self._now() - RECENT_SECONDS
        return self._find(sql.select(_runs).where(_is_live | lately | _runs.c.id.in_(last_few)))

    def latest(self, ticker: str) -> RunRecord | None:
        return next(iter(self._find(sql.select(_runs).filter_by(ticker=ticker).limit(1))), None)

    def is_behind_another(self, run: RunRecord) -> bool:
        own_id = sql.select(_runs.c.id).filter_by(call_id=run.call_id).scalar_subquery()
        earlier = sql.select(_runs).where(_is_live, _runs.c.ticker == run.ticker, _runs.c.id < own_id)
        return any(other.state in LIVE for other in self._find(earlier))

    def coverage(self, ticker: str) -> dict[str, SourceReport]:
        with self._database.read() as connection:
            rows = connection.execute(sql.select(_coverage).filter_by(ticker=ticker).order_by(_coverage.c.id))
            return {row.source: SourceReport.model_validate(row.report) for row in rows}

    def fetched(self, ticker: str) -> dict[tuple[str, str], File]:
        """By key and stamp, the files that were stored, whether or not their runs went on to publish."""
        with self._database.read() as connection:
            rows = connection.execute(sql.select(_fetched).filter_by(ticker=ticker).order_by(_fetched.c.id))
            return {(row.key, row.stamp): File.model_validate(row.file) for row in rows}

    def note_fetched(self, ticker: str, files: Sequence[tuple[str, str, File]]) -> None:
        """Each file comes with its key and stamp."""
        rows = [
            {"ticker": ticker, "key": k, "stamp": stamp, "file": file.to_json()} for k, stamp, file in files
        ]
        replaced = _fetched.c.key.in_([key for key, _, _ in files])
        with self._database.write() as connection:
            connection.execute(_fetched.delete().where(_fetched.c.ticker == ticker, replaced))
            connection.execute(_fetched.insert(), rows)

    def _find(self, query: sql.Select[Any]) -> list[RunRecord]:
        """The runs that `query` selects, newest first, after marking those that have died."""
        query = query.add_columns((self._now() - _runs.c.heartbeat).label("silence"))
        while True:
            with self._database.read() as connection:
                rows = connection.execute(query.order_by(_runs.c.id.desc())).all()
            dead = [row for row in rows if row.state in LIVE and not self._is_alive(row.call_id, row.silence)]
            if not dead:
                return [RunRecord.model_validate(row.record) for row in rows]
            for row in dead:
                # `beat` changes nothing if the run finished since it was read.
                self.beat(RunRecord(**{**row.record, "state": "interrupted", "reason": INTERRUPTED}))
                self._remove_lock(row.call_id)

    def _is_alive(self, call_id: str, silence: float) -> bool:
        if call_id in self._held:
            return True
        lock = self._lock(call_id)
        if not Path(lock.lock_file).exists():
            return silence < SILENT_SECONDS
        try:
            with lock.acquire(blocking=False):
                return False
        except Timeout:
            return True

    def _lock(self, call_id: str) -> BaseFileLock:
        return FileLock(self._locks / f"{call_id}.lock", thread_local=False)

    def _remove_lock(self, call_id: str) -> None:
        with suppress(OSError):
            Path(self._lock(call_id).lock_file).unlink()

    def _now(self) -> Any:
        # Machines that share PostgreSQL need not agree on the time, so they all use its clock.
        if self._database.is_postgres:
            return sql.cast(sql.extract("epoch", sql.func.now()), sql.Double)
        return sql.literal(time.time())

    def _values(self, run: RunRecord) -> dict[str, Any]:
        return {"state": run.state, "heartbeat": self._now(), "record": run.model_dump()}
