"""Two `kit serve` processes on one bucket and one database."""

import asyncio
from collections import Counter
from contextlib import ExitStack

import pytest

import kit
from kit.errors import ConflictError, IncompleteError, ServerError
from kit.store.store import Store
from tests.stores import open_store
from tests.team.helpers import TOKEN, add, contents, replica

pytestmark = [pytest.mark.anyio, pytest.mark.team]

CLIENTS = 32
TASKS = 160
FILES = {f"10-K/{number:02}.htm": f"<p>Filing {number} names a single supplier.</p>" for number in range(12)}


@pytest.fixture
def pair(bucket, postgres, tmp_path, monkeypatch):
    add(open_store(), "ACME", FILES)
    monkeypatch.setenv("TEAM_TOKEN", TOKEN)
    monkeypatch.delenv("KIT_STORE")
    monkeypatch.delenv("KIT_DATABASE")
    with ExitStack() as running:
        options = ("--store", bucket, "--database", postgres)
        replicas = [running.enter_context(replica(tmp_path / name, *options)) for name in "ab"]
        for name in "ab":
            manifest = f"[sources.drop]\nkind = 'folder'\npath = '{tmp_path / 'drop'}'\n"
            (tmp_path / name / "sources.toml").write_text(manifest)
        yield replicas


def connect(url):
    return kit.connect(url, token_env="TEAM_TOKEN", allow_paid=True)


def drop(tmp_path, name):
    (tmp_path / "drop/ACME").mkdir(parents=True, exist_ok=True)
    (tmp_path / "dropping").write_text(name)
    (tmp_path / "dropping").replace(tmp_path / "drop/ACME" / name)


async def test_either_replica_follows_the_others_cursors_runs_and_tasks(pair, tmp_path):
    async with connect(pair[0].url) as one, connect(pair[1].url) as other:
        version = (await one.evidence.snapshot("ACME")).version
        for tool, rows, arguments in [
            ("evidence_snapshot", "files", {"limit": 5}),
            ("evidence_search", "matches", {"query": "single supplier", "max_results": 5}),
        ]:
            paths, cursor = [], None
            for client in (one, other, one):
                page = await client.call(
                    tool, {"ticker": "ACME", "version": version, "cursor": cursor, **arguments}
                )
                paths, cursor = paths + [row["path"] for row in page[rows]], page["next_cursor"]
            assert (paths, cursor) == (list(FILES), None)

        waiting = asyncio.create_task(other.call("heocode_claim", {"agent": "far", "wait_seconds": 20}))
        drop(tmp_path, "call.txt")
        await one.gather("ACME")
        status = await other.call("status")
        assert (status["state"], status["version"]) == (
            "succeeded",
            (await other.evidence.snapshot("ACME")).version,
        )
        assert status["version"] != version
        created = await one.call("heocode_research", {"query": "Why?"})
        assert (await waiting)["task"]["id"] == created["task_id"]


@pytest.mark.slow
async def test_killing_a_replica_under_load_loses_no_task_or_snapshot(pair, bucket, tmp_path, monkeypatch):
    urls = [server.url for server in pair]
    finished, published, failovers = Counter(), {}, []
    links = []
    for number in range(CLIENTS):
        # A home each, so that every client really downloads.
        monkeypatch.setenv("KIT_HOME", str(tmp_path / f"client{number}"))
        links.append([await connect(urls[number % 2]), await connect(urls[1])])

    async def insisting(number, action):
        """As behind a load balancer: what fails on one replica is sent to the other."""
        try:
            return await action(links[number][0])
        except (ServerError, IncompleteError):
            failovers.append(number)
            links[number].reverse()
            return await action(links[number][0])

    async def call(number, tool, **arguments):
        return await insisting(number, lambda client: client.call(tool, arguments))

    async def research(client, folder):
        snapshot = await client.evidence.snapshot("ACME")
        matches = await snapshot.search("single supplier")
        assert (len(matches), list(matches.skipped)) == (len(FILES), [])
        await snapshot.download(folder)
        assert {path: (folder / "ACME" / path).read_text() for path in FILES} == FILES
        published[snapshot.version] = set(snapshot._inventory.paths)

    async def work(number):
        for share in range(number, TASKS, CLIENTS):
            await call(
                number, "heocode_research", query=f"Q{share}", request_id=str(share), from_agent="lead"
            )
        while len(finished) < TASKS:
            await insisting(number, lambda client: research(client, tmp_path / f"out{number}"))
            agent = f"worker{number}"
            if task := (await call(number, "heocode_claim", agent=agent, lease_seconds=10, wait_seconds=1))[
                "task"
            ]:
                answer = {"task_id": task["id"], "result": "done", "attempt": task["attempt"], "agent": agent}
                try:
                    await call(number, "heocode_submit", **answer)
                except ConflictError:
                    continue
                finished[task["id"]] += 1

    async def publish_and_kill():
        step, publishers = 0, [links[0][0], links[1][0]]
        while len(finished) < TASKS:
            drop(tmp_path, f"{step}.txt")
            # Both replicas publish, and the first dies with a run of its own just begun.
            if len(publishers) == 2 and len(finished) >= TASKS // 4:
                await publishers.pop(0).call("gather", {"ticker": "OTHER"})
                pair[0].process.kill()
            await publishers[step % len(publishers)].gather("ACME")
            step += 1
        return step

    async with asyncio.timeout(100):
        dropped, *_ = await asyncio.gather(publish_and_kill(), *map(work, range(CLIENTS)))
    tasks = (await call(1, "heocode_get_tasks", status="all", limit=1000))["tasks"]
    await asyncio.gather(*(client.close() for both in links for client in both))
    assert pair[0].process.poll() is not None and failovers
    assert sorted(task["description"] for task in tasks) == sorted(f"Q{n}" for n in range(TASKS))
    assert {task["status"] for task in tasks} == {"completed"} and set(finished.values()) == {1}
    store = Store(tmp_path / "auditor", bucket)
    assert len(published) > 1
    assert {version: set(contents(store, "ACME", version)) for version in published} == published
    assert len(contents(store, "ACME")) == len(FILES) + dropped
