import os

import pytest

from kit.errors import BucketError
from kit.store.blobs import Blobs, blob_key
from kit.store.store import Store
from kit.wiki.shelf import shelf_of
from kit.wiki.wiki import Wiki
from tests.team.helpers import add, contents


@pytest.fixture
def mine(home):
    return Store(home)


@pytest.fixture
def team(store_url, tmp_path, monkeypatch):
    monkeypatch.delenv("KIT_STORE", raising=False)
    return Store(tmp_path / "team", store_url)


@pytest.fixture
def copy(command, team):
    def run(way, *options):
        ends = ["local", str(team.storage)]
        ran = command("store", "copy", *(ends if way == "up" else ends[::-1]), "--json", *options)
        assert ran.status == 0, ran.err
        return ran.json

    return run


def wiki(store):
    return Wiki(shelf_of(store))


def test_there_and_back_keeps_versions_history_pages_and_citations(
    mine, team, copy, command, tmp_path, monkeypatch
):
    first = add(mine, "ACME", {"a.txt": "Sales rose."})
    memo = tmp_path / "memo.md"
    memo.write_text(command("cite", "ACME", "Sales rose", "--json").json["markdown"])
    history = [
        first,
        add(mine, "ACME", {"a.txt": "Sales fell."}),
        add(mine, "ACME", {"a.txt": "Sales rose."}),
    ]
    history.append(add(mine, "ACME", {"b/é.txt": ""}))
    old = wiki(mine).write("ACME", "old", None).revision
    wiki(mine).write("ACME", "new", old)
    mine.catalog("https://paid.example/mcp").remember(mine.catalog().inventory("ACME"), current=True)
    (row,) = copy("up")["tickers"]
    assert (row["versions"], row["files"], row["version"]) == (3, 3, history[-1])
    assert team.storage.names("catalogs") == ["local"]
    again = copy("up")
    assert (again["tickers"][0]["files"], again["tickers"][0]["versions"], again["pages"]) == (0, 0, 0)

    monkeypatch.setenv("KIT_HOME", str(tmp_path / "laptop"))
    assert copy("down")["pages"] == 1
    laptop = Store(tmp_path / "laptop")
    assert laptop.catalog().history("ACME") == history
    assert (wiki(laptop).read("ACME").markdown, wiki(laptop).earlier("ACME", old)) == ("new", b"old")
    assert command("verify", memo, "--json").json["ok"]


def test_a_destination_that_is_ahead_stays_and_one_behind_catches_up(mine, team, copy):
    add(mine, "X", {"a": "1"})
    base = wiki(mine).write("X", "base", None).revision
    copy("up")
    newer = add(team, "X", {"a": "2"})
    wiki(team).write("X", "newer", base)
    assert copy("up")["tickers"][0]["version"] == newer
    assert copy("down")["tickers"][0]["version"] == newer
    assert wiki(team).read("X").markdown == wiki(mine).read("X").markdown == "newer"


def test_when_both_sides_moved_neither_loses_anything(mine, team, copy):
    add(mine, "X", {"both": "0", "by-me": "0", "by-them": "0"})
    base = wiki(mine).write("X", "base", None).revision
    copy("up")
    my_version = add(mine, "X", {"both": "me", "by-me": "me", "new": "me", "spot": "file"})
    add(team, "X", {"both": "them", "by-them": "them", "spot/inside": "them"})
    my_page = wiki(mine).write("X", "mine", base).revision
    wiki(team).write("X", "theirs", base)
    report = copy("up")
    assert (report["tickers"][0]["conflicts"], report["page_conflicts"]) == (["both", "spot"], ["X.md"])
    merged = {"both": "them", "by-me": "me", "by-them": "them", "new": "me", "spot/inside": "them"}
    assert contents(team, "X") == merged
    assert contents(team, "X", my_version)["both"] == "me"
    assert (wiki(team).read("X").markdown, wiki(team).earlier("X", my_page)) == ("theirs", b"mine")


def test_a_copy_that_is_cut_short_publishes_nothing_and_resumes(mine, team, copy, command, monkeypatch):
    files = {f"{number}.txt": str(number) for number in range(40)}
    add(mine, "X", files)
    put = Blobs.put

    def failing(self, chunks, *, expected):
        if expected.path == "20.txt":
            raise BucketError("The line dropped.")
        return put(self, chunks, expected=expected)

    with monkeypatch.context() as patch:
        patch.setattr(Blobs, "put", failing)
        assert "dropped" in command("store", "copy", "local", team.storage).err
    assert team.catalog().tickers() == []
    assert 0 < copy("up")["tickers"][0]["files"] < 40
    assert contents(team, "X") == files


def test_a_damaged_file_stops_only_its_ticker(mine, team, copy, command):
    add(mine, "BAD", {"a": "one"})
    add(mine, "GOOD", {"a": "two"})
    mine.storage.write(blob_key(mine.catalog().inventory("BAD").file("a").sha256), b"eno")
    ran = command("store", "copy", "local", team.storage)
    assert ran.status == 1 and "damaged" in ran.err
    assert team.catalog().tickers() == ["GOOD"] and len(team.storage.entries("blobs")) == 1
    assert [row["ticker"] for row in copy("up", "--ticker", "good")["tickers"]] == ["GOOD"]


def test_a_mistyped_source_is_not_an_empty_store(mine, team, command):
    assert "no store at" in command("store", "copy", f"{team.storage}x", "local").err
    assert "Both sides" in command("store", "copy", "local", mine.home).err
    assert "other files" in command("store", "copy", "local", os.curdir).err


@pytest.mark.parametrize("team_adds", [{}, {"note": "theirs"}])
def test_a_replacement_arrives_though_the_old_version_was_removed(mine, team, copy, command, team_adds):
    add(mine, "X", {"a": "old"})
    copy("up")
    add(mine, "X", {"a": "new"})
    assert command("store", "remove", "--old", "--yes").status == 0
    if team_adds:
        add(team, "X", team_adds)
    assert copy("down")["tickers"][0]["conflicts"] == []
    assert command("store", "remove", "--old", "--yes").status == 0
    assert copy("up")["tickers"][0]["conflicts"] == []
    assert contents(team, "X") == contents(mine, "X") == {"a": "new", **team_adds}


def test_a_replacement_is_sent_to_a_backup_that_has_only_the_removed_version(mine, team, copy, command):
    add(mine, "X", {"a": "old"})
    copy("up")
    newer = add(mine, "X", {"a": "new"})
    assert command("store", "remove", "--old", "--yes").status == 0
    (row,) = copy("up")["tickers"]
    assert (row["version"], row["conflicts"]) == (newer, [])


def test_damage_of_the_same_size_is_repaired(mine, team, copy):
    add(mine, "X", {"a": "one"})
    copy("up")
    key = blob_key(mine.catalog().inventory("X").file("a").sha256)
    team.storage.write(key, b"eno")
    assert copy("up")["tickers"][0]["repaired"] == 1
    assert team.storage.read(key) == b"one"
