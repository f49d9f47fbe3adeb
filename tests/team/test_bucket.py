import asyncio
import hashlib
import os
import random
import shutil
import ssl
import subprocess
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import pytest

import kit
from kit.errors import BucketError, ConflictError, NotFoundError, StoreError
from kit.server.workspace import Workspace
from kit.store import intake
from kit.store.storage import Folder
from kit.store.store import Store
from tests.client.transport.serving import serving
from tests.kernel import wait_until
from tests.stores import open_store
from tests.team.helpers import Cable, add, contents

pytestmark = [pytest.mark.anyio, pytest.mark.team]

FILES = {"10-K/a.htm": "<p>We buy wafers from a single supplier.</p>", "notes.txt": "Margins rose."}


def keys(store):
    return [entry.key for entry in store.storage.entries("")]


@pytest.fixture
def cable(bucket, monkeypatch):
    with Cable(os.environ["AWS_ENDPOINT_URL"]) as cable:
        monkeypatch.setenv("AWS_ENDPOINT_URL", cable.url)
        yield cable


async def test_an_analyst_works_on_the_bucket_in_process(bucket, home, command, monkeypatch, tmp_path):
    Path("in/ACME").mkdir(parents=True)
    Path("in/ACME/call.txt").write_text("The transcript.")
    add(open_store(), "ACME", FILES)
    (home / "sources.toml").write_text(f"[sources.drop]\nkind = 'folder'\npath = '{tmp_path / 'in'}'\n")
    for _ in range(2):
        ran = command("gather", "ACME")
        assert ran.status == 0, ran.err
    assert [row["ticker"] for row in command("ls", "--json").json["snapshots"]] == ["ACME"]
    assert bucket in command("store").out
    assert bucket in command("doctor").out
    assert not {"blobs", "catalogs"} & {path.name for path in home.iterdir()}

    monkeypatch.setenv("KIT_HOME", str(tmp_path / "colleague"))
    async with kit.connect() as client:
        snapshot = await client.evidence.snapshot("ACME")
        assert len(snapshot) == 3
        assert (await client.evidence.snapshot("ACME", (await client.evidence.versions("ACME"))[0])).newer
        await snapshot.download("out")
        assert Path("out/ACME/notes.txt").read_text() == FILES["notes.txt"]
        assert len(await snapshot.search("single supplier")) == 1
        assert (await snapshot.retrieve("Who supplies wafers?"))[0].path == "10-K/a.htm"
        assert (await client.verify((await snapshot.cite("Margins rose")).markdown)).ok
        with pytest.raises(NotFoundError, match="ACME"):
            await client.evidence.snapshot("ACNE")


async def test_only_the_teams_own_evidence_reaches_the_bucket(bucket, home, tmp_path, monkeypatch):
    before = keys(open_store())
    elsewhere = Store(tmp_path / "elsewhere")
    add(elsewhere, "PAID", FILES)
    with closing(Workspace(elsewhere)) as workspace, serving(workspace, token=None) as server:
        async with kit.connect(server.url) as remote, kit.connect("demo") as demo, kit.connect() as own:
            cited = await (await remote.evidence.snapshot("PAID")).cite("Margins rose")
            await demo.wiki.write("NEW", "A page.")
            await own.tasks.research("A private question")
            assert (await own.call("hypa_compress", {"text": "a secret line\n" * 2000}))["handle"]
            assert (await own.verify(cited.markdown)).ok
    async with kit.connect(server.url, offline=True) as offline:
        assert len(await (await offline.evidence.snapshot("PAID")).search("Margins")) == 1
    assert keys(open_store()) == before


def test_racing_writers_on_different_machines_keep_each_others_files(bucket, tmp_path):
    def write(number):
        add(Store(tmp_path / f"machine{number % 4}", bucket), "X", {f"{number}.txt": str(number)})

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(24)))
    assert contents(open_store(), "X") == {f"{number}.txt": str(number) for number in range(24)}


