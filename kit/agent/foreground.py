"""Running an agent from a command or a magic: finding it by name, and stopping it cleanly on a signal."""

import asyncio
import contextvars
import runpy
import signal
import sys
import threading
from collections.abc import Coroutine, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from kit.agent.declarations import Agent
from kit.agent.models import ScriptedModel
from kit.agent.research import QuotingScript, researcher
from kit.agent.values import AgentError, scrubbed
from kit.client.transport.loop import WAKE_SECONDS
from kit.errors import KitError, NotFoundError

T = TypeVar("T")


def _in_notebook(name: str) -> Any:
    return getattr(sys.modules["__main__"], name, None) if "IPython" in sys.modules else None


def find_agent(name: str | None) -> Agent:
    """The bundled agent, a notebook's function, FILE.py[:FUNCTION] or MODULE:FUNCTION."""
    if name is None:
        return researcher
    source, _, function = (name, "", "agent") if name.endswith(".py") else name.rpartition(":")
    found: Agent | None
    if not source:
        found = _in_notebook(name) or (researcher if name in ("research", "researcher") else None)
    else:
        try:
            names = _names_in(source)
            found = names.get(function) or (names.get("Agent") if source == name else None)
        except KitError:
            raise
        except Exception as error:
            raise AgentError(
                f"Could not load {source}: {type(error).__name__}: {scrubbed(str(error))}"
            ) from None
    if not callable(found):
        raise NotFoundError(
            f"There is no agent {function!r}{f' in {source}' if source else ''}. "
            "Name a function in the notebook, FILE.py:FUNCTION or MODULE:FUNCTION."
        )
    return found


def _names_in(source: str) -> dict[str, Any]:
    if not source.endswith(".py"):
        return vars(import_module(source))
    path = Path(source).expanduser().absolute()
    # As for a script, so that it can import the tools beside it.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    return runpy.run_path(str(path), run_name=f"agent_{path.stem}")


def find_model(name: str | None) -> str | ScriptedModel | None:
    if name and isinstance(script := _in_notebook(name), ScriptedModel):
        return script
    return QuotingScript() if name == "scripted" else name


@contextmanager
def _terminate_as_interrupt() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def drive(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run on a loop of its own, where a tool that blocks holds up no connection.

    SIGINT or SIGTERM cancels it. KeyboardInterrupt follows once it has tidied up, or at a second signal.
    """
    loop, outcome = asyncio.new_event_loop(), Future[T]()
    task = loop.create_task(coroutine)

    def work() -> None:
        try:
            outcome.set_result(loop.run_until_complete(task))
        except BaseException as error:
            outcome.set_exception(error)
        finally:
            loop.run_until_complete(loop.shutdown_asyncgens())
            loop.close()

    def until_done() -> None:
        while not wait([outcome], WAKE_SECONDS).done:
            pass

    with _terminate_as_interrupt():
        try:
            threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True).start()
            until_done()
        except KeyboardInterrupt:
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(task.cancel)
            until_done()
            raise
    return outcome.result()
