"""The sessions in the user's store."""

from dataclasses import dataclass
from typing import Self

from kit import settings
from kit.agent import journal
from kit.agent.history import History
from kit.agent.results import brief
from kit.display import Rows, count, dtypes
from kit.errors import KitError


@dataclass
class Recorded:
    session: str
    status: str
    turns: int | None
    input: str


class Sessions(Rows[Recorded]):
    _json_keys = ("sessions",)
    columns = dtypes("session status turns input", turns="Int64")

    @classmethod
    def stored(cls) -> Self:
        """Newest first, each with its last turn. Subagents' sessions are left out."""
        paths = (path for path in journal.folder(settings.home()).glob("*.jsonl") if "+" not in path.stem)
        rows = []
        for path in sorted(paths, key=lambda path: -path.stat().st_mtime):
            try:
                turns = History(journal.read(path), path).turns
            except KitError as error:
                rows.append(Recorded(path.stem, "unreadable", None, str(error)))
            else:
                rows += [Recorded(path.stem, t.status, len(turns), brief(t.input.text)) for t in turns[-1:]]
        return cls(rows)

    def _title(self) -> str:
        return count(len(self), "session")
