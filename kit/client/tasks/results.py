"""Tasks and the board, as a notebook shows them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from kit.analysis.partial import PartialRows
from kit.display import DataFrame, Result, count, dtypes, html_table, shortened, text_table
from kit.errors import InputError
from kit.wire.tasks import FINISHED, Agent, TaskFields

if TYPE_CHECKING:
    from kit.analysis.memos.verdict import Verdict

BRIEF_LENGTH = 70


def _brief(text: str | None) -> str:
    return shortened(" ".join((text or "")[: 4 * BRIEF_LENGTH].split()), BRIEF_LENGTH)


class Task(Result):
    """A task as it stood when it was fetched. `client.tasks.get` and `wait` fetch it again."""

    def __init__(self, fields: TaskFields, *, holder: str | None = None) -> None:
        self._fields = fields
        self.id = self.task_id = fields.id
        self.task_type = fields.task_type
        self.description = fields.description
        self.from_agent = fields.from_agent
        self.to_agent = fields.to_agent
        self.status = fields.status
        self.result = fields.result
        self.results = fields.results
        """Each agent's answer to a parallel task."""
        self.reason = fields.reason
        self.evidence = fields.evidence
        """The pinned version of each ticker."""
        self.claimed_by = fields.claimed_by
        self.attempt = fields.attempt
        self.history = fields.history
        self.created_at = fields.created_at
        self.updated_at = fields.updated_at
        self.holder = holder
        """The agent that `claim` gave this copy to. Submitting this copy speaks for that one claim."""
        self.verdict: Verdict | None = None
        """The checked citations of a research result."""
        self.verdicts: dict[str, Verdict] = {}
        """Those of other answers: each agent's under its name, and the result's under an empty one."""
        self.remarks: list[str] = []
        self.awaited = False
        """Someone waited for its result, so a command fails if there is none."""

    @property
    def finished(self) -> bool:
        """Whether it is completed, failed or cancelled."""
        return self.status in FINISHED

    @property
    def exit_status(self) -> int:
        return int(self.awaited and self.status != "completed")

    @property
    def worker(self) -> str:
        """Who has it, or who it is waiting for."""
        names = ", ".join(answer.agent for answer in self.results)
        return names or self.claimed_by or self.to_agent or "anyone"

    @property
    def state(self) -> str:
        """Its status in words."""
        words = self.status.replace("_", " ")
        if self.results and not self.finished:
            return (
                f"{words}, {sum(a.status in FINISHED for a in self.results)} of {len(self.results)} answered"
            )
        return words

    def to_json(self) -> Any:
        checked = {} if self.verdict is None else {"verdict": self.verdict.to_json()}
        if self.verdicts:
            checked["verdicts"] = {agent: verdict.to_json() for agent, verdict in self.verdicts.items()}
        return {"task_id": self.id, **self._fields.model_dump(mode="json"), **checked}

    def _title(self) -> str:
        route = f"from {self.from_agent or 'an agent'} to {self.worker}"
        return f"{self.task_type.capitalize()} {self.id} {route}: {self.state}"

    def _pins(self) -> str:
        return f"Evidence: {describe_pins(self.evidence)}" if self.evidence else ""

    def _answers(self) -> list[tuple[str, str, str]]:
        """Each agent and heading, with the Markdown under it."""
        answers = [
            (a.agent, f"{a.agent}: {a.status.replace('_', ' ')}", a.result or "") for a in self.results
        ]
        settled_by_hand = any(event.event == "resolved" and event.note for event in self.history[-1:])
        if self.result is not None and (settled_by_hand or not any(a.result for a in self.results)):
            answers.append(("", "Result", self.result))
        return answers

    def _text_body(self, limit: int | None) -> str:
        parts = [self.description, self._pins()]
        for agent, heading, text in self._answers():
            parts.append(f"\n[{heading}]\n{text}".rstrip())
            if agent in self.verdicts:
                parts.append(self.verdicts[agent]._as_text(limit))
        if self.verdict is not None:
            parts.append(f"\n{self.verdict._as_text(limit)}")
        return "\n".join(filter(None, parts))

    def _html_body(self, limit: int) -> Markup:
        from kit.markdown import render_markdown

        body = Markup('<pre>{}</pre><div class="quiet">{}</div>').format(self.description, self._pins())
        if self.verdict is not None:
            body += Markup("<hr>") + Markup(self.verdict._repr_html_())
        else:
            for agent, heading, text in self._answers():
                verdict = self.verdicts.get(agent)
                shown = render_markdown(text) if verdict is None else Markup(verdict._repr_html_())
                body += Markup("<hr><b>{}</b>{}").format(heading, shown)
        if len(self.history) > 1:
            events = [
                {"at": e.at, "event": e.event, "agent": e.agent, "note": _brief(e.note)} for e in self.history
            ]
            body += Markup("<details><summary>History</summary>{}</details>").format(html_table(events))
        return body

    def _notes(self, limit: int | None) -> list[str]:
        claimed = self.holder and f"Claimed by {self.holder} as attempt {self.attempt}."
        return [*filter(None, [self.reason, claimed]), *self.remarks]