async def test_of_wiki_writers_on_different_machines_one_wins(bucket, tmp_path, monkeypatch):
    clients = []
    for number in range(5):
        monkeypatch.setenv("KIT_HOME", str(tmp_path / f"machine{number}"))
        clients.append(await kit.connect())
    base = (await clients[0].wiki.write("X", "---\ndependencies: [Y]\n---\nbase")).revision
    assert [edge.ticker for edge in await clients[1].wiki.neighbors("Y")] == ["X"]
    writes = (c.wiki.write("X", f"draft{n}", base_revision=base) for n, c in enumerate(clients))
    outcomes = await asyncio.gather(*writes, return_exceptions=True)
    (winner,) = (n for n, outcome in enumerate(outcomes) if not isinstance(outcome, ConflictError))
    for reader in clients:
        assert (await reader.wiki.search(f"draft{winner}"))[0].ticker == "X"
        assert await reader.wiki.history("X") == [base]
    await asyncio.gather(*(client.close() for client in clients))


async def test_links_lead_to_the_bucket_and_lapse(bucket, client):
    add(open_store(), "ACME", FILES)
    (lasting,), (brief,) = [
        (await client.call("raw_manifest", {"ticker": "ACME", "prefix": "10-K", "expires_in": n}))["files"]
        for n in (600, 1)
    ]
    assert lasting["url"].startswith(os.environ["AWS_ENDPOINT_URL"]) and "Expires=600" in lasting["url"]
    async with httpx.AsyncClient(trust_env=False) as http:
        reply = await http.get(lasting["url"], headers={"Range": "bytes=3-8"})
        assert (reply.text, reply.headers["content-disposition"][:10]) == ("We buy", "attachment")
    await asyncio.to_thread(wait_until, lambda: httpx.get(brief["url"], trust_env=False).status_code == 403)


async def test_warm_pinned_calls_need_no_bucket_and_cold_ones_fail_plainly(cable, tmp_path, client):
    writer = Store(tmp_path / "writer", os.environ["KIT_STORE"])
    warm, cold = add(writer, "WARM", FILES), add(writer, "COLD", {"a.txt": "supplier"})
    await client.wiki.write("WARM", "---\ndependencies: [COLD]\n---\n")
    await client.call("evidence_snapshot", {"ticker": "COLD"})
    pin = {"ticker": "WARM", "version": warm}
    await client.call("evidence_search", {**pin, "query": "x"})
    cable.sent = 0
    assert len((await client.call("evidence_search", {**pin, "query": "supplier"}))["matches"]) == 1
    assert len((await client.call("evidence_snapshot", {**pin, "download": True}))["files"]) == 2
    assert cable.sent == 0

    cable.become("down")
    calls = [
        ("evidence_snapshot", {"ticker": "WARM"}),
        ("evidence_snapshot", {"ticker": "NONE", "version": "abc"}),
        ("evidence_search", {"ticker": "COLD", "version": cold, "query": "supplier"}),
        ("evidence_read", {"ticker": "COLD", "version": cold, "path": "a.txt"}),
        ("kit_retrieve", {"tickers": [f"COLD@{cold}"], "question": "supplier"}),
        ("kit_screen", {"tickers": [f"COLD@{cold}"], "query": "supplier"}),
        ("kit_read", {"ticker": f"COLD@{cold}", "path": "a.txt"}),
        ("kit_figures", {"tickers": [f"COLD@{cold}"], "metrics": ["revenue"]}),
        ("get_coverage", {"ticker": "COLD"}),
        ("wiki_neighbors", {"ticker": "COLD"}),
        ("wiki_read", {"ticker": "WARM"}),
    ]
    for outcome in await asyncio.gather(*(client.call(*call) for call in calls), return_exceptions=True):
        assert isinstance(outcome, BucketError) and "Check that it is running" in str(outcome)
    cable.become("up")
    assert len((await client.call(*calls[2]))["matches"]) == 1
    assert len(await client.wiki.neighbors("COLD")) == 1


