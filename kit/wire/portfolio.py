"""The request and the reply of kit_compute, by which a client has a kit server work on many companies."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from kit.wire import Reply

TOOL = "kit_compute"
Job = Literal["holdings", "screen", "retrieve", "compare"]
FIRST_WAIT_SECONDS = 5.0
LONGEST_WAIT_SECONDS = 80.0
# A reply over legacy SSE may have 1 MiB.
HITS_A_CALL = 400
ROWS_A_CALL = 10


class JobOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    text: str = ""
    """A screen's query, or a question."""
    section: str | None = None
    path: str | None = None
    form: str | None = None
    year: int | None = None
    quarter: int | None = None
    start: int = 0
    limit: int | None = None
    metrics: list[str] = []
    period: str | None = None
    vocabulary: str | None = None
    """The digest of the client's vocabulary, where it has names of its own."""
    locked: bool = False
    """The versions in the tickers' names come from a lock file."""
    seconds: float = FIRST_WAIT_SECONDS


class Computed(Reply):
    result: Any = None
    pending: bool = False
    """The time ran out. What was read is cached, so the same call gets further."""
    declined: bool = False
    """The server would not give the answer that the client would work out."""
    newer: dict[str, str] = {}
    """The current version of each ticker that was asked for at another."""
