import json
import os
import time
from types import SimpleNamespace

import pytest

import kit
from kit.errors import NotFoundError
from kit.sources.edgar import TICKER_LIST_SECONDS
from tests.connections.web import Answer
from tests.sources.conftest import IDENTITY, files_of, put

pytestmark = pytest.mark.anyio


@pytest.fixture
def replay(edgar, shared):
    """The recorded replies, with the real filings as documents where we have them."""
    for host in ("www.sec.gov", "data.sec.gov"):
        for file in (shared / "edgar" / host).rglob("*.*"):
            edgar.routes["/" + file.relative_to(shared / "edgar" / host).as_posix()] = lambda _, file=file: (
                file.read_bytes()
            )
    archive = "/Archives/edgar/data/1045810"
    for route, path in [
        ("000104581025000023/nvda-20250126.htm", "10-K/2025-02-26.htm"),
        ("000104581025000209/nvda-20250727.htm", "10-Q/2025-08-27.htm"),
    ]:
        edgar.routes[f"{archive}/{route}"] = (shared / "filings/NVDA" / path).read_bytes()
    index = (shared / f"edgar/www.sec.gov{archive}/0001045810-26-000024-index.html").read_bytes()
    edgar.routes["*"] = lambda request: (
        index.replace(b"EX-10.1", b"EX-99.1")
        if "-index" in request.target
        else f"<p>{request.target}".encode()
    )
    return edgar


async def test_recorded_edgar_gives_real_evidence(client, replay, shared, manifest):
    manifest("[sources.edgar]\nyears = 1")
    run = await client.gather("nvda")
    assert run.ok, run
    files = await files_of(client, "NVDA")
    assert {path.split("/")[0] for path in files} == {"10-K", "10-Q", "8-K", "DEF-14A"}
    assert "8-K/2025-08-27-ex99.1.htm" in files and "8-K/2025-08-05-ex99.1.htm" not in files
    assert min(file.filed for file in files.values()) >= "2025-01-01"
    annual = files["10-K/2025-02-26.htm"]
    assert (annual.form, annual.filed, annual.period_end) == ("10-K", "2025-02-26", "2025-01-26")
    assert (
        annual.source_url == f"{replay.url}/Archives/edgar/data/1045810/000104581025000023/nvda-20250126.htm"
    )
    snapshot = await client.evidence.snapshot("NVDA")
    assert await snapshot.read(annual.path) == (shared / "filings/NVDA" / annual.path).read_bytes()
    assert await client.evidence.versions("NVDA") == [run.version]
    assert {request.headers["User-Agent"] for request in replay.requests} == {IDENTITY}

    replay.requests.clear()
    again = await client.gather("NVDA")
    assert (again.version, again[0].added, again[0].files) == (run.version, 0, len(files))
    assert replay.asked() == ["/submissions/CIK0001045810.json"]


async def test_older_filings_come_from_the_paged_lists(client, replay, manifest):
    manifest("[sources.edgar]\nforms = '10-k'")
    await client.gather("TSLA")
    assert not replay.asked("submissions-001")
    manifest("[sources.edgar]\nforms = '10-k'\nyears = 30")
    assert (await client.gather("TSLA")).ok
    forms = [file.form for file in (await files_of(client, "TSLA")).values()]
    assert (forms.count("10-K"), forms.count("10-K/A")) == (16, 5)


async def test_a_missing_older_list_is_a_failure(client, replay, manifest):
    replay.routes["/submissions/CIK0000320193-submissions-001.json"] = Answer(status=404)
    manifest("[sources.edgar]\nforms = '10-K'\nyears = 30")
    run = await client.gather("AAPL")
    assert not run.ok and run[0].added == 11 and "filings up to 2015-03-11" in str(run)


@pytest.mark.parametrize("status", [403, 200])
async def test_the_403_page_is_explained_and_ends_the_requests(client, edgar, shared, status):
    page = Answer((shared / "edgar/undeclared-tool-403.html").read_bytes(), status)
    for day in range(10, 30):
        edgar.routes[edgar.file("8-K", f"2025-01-{day}")] = page
    run = await client.gather("BRK.B")
    assert not run.ok and "undeclared automated tool" in str(run) and "KIT_EDGAR_IDENTITY" in str(run)
    assert len(edgar.asked("/Archives")) <= 4
    with pytest.raises(NotFoundError):
        await client.evidence.snapshot("BRK.B")


@pytest.mark.parametrize("identity", ["", "analyst@example.com", "Only A Name"])
async def test_nothing_is_sent_without_an_identity(client, edgar, monkeypatch, identity):
    monkeypatch.setenv("KIT_EDGAR_IDENTITY", identity)
    run = await client.gather("BRK.B")
    assert run.state == "failed" and "KIT_EDGAR_IDENTITY" in run[0].reason
    assert not edgar.requests