def test_after_one_call_hangs_the_next_fails_at_once(cable, monkeypatch):
    from kit.store.bucket import objects

    for name in ("READ_SECONDS", "CONNECT_SECONDS", "REST_SECONDS"):
        monkeypatch.setattr(objects, name, 0.5)
    store = open_store()
    cable.become("silent")
    with pytest.raises(BucketError):
        store.check()
    cable.become("up")
    with pytest.raises(BucketError):
        store.check()

    def answers():
        with suppress(BucketError):
            store.check()
            return True

    wait_until(answers)


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("AWS_SECRET_ACCESS_KEY", "not-the-secret", "403 SignatureDoesNotMatch. Check AWS_"),
        ("KIT_STORE", "s3://no-such-bucket/x", "NoSuchBucket"),
    ],
)
def test_a_wrong_key_or_name_is_not_an_empty_store(bucket, command, monkeypatch, variable, value, message):
    monkeypatch.setenv(variable, value)
    ran = command("ls")
    assert ran.status == 1 and message in ran.err and "secret" not in ran.err


def test_a_bucket_that_ignores_conditions_is_not_published_to(bucket, monkeypatch):
    from obstore.store import S3Store

    open_store()
    put = S3Store.put
    monkeypatch.setattr(S3Store, "put", lambda *given, mode=None, **options: put(*given, **options))
    with pytest.raises(StoreError, match="ignores conditional writes"):
        add(open_store(), "X", FILES)
    assert open_store().catalog().current("X") is None


async def test_the_cache_is_bounded_and_can_go_or_rot_at_any_time(bucket, tmp_path, monkeypatch):
    monkeypatch.setenv("KIT_CACHE_MB", "1")
    monkeypatch.setenv("KIT_MEMORY_MB", "1")
    add(
        Store(tmp_path / "writer", bucket),
        "X",
        {f"{n}.txt": f"needle {n} " + "hay " * 20_000 for n in range(30)},
    )
    async with kit.connect() as client:
        snapshot, cache = await client.evidence.snapshot("X"), client.store.cache
        assert len(await snapshot.search("needle")) == 30
        assert 0 < sum(entry.size for entry in Folder(cache).entries("")) <= 1_000_000
        searches = asyncio.gather(*(snapshot.search("needle") for _ in range(3)))
        while not searches.done():
            shutil.rmtree(cache, ignore_errors=True)
            await asyncio.sleep(0.005)
        assert [(len(found), list(found.skipped)) for found in await searches] == [(30, [])] * 3
        sound = await snapshot.read("7.txt")
        client.store.blobs.path(snapshot._inventory.file("7.txt")).write_bytes(b"?" * len(sound))
        assert await snapshot.read("7.txt") == sound


def test_a_huge_file_streams_in_and_out(bucket, monkeypatch):
    monkeypatch.setenv("KIT_CACHE_MB", "4")
    block, digest = random.Random(1).randbytes(1 << 20), hashlib.sha256()
    with Path("huge.bin").open("wb") as file:
        for number in range(64):
            file.write(piece := bytes([number]) + block)
            digest.update(piece)
    store = open_store()
    tracemalloc.start()
    try:
        intake.add(store, "X", ["huge.bin"])
        file = open_store().catalog().inventory("X").file("huge.bin")
        open_store().blobs.verify(file)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert file.sha256 == digest.hexdigest() and peak < file.size / 2
    assert open_store().blobs.read_range(file, file.size - 5, 100) == block[-5:]
    assert Folder(store.cache).entries("") == []


def test_nothing_is_removed_from_a_bucket(bucket, command):
    add(open_store(), "X", FILES)
    for words in (["remove", "X"], ["clean"], ["remove", "X", "--server", "local"]):
        assert "Nothing is removed from a bucket" in command("store", *words, "--yes").err
    assert contents(open_store(), "X") == FILES


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_an_untrusted_certificate_is_not_taken_for_an_outage(bucket, monkeypatch):
    words = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=s3 -keyout key.pem -out certificate.pem"
    subprocess.run(words.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("certificate.pem", "key.pem")
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server, ThreadPoolExecutor(1) as pool:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        pool.submit(server.serve_forever, 0.01)
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"https://127.0.0.1:{server.server_port}")
        try:
            with pytest.raises(BucketError, match=r"is not trusted.*SSL_CERT_FILE"):
                open_store()
        finally:
            server.shutdown()
