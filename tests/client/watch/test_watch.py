"""`kit watch`: each piece of news once, whatever goes wrong."""

import asyncio
import json
import subprocess
import sys
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import pytest

import kit
from kit.errors import InputError, StoreError
from kit.server.workspace import Workspace
from kit.store.store import Store
from tests.analysis.memos.filings import STANDING, linked, release, report
from tests.client.transport.serving import serving
from tests.files import write_files
from tests.plain_server import PlainServer
from tests.sources.conftest import edgar  # noqa: F401
from tests.team.helpers import add

pytestmark = pytest.mark.anyio

FLOOD = "A flood at our Ohio plant could have a material adverse effect on our business."
STRIKE = "A strike by our drivers could stop deliveries to <b>every</b> customer for months.".replace(
    "<", "&lt;"
)
CASH = "Cash is [$7.4 billion]({Cash and cash equivalents>7,368})."
MEMO = f"# Loom\n\n{CASH}\n\nIt warns: «{FLOOD}»\n\nIt also warns: «{STANDING[0]}»\n"
FIRST = report(2023, risks=[*STANDING, FLOOD])


async def write_memo(client, name="memos/loom.md", ticker="LOOM", text=MEMO):
    snapshot = await client.evidence.snapshot(ticker)
    memo = linked(await snapshot.document(next(f for f in snapshot.files if "10-K" in f.path)), text)
    write_files(".", {name: memo})
    return memo


@pytest.fixture
async def overtaken(client):
    """A memo whose cash a new filing has superseded."""
    add(client.store, "LOOM", {"10-K/2024.htm": FIRST})
    await write_memo(client)
    add(client.store, "LOOM", {"10-Q/2024.htm": report(2024, 1)})


def file(server, form, filed, html):
    """Put a report on the loopback EDGAR, for the last quarter that had ended."""
    route, day = server.file(form, filed), date.fromisoformat(filed)
    ended = day.replace(month=day.month - (day.month - 1) % 3, day=1) - timedelta(1)
    server.routes[route], server.filings[-1] = html.encode(), (*server.filings[-1][:-1], str(ended))
    return route


def kinds(news):
    return sorted(item.kind for item in news if item.kind != "change")


@pytest.mark.slow
async def test_a_replayed_year_reports_each_filing_and_each_stale_claim_once(client, command, edgar):  # noqa: F811
    def announce(filed, html):
        route = edgar.file("8-K", filed, items="2.02", exhibits=[("EX-99.1", "release.htm")])
        edgar.routes[route.replace("main", "release")] = html.encode()

    def run():
        ran = command("watch", "memos", "--gather", "--tasks", "--json", "--html", "news.html")
        assert ran.status == 2 * ran.json["news"], ran.out
        return ran.json

    file(edgar, "10-K", "2024-02-20", FIRST)
    assert await client.gather("BRK.B")
    memo = await write_memo(client, ticker="BRK.B")
    guidance = "We expect fiscal 2024 revenue of {} billion."
    year = [
        lambda: announce("2024-04-20", release(2024, 1, guidance.format("$6.5"))),
        lambda: file(edgar, "10-Q", "2024-05-01", report(2024, 1)),
        lambda: announce("2024-07-20", release(2024, 2, guidance.format("$6.8"))),
        lambda: file(edgar, "10-Q", "2024-08-01", report(2024, 2)),
        lambda: file(edgar, "10-Q", "2024-11-01", report(2024, 3)),
        lambda: file(edgar, "10-K", "2025-02-20", report(2024, risks=[*STANDING, STRIKE])),
    ]
    runs = []
    for publish in year:
        publish()
        runs.append(run())
    page = Path("news.html").read_text(encoding="utf-8")
    assert not run()["news"]
    held = [
        file.path for file in (await client.evidence.snapshot("BRK.B")).files if "2024-02" not in file.path
    ]
    assert sorted(filing["path"] for ran in runs for filing in ran["filings"]) == held
    assert all(ran["filings"] for ran in runs)
    assert [[claim["status"] for claim in ran["stale"]] for ran in runs] == [
        [],
        ["superseded"],
        [],
        [],
        [],
        ["dropped"],
    ]
    changes = [[(change["where"], change["status"]) for change in ran["changes"]] for ran in runs]
    assert changes[2] == [("guidance", "changed")] and sorted(changes[5]) == [
        ("risks", "added"),
        ("risks", "removed"),
    ]
    assert not any(changes[:2] + changes[3:5])
    (task,) = await client.tasks.list()
    assert "loom.md" in task.description and [len(ran["tasks"]) for ran in runs] == [0, 1, 0, 0, 0, 0]
    assert "&lt;b&gt;every" in page and "Reported before" in page and "default-src 'none'" in page
    assert Path("memos/loom.md").read_text(encoding="utf-8") == memo


async def test_notebooks_the_wiki_and_bad_files(client, command):
    add(client.store, "LOOM", {"10-K/2024.htm": FIRST})
    memo = await write_memo(client, text=CASH)
    notebook = json.dumps({"cells": [{"cell_type": "markdown", "source": memo}]})
    files = {
        "a.ipynb": notebook,
        ".ipynb_checkpoints/a.ipynb": notebook,
        "bad.ipynb": "{",
        "plain.md": "Notes.",
    }
    write_files("memos", files | {"wrong.md": memo.replace("7.4", "8.4")})
    await client.wiki.write("LOOM", f"---\nname: Loom\n---\n{memo}\n")
    add(client.store, "LOOM", {"10-Q/2024.htm": report(2024, 1)})
    news = await client.watch("memos", Path("memos/loom.md").resolve(), "absent.md")
    assert [(Path(item.document).name, item.where) for item in news.where(kind="stale")] == [
        ("a.ipynb", "cell 1, line 1"),
        ("loom.md", "line 1"),
        ("wiki:LOOM", "body"),
    ]
    assert [item.status for item in news.where(kind="failed")] == ["misquoted"] and news.exit_status == 3
    assert news.where(kind="filing")[0].text == "LOOM 10-Q, Q1 fiscal 2024"
    assert [Path(problem.path).name for problem in news.skipped] == ["bad.ipynb", "absent.md"]
    assert len(news.to_dataframe()) == 5 and "Cash is" in news.page.read_text(encoding="utf-8")
    assert (command("watch", "memos").status, command("watch", "memos/loom.md").status) == (1, 0)


