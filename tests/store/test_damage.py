"""Damaged histories, lists and caches: found, never built on or believed, and mended."""

import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

import kit
from kit.analysis import fact_cache as facts_cache
from kit.store.storage import Folder
from kit.store.store import Store
from tests.team.helpers import add, contents

FILES = {"a.txt": "one", "b.txt": "two", "c.txt": "three"}
DAMAGE = {
    "emptied": lambda history: (history / "00000003").write_bytes(b""),
    "zeroed": lambda history: (history / "00000003").write_bytes(bytes(16)),
    "another number": lambda history: (history / "00000003").write_bytes(b"0" * 16),
    "emptied earlier": lambda history: (history / "00000001").write_bytes(b""),
    "a gap": lambda history: (history / "00000002").unlink(),
    "all gone": shutil.rmtree,
}
SEEN_ONLY_BY_RECEIPTS = {
    "the last gone": lambda history: (history / "00000003").unlink(),
    "an earlier version": lambda history: shutil.copy(history / "00000001", history / "00000003"),
}


@pytest.fixture
def versions(home):
    return [add(Store(home), "X", {path: text}) for path, text in FILES.items()]


@pytest.mark.parametrize(
    ("kind", "receipts"),
    [*((kind, True) for kind in DAMAGE | SEEN_ONLY_BY_RECEIPTS), *((kind, False) for kind in DAMAGE)],
)
def test_a_damaged_history_is_found_not_built_on_and_mended(versions, home, command, kind, receipts):
    folder = home / "catalogs/local/_X"
    if not receipts:
        shutil.rmtree(folder / "receipts")
    (DAMAGE | SEEN_ONLY_BY_RECEIPTS)[kind](folder / "history")
    Path("d.txt").write_text("four")
    for words in (["doctor", "X"], ["add", "X", "d.txt"]):
        ran = command(*words)
        assert ran.status == 1 and "kit store repair" in ran.out + ran.err
    assert command("read", "X", "a.txt", "--version", versions[0]).status == 0
    assert command("store", "repair").status == command("doctor", "X").status == 0
    assert Store(home).catalog().history("X") == versions
    assert command("add", "X", "d.txt").status == 0
    assert contents(Store(home), "X") == {**FILES, "d.txt": "four"}


@pytest.mark.parametrize("kind", ["emptied", "a gap"])
def test_a_gather_does_not_build_on_a_damaged_history(versions, home, command, tmp_path, kind):
    Path("in/X").mkdir(parents=True)
    Path("in/X/call.txt").write_text("The transcript.")
    (home / "sources.toml").write_text(f"[sources.drop]\nkind = 'folder'\npath = '{tmp_path / 'in'}'\n")
    DAMAGE[kind](home / "catalogs/local/_X/history")
    ran = command("gather", "X")
    assert ran.status == 1 and "kit store repair" in ran.out + ran.err
    assert Store(home).catalog().versions("X") == versions


def test_a_lost_list_is_given_up_only_on_request(versions, home, command):
    (home / f"catalogs/local/_X/snapshots/{versions[-1]}.json").unlink()
    assert "kit store repair" in command("store", "remove", "--old", "--yes").err
    assert "--drop-lost" in command("store", "repair").err
    assert versions[1] in command("store", "repair", "--drop-lost").out
    assert command("doctor", "X").status == 0


class Killed(BaseException):
    pass


def at_each_write(monkeypatch, action):
    """Run `action(step)`, stopping it before its first write, then its second, until it gets through."""
    for step in count():
        writes = count()

        def dying(method, step=step, writes=writes):
            def run(*arguments):
                if next(writes) >= step:
                    raise Killed
                return method(*arguments)

            return run

        finished = False
        with monkeypatch.context() as patch, suppress(Killed):
            for name in ("write", "move_in"):
                patch.setattr(Folder, name, dying(getattr(Folder, name)))
            action(step)
            finished = True
        yield step
        if finished:
            return


