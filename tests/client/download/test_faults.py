"""Downloads from the plain server while things go wrong."""

import asyncio
import errno
import gzip
import os
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest

import kit
from kit.errors import IncompleteError, NotAllowedError, NotFoundError, ServerError
from tests.client.download.conftest import noise, tree
from tests.plain_server import DROP, HANG, Response

pytestmark = pytest.mark.anyio

LARGE = noise(3_300_000)
FILES = {"a.txt": b"alpha" * 100, "b/empty": b"", "b/é #?%.txt": b"beta" * 100, "large.bin": LARGE}
ACME = Path("out/ACME")


def changed(**fields):
    return lambda request, proceed: replace(proceed(), **fields)


def corrupt(request, proceed):
    response = proceed()
    return replace(response, body=b"!" + response.body[1:])


def too_long(request, proceed):
    response = proceed()
    return replace(response, body=response.body + b"more")


def give_urls(server, url):
    entry = server.entry
    server.entry = lambda *arguments: {**entry(*arguments), "url": url}


async def failed(client, *tickers):
    with pytest.raises(IncompleteError) as caught:
        await client.evidence.download(tickers or "ACME", "out")
    report = caught.value.report
    assert "signature" not in f"{caught.value} {report} {report._repr_html_()} {report.to_json()}"
    return report


FAULTS = {
    "cut off": changed(cut_after=50),
    "cut off, with no length": changed(cut_after=50, with_length=False),
    "wrong bytes": corrupt,
    "too long": too_long,
    "dropped": DROP,
    "refused": Response(403),
    "416": Response(416),
    "429": Response(429),
    "500": Response(500),
    "503": Response(503),
}


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_passing_fault_is_overcome(server, remote, fault):
    server.publish("ACME", FILES)
    server.fail_file("a.txt", FAULTS[fault])
    server.fail_file("large.bin", FAULTS[fault], after=1)
    report = await (await remote.evidence.snapshot("ACME")).download("out")
    assert tree(ACME) == FILES
    assert report.counts == {"downloaded": 4}
    assert server.calls["evidence_read"] == 0


@pytest.mark.parametrize(
    "fault", [changed(cut_after=0), corrupt, too_long, *map(Response, [200, 403, 404, 416, 429, 502])]
)
async def test_a_lasting_fault_fails_only_its_files(server, remote, fault):
    server.publish("ACME", FILES)
    server.fail_file("a.txt", fault, times=None)
    server.fail_file("large.bin", fault, times=None)
    report = await failed(remote)
    assert [row.path for row in report.failures] == ["a.txt", "large.bin"]
    assert set(tree(ACME)) == {"b/empty", "b/é #?%.txt"}

    server.on_file.clear()
    assert (await remote.evidence.download("ACME", "out")).counts == {"downloaded": 2, "present": 2}
    assert tree(ACME) == FILES


async def test_hangs_time_out_and_are_tried_again(server, remote, monkeypatch):
    monkeypatch.setenv("KIT_STALL_SECONDS", "1")
    server.publish("ACME", FILES)
    server.fail_file("a.txt", HANG)
    server.fail_file("large.bin", changed(cut_after=500_000, stall=60))
    await remote.evidence.download("ACME", "out")
    assert tree(ACME) == FILES
    assert "bytes=500000-1048575" in [request.range for request in server.file_requests]


async def test_retry_after_is_honoured(server, remote):
    server.publish("ACME", {"a": b"a"})
    server.fail_file("a", Response(429, headers={"Retry-After": "1"}))
    began = time.monotonic()
    await remote.evidence.download("ACME")
    assert time.monotonic() - began >= 1

    server.publish("ACME", {"b": b"b"})
    server.fail_file("b", Response(429, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}))
    assert "asks for a wait" in (await failed(remote)).failures[0].reason


async def test_a_host_that_cuts_every_reply_short_still_delivers(server, remote):
    server.publish("ACME", FILES)
    server.fail_file("large.bin", changed(cut_after=100_000), times=None)
    await remote.evidence.download("ACME", "out")
    assert tree(ACME) == FILES


async def test_a_host_that_ignores_ranges_sends_the_file_once(server, remote):
    server.honour_ranges = False
    server.publish("ACME", FILES)
    await remote.evidence.download("ACME", "out")
    assert tree(ACME) == FILES
    assert server.downloads["large.bin"] == 1


async def test_wrong_bytes_sent_over_right_ones_are_caught(server, remote):
    server.honour_ranges = False
    server.publish("ACME", {"large.bin": LARGE})
    server.fail_file("large.bin", changed(cut_after=2_500_000))
    server.fail_file("large.bin", corrupt, after=1)
    await remote.evidence.download("ACME", "out")
    assert tree(ACME) == {"large.bin": LARGE}