async def test_two_runs_at_once_report_it_once(overtaken, client):
    async with kit.connect() as other:
        both = await asyncio.gather(client.watch("memos", tasks=True), other.watch("memos", tasks=True))
    assert sorted(map(kinds, both)) == [[], ["filing", "stale", "task"]]


async def test_a_run_that_cannot_write_its_report_loses_nothing(overtaken, client):
    Path("taken.html").mkdir()
    with pytest.raises(StoreError):
        await client.watch("memos", tasks=True, html="taken.html")
    with pytest.raises(InputError, match="must not replace"):
        await client.watch("memos", html="memos/loom.md")
    assert kinds(await client.watch("memos", tasks=True)) == ["filing", "stale", "task"]
    assert len(await client.tasks.list()) == 1


@pytest.mark.slow
async def test_a_killed_run_loses_nothing(client, edgar):  # noqa: F811
    file(edgar, "10-K", "2024-02-20", FIRST)
    assert await client.gather("BRK.B")
    await write_memo(client, ticker="BRK.B")
    asked, let_go = edgar.hold(file(edgar, "10-Q", "2024-05-01", report(2024, 1)))
    with subprocess.Popen([sys.executable, "-m", "kit", "watch", "memos", "--gather"]) as process:
        assert await asyncio.to_thread(asked.wait, 60)
        process.kill()
    let_go.set()
    assert kinds(await client.watch("memos", gather=True)) == ["filing", "stale"]


async def test_each_watch_has_its_own_news_and_a_new_memo_repeats_none(overtaken, client):
    memo = Path("memos/loom.md").read_text(encoding="utf-8")
    await client.wiki.write("LOOM", "---\nname: Loom\n---\nNotes.\n")
    assert kinds(await client.watch("memos")) == ["filing", "stale"]
    write_files(
        ".", {"memos/second.md": memo, "elsewhere.md": memo, "memos/loom.md": f"A new line.\n\n{memo}"}
    )
    assert kinds(await client.watch("memos")) == ["stale"]
    assert kinds(await client.watch("elsewhere.md")) == ["filing", "stale"]


async def test_a_mended_memo_gets_a_new_task_when_it_goes_stale_again(overtaken, client):
    (claim,) = (await client.watch("memos", tasks=True)).where(kind="stale")
    write_files("memos", {"loom.md": f"Cash is {claim.markdown}."})
    assert not await client.watch("memos", tasks=True)
    add(client.store, "LOOM", {"10-Q/2024-2.htm": report(2024, 2)})
    assert kinds(await client.watch("memos", tasks=True)) == ["filing", "stale", "task"]
    assert len(await client.tasks.list()) == 2


async def test_a_damaged_state_repeats_news_and_says_so(overtaken, client, home):
    await client.watch("memos")
    next((home / "watch").glob("*.json")).write_text("{")
    news = await client.watch("memos")
    assert kinds(news) == ["filing", "stale"] and "was damaged" in str(news)


async def test_a_server_that_gives_no_dates_and_then_no_answer(monkeypatch):
    monkeypatch.setattr("kit.net.retry.FIRST_PAUSE_SECONDS", 0.001)
    with PlainServer() as server:
        server.publish("LOOM", {"10-K/2024.htm": FIRST})
        monkeypatch.setenv("PLAIN_TOKEN", server.token)
        remote = await kit.connect(server.url, token_env="PLAIN_TOKEN")
        await write_memo(remote)
        server.publish("LOOM", {"10-K/2024.htm": FIRST, "10-K/2025.htm": report(2024)})
        news = await remote.watch("memos", wiki=False)
        assert kinds(news) == ["filing", "stale", "stale"] and news.where(kind="change", status="removed")
    async with remote:
        down = await remote.watch("memos", wiki=False)
    assert down.exit_status == 1 and down.skipped[0].path == "LOOM"


async def test_an_exported_workbook_is_watched(client):
    add(client.store, "LOOM", {"10-K/2024.htm": FIRST})
    write_files("models", {"locked.xlsx": "Not a workbook."})
    (await (await client.evidence.snapshot("LOOM")).series("cash")).export("models/cash.xlsx")
    assert (await client.watch("models")).exit_status == 0
    add(client.store, "LOOM", {"10-Q/2024.htm": report(2024, 1)})
    news = await client.watch("models", tasks=True)
    assert kinds(news) == ["filing", "stale", "task"] and "Not watched" in str(news) and news.complete
    assert "!" in news.where(kind="stale")[0].where
    assert (await client.watch("models/cash.xlsx", "models/locked.xlsx")).exit_status == 1


async def test_a_kit_servers_pages_are_watched_though_no_memo_cites_them(tmp_path):
    team = Store(tmp_path / "team")
    add(team, "LOOM", {"10-K/2024.htm": FIRST})
    with closing(Workspace(team)) as workspace, serving(workspace, token=None) as server:
        async with kit.connect(server.url) as remote:
            await remote.wiki.write("LOOM", await write_memo(remote, text=CASH))
            add(team, "LOOM", {"10-Q/2024.htm": report(2024, 1)})
            assert [item.document for item in (await remote.watch()).where(kind="stale")] == ["wiki:LOOM"]
