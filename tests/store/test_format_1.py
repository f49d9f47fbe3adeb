"""A store as the first release wrote it. Every later release must open it, so never edit these literals."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import kit

pytestmark = pytest.mark.anyio

HASH = "13742668fcfd0b5531150fc1f4bf72c501c6663cf579e5a759e1b535f0a93a63"
OLD, NEW = "0b639103061ecabf", "01c7babc93e1fb6c"
SERVER = "https://kit.example.com/mcp"
FILE = f'"size": 38, "sha256": "{HASH}"'
MEMO = f"[a single supplier](evidence://ACME/{OLD}/a.txt?sha256={HASH[:32]}#bytes=19-36)"
REMOTE = "catalogs/x0f188cf72d2613f4056c9276/_ACME"

FILES = {
    "store.json": '{"format": 1}',
    f"blobs/13/{HASH}": "We buy wafers from a single supplier.\n",
    f"catalogs/local/_ACME/snapshots/{OLD}.json": (
        f'{{"origin": "local", "version": "{OLD}", "files": [{{"path": "a.txt", {FILE}}}]}}'
    ),
    f"catalogs/local/_ACME/snapshots/{NEW}.json": (
        f'{{"origin": "local", "version": "{NEW}", "files": [{{"path": "10-K/é.txt", {FILE}, '
        '"form": "10-K", "fiscal_year": 2025, "period_end": "2025-01-26", "filed": "2025-02-26"}]}'
    ),
    "catalogs/local/_ACME/history/00000001": OLD,
    "catalogs/local/_ACME/history/00000002": NEW,
    f"{REMOTE}/snapshots/x454be79cb5fdd114091c1fe4.json": (
        f'{{"origin": "{SERVER}", "version": "Rev-1", "files": [{{"path": "b.txt", {FILE}}}]}}'
    ),
    f"{REMOTE}/history/00000001": "Rev-1",
    "wiki/ACME.md": "---\nname: Acme\ndependencies:\n  - ticker: BRVK\n    kind: supplier\n---\nWafers.\n",
    "wiki/.history/_ACME/000001-55768c4238992f5a.md": "A draft.\n",
}
LOCK = f"# Evidence pins: ticker, version, server.\nformat 1\nACME     {OLD}  local\n"
DATABASE = """
CREATE TABLE kit_schema (component VARCHAR(64) NOT NULL PRIMARY KEY, version INTEGER NOT NULL);
INSERT INTO kit_schema VALUES ('tasks', 1), ('gather', 1), ('jev', 1);

CREATE TABLE tasks (number INTEGER NOT NULL PRIMARY KEY, id TEXT NOT NULL UNIQUE, status TEXT NOT NULL,
  task_type TEXT NOT NULL, queue TEXT, due DOUBLE, fingerprint TEXT, barred TEXT NOT NULL,
  people TEXT NOT NULL, record TEXT NOT NULL);
