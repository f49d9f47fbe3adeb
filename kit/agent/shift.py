"""What a worker did, as a notebook or a terminal shows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kit.agent.results import Run, brief
from kit.display import Rows, count, dtypes


@dataclass
class Worked:
    task_id: str
    description: str
    outcome: str
    """completed, failed, given back, lost, or not submitted."""
    detail: str = ""
    run: Run | None = None


class Shift(Rows[Worked]):
    """The tasks that a worker took."""

    columns = dtypes("task_id description outcome detail")

    def __init__(self, name: str, worked: Sequence[Worked]) -> None:
        super().__init__(worked)
        self.name = name

    @property
    def exit_status(self) -> int:
        return int(any(row.outcome in ("failed", "not submitted") for row in self._whole))

    def to_json(self) -> Any:
        return {"agent": self.name, "tasks": [self._record(row) for row in self]}

    def _title(self) -> str:
        return f"{self.name} took {count(len(self), 'task')}"

    def _cells(self, rows: Sequence[Worked]) -> list[dict[str, object]]:
        return [{"task": brief(r.description, 50), "outcome": r.outcome, "detail": r.detail} for r in rows]
