import json
import subprocess
import sys

import pytest

from kit.errors import ConflictError, InputError, IntegrityError, NotFoundError, StoreError
from kit.store import intake
from kit.store.blobs import blob_key
from kit.store.store import Store
from tests.stores import open_store


@pytest.fixture
def store(store_url):
    return open_store()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def test_a_version_depends_on_the_files_alone(store, tmp_path):
    folder = write(tmp_path / "in", {"a.txt": "one", "deep/é.txt": "two"})
    whole = intake.add(store, "brk.b", [folder])
    other = Store(tmp_path / "other")
    intake.add(other, "CON", [write(tmp_path / "mac", {"deep/e\u0301.txt": "two"})])
    assert intake.add(other, "CON", [folder / "a.txt"]).version == whole.version
    # Saved citations name versions, so the formula may never change.
    assert whole.version == "d151aed7bfe88b79"
    assert store.catalog().inventory("BRK.B").paths == ["a.txt", "deep/é.txt"]


def test_adding_the_same_files_makes_no_version(store, tmp_path):
    folder = write(tmp_path / "in", {"a.txt": "one"})
    first, again = (intake.add(store, "X", [folder]) for _ in "12")
    assert (first.changed, again.changed) == (True, False)
    assert store.catalog().versions("X") == [first.version]


def test_different_bytes_need_replace_and_the_old_version_stays(store, tmp_path):
    first = intake.add(store, "X", [write(tmp_path / "in", {"a.txt": "one"})])
    folder = write(tmp_path / "in", {"a.txt": "uno", "b.txt": "two"})
    with pytest.raises(ConflictError, match=r"a\.txt.*--replace"):
        intake.add(store, "X", [folder])
    assert store.catalog().current("X") == first.version
    second = intake.add(store, "X", [folder], replace=True)
    assert store.catalog().versions("X") == [first.version, second.version]
    assert store.blobs.read(store.catalog().inventory("X", first.version).file("a.txt")) == b"one"


def test_hidden_files_and_links_out_are_skipped_and_listed(store, tmp_path):
    folder = write(tmp_path / "in", {"a.txt": "one", ".env": "KEY=1", ".git/config": "", "~$model.xlsx": ""})
    write(tmp_path, {"secret.txt": "private"})
    (folder / "out.txt").symlink_to(tmp_path / "secret.txt")
    (folder / "env.txt").symlink_to(folder / ".env")
    added = intake.add(store, "X", [folder, folder / ".env"]).to_json()
    assert [file["path"] for file in added["files"]] == ["a.txt"]
    assert {file["path"] for file in added["skipped"]} == {
        ".env",
        ".git",
        "~$model.xlsx",
        "out.txt",
        "env.txt",
    }


def test_the_working_folder_can_be_added_though_it_holds_the_store(store, tmp_path):
    write(tmp_path, {"a.txt": "one"})
    intake.add(store, "X", ["."], prefix="notes")
    assert store.catalog().inventory("X").paths == ["notes/a.txt"]


def test_bad_input_adds_nothing(store, tmp_path):
    write(tmp_path, {"one/a.txt": "1", "two/a.txt": "2", "three/a.txt/b.txt": "3", "empty/.keep": ""})
    for error, message, sources, options in [
        (InputError, "Two different files", ["one", "two"], {}),
        (ConflictError, "both a file and a folder", ["one", "three"], {}),
        (InputError, "no files to add", ["empty"], {}),
        (InputError, "empty", [""], {}),
        (NotFoundError, "three", ["one", "thre"], {}),
        (InputError, "not a safe path", ["one"], {"prefix": "../up"}),
    ]:
        with pytest.raises(error, match=message):
            intake.add(store, "X", sources, **options)
    with pytest.raises(InputError, match="not a ticker"):
        intake.add(store, "../X", ["one"])
    assert store.catalog().tickers() == []


def test_damage_is_caught_and_adding_again_repairs_it(store, tmp_path):
    folder = write(tmp_path / "in", {"a.txt": "one"})
    intake.add(store, "X", [folder])
    file = store.catalog().inventory("X").file("a.txt")
    store.storage.write(blob_key(file.sha256), b"eno")
    store.storage.drop_copy(blob_key(file.sha256))
    with pytest.raises(IntegrityError, match=file.sha256):
        store.blobs.read(file)
    intake.add(store, "X", [folder])
    assert store.blobs.read(file) == b"one"


def test_an_edited_snapshot_list_is_refused(store, tmp_path):
    intake.add(store, "X", [write(tmp_path / "in", {"a.txt": "one"})])
    (key,) = (entry.key for entry in store.storage.entries("catalogs") if entry.key.endswith(".json"))
    store.storage.write(key, store.storage.read(key).replace(b"a.txt", b"b.txt"))
    with pytest.raises(StoreError, match="damaged"):
        open_store().catalog().inventory("X")


def test_a_newer_format_is_refused(store):
    store.storage.write("store.json", json.dumps({"format": 99}).encode())
    with pytest.raises(StoreError, match="Upgrade"):
        open_store()


WRITER = """
import os, sys
from pathlib import Path
from kit.store import intake
from kit.store.store import Store
store = Store(Path(sys.argv[1]), os.environ.get("KIT_STORE"))
for number in range(10_000):
    path = Path(f"{sys.argv[2]}-{number}.txt")
    path.write_text(path.name)
    intake.add(store, "X", [path])
    print(path.name, flush=True)
"""


@pytest.mark.slow
def test_racing_writers_that_are_killed_lose_nothing_acknowledged(store, home):
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, home, name], stdout=subprocess.PIPE, text=True)
        for name in "abcd"
    ]
    acknowledged = [writer.stdout.readline().strip() for writer in writers for _ in range(5)]
    for writer in writers:
        acknowledged.append(writer.stdout.readline().strip())
        writer.kill()
        acknowledged += writer.communicate()[0].split()
    current = store.catalog().inventory("X")
    assert set(acknowledged) <= set(current.paths)
    assert all(store.blobs.read(file) == file.path.encode() for file in current.files)
    assert intake.add(store, "X", ["a-0.txt"], prefix="later").changed
