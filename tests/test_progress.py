import asyncio
import io
import sys
import threading

import pytest

import kit
from kit import progress
from kit.analysis.long_rows import LongRows
from kit.cli import run_verb
from kit.client.transport.loop import on_loop
from kit.progress import progress_bar
from kit.stopping import stop_if_abandoned
from kit.store.storage import overlapped
from tests.kernel import wait_until
from tests.plain_server.server import PlainServer

WAITS_IN_A_THREAD = """
import asyncio, threading
from kit import progress
from kit.client.transport.loop import run_sync

ended, progress._screen = threading.Event(), progress._Screen()

def work():
    try:
        with progress.progress_bar("Reading", total=4, unit="file") as bar:
            bar.update()
            while not ended.wait(0.01):
                bar.update(0)
    finally:
        ended.set()

usual, progress.QUIET_SECONDS = progress.QUIET_SECONDS, 0
try:
    run_sync(asyncio.to_thread(work))
finally:
    progress.QUIET_SECONDS = usual
    assert ended.wait(30)
"""


class Terminal(io.StringIO):
    def isatty(self):
        return True


def drawing_at_once(monkeypatch):
    monkeypatch.setattr(progress, "_screen", progress._Screen())
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "REDRAW_SECONDS", 0.01)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    return terminal


def test_a_notebook_shows_progress_outside_standard_error_and_an_interrupt_ends_the_work(kernel):
    seen = []

    def interrupt(line):
        seen.append(line)
        if "1/4" in line and sum("1/4" in earlier for earlier in seen) == 1:
            kernel.manager.interrupt_kernel()

    outputs = kernel.finish(kernel.start(WAITS_IN_A_THREAD), on_progress=interrupt)

    assert outputs.error["ename"] == "KeyboardInterrupt"
    assert seen[0].startswith("Reading")
    assert outputs.progress[0] == outputs.progress[-1] == {}
    assert (outputs.stdout, outputs.stderr, outputs.shown) == ("", "", [])


def test_a_terminal_shows_the_outermost_count_and_is_left_blank(monkeypatch):
    terminal = drawing_at_once(monkeypatch)
    with progress_bar("Adding"), progress_bar("Reading \x1b[2Ja.pdf", total=9, unit="page") as bar:
        bar.update(3)
        wait_until(lambda: "3/9" in terminal.getvalue())

    *_, last_drawn, wiped, after = terminal.getvalue().split("\r")
    assert (wiped, after) == (" " * len(last_drawn.rstrip()), "")
    assert "\x1b" not in terminal.getvalue()


def test_a_log_gets_one_line_as_soon_as_a_terminal_would(monkeypatch):
    monkeypatch.delenv("KIT_QUIET_LOG")
    monkeypatch.setattr(progress, "_screen", progress._Screen())
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "REDRAW_SECONDS", 0.01)
    monkeypatch.setattr(progress, "LOG_SECONDS", 3600)
    monkeypatch.setattr(sys, "stderr", log := io.StringIO())
    with progress_bar("Adding", total=9, unit="file"):
        wait_until(log.getvalue)

    [line] = log.getvalue().splitlines()
    assert line.startswith("Adding")


def test_a_wait_that_has_no_name_still_says_something():
    assert progress_bar("").line().startswith("Working [")


def test_long_output_shows_progress_only_while_it_goes_to_a_file_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "_screen", progress._Screen())

    def progress_while_printing(out, errors):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", out)
            patch.setattr(sys, "stderr", errors)
            patch.setattr(LongRows, "in_pieces", lambda *_, **__: [*map(note, progress._screen._bars)])
            shown.clear()
            assert run_verb(["search", "ACME", "wafer", "--server", "demo"]) == 0
        return shown

    def note(bar):
        shown.append(bar.description)

    shown = []
    with (tmp_path / "out").open("w") as out, (tmp_path / "errors").open("w") as errors:
        assert progress_while_printing(out, errors) == ["Writing"]
        assert progress_while_printing(out, out) == []
        assert progress_while_printing(Terminal(), errors) == []


@pytest.mark.anyio
async def test_cancelling_one_call_ends_its_thread_and_no_other():
    began, ended, finish = threading.Semaphore(0), threading.Event(), threading.Event()

    def work():
        try:
            with progress_bar("Working") as bar:
                began.release()
                while not finish.wait(0.005):
                    bar.update()
            return "finished"
        finally:
            ended.set()

    first, second = (asyncio.create_task(on_loop(asyncio.to_thread)(work)) for _ in range(2))
    await asyncio.to_thread(lambda: [began.acquire(), began.acquire()])
    first.cancel()
    stopped = await asyncio.to_thread(ended.wait, 30)
    finish.set()

    assert stopped
    assert await second == "finished"


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("ask", "doing"),
    [
        (lambda client: client.evidence.snapshot("ACME"), "Listing files"),
        (lambda client: client.call("status"), "Asking the server"),
        (lambda client: client.skills.list(), "Listing skills"),
        (lambda client: client.wiki.search("wafers"), "Searching the wiki"),
    ],
)
async def test_a_wait_for_a_server_shows(home, monkeypatch, ask, doing):
    def once_shown(request, proceed):
        wait_until(lambda: doing in terminal.getvalue())
        return proceed()

    with PlainServer(token=None) as plain:
        plain.publish("ACME", {"a.txt": b"wafers"})
        async with kit.connect(plain.url) as client:
            terminal = drawing_at_once(monkeypatch)
            plain.on_mcp.append(once_shown)
            await ask(client)
            plain.on_mcp.clear()

    assert doing in terminal.getvalue()


@pytest.mark.anyio
async def test_cancelling_a_call_ends_its_requests_to_a_bucket():
    began, ended = threading.Event(), threading.Event()

    def request(_):
        began.set()
        try:
            wait_until(stop_if_abandoned)
        except asyncio.CancelledError:
            ended.set()

    call = asyncio.create_task(on_loop(asyncio.to_thread)(list, overlapped(request, range(99), remote=True)))
    await asyncio.to_thread(began.wait, 30)
    call.cancel()

    assert await asyncio.to_thread(ended.wait, 30)


@pytest.mark.slow
def test_a_waiting_worker_is_not_shaded_as_an_error(kernel):
    outputs = kernel.run("%kit agent work --model scripted --name hermes --idle 0 --server demo")

    assert ("hermes is waiting" in outputs.stdout, outputs.stderr) == (True, "")
