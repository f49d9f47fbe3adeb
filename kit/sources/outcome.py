"""What one source gave in a run, and how that is told to the user."""

import logging
from collections import Counter
from dataclasses import dataclass, field

from kit.database import timestamp
from kit.display import count
from kit.errors import KitError
from kit.net.secrets import redact
from kit.sources.source import NothingThere
from kit.store.file import File
from kit.wire.gather import Problem, SourceReport

logger = logging.getLogger(__name__)

PROBLEMS_LISTED = 10


@dataclass
class SourceOutcome:
    failures: dict[str, str]
    unchecked: dict[str, str]
    gaps: list[str]
    files: list[File] = field(default_factory=list)
    kept_out: dict[str, str] = field(default_factory=dict)
    changes: Counter[str] = field(default_factory=Counter)
    error: Exception | None = None

    def report(self, name: str) -> SourceReport:
        state, reason = "landed", None
        if self.error:
            state = "missing" if isinstance(self.error, NothingThere) else "failed"
            reason = explain(self.error)
        if self.failures and state != "failed":
            state, reason = "failed", f"{count(len(self.failures), 'file')} could not be fetched."
        if self.unchecked and not reason:
            what, why = max(self.unchecked.items())
            more = f", and {len(self.unchecked) - 1:,} more" if len(self.unchecked) > 1 else ""
            reason = f"It could not check {what}{more}. {_storable(why)}"
        reason = " ".join(filter(None, [reason, *self.gaps])) or None
        landed = [file for file in self.files if file.path not in self.kept_out]
        problems = [*self.failures.items()][:PROBLEMS_LISTED] + [*self.kept_out.items()][:PROBLEMS_LISTED]
        return SourceReport(
            source=name,
            state=state,
            reason=reason,
            files=len(landed),
            added=self.changes["added"],
            replaced=self.changes["replaced"],
            failed=len(self.failures),
            kept_out=len(self.kept_out),
            has_gaps=bool(self.gaps),
            problems=[Problem(path=_storable(path), reason=_storable(why)) for path, why in problems],
            last_filed=max((file.filed for file in landed if file.filed), default=None),
            gathered_at=timestamp(),
        )


def explain(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, KitError):
        return _storable(str(error))
    if isinstance(error, OSError):
        return _storable(f"Could not read it: {error.strerror or error}. Check the file, then gather again.")
    logger.error("A gather failed", exc_info=error)
    return f"It failed with {type(error).__name__}. The server's log has the details."


def _storable(text: str) -> str:
    """A file's name may hold bytes that are not text, which JSON cannot carry."""
    return redact(text).encode(errors="replace").decode()
