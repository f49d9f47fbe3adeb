import asyncio
import os
import subprocess
import sys
from pathlib import Path

import pytest

from kit.client.transport.loop import on_loop
from kit.workers import pool
from kit.workers.pool import ReaderCrashError, in_worker
from kit.workers.sharing import side_by_side
from tests.kernel import wait_until
from tests.workers import jobs

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these look for processes in /proc")

UNGUARDED_SCRIPT = """
import sys
sys.path.append({root!r})
from kit.workers.pool import in_worker
from tests.workers import jobs

print("ran", flush=True)
print(sorted(name for name in in_worker(jobs.chatter) if "KEY" in name), flush=True)
in_worker(jobs.never_end, {note!r})
"""


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except OSError:
        return False


def test_results_and_errors_come_from_another_process():
    assert in_worker(os.getpid) != os.getpid()
    assert in_worker(bytes.upper, b"a" * 3_000_000) == b"A" * 3_000_000
    with pytest.raises(ZeroDivisionError):
        in_worker(divmod, 1, 0)


def test_one_death_is_forgiven_and_two_are_reported(tmp_path):
    assert in_worker(jobs.crash_once, str(tmp_path / "note")) == "second try"
    with pytest.raises(ReaderCrashError, match="crashed"):
        in_worker(jobs.crash)


def test_where_no_process_can_start_the_call_runs_here(monkeypatch):
    monkeypatch.setattr(pool, "_pool", pool._Pool())
    for program in ("/no/such/python", "/bin/false"):
        monkeypatch.setattr(sys, "executable", program)
        assert in_worker(os.getpid) == os.getpid()


def test_a_script_runs_once_and_its_worker_is_silent_has_no_keys_and_dies_with_it(tmp_path):
    note, script = tmp_path / "note", tmp_path / "script.py"
    script.write_text(UNGUARDED_SCRIPT.format(root=str(Path(__file__).parents[2]), note=str(note)))
    environment = {**os.environ, "OPENAI_API_KEY": "secret"}
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([sys.executable, script], env=environment, **output) as parent:
        try:
            wait_until(note.exists, 60)
        finally:
            parent.kill()
        assert parent.stdout.read() == "ran\n[]\n"
    wait_until(lambda: not is_running(note.read_text()))


@pytest.mark.anyio
async def test_an_interrupt_ends_the_calls_under_way_and_starts_no_more(tmp_path):
    notes = [str(tmp_path / f"{number}.pid") for number in range(40)]

    def work():
        with side_by_side(lambda note: in_worker(jobs.never_end, note), notes) as results:
            list(results)

    waiting = asyncio.create_task(on_loop(asyncio.to_thread)(work))
    await asyncio.to_thread(wait_until, lambda: any(tmp_path.glob("*.pid")), 60)
    waiting.cancel()

    def all_have_ended():
        return not any(is_running(note.read_text()) for note in tmp_path.glob("*.pid"))

    await asyncio.to_thread(wait_until, all_have_ended)
    assert not Path(notes[-1]).exists()
    assert in_worker(abs, -1) == 1