async def test_the_manifest_can_give_identity_address_and_cik(client, edgar, manifest, monkeypatch):
    monkeypatch.setattr("kit.sources.sec.SITE", "unusable")
    monkeypatch.delenv("KIT_EDGAR_IDENTITY")
    monkeypatch.delenv("KIT_EDGAR_URL")
    edgar.file("10-K", "2012-02-01")
    manifest(f"[sources.edgar]\nurl = '{edgar.url}/'\nidentity = 'Zoë Ré z@example.com'\nciks.old.a = 7")
    assert (await client.gather("OLD.A"))[0].added == 1
    assert edgar.requests[0].headers["User-Agent"] == "Zoe Re z@example.com"


async def test_paths_never_collide_or_move(client, edgar):
    exhibits = [("EX-99.1", "a.htm"), ("EX-99", "b.htm"), ("EX-99", "c.htm"), ("EX-10.1", "d.htm")]
    edgar.file("8-K", "2025-02-01", items="2.02,9.01", exhibits=[*exhibits, ("EX-99.2", "e.jpg")])
    edgar.file("10-K", "2025-02-01")
    edgar.file("10-K/A", "2025-02-01")
    edgar.file("4", "2025-02-01")
    await client.gather("brk.b")
    before = await files_of(client)
    assert set(before) == {
        *("10-K/2025-02-01.htm", "10-K-A/2025-02-01.htm", "8-K/2025-02-01.htm"),
        *("8-K/2025-02-01-ex99.1.htm", "8-K/2025-02-01-ex99.htm", "8-K/2025-02-01-ex99-2.htm"),
    }
    edgar.file("8-K", "2025-02-01", items="2.02", exhibits=exhibits[:1])
    # A filing that EDGAR lists late, and that sorts before the one already held.
    edgar.filings.append(("0000000001-25-000001", "10-K", "2025-02-01", "", "", ""))
    edgar.routes["/Archives/edgar/data/7/0000000001-25-000001.txt"] = b"an old-style filing"
    await client.gather("BRK.B")
    after = await files_of(client)
    assert before.items() <= after.items()
    assert after.keys() - before.keys() == {
        "8-K/2025-02-01-0000000007-25-000005.htm",
        "8-K/2025-02-01-0000000007-25-000005-ex99.1.htm",
        "10-K/2025-02-01-0000000001-25-000001.txt",
    }
    assert (await client.gather("BRK.B", source="edgar", force=True))[0].added == 0


async def test_statements_that_are_in_an_exhibit_come_by_default(client, edgar, manifest):
    edgar.file("10-K", "2025-02-01", exhibits=[("EX-13", "a.htm"), ("EX-131", "b.htm"), ("EX-99", "c.htm")])
    edgar.file("20-F", "2025-03-01", exhibits=[("EX-13.1", "certification.htm"), ("EX-15.1", "report.htm")])
    edgar.file("8-K", "2025-04-01", items="7.01", exhibits=[("EX-99.1", "slides.htm")])
    await client.gather("BRK.B")
    by_default = {path for path in await files_of(client) if "-ex" in path}
    assert by_default == {"10-K/2025-02-01-ex13.htm", "20-F/2025-03-01-ex15.1.htm"}
    manifest("[sources.edgar]\nexhibits = 'all'")
    await client.gather("BRK.B")
    more = {path for path in await files_of(client) if "-ex" in path} - by_default
    assert more == {"10-K/2025-02-01-ex99.htm", "8-K/2025-04-01-ex99.1.htm"}


@pytest.mark.parametrize(("status", "state"), [(404, "landed"), (503, "failed")])
async def test_exhibits_that_could_not_be_listed_are_named(client, edgar, status, state):
    edgar.file("10-K", "2025-02-01")
    edgar.routes["/Archives/edgar/data/7/0000000007-25-000001-index.html"] = Answer(status=status)
    await client.gather("BRK.B")
    coverage = await client.coverage("BRK.B")
    assert coverage[0].state == state and "the exhibits of 10-K/2025-02-01" in str(coverage)


