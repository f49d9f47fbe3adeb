"""Many versions: the space that they take, their removal, and the move from format 1."""

import json
import random
import shutil
from pathlib import Path

import pytest

from kit.errors import DamagedCatalogError
from kit.store import cleanup, repair
from kit.store.file import File
from kit.store.inventory import Inventory
from kit.store.storage import Folder
from kit.store.store import Store
from tests.stores import open_store
from tests.team.helpers import add, contents

SERVER = "https://kit.example.com/mcp"
MANY = {f"{number}.txt": f"Note {number}." for number in range(20)}


def listed(path, number=0, **details):
    return File(path=path, size=number, sha256=f"{number:064x}"[::-1], **details)


def grow(store, count, start=0):
    """Publish one more file at a time, without any bytes."""
    return [
        store.catalog().publish("X", lambda files, n=n: [*files.values(), listed(f"{n}.txt", n)]).version
        for n in range(start, start + count)
    ]


def size(store, folder="catalogs"):
    return sum(entry.size for entry in store.storage.entries(folder))


def in_format_1(store, count):
    """What the first release leaves after `count` adds of one file."""
    store.storage.write("store.json", b'{"format": 1}')
    versions = []
    for last in range(1, count + 1):
        inventory = Inventory.versioned_by_content("X", [listed(f"{n}.txt", n) for n in range(last)])
        record = {
            "origin": "local",
            "version": inventory.version,
            "files": [f.to_json() for f in inventory.files],
        }
        store.storage.write(
            f"catalogs/local/_X/snapshots/{inventory.version}.json", json.dumps(record).encode()
        )
        store.storage.write(f"catalogs/local/_X/history/{last:08}", inventory.version.encode())
        versions.append(inventory.version)
    return versions


def test_versions_take_space_in_proportion_to_what_changed(home):
    store = Store(home)
    store.catalog().publish("X", lambda _: [listed(f"old/{n}.htm", n) for n in range(500)])
    first = size(store)
    versions = grow(store, 64)
    assert size(store) - first < first
    assert max(len(store.catalog().lists("X").part_keys(version)) for version in versions) <= 7


def test_any_versions_can_go_and_the_rest_read_as_they_were_saved(home):
    store, rng, files, saved = Store(home), random.Random(14), {}, {}
    for step in range(60):
        for _ in range(rng.choice([1, 1, 2, 30])):
            path = f"é/{rng.randrange(80)}.txt"
            files[path] = listed(path, rng.randrange(3), form=rng.choice([None, "10-K"]))
            files.pop(f"é/{rng.randrange(300)}.txt", None)
        saved[f"Rev {step}"] = dict(files)
        store.catalog(SERVER).remember(Inventory("X", f"Rev {step}", files.values()), current=True)
        if step % 20 == 19:
            going = [held for held in cleanup.Survey(store).held if not held.current and rng.random() < 0.6]
            before = size(store)
            assert cleanup.remove(store, going) == before - size(store) > 0
            for held in going:
                del saved[held.version]
    catalog = Store(home).catalog(SERVER)
    assert {version: catalog.inventory("X", version).by_path for version in catalog.versions("X")} == saved


def test_a_return_to_an_earlier_version_keeps_both(store_url):
    store = open_store()
    first, second = add(store, "X", MANY), add(store, "X", {"0.txt": "Changed."})
    assert add(store, "X", {"0.txt": MANY["0.txt"]}) == first
    assert contents(open_store(), "X") == MANY
    assert contents(open_store(), "X", second) == {**MANY, "0.txt": "Changed."}


@pytest.mark.parametrize("what", [["--old"], ["X"]])
def test_removal_reports_the_bytes_that_it_freed(home, command, what):
    store = Store(home)
    for files in (MANY, {"a.txt": "one"}, {"b.txt": "two"}):
        add(store, "X", files)
    before = size(store, "")
    planned = command("store", "remove", *what, "--dry-run", "--json").json["freed"]
    freed = command("store", "remove", *what, "--yes", "--json").json["freed"]
    assert planned == freed == before - size(store, "") > 0
    assert command("doctor", "X").status == 0


@pytest.mark.parametrize("pattern", ["parts/*", "snapshots/*"])
def test_a_changed_detail_of_a_list_is_noticed(home, pattern):
    count = 20 if pattern == "parts/*" else 1
    Store(home).catalog().publish("X", lambda _: [listed(f"{n}.htm", fiscal_year=2024) for n in range(count)])
    (path,) = home.glob(f"catalogs/local/_X/{pattern}")
    path.write_bytes(path.read_bytes().replace(b":2024", b":2025"))
    with pytest.raises(DamagedCatalogError, match="kit store copy"):
        Store(home).catalog().inventory("X")


def test_a_sound_list_under_another_versions_name_is_refused(home):
    first, second = grow(Store(home), 2)
    folder = home / "catalogs/local/_X/snapshots"
    shutil.copy(folder / f"{first}.json", folder / f"{second}.json")
    with pytest.raises(DamagedCatalogError):
        Store(home).catalog().inventory("X")


def test_format_1_is_read_without_a_write(home, command, monkeypatch):
    versions = in_format_1(Store(home), 20)
    monkeypatch.setattr(Folder, "write", lambda *_: pytest.fail("The store is read-only."))
    rows = command("ls", "X", "--history", "--json").json["snapshots"]
    assert [row["version"] for row in rows] == versions


def test_a_write_upgrades_a_folder_but_a_bucket_waits_to_be_told(store_url, command):
    versions = in_format_1(open_store(), 40)
    versions += grow(open_store(), 1, start=40)
    store = open_store()
    assert store.format.number == (1 if store_url else 2)
    assert bool(store.catalog().lists("X").part_keys(versions[-1])) == (not store_url)
    before = size(store)
    assert command("store", "upgrade", "--json").json["format"] == open_store().format.number == 2
    assert size(store) < before / 2
    assert [len(open_store().catalog().inventory("X", v).files) for v in versions] == list(range(1, 42))
    assert repair.upgrade(open_store()) == 0


def test_a_removal_names_the_pages_and_tasks_that_cite_what_it_takes(home, command):
    store = Store(home)
    add(store, "X", {"a b.txt": "Sales rose.", "kept.txt": "Costs fell."})
    taken, kept = (command("cite", "X", q, "--json").json["markdown"] for q in ("Sales rose", "Costs fell"))
    add(store, "X", {"a b.txt": "Sales were flat."})
    tasks = []
    for page, citation in (("TAKEN", taken), ("KEPT", kept)):
        assert command("wiki", "write", page, f"--text=See {citation}.").status == 0
        tasks.append(command("tasks", "research", f"Is {citation} right?", "--json").json["id"])
    shown = command("store", "remove", "--old", "--dry-run").out
    assert "TAKEN.md cites X/a b.txt" in shown and f"{tasks[0]} cites" in shown
    assert "KEPT" not in shown and tasks[1] not in shown
    assert "KEPT.md" in command("store", "remove", "X", "--yes").out
    assert not list(Path(home).glob("catalogs/local/*"))