def id_of(task: Task | str) -> str:
    if not isinstance(task, Task | str):
        raise InputError(f"Give a task or its id, not {type(task).__name__}.")
    return task.id if isinstance(task, Task) else task.strip()


def describe_pins(evidence: Mapping[str, str]) -> str:
    return ", ".join(f"{ticker} at version {version}" for ticker, version in evidence.items())


class Tasks(PartialRows[Task]):
    """Tasks of one board."""

    _cut_short = "There are more. List them with a higher limit."
    _json_keys = ("tasks",)
    columns = dtypes(
        "id task_type status from_agent to_agent claimed_by "
        "description result reason created_at updated_at attempt",
        attempt="Int64",
    )

    def __init__(self, tasks: Iterable[Task], server: str, *, truncated: bool = False) -> None:
        super().__init__(tasks, truncated=truncated)
        self.server = server

    def to_dataframe(self) -> DataFrame:
        """Every task, with its times as dates."""
        import pandas

        frame = super().to_dataframe()
        for name in ("created_at", "updated_at"):
            frame[name] = pandas.to_datetime(frame[name], format="ISO8601", utc=True, errors="coerce")
        return frame

    def _title(self) -> str:
        return f"{count(len(self), 'task')} on {self.server}"

    def _cells(self, rows: Sequence[Task]) -> list[dict[str, object]]:
        answered = any(task.finished for task in rows)
        return [
            {
                "id": task.id,
                "type": task.task_type,
                "status": task.state,
                "from": task.from_agent,
                "to": task.worker,
                "description": _brief(task.description),
                **({"result": _brief(task.result or task.reason)} if answered else {}),
            }
            for task in rows
        ]


class Board(Tasks):
    """Who is doing what. Its rows are the unfinished tasks."""

    _cut_short = "Only the oldest unfinished tasks are here. `kit tasks list` has the rest."

    def __init__(
        self, tasks: Sequence[Task], server: str, counts: Mapping[str, int], agents: Sequence[Agent]
    ) -> None:
        unfinished = sum(number for status, number in counts.items() if status not in FINISHED)
        super().__init__(tasks, server, truncated=len(tasks) < unfinished)
        self.counts = dict(counts)
        self.agents = {agent.name: agent for agent in agents}

    def to_json(self) -> Any:
        agents = {name: agent.model_dump(mode="json") for name, agent in self.agents.items()}
        return {"counts": self.counts, "agents": agents, **super().to_json()}

    def _title(self) -> str:
        tally = [f"{number:,} {status.replace('_', ' ')}" for status, number in self.counts.items() if number]
        return f"Task board on {self.server}: {', '.join(tally) or 'no tasks'}"

    def _agent_cells(self, limit: int | None) -> list[dict[str, object]]:
        descriptions = {task.id: _brief(task.description) for task in self}
        active_first = sorted(
            self.agents.values(), key=lambda agent: (agent.status != "busy", agent.status != "idle")
        )
        return [
            {
                "agent": agent.name,
                "status": agent.status,
                "working on": _brief("; ".join(descriptions.get(held, held) for held in agent.tasks)),
            }
            for agent in active_first[:limit]
        ]

    def _text_body(self, limit: int | None) -> str:
        return "\n\n".join(filter(None, [text_table(self._agent_cells(limit)), super()._text_body(limit)]))

    def _html_body(self, limit: int) -> Markup:
        return html_table(self._agent_cells(limit)) + super()._html_body(limit)

    def _notes(self, limit: int | None) -> list[str]:
        notes = super()._notes(limit)
        if limit is not None and len(self.agents) > limit:
            notes.append(f"Showing {limit} of {len(self.agents):,} agents. `.agents` has them all.")
        return notes


class BoardReport(Result):
    """A one-line report whose fields are also attributes."""

    def __init__(self, message: str, **fields: Any) -> None:
        self._message = message
        self._fields = fields

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["_fields"][name]
        except KeyError:
            raise AttributeError(name) from None

    def to_json(self) -> Any:
        return self._fields

    def _title(self) -> str:
        return self._message