async def test_busy_and_cut_replies_are_retried_and_bad_ones_are_not_stored(client, edgar):
    flaky, down, gone, closed, empty = (edgar.file("10-Q", f"2025-0{month}-01") for month in range(1, 6))
    cut = Answer(b"<p>ha", headers={"Content-Length": 99, "Connection": "close"})
    edgar.routes[flaky] = [Answer(status=429), Answer(status=503), cut, b"<p>whole"]
    edgar.routes[down] = Answer(b"<p>oops", 500)
    edgar.routes[closed] = b"<html><title>SEC.gov | Maintenance Window</title>"
    edgar.routes[empty] = b""
    del edgar.routes[gone]
    run = await client.gather("BRK.B")
    assert (run.state, run[0].state, run[0].added, run[0].failed) == ("failed", "failed", 1, 4)
    assert [len(edgar.asked(route)) for route in (flaky, down, gone)] == [4, 4, 1]
    assert {path: file.size for path, file in (await files_of(client)).items()} == {"10-Q/2025-01-01.htm": 8}


async def test_retry_after_is_obeyed(client, edgar):
    route = edgar.file("10-K", "2025-02-01")
    edgar.routes[route] = [Answer(status=429, headers={"Retry-After": wait}) for wait in ("1", "600")]
    run = await client.gather("BRK.B")
    first, second = (request.time for request in edgar.requests if request.target == route)
    assert second - first > 0.95 and "in 600 s" in str(run)


@pytest.mark.parametrize("reply", [b"hello", b"[]", json.dumps({"filings": {"recent": {}}}).encode()])
async def test_a_strange_list_is_a_failure_not_an_absence(client, edgar, reply):
    edgar.routes["/submissions/CIK0000000007.json"] = reply
    run = await client.gather("BRK.B")
    assert run[0].state == "failed" and "list of filings" in run[0].reason


async def test_an_unlisted_ticker_is_missing(client):
    run = await client.gather("2330.TW")
    assert (run.ok, run[0].state) == (False, "missing") and "No source has anything" in str(run)


async def test_the_list_of_tickers_expires_though_it_is_in_use(client, edgar, monkeypatch):
    edgar.file("10-K", "2025-02-01")
    await client.gather("BRK.B")
    edgar.routes["/files/company_tickers.json"] = b"{}"
    assert (await client.gather("BRK.B")).ok
    later = time.time() + TICKER_LIST_SECONDS + 1
    monkeypatch.setattr("kit.sources.edgar.time", SimpleNamespace(time=lambda: later))
    # A cache with a size limit, as a bucket's is, sets a file's time at each use.
    os.utime(next(client.store.cache.rglob("tickers.json")), (later, later))
    assert "EDGAR lists no company" in (await client.gather("BRK.B"))[0].reason


async def test_force_fetches_again_but_spares_what_was_added_by_hand(client, edgar, tmp_path):
    annual, quarter = edgar.file("10-K", "2025-02-01"), edgar.file("10-Q", "2025-05-01")
    await client.evidence.add("BRK.B", put(tmp_path / "2025-02-01.htm", "my own"), prefix="10-K")
    for _ in range(2):
        run = await client.gather("BRK.B")
        assert run.ok and run[0].kept_out == 1 and "added by hand" in str(run)
    assert len(edgar.asked(annual)) == 1
    edgar.routes[quarter] = b"<p>corrected"
    run = await client.gather("BRK.B", source="EDGAR", force=True)
    snapshot = await client.evidence.snapshot("BRK.B")
    assert run[0].replaced == 1 and await snapshot.read("10-Q/2025-05-01.htm") == b"<p>corrected"
    assert await snapshot.read("10-K/2025-02-01.htm") == b"my own"
    assert not (await client.coverage("BRK.B")).complete


async def test_lost_bytes_are_fetched_again(client, edgar):
    edgar.file("10-K", "2025-02-01")
    await client.gather("BRK.B")
    (file,) = (await files_of(client)).values()
    client.store.blobs.path(file).unlink()
    await client.gather("BRK.B")
    assert client.store.blobs.has(file)


async def test_offline_leaves_the_network_alone(edgar, manifest, home):
    put(home / "in/BRK.B/note.md", "a note")
    manifest(f"[sources.edgar]\n[sources.urls]\nurls.BRK.B = '{edgar.url}/a'\n[sources.folder]\npath = 'in'")
    async with kit.connect(offline=True) as client:
        run = await client.gather("BRK.B")
    assert [row.state for row in run] == ["failed", "failed", "landed"] and "offline" in run[0].reason
    assert not edgar.requests


async def test_coverage_still_counts_earlier_files_when_the_source_fails(client, edgar):
    edgar.file("10-K", "2025-02-01")
    await client.gather("BRK.B")
    edgar.routes["/submissions/CIK0000000007.json"] = Answer(status=503)
    await client.gather("BRK.B")
    (row,) = await client.coverage("BRK.B")
    assert (row.state, row.files, row.last_filed) == ("failed", 1, "2025-02-01") and "503" in row.reason
