"""Cutting a run of tasks into pages."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from kit.tasks.record import Record

PAGE_CHARACTERS = 200_000


@dataclass
class TaskPage:
    tasks: list[Record] = field(default_factory=list)
    after: int | None = None
    """Where the next page starts, if there is one."""


def paged(numbered: Iterable[tuple[int, Record]], limit: int | None) -> TaskPage:
    """The first `limit` tasks, or fewer if their texts are long. With no limit, all of them."""
    page, size, last = TaskPage(), 0, 0
    for number, task in numbered:
        if limit is not None and (len(page.tasks) == limit or size > PAGE_CHARACTERS):
            page.after = last
            break
        page.tasks.append(task)
        size += len(task.description) + len(task.result or "") + sum(len(p.result or "") for p in task.parts)
        last = number
    return page
