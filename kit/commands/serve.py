import asyncio
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from kit import settings
from kit.commands._session import DEFAULTS, Session
from kit.errors import InputError


def serve(*, agent: str | None = None, session: Session = DEFAULTS) -> None:
    """Serve the store to MCP clients, over stdio.

    Example: `kit serve --agent hermes`

    Args:
        agent: The caller's name on the task board.
    """
    from kit.evidence.store import Store
    from kit.server.app import serve_stdio
    from kit.server.demo import demo_store
    from kit.server.workspace import Workspace

    if "ipykernel" in sys.modules:
        raise InputError("A server would hold this kernel for good. Run `kit serve` in a terminal.")
    if session.server not in (None, "local", "demo"):
        raise InputError(
            "`kit serve` serves the local store or the demo. Use --server local or --server demo."
        )
    with ExitStack() as cleanup:
        if session.server == "demo":
            store = demo_store(Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="kit-demo-"))))
        else:
            store = Store(settings.home())
        workspace = Workspace(
            store,
            offline=session.offline,
            allow_paid=session.allow_paid,
            agent=agent,
            project_root=Path.cwd(),
        )
        asyncio.run(serve_stdio(cleanup.enter_context(closing(workspace))))
