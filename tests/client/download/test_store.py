import io
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from kit.store import cleanup, intake, scratch
from kit.store.store import Store
from tests.client.download.conftest import tree


@pytest.fixture
def add(home):
    def add(ticker, text):
        Path(f"{ticker}.txt").write_text(text)
        return intake.add(Store(home), ticker, [f"{ticker}.txt"], replace=True).version

    return add


def blobs(home):
    return {data.decode() for data in tree(home / "blobs").values()}


class Keyboard(io.StringIO):
    def isatty(self):
        return True


def test_removal_shows_what_would_go_and_asks(add, command, home, monkeypatch):
    add("ACME", "shared")
    version = add("ACME", "own")
    add("BRVK", "shared")
    assert command("store", "--json").json["files_size"] == 9
    for keyboard in io.StringIO(), Keyboard("\n"):
        monkeypatch.setattr("sys.stdin", keyboard)
        ran = command("store", "remove", "acme")
        assert (ran.status, blobs(home)) == (1, {"own", "shared"})
        assert version in ran.err
    monkeypatch.setattr("sys.stdin", Keyboard("y\n"))
    assert command("store", "remove", "acme", "--json").json["removed"]
    assert blobs(home) == {"shared"}
    assert len(tree(home / "cache")) == 1
    assert [row["ticker"] for row in command("ls", "--json").json["snapshots"]] == ["BRVK"]
    assert add("ACME", "own") == version


def test_old_versions_go_but_not_the_pinned_one(add, command, home):
    add("ACME", "pinned")
    command("pin", "ACME")
    add("ACME", "old")
    current = add("ACME", "current")
    assert "so it stays" in command("store", "remove", "--old", "--yes").out
    assert blobs(home) == {"pinned", "current"}
    assert "kit.lock pins ACME" in command("store", "remove", "ACME", "--dry-run").out
    assert command("store", "remove", "ACME", "--version", current, "--yes").status == 1
    assert blobs(home) == {"pinned", "current"}


def test_a_ticker_from_two_servers_needs_one_named(server, add, command, home):
    add("ACME", "mine")
    server.publish("ACME", {"a": b"theirs"})
    command("download", "ACME")
    server.requests.clear()
    assert "--server" in command("store", "remove", "ACME", "--yes").err
    assert command("store", "remove", "ACME", "--yes", "--server", server.url).status == 0
    assert (blobs(home), server.requests) == ({"mine"}, [])


def test_clean_takes_only_waste(add, command, home):
    add("ACME", "kept")
    store = Store(home)
    store.blobs.put([b"just written"])
    orphan, _ = store.blobs.put([b"orphan"])
    os.utime(next(home.glob(f"blobs/*/{orphan}")), (0, 0))
    waste = ["tmp/abc.part", "tmp/.kit-dead.partial/0", "cache/text-0/ab/abc"]
    for key in waste:
        store.storage.write(key, b"waste")
    assert command("store", "clean", "--yes").status == 0
    assert blobs(home) == {"kept", "just written"}
    assert not set(waste) & set(tree(home))
    assert len(tree(home / "cache")) == 1


def test_a_damaged_list_stops_any_removal(add, command, home):
    add("ACME", "one")
    add("BRVK", "two")
    next(home.glob("catalogs/local/_BRVK/snapshots/*")).write_text("{")
    assert "damaged" in command("store", "remove", "ACME", "--yes").err
    assert blobs(home) == {"one", "two"}


def test_removal_waits_for_an_add_that_needs_the_same_blob(add, command, home, monkeypatch):
    add("ACME", "shared")
    store = Store(home)
    doomed = cleanup.Survey(store).held
    stored, go_on = threading.Event(), threading.Event()
    store_file = intake.store_file
    monkeypatch.setattr(
        intake, "store_file", lambda *given: [store_file(*given), stored.set(), go_on.wait()][0]
    )
    with ThreadPoolExecutor() as pool:
        adding = pool.submit(add, "BRVK", "shared")
        stored.wait()
        with monkeypatch.context() as patch:
            patch.setattr(scratch, "WAIT_SECONDS", 0.05)
            refused = command("store", "remove", "ACME", "--yes")
        removing = pool.submit(cleanup.remove, store, doomed)
        go_on.set()
        adding.result(), removing.result()
    assert "still writing" in refused.err
    assert (store.catalog().tickers(), blobs(home)) == (["BRVK"], {"shared"})


def test_a_notebook_without_a_keyboard_removes_nothing(add, kernel, home):
    add("ACME", "kept")
    kernel.client.allow_stdin = False
    assert "--yes" in kernel.fail("%kit store remove ACME")
    assert blobs(home) == {"kept"}


@pytest.mark.parametrize("pattern", ["snapshots/*", "history/*"])
def test_a_servers_damaged_catalog_is_found_and_fetched_again(server, command, home, pattern):
    server.publish("ACME", {"a.txt": b"theirs"})
    command("download", "ACME")
    (path,) = home.glob(f"catalogs/*/_ACME/{pattern}")
    path.write_bytes(path.read_bytes().replace(b"a.txt", b"b.txt") if "snap" in pattern else b"")
    assert "damaged" in command("ls", "ACME", "--offline").err
    assert "kit store repair" in command("doctor", "ACME").out
    assert "a.txt" in command("ls", "ACME").out
    assert "a.txt" in command("ls", "ACME", "--offline").out
    assert command("store", "repair").status == command("doctor", "ACME").status == 0