async def test_redirects_and_compressed_replies(server, remote):
    server.publish("ACME", FILES)
    there = server.entry("ACME", "v1", "a.txt", 60)["url"]
    server.fail_file("a.txt", Response(307, headers={"Location": there}))
    server.fail_file("a.txt", Response(200, gzip.compress(FILES["a.txt"]), {"Content-Encoding": "gzip"}))
    await remote.evidence.download("ACME", "out")
    assert tree(ACME) == FILES
    assert server.downloads["a.txt"] == 2


async def test_expired_urls_are_renewed_by_the_page_under_the_pinned_version(server, remote):
    files = {f"{n:02}": f"old {n}".encode() for n in range(30)}
    server.max_page = 10
    server.publish("ACME", files)
    snapshot = await remote.evidence.snapshot("ACME")
    await snapshot.read("29")
    server.publish("ACME", dict.fromkeys(files, b"new"))
    server.expire_urls()
    server.calls.clear()
    await snapshot.download("out")
    assert tree(ACME) == files
    assert server.calls == {"evidence_snapshot": 3}


async def test_transfers_start_before_the_list_ends_and_stay_within_the_pool(server, remote, monkeypatch):
    monkeypatch.setenv("KIT_CONNECTIONS", "3")
    server.max_page = 10
    server.publish("ACME", {f"{n:02}": str(n) for n in range(20)})
    started, filled, active, most = threading.Event(), threading.Event(), [], []

    def watch(request, proceed):
        started.set()
        active.append(1)
        most.append(len(active))
        if len(active) >= 3:
            filled.set()
        filled.wait(10)
        active.pop()

    server.on_file.append(watch)
    server.fail("evidence_snapshot", lambda *_: None if started.wait(10) else Response(400), after=1)
    assert len(await remote.evidence.download("ACME")) == 20
    assert max(most) == 3


@pytest.mark.parametrize(
    ("second_page", "complaint"),
    [
        (lambda n: {"next_cursor": "a.txt"}, "repeated a cursor"),
        (lambda n: {"next_cursor": str(n)}, "without any new file"),
        (lambda n: {"version": "v2"}, "answered for version v2"),
        (lambda n: {"truncated": True}, "cut the list"),
        (lambda n: {"files": [{"path": "a.txt", "size": 1, "sha256": "0" * 64}]}, "twice"),
    ],
)
async def test_a_list_that_goes_wrong_is_never_pinned(server, remote, second_page, complaint):
    Path("kit.lock").touch()
    server.max_page = 1
    server.publish("ACME", FILES)

    def answer(request, proceed):
        if request.arguments.get("cursor"):
            return server.reply(request, {"version": "v1", "files": [], **second_page(len(server.requests))})
        return None

    server.on_mcp.append(answer)
    with pytest.raises(ServerError, match=complaint):
        await remote.evidence.snapshot("ACME")
    assert complaint in (await failed(remote)).failures[0].reason
    assert tree(ACME) == {"a.txt": FILES["a.txt"]}
    assert remote._mirror.catalog.versions("ACME") == []
    assert Path("kit.lock").read_text() == ""


async def test_a_version_published_between_pages_is_not_mixed_in(server, remote):
    server.max_page = 1
    server.publish("ACME", FILES)
    server.fail("evidence_snapshot", lambda *_: server.publish("ACME", {"z": b"new"}) and None, after=1)
    assert (await remote.evidence.download("ACME", "out")).versions == {"ACME": "v1"}
    assert tree(ACME) == FILES


async def test_one_unknown_ticker_does_not_stop_the_others(server, remote):
    server.publish("ACME", FILES)
    assert [row.ticker for row in (await failed(remote, "NOPE", "acme")).failures] == ["NOPE"]
    assert tree(ACME) == FILES
    with pytest.raises(NotFoundError):
        await remote.evidence.download("NOPE")


async def test_a_full_disk_stops_early_and_a_rerun_finishes(server, remote, monkeypatch):
    files = {f"{n:03}": str(n).encode() for n in range(200)} | {"0.bin": LARGE}
    server.publish("ACME", files)

    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    snapshot = await remote.evidence.snapshot("ACME")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        patch.setattr(Path, "write_bytes", full)
        report = await failed(remote)
    assert all("No space left" in row.reason for row in report)
    assert len(server.downloads) < len(files)
    assert tree(ACME) == {}
    server.downloads.clear()
    await snapshot.download("out")
    assert tree(ACME) == files
    assert "0.bin" not in server.downloads


