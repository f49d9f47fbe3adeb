"""`kit add` to a team's server, by someone who has its token and no bucket keys."""

import asyncio
import hashlib
import os
from pathlib import Path

import httpx
import pytest

import kit
from kit import settings
from kit.client.transport.uploads import UploadHttp
from kit.errors import ConflictError, InputError, IntegrityError, NotAllowedError
from kit.store import intake
from kit.store.store import Store
from tests.files import write_files
from tests.team.helpers import READ_TOKEN, TOKEN, Cable, contents, listening, replica

pytestmark = pytest.mark.anyio
FULL = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture
def team(tmp_path, monkeypatch):
    monkeypatch.setenv("FULL", TOKEN)
    monkeypatch.setenv("READ", READ_TOKEN)
    monkeypatch.setenv("KIT_MAX_UPLOAD_MB", "3")
    return Store(tmp_path / "team")


def entry(path, data):
    return {"path": path, "size": len(data), "sha256": hashlib.sha256(data).hexdigest()}


async def test_an_add_is_the_same_as_a_local_one_and_sends_only_new_bytes(team, client):
    filings = sorted((settings.bundled_data() / "demo" / "evidence" / "ACME").iterdir())[0]
    files = {"e\u0301 #1?.txt": "Notes.", "empty.txt": "", "big.bin": os.urandom(2_100_000), ".env": "secret"}
    notes = write_files("notes", files)
    with listening(team) as server, Cable(server.url) as cable:
        async with kit.connect(cable.url.replace("/mcp", "/sse"), token_env="FULL") as laptop:
            added, own = [await c.evidence.add("acme", filings, notes, path="in\\") for c in (laptop, client)]
            assert added.to_json() == own.to_json() and added.to_json()["skipped"]
            listed = team.catalog().inventory("ACME").files
            assert listed == client.store.catalog().inventory("ACME").files and any(f.form for f in listed)
            before = cable.sent
            assert not (await laptop.evidence.add("ACME", notes, path="in")).changed
            assert (await laptop.evidence.add("OTHER", notes)).changed
            write_files("notes", {"big.bin": os.urandom(2_100_000)})
            with pytest.raises(ConflictError, match="--replace"):
                await laptop.evidence.add("ACME", notes, path="in")
            assert cable.sent - before < 20_000
            replaced = await laptop.evidence.add("ACME", notes, path="in", replace=True)
    assert [row.path for row in replaced if row.status == "replaced"] == ["in/big.bin"]


async def test_a_failed_add_publishes_nothing_and_the_next_repairs_damage(team, monkeypatch):
    notes, put = write_files("notes", {"a.txt": "one", "b.txt": "two"}), UploadHttp.put

    async def after_an_edit(*given):
        write_files("notes", {"b.txt": "TWO"})
        await put(*given)

    with listening(team) as server:
        async with kit.connect(server.url, token_env="FULL") as laptop:
            with monkeypatch.context() as patch, pytest.raises(IntegrityError, match=r"b\.txt changed"):
                patch.setattr(UploadHttp, "put", after_an_edit)
                await laptop.evidence.add("ACME", notes)
            assert not team.catalog().tickers()
            await laptop.evidence.add("ACME", notes)
            team.blobs.path(team.catalog().inventory("ACME").file("a.txt")).write_text("ONE")
            await laptop.evidence.add("ACME", notes)
    assert contents(team, "ACME") == {"a.txt": "one", "b.txt": "TWO"}


async def test_the_read_token_lists_tickers_and_adds_nothing(team, command):
    notes = write_files("notes", {"a.txt": "one"})
    version = intake.add(team, "ACME", [notes]).version
    with listening(team) as server:
        async with kit.connect(server.url, token_env="READ") as reader:
            with pytest.raises(NotAllowedError, match="only read"):
                await reader.evidence.add("NEW", notes)
        listed = await asyncio.to_thread(command, "ls", "--server", server.url, "--token-env", "READ")
    assert version in listed.out and team.catalog().tickers() == ["ACME"]


async def test_the_server_trusts_nothing_in_a_request(team):
    good = entry("a.txt", b"one")
    with listening(team) as server:
        async with httpx.AsyncClient(base_url=server.url.replace("/mcp", ""), trust_env=False) as http:

            async def offer(*files, ticker="ACME"):
                return (
                    await http.post("/uploads", json={"ticker": ticker, "files": files}, headers=FULL)
                ).json()

            place = f"/uploads/{good['sha256']}"
            for headers, data, status in [
                ({}, b"one", 401),
                ({"Authorization": f"Bearer {READ_TOKEN}"}, b"one", 403),
                (FULL, b"two", 400),
            ]:
                assert (await http.put(place, content=data, headers=headers)).status_code == status
            assert await offer(good) == {"missing": [good["sha256"]]}
            assert (await http.put(place, content=b"one", headers=FULL)).status_code == 200
            for path in ("../a.txt", "/etc/a.txt", "a/../../b", "C:/a", "a\\b", "", "a\0"):
                assert "not a safe path" in (await offer(good | {"path": path}))["error"]
            assert "not a ticker" in (await offer(good, ticker="../X"))["error"]
            assert "a file and a folder" in (await offer(good, good | {"path": "a.txt/b"}))["error"]
            assert "KIT_MAX_UPLOAD_MB" in (await offer(good | {"size": 3_000_001}))["error"]
            assert "missing" in await offer(good | {"size": 2})
            assert not team.catalog().tickers()
            assert "version" in await offer(good | {"form": "10-K", "source_url": "https://example.com/a"})
    (file,) = team.catalog().inventory("ACME").files
    assert (file.form, file.source_url) == (None, None)


async def test_a_server_without_the_evidence_tools_takes_no_files(team):
    with listening(team, families=["board"]) as server:
        async with kit.connect(server.url, token_env="FULL") as laptop:
            with pytest.raises(NotAllowedError, match="takes no files"):
                await laptop.evidence.add("ACME", write_files("notes", {"a.txt": "one"}))
            with pytest.raises(InputError, match="not a safe path"):
                await laptop.evidence.add("ACME", "notes", path="../up")


@pytest.mark.team
async def test_people_add_at_once_through_different_replicas(team, bucket, tmp_path, monkeypatch):
    with replica(tmp_path / "one") as one, replica(tmp_path / "two") as two:
        store = Store(tmp_path / "own", bucket)
        for name in [name for name in os.environ if name.startswith(("AWS_", "KIT_STORE"))]:
            monkeypatch.delenv(name)

        async def add(number, server):
            Path(f"{number}.txt").write_text(f"Note {number}.")
            async with kit.connect(server.url, token_env="FULL") as laptop:
                await laptop.evidence.add("ACME", f"{number}.txt")

        await asyncio.gather(*(add(number, (one, two)[number % 2]) for number in range(6)))
    assert contents(store, "ACME") == {f"{number}.txt": f"Note {number}." for number in range(6)}
