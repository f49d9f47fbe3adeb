"""Replies of the heocode tools. He-OCode publishes only its state file, whose tasks these follow."""

from typing import Annotated, Any, Literal, get_args

from pydantic import AliasChoices, AliasPath, BeforeValidator, Field, model_validator
from pydantic_core import to_json

from kit.wire import Model, PagedReply, Reply, if_unreadable, or_bare, or_by_name, spelled

Status = Literal["pending", "in_progress", "completed", "failed", "cancelled"]
TaskType = Literal["handoff", "research", "parallel"]
STATUSES: tuple[Status, ...] = get_args(Status)
TASK_TYPES: tuple[TaskType, ...] = get_args(TaskType)
FINISHED = ("completed", "failed", "cancelled")

LEASE_SECONDS = 300.0
MIN_LEASE_SECONDS = 0.1
MAX_WAIT_SECONDS = 50.0
"""The longest that one call waits: under the minute after which many MCP clients and proxies give up."""

_OTHER_SPELLINGS = {
    "open": "pending",
    "running": "in_progress",
    **dict.fromkeys(("done", "resolved", "success"), "completed"),
    "error": "failed",
    "canceled": "cancelled",
}


def _word(value: object) -> object:
    return value.strip().lower().replace("-", "_").replace(" ", "_") if isinstance(value, str) else value


def plain_status(value: object) -> object:
    word = _word(value)
    return _OTHER_SPELLINGS.get(word, word) if isinstance(word, str) else word


def _text(value: object) -> object:
    return value if value is None or isinstance(value, str) else to_json(value).decode()


def _answers(value: object) -> object:
    if not isinstance(value, dict):
        return value or []
    return [
        {"agent": name, **(given if isinstance(given, dict) and "result" in given else {"result": given})}
        for name, given in value.items()
    ]


AnyStatus = Annotated[str, BeforeValidator(plain_status)]
Text = Annotated[str | None, BeforeValidator(_text)]


class Answer(Model):
    agent: str
    status: AnyStatus = "completed"
    result: Text = None


class EventFields(Model):
    at: str | None = None
    event: str = ""
    agent: str | None = None
    note: str | None = None


class TaskFields(Model):
    id: str = spelled("id", "task_id")
    description: str = spelled("description", "query", default="")
    from_agent: str | None = None
    to_agent: str | None = None
    status: AnyStatus = "pending"
    result: Text = None
    task_type: Annotated[str, BeforeValidator(_word)] = spelled("task_type", "type", default="handoff")
    reason: str | None = None
    claimed_by: str | None = None
    attempt: int | None = None
    evidence: dict[str, str] = {}
    results: Annotated[list[Answer], BeforeValidator(_answers)] = []
    history: list[EventFields] = []
    created_at: str | None = None
    updated_at: str | None = None
    lease_expires_at: str | None = None


class Agent(Model):
    name: str
    status: str | None = None
    last_seen: str | None = None
    tasks: list[str] = []


Agents = Annotated[list[Annotated[Agent, or_bare("name")]], or_by_name("name", "status")]


class Created(Reply):
    task_id: str = Field(validation_alias=AliasChoices("task_id", "id", AliasPath("task", "id")))
    task: TaskFields | None = None


class Changed(Reply):
    task: TaskFields | None = None
    error: Text = None
    """Some servers report a refusal here rather than as a failed call."""
    warning: Text = None
    problems: Annotated[list[str], if_unreadable([])] = []


class TasksPage(PagedReply):
    tasks: list[TaskFields]

    @model_validator(mode="before")
    @classmethod
    def _accept_bare_list(cls, value: Any) -> Any:
        return {"tasks": value} if isinstance(value, list) else value


class State(PagedReply):
    tasks: list[TaskFields]
    agents: Agents = []


class Overview(Reply):
    counts: dict[str, int]
    agents: Agents
    tasks: list[TaskFields]


class Pong(Reply):
    renewed: list[str] = []
    lost: list[str] = []


class Cleared(Reply):
    removed: int | None = None


class Imported(Reply):
    imported: int
