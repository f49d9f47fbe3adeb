from typing import Any

from markupsafe import Markup

from kit.commands._session import DEFAULTS, VerbSession
from kit.display import Result

QUESTION = "Who makes its wafers?"


class Tour(Result):
    """Each step's command, with its result."""

    def __init__(self, steps: list[tuple[str, Result]]) -> None:
        self.steps = steps

    def to_json(self) -> Any:
        return {"steps": [{"command": command, "result": result.to_json()} for command, result in self.steps]}

    def _title(self) -> str:
        return "A tour of evidence-kit, offline, on fictional companies"

    def _text_body(self, limit: int | None) -> str:
        return "".join(f"\n$ {command}\n{result._as_text(limit)}\n" for command, result in self.steps)

    def _html_body(self, limit: int) -> Markup:
        step = Markup("<p><code>{}</code></p>{}")
        return Markup().join(
            step.format(command, Markup(result._repr_html_())) for command, result in self.steps
        )

    def _notes(self, limit: int | None) -> list[str]:
        return [
            f'Try it: kit agent run "{QUESTION}" --evidence ACME --model scripted --server demo',
            "For real filings, run `kit add TICKER FOLDER`.",
        ]


async def demo(*, session: VerbSession = DEFAULTS) -> Result:
    """Take a short tour on fictional companies. It needs no network, and leaves your store alone.

    Example: `kit demo`
    """
    from kit.agent.research import QuotingScript
    from kit.agent.worker import work
    from kit.client.client import connect

    async with connect("demo", lock=False) as client:
        snapshot = await client.evidence.snapshot("ACME")
        matches = await snapshot.search("single supplier", form="10-K", year=2025, context_chars=100)
        figure = await snapshot.cite("$4,120 million")
        task = await client.tasks.research(QUESTION, evidence=snapshot)
        shift = await work(client=client, model=QuotingScript(), max_tasks=1, idle_seconds=0, progress=False)
        return Tour(
            [
                ('kit search ACME "single supplier" --form 10-K --year 2025', matches),
                ("kit cite ACME '$4,120 million'", figure),
                (f'kit tasks research "{QUESTION}" --evidence ACME', task),
                ("kit agent work --once --model scripted  # a script stands in for the AI", shift),
                (f"kit tasks show {task.id}", await client.tasks.get(task)),
            ]
        )
