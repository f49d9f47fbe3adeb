"""A session that is open for writing, and what a tool may see of it."""

import threading
import time
from collections.abc import Mapping
from typing import Any

from kit.agent.history import History
from kit.agent.journal import Journal
from kit.agent.values import AgentError, Input, as_json, scrubbed
from kit.client.client import Client
from kit.client.evidence.snapshot import Snapshot
from kit.store.names import clean_ticker

PINS = "evidence"
"""The key of the session data that holds each ticker's version."""


class AgentSession:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.name = journal.path.stem
        self.history = History(journal.events, journal.path)
        self.closed = False
        # Plain tools save data from their own threads.
        self._writing = threading.Lock()

    def record(self, type: str, **fields: Any) -> None:
        """The one way into the log, the prompt and the display, so secrets are removed here."""
        event = {"type": type, "at": round(time.time(), 3), **scrubbed(fields)}
        with self._writing:
            if self.closed:
                raise AgentError(f"The run of {self.name} is over, so nothing more can be saved to it.")
            self.journal.append(event)
            self.history.apply(event)

    def close(self) -> None:
        with self._writing:
            self.closed = True

    def save(self, values: Mapping[str, Any]) -> None:
        plain = as_json(dict(values), "Session data")
        data = self.history.data
        if changed := {key: value for key, value in plain.items() if key not in data or data[key] != value}:
            self.record("data", values=changed)

    @property
    def pins(self) -> Mapping[str, str]:
        return self.history.data.get(PINS) or {}

    def pin(self, versions: Mapping[str, str]) -> None:
        """Add the tickers that have no version yet."""
        if versions:
            self.save({PINS: {**versions, **self.pins}})


class ToolContext:
    """Given to a tool that has a parameter of this type, or an unannotated one named `context`."""

    def __init__(self, session: AgentSession, client: Client, number: int) -> None:
        self._session = session
        self.client = client
        self.call_id = f"{session.name}+{session.history.turn.id}-{number}"
        """Names this one call, also after a resume. It suits an idempotency key."""

    @property
    def input(self) -> Input:
        return self._session.history.turn.input

    @property
    def data(self) -> Mapping[str, Any]:
        return self._session.history.data

    def set(self, key: str, value: Any) -> None:
        """Save a JSON value in the session. The next render sees it."""
        self._session.save({key: value})

    async def snapshot(self, ticker: str) -> Snapshot:
        """A company's evidence, at the one version that this session uses for it."""
        ticker, session = clean_ticker(ticker), self._session
        snapshot = await self.client.evidence.snapshot(ticker, session.pins.get(ticker))
        session.pin({ticker: snapshot.version})
        # A call in parallel may have pinned another version in the meantime.
        return snapshot if session.pins[ticker] == snapshot.version else await self.snapshot(ticker)