CREATE UNIQUE INDEX tasks_by_fingerprint ON tasks (fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX tasks_by_queue ON tasks (queue, number) WHERE queue IS NOT NULL;
CREATE INDEX tasks_by_due ON tasks (due) WHERE due IS NOT NULL;
CREATE INDEX tasks_by_status ON tasks (status, number);
CREATE TABLE task_agents ("key" TEXT NOT NULL PRIMARY KEY, name TEXT NOT NULL, last_seen DOUBLE NOT NULL,
  last_listened DOUBLE, session TEXT);
INSERT INTO task_agents VALUES ('ann', 'ann', 1798903840.5, NULL, NULL);
INSERT INTO tasks VALUES (1, 'task_a3af8495eb8d', 'pending', 'handoff', 'handoff:bob', NULL, 'e4f4', '',
  '\nann\n\nbob\n', '{"id":"task_a3af8495eb8d","task_type":"handoff","description":"Check the supplier.",
  "from_agent":"ann","to_agent":"bob","parts":[{}],"fingerprint":"e4f4",
  "created_at":"2027-01-02T15:30:40.692+00:00","updated_at":"2027-01-02T15:30:40.692+00:00",
  "history":[{"at":"2027-01-02T15:30:40.692+00:00","event":"created","agent":"ann"}]}');

CREATE TABLE gather_runs (id INTEGER NOT NULL PRIMARY KEY, call_id VARCHAR(64) NOT NULL UNIQUE,
  ticker VARCHAR(32) NOT NULL, state VARCHAR(16) NOT NULL, heartbeat DOUBLE NOT NULL, record JSON NOT NULL);
CREATE TABLE gather_coverage (id INTEGER NOT NULL PRIMARY KEY, ticker VARCHAR(32) NOT NULL,
  source VARCHAR(64) NOT NULL, report JSON NOT NULL);
CREATE TABLE gather_fetched (id INTEGER NOT NULL PRIMARY KEY, ticker VARCHAR(32) NOT NULL,
  "key" VARCHAR(64) NOT NULL, stamp TEXT NOT NULL, file JSON NOT NULL);
INSERT INTO gather_runs VALUES (1, 'run-1', 'ACME', 'succeeded', 1798903840.5,
  '{"call_id":"run-1","ticker":"ACME","state":"succeeded"}');
INSERT INTO gather_coverage VALUES (1, 'ACME', 'edgar', '{"source":"edgar","state":"landed","files":1}');

CREATE TABLE jev_calls (id INTEGER NOT NULL PRIMARY KEY, call_id VARCHAR(32) NOT NULL UNIQUE,
  time VARCHAR(20) NOT NULL, kind TEXT NOT NULL, caller TEXT, artifact_sha256 VARCHAR(64) NOT NULL,
  status VARCHAR(32) NOT NULL, model TEXT, request_id TEXT, input_tokens BIGINT, output_tokens BIGINT);
"""


@pytest.fixture(autouse=True)
def first_format(home):
    for name, content in FILES.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(content.encode())
    Path("old.lock").write_bytes(LOCK.encode())
    with closing(sqlite3.connect(home / "kit.db")) as database:
        database.executescript(DATABASE)


async def test_snapshots_pins_and_citations():
    async with kit.connect() as client:
        current = await client.evidence.snapshot("ACME")
        assert current.version == NEW
        assert [match.path for match in await current.search("wafers", form="10-K")] == ["10-K/é.txt"]
        assert (await client.verify(MEMO)).ok
    async with kit.connect(lock="old.lock") as client:
        pinned = await client.evidence.snapshot("ACME")
        assert (await pinned.cite("a single supplier")).markdown == MEMO


async def test_a_servers_snapshot_offline():
    async with kit.connect(SERVER, offline=True) as client:
        snapshot = await client.evidence.snapshot("ACME")
        assert (snapshot.version, len(await snapshot.read("b.txt"))) == ("Rev-1", 38)


async def test_the_wiki():
    async with kit.connect() as client:
        assert (await client.wiki.read("ACME")).name == "Acme"
        assert len(await client.wiki.neighbors("BRVK")) == 1
        (revision,) = await client.wiki.history("ACME")
        assert await client.wiki.earlier("ACME", revision) == "A draft.\n"


async def test_the_board_and_gather_runs():
    async with kit.connect() as client:
        task = await client.tasks.claim("bob")
        assert (task.id, task.description) == ("task_a3af8495eb8d", "Check the supplier.")
        assert (await client.tasks.submit(task, "It is BRVK.")).result == "It is BRVK."
        assert (await client.call("status", {}))["call_id"] == "run-1"
        assert (await client.call("get_coverage", {"ticker": "ACME"}))["sources"][0]["state"] == "landed"


def test_the_doctor_finds_it_whole(command):
    checked = command("doctor", "ACME")
    assert checked.status == 0 and "3 versions" in checked.out
