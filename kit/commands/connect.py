from dataclasses import asdict, dataclass, replace
from typing import Any

from kit.client.shared import shared
from kit.commands._session import DEFAULTS, VerbSession, as_target
from kit.display import Result


@dataclass(repr=False)
class Connected(Result):
    server: str
    offline: bool

    def to_json(self) -> Any:
        return asdict(self)

    def _title(self) -> str:
        return f"Connected to {self.server}" + (", offline" if self.offline else "")


async def connect(
    target: str | None = None, /, *, tasks: str | None = None, session: VerbSession = DEFAULTS
) -> Result:
    """Choose the server for a notebook's magics. In a terminal, check that it answers.

    Example: `%kit connect demo`

    Args:
        target: demo, local, a URL, or a quoted command. By default KIT_URL, else local.
        tasks: Another server to hold the task board.
    """
    options = replace(session, server=target or session.server).options(inherit=False)
    client = await shared.make_default(replace(options, tasks=as_target(tasks) if tasks else None))
    return client._caller.with_caveat(Connected(client.server, client._options.offline))
