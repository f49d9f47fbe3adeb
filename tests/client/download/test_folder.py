"""What a download does in the user's folder, through the helper, the command and the magic."""

import random
import sys
from pathlib import Path

import pytest

import kit
from kit.client.download.folder import Names, folded
from kit.errors import IncompleteError, NotFoundError
from kit.server.workspace import Workspace
from tests.client.download.conftest import noise, tree
from tests.client.transport.serving import serving
from tests.plain_server import Response

pytestmark = pytest.mark.anyio

FILES = {
    "10-K/2025.htm": b"<p>A single supplier.</p>",
    "10-K-notes.txt": b"notes",
    "data.csv": b"a,b\n1,2\n3,4\n",
}
ACME = Path("out/ACME")


def statuses(report):
    return {row.path: row.status for row in report}


@pytest.fixture
async def snapshot(server, remote):
    server.publish("ACME", FILES)
    return await remote.evidence.snapshot("ACME")


async def test_a_rerun_skips_what_is_right_and_repairs_what_is_not(server, remote, snapshot):
    await snapshot.download("out")
    (ACME / "10-K-notes.txt").unlink()
    (ACME / "10-K/2025.htm").write_bytes(FILES["10-K/2025.htm"][:9] + bytes(16))
    remote.store.blobs.path(snapshot._inventory.file("10-K-notes.txt")).write_bytes(b"rot")
    remote.store.blobs.path(snapshot._inventory.file("data.csv")).unlink()
    server.downloads.clear()
    report = await snapshot.download("out")
    assert statuses(report) == {
        "10-K/2025.htm": "replaced",
        "10-K-notes.txt": "downloaded",
        "data.csv": "present",
    }
    assert tree(ACME) == FILES
    assert list(server.downloads) == ["10-K-notes.txt"]
    assert remote.store.blobs.has(snapshot._inventory.file("data.csv"))


@pytest.mark.parametrize("edit", [b"a,b\n1,2\n3,5\n", b"a,b\n1,2\n", b"a,b\n1,2", b"a,b\n1,2\n3,4\n5,6\n"])
async def test_an_edit_is_kept_until_the_user_says_otherwise(snapshot, edit):
    await snapshot.download("out")
    (ACME / "data.csv").write_bytes(edit)
    with pytest.raises(IncompleteError, match="--overwrite") as caught:
        await snapshot.download("out")
    assert statuses(caught.value.report.failures) == {"data.csv": "kept"}
    assert (ACME / "data.csv").read_bytes() == edit
    assert await snapshot.read("data.csv") == FILES["data.csv"]
    await snapshot.download("out", overwrite=True)
    assert tree(ACME) == FILES


async def test_a_file_saved_during_the_transfer_is_kept(server, snapshot):
    def save(request, proceed):
        ACME.mkdir(parents=True, exist_ok=True)
        (ACME / "data.csv").write_text("mine")

    server.fail_file("data.csv", save)
    with pytest.raises(IncompleteError):
        await snapshot.download("out")
    assert (ACME / "data.csv").read_text() == "mine"


async def test_a_new_version_replaces_old_files_and_names_those_it_lacks(server, remote, snapshot):
    await snapshot.download("out")
    server.publish("ACME", {"10-K/2025.htm": b"amended", "data.csv": FILES["data.csv"]})
    report = await remote.evidence.download("ACME", "out")
    assert statuses(report) == {
        "10-K/2025.htm": "replaced",
        "10-K-notes.txt": "left over",
        "data.csv": "present",
    }
    assert tree(ACME) == {**FILES, "10-K/2025.htm": b"amended"}


async def test_a_prefix_is_a_whole_name(snapshot):
    assert list(statuses(await snapshot.download("out", prefix="10-K"))) == ["10-K/2025.htm"]
    with pytest.raises(NotFoundError, match="10-K"):
        await snapshot.download("out", prefix="10")


async def test_a_dry_run_writes_nothing(server, remote, home):
    server.publish("ACME", FILES)
    Path("kit.lock").touch()
    before = tree(Path())
    report = await remote.evidence.download("ACME", "out", dry_run=True)
    assert report.counts == {"to download": 3}
    assert report.to_dataframe()["size"].sum() == sum(map(len, FILES.values()))
    assert tree(Path()) == before
    assert not server.downloads


