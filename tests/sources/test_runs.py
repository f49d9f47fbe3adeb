import asyncio
import signal
import subprocess
import sys
import time

import pytest

import kit
from kit.database import Database
from kit.errors import InputError, NotFoundError
from kit.sources import runs
from kit.sources.pace import Pace
from kit.sources.runs import Runs
from tests.databases import database_url  # noqa: F401
from tests.kernel import wait_until
from tests.sources.conftest import put

pytestmark = pytest.mark.anyio
SEC_REQUESTS_A_SECOND = 10


async def until(client, call_id, condition):
    async with asyncio.timeout(30):
        while not condition(run := await client.status(call_id)):
            await asyncio.sleep(0.01)
    return run


def gather_elsewhere(ticker):
    return subprocess.Popen(
        [sys.executable, "-m", "kit", "gather", ticker],
        stdout=subprocess.DEVNULL,
        # A test run in the background ignores SIGINT, and its children would inherit that.
        preexec_fn=None if sys.platform == "win32" else lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


async def test_the_tools_have_the_specs_parameters(client):
    tools = await client._caller.connection.tools()
    shapes = {
        name: (list(schema["properties"]), schema.get("required", []))
        for name in ("gather", "status", "get_coverage")
        for schema in [tools[name].input_schema]
    }
    assert shapes == {
        "gather": (["ticker", "source", "force"], ["ticker"]),
        "status": ([], []),
        "get_coverage": (["ticker"], ["ticker"]),
    }
    with pytest.raises(InputError, match="needs `source`"):
        await client.gather("ACME", force=True)
    assert (await client.call("status"))["available"] is False


@pytest.mark.usefixtures("database_url")
async def test_a_run_is_in_the_background_and_publishes_once(edgar):
    edgar.file("10-K", "2025-02-01")
    _, release = edgar.hold(edgar.file("10-Q", "2025-05-01"))
    async with kit.connect() as client, kit.connect() as onlooker:
        call_id = (await client.call("gather", {"ticker": "BRK.B"}))["call_id"]
        running = await until(onlooker, None, lambda run: run.record.done == 1)
        assert running.call_id == call_id and "running, 1 of 2 files" in str(running)
        assert "leaves out the latest gather (running)" in str(await onlooker.coverage("BRK.B"))
        with pytest.raises(NotFoundError):
            await onlooker.evidence.snapshot("BRK.B")
        release.set()
        run = await until(onlooker, call_id, lambda run: run.ok)
        assert await onlooker.evidence.versions("BRK.B") == [run.version]
        assert (await onlooker.coverage("BRK.B"))[0].last_filed == "2025-05-01"


async def test_each_caller_learns_its_own_runs_fate(client, edgar):
    asked, release = edgar.hold(edgar.file("10-K", "2025-02-01"))
    first = asyncio.create_task(client.gather("BRK.B"))
    await asyncio.to_thread(asked.wait, 30)
    later = await asyncio.gather(*(client.gather(f"NONE{n}") for n in range(runs.RECENT_RUNS + 2)))
    assert not first.done() and all(f"for NONE{n}." in str(run) for n, run in enumerate(later))
    release.set()
    assert (await first).ok and (await client.status()).state == "failed"


@pytest.mark.usefixtures("database_url")
async def test_a_second_gather_of_one_ticker_waits_and_fetches_nothing(edgar, monkeypatch):
    route = edgar.file("10-K", "2025-02-01")
    asked, release = edgar.hold(route)
    looks, is_behind = [], Runs.is_behind_another
    monkeypatch.setattr(
        Runs, "is_behind_another", lambda *given: looks.append(is_behind(*given)) or looks[-1]
    )
    async with kit.connect() as one, kit.connect() as two:
        first = await one.gather("BRK.B", wait=False)
        await asyncio.to_thread(asked.wait, 30)
        second = await two.gather("BRK.B", wait=False)
        await asyncio.to_thread(wait_until, lambda: any(looks))
        assert (await one.status()).state == "queued"
        release.set()
        done = [await until(one, run.call_id, lambda run: run.ok) for run in (first, second)]
    assert [run[0].added for run in done] == [1, 0] and len(edgar.asked(route)) == 1


@pytest.mark.parametrize(
    "stop", ["cancel", *(pytest.param(way, marks=pytest.mark.slow) for way in ("kill", "interrupt"))]
)
async def test_a_stopped_run_is_interrupted_and_is_resumed(client, edgar, stop):
    if stop == "interrupt" and sys.platform == "win32":
        pytest.skip("Windows cannot send SIGINT to one process")
    quick = edgar.file("10-K", "2025-02-01")
    asked, release = edgar.hold(edgar.file("10-Q", "2025-05-01"))
    runner = asyncio.create_task(client.gather("BRK.B")) if stop == "cancel" else gather_elsewhere("BRK.B")
    try:
        await asyncio.to_thread(asked.wait, 60)
        await until(client, None, lambda run: run.record.done == 1)
    finally:
        if stop == "interrupt":
            runner.send_signal(signal.SIGINT)
        else:
            getattr(runner, stop)()
    if stop == "cancel":
        await until(client, None, lambda run: run.state != "running")
    else:
        assert runner.wait(30) != 0
    assert (await client.status()).state == "interrupted"
    assert "interrupted" in str(await client.coverage("BRK.B")) and not client._mirror.catalog.current(
        "BRK.B"
    )
    release.set()
    assert (await client.gather("BRK.B"))[0].added == 2 and len(edgar.asked(quick)) == 1


def test_another_machine_goes_by_the_heartbeat(tmp_path, database_url, monkeypatch):  # noqa: F811
    database = Database(tmp_path, database_url)
    here, there = Runs(database, tmp_path / "here"), Runs(database, tmp_path / "there")
    run = here.begin("ACME", None, False, ["edgar"])
    assert there.latest("ACME").state == "queued"
    monkeypatch.setattr(runs, "SILENT_SECONDS", -1)
    # On its own machine the lock shows that it lives, however long the machine slept.
    assert Runs(database, tmp_path / "here").latest("ACME").state == "queued"
    assert there.latest("ACME").state == "interrupted"
    assert not here.beat(run)
    here.release(run.call_id)
    database.close()


@pytest.mark.slow
def test_the_rate_limit_spans_processes(edgar, manifest, home):
    """A busy machine only makes requests later, so this checks how early the last one can be."""
    for day in range(10, 16):
        edgar.file("8-K", f"2025-01-{day}")
    manifest("[sources.edgar]\nciks = { ONE = 7 }")
    route = "/submissions/CIK0000000007.json"
    edgar.routes[route] = edgar.routes[route](None)
    asked, release = edgar.hold(route)
    with gather_elsewhere("ONE") as process:
        assert asked.wait(60)
        pause, paused_at = 0.5, time.monotonic()
        Pace(home / "edgar.pace", 0).pause(pause)
        release.set()
    _, *filings = sorted(request.time for request in edgar.requests)
    assert (process.returncode, len(filings)) == (0, 6)
    assert filings[-1] - paused_at > pause + (len(filings) - 1) / SEC_REQUESTS_A_SECOND


def test_one_failure_keeps_the_rest_and_fails_the_command(command, manifest, home, monkeypatch):
    monkeypatch.delenv("KIT_EDGAR_IDENTITY")
    put(home / "in/ACME/a.txt", "a")
    manifest("[sources.edgar]\n[sources.folder]\npath = 'in'\n[sources.urls]\nurls = {}")
    ran = command("gather", "ACME", "--json")
    assert ran.status == 1 and [row["state"] for row in ran.json["sources"]] == [
        "failed",
        "landed",
        "missing",
    ]
    assert command("ls", "ACME", "--json").json["version"] == ran.json["version"]
    status = command("status")
    assert status.status == 0 and ran.json["call_id"] in status.out
    assert command("gather", "ACME", "--source", "folder").status == 0
    coverage = command("coverage", "ACME").out
    assert "1 of 3 sources landed" in coverage and "KIT_EDGAR_IDENTITY" in coverage


def test_a_bare_call_finishes_its_run_and_leaves_a_manifest_to_edit(command, edgar, home):
    edgar.file("10-K", "2025-02-01")
    call_id = command("call", "gather", '{"ticker": "BRK.B"}').json["call_id"]
    assert command("status", call_id, "--json").json["ok"]
    assert "[sources.edgar]" in (home / "sources.toml").read_text(encoding="utf-8")


async def test_names_from_a_source_stay_text(client, manifest, web):
    manifest(f"[sources.urls]\nurls.A = [{{ url = '{web.url}/a', path = '<img src=x>.htm' }}]")
    html = (await client.gather("A"))._repr_html_()
    assert "&lt;img src=x&gt;" in html and "<img" not in html
