import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import kit
from kit.client.evidence.lock import Lock
from kit.errors import ConflictError, InputError, NotFoundError

pytestmark = pytest.mark.anyio

LOCK = Path("kit.lock")


async def version(**options):
    async with kit.connect(**options) as client:
        return (await client.evidence.snapshot("acme")).version


async def test_nothing_is_written_without_a_lock(server, tmp_path, home):
    server.publish("ACME", {"a": b"1"})
    await version()
    assert list(tmp_path.iterdir()) == [home]


async def test_first_use_records_and_later_runs_get_that_version(server, tmp_path, monkeypatch):
    server.publish("ACME", {"a": b"1"})
    assert await version(lock="pins/q1.lock") == "v1"
    server.publish("ACME", {"a": b"2"})
    monkeypatch.setenv("KIT_HOME", str(tmp_path / "a colleague"))
    assert await version(lock="pins/q1.lock") == "v1"
    assert await version() == "v2"
    assert [path.name for path in Path("pins").iterdir()] == ["q1.lock"]
    assert Path("pins/q1.lock").read_text().splitlines()[1:] == ["format 1", f"ACME     v1  {server.url}"]


def test_pin_holds_until_it_is_run_again(server, command):
    server.publish("ACME", {"a.txt": b"one"})
    assert command("pin", "ACME").status == 0
    server.publish("ACME", {"a.txt": b"two"})
    assert command("download", "--json").json["versions"] == {"ACME": "v1"}
    assert command("changes", "ACME", "--json").json["to_version"] == "v2"
    assert command("ls", "ACME", "--no-lock", "--json").json["version"] == "v2"
    assert "newer version: v2" in command("search", "ACME", "one", "--offline").out
    assert command("pin", "ACME", "NOPE").status == 1
    assert command("pin", "ACME", "--json").json["pins"][0]["previous"] == "v1"
    assert command("read", "ACME", "a.txt", "--raw").out == "two"


async def test_an_older_version_is_not_called_newer_than_a_colleagues_pin(server, remote):
    server.publish("ACME", {"a": b"1"})
    await remote.evidence.snapshot("ACME")
    LOCK.write_text(f"ACME {server.publish('ACME', {'a': b'2'})} {server.url}")
    assert (await remote.evidence.snapshot("ACME")).newer is None


async def test_add_says_that_the_pin_still_holds(client):
    for name in "ab":
        Path(name).write_text(name)
    first = await client.evidence.add("ACME", "a")
    await client.evidence.pin("ACME")
    second = await client.evidence.add("ACME", "b")
    assert f"still pins ACME at {first.version}" in str(second)
    snapshot = await client.evidence.snapshot("ACME")
    assert (snapshot.version, snapshot.newer) == (first.version, second.version)


async def test_a_lock_neither_chooses_a_server_nor_lapses_on_another(server):
    LOCK.write_text(f"ACME v1 {server.url}\n")
    with pytest.raises(ConflictError, match="but this is demo"):
        await version(target="demo")
    assert server.requests == []
    assert await version(target="demo", lock=False)


async def test_a_pin_that_is_gone_is_an_error(server):
    server.publish("ACME", {"a": b"1"})
    LOCK.write_text(f"ACME v0 {server.url}\n")
    with pytest.raises(NotFoundError, match="pins ACME at v0"):
        await version()


def test_leaving_the_folder_does_not_unpin(monkeypatch):
    LOCK.write_text("ACME v1 local")
    lock = Lock(None, "local")
    Path("sub").mkdir()
    monkeypatch.chdir("sub")
    assert lock.version("ACME") == "v1"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_lock_survives_windows_editors_and_keeps_its_comments(encoding):
    LOCK.write_bytes(
        "# For the café’s memo\r\n\r\n acme\tv1\tlocal # Q1\r\nZED v1 local\r\n".encode(encoding)
    )
    Lock(None, "local").record({"ACME": "v2", "BRK.B": "v3"}, update=True)
    assert LOCK.read_bytes().decode().splitlines() == [
        "# For the café’s memo",
        "",
        "ACME     v2  local  # Q1",
        "BRK.B    v3  local",
        "ZED v1 local",
    ]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("BRVK v1", "not a pin"),
        ("B/K v1 local", "not a ticker"),
        ("acme v2 local", "already pinned on line 1"),
        ("<<<<<<< HEAD", "merge conflict"),
        ("format 2", "Upgrade"),
    ],
)
def test_a_fault_is_named_with_its_line_and_the_file_is_left_alone(line, complaint):
    LOCK.write_text(text := f"ACME v1 local\n{line}\n")
    with pytest.raises(InputError, match=f"line 2: .*{complaint}"):
        Lock(None, "local").record({"ZED": "v1"}, update=True)
    assert LOCK.read_text() == text


def test_any_version_and_server_come_back_as_they_were():
    choose = random.Random(2)
    for number in range(40):
        opaque, server = ("".join(choose.choices('a1 #%=:\n"é\u2028/', k=choose.randint(1, 4))) for _ in "vs")
        lock = Lock(f"{number}.lock", f"x{server}x")
        lock.record({"FORMAT": opaque}, update=False)
        assert lock.pins() == {"FORMAT": opaque}


def test_concurrent_writers_lose_nothing():
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: Lock(True, "local").record({f"T{n}": "v"}, update=False), range(24)))
    assert len(Lock(None, "local").pins()) == 24


def test_a_subfolder_uses_the_projects_lock(command, monkeypatch, tmp_path):
    Path("a.txt").write_text("one")
    pinned = command("add", "X", "a.txt", "--json").json["version"]
    command("pin", "X")
    Path("a.txt").write_text("two")
    newer = command("add", "X", "a.txt", "--replace", "--json").json["version"]
    for folder in ("notebooks/q4", "other project/.git"):
        Path(folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "other project")
    assert command("ls", "X", "--json").json["version"] == newer
    monkeypatch.chdir(tmp_path / "notebooks/q4")
    assert command("ls", "X", "--json").json["version"] == pinned
    command("pin", "X")
    assert newer in (tmp_path / "kit.lock").read_text() and not Path("kit.lock").exists()