async def test_unsafe_paths_are_refused(server, remote, tmp_path):
    unsafe = [
        "../up",
        "a/../../../up",
        str(tmp_path / "up"),
        "C:/up",
        "..\\up",
        "a\0b",
        ".GIT/config",
        "link/up",
    ]
    server.publish("ACME", dict.fromkeys([*unsafe, "fine"], b"data"))
    (tmp_path / "elsewhere").mkdir()
    ACME.mkdir(parents=True)
    (ACME / "link").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(IncompleteError) as caught:
        await remote.evidence.download("ACME", "out")
    assert {row.path for row in caught.value.report.failures} == set(unsafe)
    assert (ACME / "fine").exists()
    assert not list(tmp_path.rglob("up"))


async def test_paths_that_would_collide_get_names_of_their_own(server, remote):
    paths = ["Note.txt", "note.txt", "note.txt.", "caf\u00e9", "cafe\u0301", "d", "D/x", "e/X", "E/x"]
    server.publish("ACME", {path: path for path in paths})
    report = await remote.evidence.download("ACME", "out")
    assert {row.path: Path("out", row.saved_as).read_bytes().decode() for row in report} == {
        p: p for p in paths
    }
    assert len({name.lower().rstrip(".") for name in tree(ACME)}) == len(paths)
    assert (await remote.evidence.download("ACME", "out")).counts == {"present": len(paths)}


def test_no_claimed_name_is_another_or_the_folder_of_another():
    choose = random.Random(1)
    parts = ["a", "A", "a.", "a ", "é", "e\u0301", "CON", "_con", "a:b", "a%3Ab"]
    paths = {"/".join(choose.choices(parts, k=choose.randint(1, 3))) for _ in range(400)}
    names = Names()
    places = [tuple(map(folded, names.claim(path).split("/"))) for path in sorted(paths)]
    assert len(set(places)) == len(paths)
    assert not {place[:depth] for place in places for depth in range(len(place))} & set(places)


async def test_offline_serves_what_was_downloaded_and_says_what_was_not(server, snapshot):
    await snapshot.download("out", prefix="10-K")
    server.requests.clear()
    server.file_requests.clear()
    async with kit.connect(offline=True) as client:
        offline = await client.evidence.snapshot("ACME")
        matches = await offline.search("single supplier")
        assert (len(matches), len(matches.skipped)) == (1, 2)
        with pytest.raises(IncompleteError, match="while online"):
            await offline.download("again")
    assert list(tree(Path("again/ACME"))) == ["10-K/2025.htm"]
    assert server.requests == server.file_requests == []


async def test_a_server_that_the_client_started_may_give_file_urls(client, tmp_path, monkeypatch):
    Path("large file é.bin").write_bytes(data := noise(2_500_000))
    await client.evidence.add("ACME", "large file é.bin")
    words = f"import os, kit.cli; os.environ['KIT_HOME'] = {str(client.store.home)!r}; kit.cli.main()"
    monkeypatch.setenv("KIT_HOME", str(tmp_path / "other"))
    monkeypatch.delattr("kit.client.download.transfer.Transfer._in_chunks")
    async with kit.connect([sys.executable, "-c", words, "serve"]) as started:
        await started.evidence.download("ACME", "out")
    assert tree(ACME) == {"large file é.bin": data}


async def test_our_own_http_server_serves_downloads_by_its_links(client, tmp_path, monkeypatch):
    Path("large #é.bin").write_bytes(data := noise(2_500_000))
    await client.evidence.add("ACME", "large #é.bin")
    monkeypatch.setenv("KIT_HOME", str(tmp_path / "other"))
    monkeypatch.delattr("kit.client.download.transfer.Transfer._in_chunks")
    with serving(Workspace(client.store)) as served:
        monkeypatch.setenv("TEAM_TOKEN", served.token)
        async with kit.connect(served.url, token_env="TEAM_TOKEN") as team:
            await team.evidence.download("ACME", "out")
    assert tree(ACME) == {"large #é.bin": data}


def test_the_command_lists_failures_and_exits_non_zero(server, command):
    server.publish("ACME", FILES)
    server.publish("BRK.B", {"a": b"a"})
    server.fail_file("data.csv", Response(404))
    ran = command("download", "acme", "brk.b", "--to", "out", "--json")
    assert ran.status == 1
    assert [row["path"] for row in ran.json["failures"]] == ["data.csv"]
    assert "ACME/data.csv: The download host answered 404" in ran.err
    assert command("download", "ACME,BRK.B", "--to", "out").status == 0
    assert len(tree(Path("out"))) == 4


def test_a_failed_download_fails_its_cell_and_leaves_the_report(kernel):
    kernel.run("%kit connect demo\n%kit download ACME --to out")
    (ACME / "data/shipments.csv").write_text("mine")
    assert "--overwrite" in kernel.fail("%kit download ACME --to out --out report")
    assert kernel.run("report.counts").text == "{'kept': 1, 'present': 5}"