async def test_a_file_that_cannot_fit_is_refused_at_once(server, remote):
    server.publish("ACME", {"a": b"a"})
    entry = server.entry
    server.entry = lambda *arguments: {**entry(*arguments), "size": 10**18}
    assert "free" in (await failed(remote)).failures[0].reason
    assert not server.downloads


@pytest.mark.slow
def test_a_killed_download_resumes_where_it_stopped(server, command, home):
    server.publish("ACME", FILES)
    server.fail_file("large.bin", changed(cut_after=600_000, stall=60), times=None)

    def every_piece_has_begun():
        counts = [path.read_bytes()[len(LARGE) :] for path in home.glob("tmp/*.part")]
        return counts and len(counts[0]) == 32 and all(any(counts[0][at : at + 8]) for at in range(0, 32, 8))

    with subprocess.Popen([sys.executable, "-m", "kit", "download", "ACME", "--to", "out"]) as process:
        while process.poll() is None and not (every_piece_has_begun() and (ACME / "a.txt").exists()):
            time.sleep(0.02)
        process.kill()
    assert not (ACME / "large.bin").exists()

    server.on_file.clear()
    server.file_requests.clear()
    assert command("download", "ACME", "--to", "out").status == 0
    assert tree(ACME) == FILES
    ranges = [request.range[6:].split("-") for request in server.file_requests if request.path == "large.bin"]
    assert sum(int(last) + 1 - int(first) for first, last in ranges) < len(LARGE) * 0.75
    assert not list(home.glob("tmp/*.part"))


async def test_a_damaged_partial_file_starts_again(server, remote, home):
    server.publish("ACME", {"large.bin": LARGE})
    partial = home / "tmp" / f"{server.entry('ACME', 'v1', 'large.bin')['sha256']}.part"
    partial.parent.mkdir(exist_ok=True)
    partial.write_bytes(b"\xff" * (len(LARGE) + 64))
    await remote.evidence.download("ACME", "out")
    assert tree(ACME) == {"large.bin": LARGE}
    assert not partial.exists()


async def test_an_interrupted_download_leaves_the_client_usable(server, remote):
    server.publish("ACME", FILES)
    hanging = threading.Event()
    server.on_file.append(lambda *_: hanging.set() if len(server.downloads) >= 3 else None)
    server.fail_file(None, HANG, times=None)
    download = asyncio.ensure_future(remote.evidence.download("ACME", "out"))
    assert await asyncio.to_thread(hanging.wait, 10)
    download.cancel()
    server.on_file.clear()
    await remote.evidence.download("ACME", "out")
    assert tree(ACME) == FILES


async def test_pinned_bytes_are_fetched_once(server, remote):
    server.publish("ACME", {"a.txt": b"same words", "b.txt": b"same words"})
    snapshot = await remote.evidence.snapshot("ACME")
    await asyncio.gather(snapshot.read("a.txt"), snapshot.read("b.txt"), snapshot.search("same"))
    await snapshot.download("out")
    assert server.downloads.total() == 1


async def test_two_clients_can_fetch_the_same_file_at_once(server, remote):
    server.publish("ACME", FILES)
    async with kit.connect() as other:
        await asyncio.gather(*(client.evidence.download("ACME", "out") for client in (remote, other)))
    assert tree(ACME) == FILES


@pytest.mark.parametrize("urls", [False, True])
async def test_chunks_serve_where_no_url_does(server, remote, urls):
    server.publish("ACME", FILES)
    if urls:
        server.fail_file(None, DROP, times=None)
    else:
        give_urls(server, None)
    report = await remote.evidence.download("ACME", "out")
    assert tree(ACME) == FILES
    assert ("could not be reached" in str(report)) == urls
    assert server.calls["evidence_read"] > len(LARGE) / 64_000


async def test_a_remote_server_may_not_name_local_files(server, remote, tmp_path):
    (tmp_path / "mine").write_bytes(b"private")
    server.publish("ACME", {"a": b"private"})
    give_urls(server, (tmp_path / "mine").as_uri())
    with pytest.raises(NotAllowedError, match="file: link"):
        await (await remote.evidence.snapshot("ACME")).read("a")


@pytest.mark.parametrize(
    "fault", [changed(cut_after=0), Response(403), Response(200, b"x", {"Content-Encoding": "gzip"})]
)
async def test_no_error_in_a_chain_holds_the_url(server, remote, fault):
    server.publish("ACME", FILES)
    server.fail_file(None, fault, times=None)
    with pytest.raises(kit.KitError) as caught:
        await (await remote.evidence.snapshot("ACME")).read("a.txt")
    error = caught.value
    while error:
        assert not type(error).__module__.startswith(("httpx", "aiohttp"))
        assert "signature" not in repr(error)
        error = error.__cause__ or error.__context__
