"""Replies of `gather`, `status` and `get_coverage`."""

from typing import Annotated, Any

from kit.wire import Model, Reply, or_by_name, spelled

CALL_ID = ("call_id", "callId")
LIVE = ("queued", "running")
_OTHER_WORDS = {
    "queued": ("pending",),
    "running": ("in_progress",),
    "succeeded": ("success", "done", "completed"),
    "failed": ("error",),
    "interrupted": ("cancelled", "canceled"),
}


class Started(Reply):
    call_id: str = spelled(*CALL_ID)


class Problem(Model):
    """A file that failed, or that was kept out because its path is taken."""

    path: str
    reason: str


class SourceReport(Model):
    """What one gather made of one source. The counts are of files, and None where a server gives none."""

    source: str = spelled("source", "name")
    state: str = spelled("state", "status", default="unknown")
    """landed, missing or failed; while a run is under way or if it was cut short, pending"""
    reason: str | None = None
    files: int | None = None
    """How many of the source's files are in the snapshot."""
    added: int | None = None
    replaced: int | None = None
    failed: int | None = None
    kept_out: int | None = None
    has_gaps: bool = False
    """The source is known to lack some documents, which `reason` names."""
    problems: list[Problem] = []
    """The first few of the files that failed or were kept out."""
    last_filed: str | None = None
    gathered_at: str | None = None


class RunRecord(Model):
    call_id: str | None = spelled(*CALL_ID, default=None)
    ticker: str | None = None
    state: str = spelled("state", "status", default="unknown")
    """queued, running, succeeded, failed or interrupted"""
    reason: str | None = None
    source: str | None = None
    force: bool = False
    started_at: str | None = None
    finished_at: str | None = None
    done: int = 0
    total: int = 0
    previous_version: str | None = None
    version: str | None = None
    sources: list[SourceReport] = []


class Status(RunRecord, Reply):
    """A kit server's reply: the latest run."""

    recent: list[RunRecord] = []
    """Earlier runs, newest first, so that each caller can find its own."""


class OtherStatus(Reply):
    """The little that can be read from a `status` whose shape is not published."""

    call_id: str | None = spelled(*CALL_ID, default=None)
    stated: Any = spelled("state", "status", default=None)

    @property
    def state(self) -> str:
        word = str(self.stated).lower()
        return next((ours for ours, others in _OTHER_WORDS.items() if word in (ours, *others)), "unknown")


class CoverageReply(Reply):
    version: str | None = None
    sources: Annotated[list[SourceReport], or_by_name("source", "state")]
    added_by_hand: int | None = None
    latest_run: RunRecord | None = None