def test_a_first_add_that_is_killed_is_not_taken_for_damage(home, monkeypatch, command):
    store = Store(home)
    for step in at_each_write(monkeypatch, lambda step: add(store, f"T{step}", {"a.txt": "one"})):
        add(store, f"T{step}", FILES)
        assert contents(store, f"T{step}") == FILES
    assert command("doctor").status == 0


def test_a_copy_that_is_killed_at_any_point_can_be_run_again(versions, monkeypatch, command):
    from kit.commands._copying import copy

    for step in at_each_write(monkeypatch, lambda step: copy("local", f"backup{step}")):
        assert command("store", "copy", "local", f"backup{step}").status == 0
        assert Store(Path(f"backup{step}")).catalog().history("X") == versions
    assert step > len(versions)


@pytest.mark.parametrize(
    "pattern", ["blobs/*/*", *(f"catalogs/*/*/{f}/*" for f in ("snapshots", "parts", "history"))]
)
def test_a_copy_repairs_a_backup(versions, home, command, monkeypatch, tmp_path, pattern):
    add(Store(home), "X", {f"{number}.txt": str(number) for number in range(20)})
    command("store", "copy", "local", "backup")
    add(Store(tmp_path / "backup"), "X", {"only in the backup.txt": "one"})
    for path in Path("backup").glob(pattern):
        if (home / path.relative_to("backup")).exists():
            path.write_bytes(b"?" * path.stat().st_size)
    assert command("store", "copy", "local", "backup", "--json").json["tickers"][0]["repaired"]
    monkeypatch.setenv("KIT_HOME", str(tmp_path / "backup"))
    assert command("doctor", "X").status == 0
    assert len(contents(Store(tmp_path / "backup"), "X")) == 24


def filing(value):
    return (
        '<html xmlns:ix="http://www.xbrl.org/2013/inlineXBRL"><body><ix:header><ix:resources>'
        '<xbrli:context id="c"><xbrli:period><xbrli:instant>2025-01-26</xbrli:instant></xbrli:period>'
        '</xbrli:context></ix:resources></ix:header><p>Cash was <ix:nonFraction name="us-gaap:Cash" '
        f'contextRef="c" unitRef="usd">{value}</ix:nonFraction></p></body></html>'
    )


def change_a_digit(paths):
    for path in paths:
        path.write_bytes(path.read_bytes().replace(b"72880", b"32880"))


def swap(paths):
    first, second = (path.read_bytes() for path in paths)
    paths[0].write_bytes(second)
    paths[1].write_bytes(first)


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("kind", "damage"),
    [
        ("facts", change_a_digit),
        ("text", change_a_digit),
        ("facts", swap),
        ("text", swap),
        ("retrieval", swap),
    ],
)
async def test_a_cache_is_checked_before_it_is_believed(home, command, kind, damage):
    from tests.analysis.retrieval.test_cache import forget_open_indexes

    async def answers():
        facts_cache._load.cache_clear()
        forget_open_indexes()
        async with kit.connect() as client:
            snapshots = [await client.evidence.snapshot(ticker) for ticker in "AB"]
            return [
                [(await ask).to_json() for ask in (s.facts(), s.search("Cash was"), s.retrieve("cash"))]
                for s in snapshots
            ]

    add(Store(home), "A", {"a.htm": filing(72880)})
    add(Store(home), "B", {"b.htm": filing(5)})
    sound = await answers()
    assert all("72880" in str(answer) for answer in sound[0])
    assert "damaged" not in command("doctor", "A").out
    damage([path for path in home.glob(f"cache/{kind}*/**/*") if path.is_file()])
    assert f"such as cache/{kind}" in command("doctor", "A").out
    assert await answers() == sound


def test_repair_removes_damaged_caches(versions, home, command):
    damaged, *sound = home.glob("cache/text-*/*/*")
    damaged.write_bytes(b"")
    command("store", "repair")
    assert set(home.glob("cache/text-*/*/*")) == set(sound)
