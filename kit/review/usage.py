"""A durable record of each paid call. It holds an artifact's hash, and never its text."""

import uuid
from typing import Any

import sqlalchemy as sql

from kit.database import Database, timestamp
from kit.wire.review import JevUsage

SCHEMA_VERSION = 1

_tables = sql.MetaData()
_calls = sql.Table(
    "jev_calls",
    _tables,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("call_id", sql.String(32), nullable=False, unique=True),
    sql.Column("time", sql.String(20), nullable=False),
    sql.Column("kind", sql.Text, nullable=False),
    sql.Column("caller", sql.Text),
    sql.Column("artifact_sha256", sql.String(64), nullable=False),
    sql.Column("status", sql.String(32), nullable=False),
    sql.Column("model", sql.Text),
    sql.Column("request_id", sql.Text),
    sql.Column("input_tokens", sql.BigInteger),
    sql.Column("output_tokens", sql.BigInteger),
)


class Ledger:
    def __init__(self, database: Database) -> None:
        self._database = database
        database.prepare("jev", SCHEMA_VERSION, _tables)

    def begin(self, kind: str, artifact_sha256: str, caller: str | None) -> str:
        """Written before the request, so a call whose process dies stays on record, as `sent`."""
        call_id = uuid.uuid4().hex
        row = {"call_id": call_id, "time": timestamp(), "kind": kind, "artifact_sha256": artifact_sha256}
        with self._database.write() as connection:
            connection.execute(_calls.insert().values(**row, caller=caller and caller[:200], status="sent"))
        return call_id

    def end(self, status: str, usage: JevUsage) -> None:
        change = _calls.update().where(_calls.c.call_id == usage.call_id)
        with self._database.write() as connection:
            connection.execute(change.values(status=status, **usage.model_dump()))

    def report(self, limit: int) -> dict[str, Any]:
        """The newest calls, and totals over all of them."""
        newest = sql.select(*list(_calls.c)[1:]).order_by(_calls.c.id.desc()).limit(limit)
        totals = sql.select(
            sql.func.count().label("total_calls"),
            (sql.func.count() - sql.func.count(_calls.c.input_tokens)).label("unmetered_calls"),
            sql.func.sum(_calls.c.input_tokens).label("input_tokens"),
            sql.func.sum(_calls.c.output_tokens).label("output_tokens"),
        )
        with self._database.read() as connection:
            calls = [dict(row) for row in connection.execute(newest).mappings()]
            sums = {name: int(n or 0) for name, n in connection.execute(totals).mappings().one().items()}
        return {"calls": calls, **sums, "truncated": len(calls) < sums["total_calls"]}

    def close(self) -> None:
        self._database.close()
