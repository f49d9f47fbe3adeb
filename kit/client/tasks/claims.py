"""The tasks that agents have claimed through one client."""

from collections.abc import Sequence

from kit.client.tasks.results import Task, id_of


class HeldClaims:
    def __init__(self) -> None:
        self.was_tried = False
        """A claim was sent, though its reply may never have arrived."""
        self._held: dict[tuple[str, str], Task] = {}
        self._lost: set[tuple[str, int | None]] = set()

    def add(self, task: Task, agent: str) -> None:
        self._held[task.id, agent] = task

    def drop(self, task_id: str, agent: str) -> None:
        self._held.pop((task_id, agent), None)

    def note_lost(self, task_id: str, attempt: int | None) -> None:
        self._lost.add((task_id, attempt))

    def on(self, task: Task | str, agent: str | None) -> Task | None:
        """The copy that `claim` gave."""
        if isinstance(task, Task) and task.holder and agent in (None, task.holder):
            return task
        if agent:
            return self._held.get((id_of(task), agent))
        return next((held for held in reversed(self._held.values()) if held.id == id_of(task)), None)

    def attempts(self, agent: str, tasks: Sequence[Task | str]) -> dict[str, int | None]:
        """The agent's attempt at each of `tasks`, or else at each task that it still holds."""
        tasks = tasks or [
            task
            for task in self._held.values()
            if task.holder == agent and (task.id, task.attempt) not in self._lost
        ]
        return {id_of(task): mine.attempt if (mine := self.on(task, agent)) else None for task in tasks}
