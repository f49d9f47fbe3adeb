"""`first_release/` was written by the first release from invented inputs. Never edit or remake it.

`kit.sql` is a dump of its database. test_format_1.py has a second origin and the wiki.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import kit
from kit.agent import ScriptedModel, replay, run, use_session_data

pytestmark = pytest.mark.anyio

SAVED = Path(__file__).with_name("first_release")
MEMO = (SAVED / "memo.md").read_text(encoding="utf-8")
LINKS = [line.removeprefix("- ") for line in MEMO.splitlines()]
VERSIONS = {"4b90b57610f0ce4b": 1, "60facc9e3537f249": 3, "e50201a0364dc395": 5}


@pytest.fixture(autouse=True)
def restored(home, tmp_path):
    shutil.copytree(SAVED / "store", home)
    shutil.copytree(SAVED / "notes", tmp_path / "notes")
    shutil.copy(SAVED / "kit.lock", tmp_path / "old.lock")
    with closing(sqlite3.connect(home / "kit.db")) as database:
        database.executescript((SAVED / "kit.sql").read_text(encoding="utf-8"))


@pytest.mark.parametrize("cached", [True, False])
async def test_a_memo_that_cites_each_format_verifies(home, client, cached):
    if not cached:
        shutil.rmtree(home / "cache")
    assert [check.status for check in await client.verify(MEMO)] == ["verified"] * 6


async def test_each_version_and_the_pin(client):
    for version, files in VERSIONS.items():
        assert len((await client.evidence.snapshot("ACME", version=version)).files) == files
    async with kit.connect(lock="old.lock") as pinned:
        snapshot = await pinned.evidence.snapshot("ACME")
        assert (await snapshot.cite("a single supplier")).markdown == LINKS[0]
    assert Path("old.lock").read_bytes() == (SAVED / "kit.lock").read_bytes()


async def test_tasks_and_paid_calls(client):
    (task,) = await client.tasks.list()
    assert (task.status, task.result, task.evidence) == ("completed", LINKS[0], {"ACME": "e50201a0364dc395"})
    (paid,) = await client.jev_usage()
    assert (paid.kind, paid.status, paid.input_tokens) == ("jev-thesis", "passed", 900)


async def test_a_gather_knows_what_it_fetched(client):
    assert (await client.status("run-a9464ce982e74d4c")).ok
    (notes,) = await client.gather("ACME", source="notes")
    assert (notes.files, notes.added, notes.replaced) == (1, 0, 0)


async def test_a_session_replays_and_goes_on(client):
    first = await replay("first", client=client)
    assert (first.text, [call.result for call in first.calls]) == (LINKS[0], ["Saved."])
    model = ScriptedModel("", "", lambda messages: messages[0]["content"])
    second = await run(
        lambda: use_session_data("note"), "Go on.", session="first", model=model, client=client
    )
    assert second.text.startswith("wafers")


def test_the_doctor_finds_it_whole(command):
    checked = command("doctor", "ACME")
    assert checked.status == 0 and "3 versions" in checked.out
