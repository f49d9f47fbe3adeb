"""Showing a run while it works. Nothing of it remains afterwards."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from markupsafe import Markup

from kit import progress
from kit.agent.resources import Resources
from kit.agent.results import Run, brief
from kit.agent.session import AgentSession
from kit.agent.values import scrubbed
from kit.terminal import printable

# This also wakes a waiting kernel, which only then notices an interrupt.
REFRESH_SECONDS = 0.15
TAIL_CHARACTERS = 1500


class _Working(Run):
    def __init__(self, session: AgentSession, streaming: list[str]) -> None:
        super().__init__(session.name, session.history, None)
        # The last word waits, since it may be the start of a secret that is not yet recognisable.
        self.arriving = scrubbed("".join(streaming)).rpartition(" ")[0][-TAIL_CHARACTERS:]

    def _text_body(self, limit: int | None) -> str:
        return f"{super()._text_body(limit)}\n{self.arriving}"

    def _html_body(self, limit: int) -> Markup:
        return super()._html_body(limit) + Markup("<pre>{}</pre>").format(self.arriving)

    def line(self) -> str:
        busy = ", ".join(call.name for call in self._turn.open_calls)
        doing = brief(busy) or " ".join(self.arriving[-50:].split()) or "waiting for the model"
        step = len(self.steps) if busy else len(self.steps) + 1
        return printable(f"Step {step}, {self.usage.total_tokens:,} tokens: {doing}")


@contextmanager
def _screen() -> Iterator[Callable[[_Working], None]]:
    if progress.open_panel:
        with progress.open_panel() as show:
            yield show
        return
    with progress.progress_bar("") as bar:

        def describe(working: _Working) -> None:
            bar.description = working.line()

        yield describe


@contextmanager
def watching(session: AgentSession, resources: Resources, *, show: bool) -> Iterator[None]:
    async def refresh(draw: Callable[[_Working], None] | None) -> None:
        while True:
            await asyncio.sleep(REFRESH_SECONDS)
            if draw:
                draw(_Working(session, resources.streaming))

    with _screen() if show else nullcontext() as draw:
        refreshing = asyncio.create_task(refresh(draw))
        try:
            yield
        finally:
            refreshing.cancel()
