import shutil

import pytest

import kit
from kit.analysis import table_cache
from kit.analysis.source_view import page_part
from kit.compact import sources
from kit.documents import extract, steps
from kit.errors import UnreadableError
from kit.stopping import TurnOverError, turn_of
from kit.store import extracting
from kit.workers import pool, sharing
from tests.documents.samples import make_pdf
from tests.files import write_files
from tests.workers import jobs

pytestmark = pytest.mark.anyio

SOUND = make_pdf(["Tariffs rose."])


@pytest.fixture
def calls(monkeypatch):
    """The size of each message that goes to a worker."""
    sent, call = [], pool.WorkerProcess.call
    monkeypatch.setattr(pool.WorkerProcess, "call", lambda *given: sent.append(len(given[1])) or call(*given))
    return sent


async def added(client, folder, files, ticker="ACME"):
    write_files(folder, files)
    await client.evidence.add(ticker, folder)
    return await client.evidence.snapshot(ticker)


def test_a_pdf_read_in_parts_is_the_same_to_the_byte(monkeypatch, calls):
    monkeypatch.setattr(extracting, "PAGES_A_PART", 2)
    data = make_pdf(["One", "sup-"], ["ply chain"], [], "image", [], [], ["FORM 10-K", "Last"])
    assert extracting.extracted(data, "a.pdf") == extract(data, "a.pdf").to_bytes()
    assert len(calls) > 4
    with pytest.raises(UnreadableError, match="has no text"):
        extracting.extracted(make_pdf([], [], "image"), "a.pdf")


async def test_a_small_job_uses_no_worker_and_a_shared_one_gives_the_same(tmp_path, monkeypatch, calls):
    async def answers(home):
        monkeypatch.setenv("KIT_HOME", str(home))
        async with kit.connect() as client:
            await client.evidence.add("ACME", tmp_path / "files")
            await client.evidence.add("BOLT", tmp_path / "files" / pages[0].path)
            shutil.rmtree(client.store.cache)
            snapshot = await client.evidence.snapshot("ACME")
            found = [
                await snapshot.search("revenue"),
                await client.evidence.screen("revenue*"),
                await client.evidence.retrieve(["ACME", "BOLT"], "How did revenue grow?"),
                await client.evidence.compare(["ACME", "BOLT"], ["revenue"]),
                await snapshot.facts("Revenues"),
                await snapshot.tables(),
            ]
            assert all(len(result) for result in found)
            return [result.to_json() for result in found]

    async with kit.connect("demo") as demo:
        snapshot = await demo.evidence.snapshot("ACME")
        pages = [file for file in snapshot._inventory.files if file.path.endswith(".htm")][:3]
        write_files(tmp_path / "files", {file.path: await snapshot.read(file) for file in pages})
    calls.clear()
    alone = await answers(tmp_path / "alone")
    assert calls == []
    monkeypatch.setattr(sharing, "WORTH_WORKERS_BYTES", 1)
    assert await answers(tmp_path / "shared") == alone
    assert len(calls) > 4 * len(pages)


def test_filling_caches_ends_when_its_turn_is_over(monkeypatch):
    monkeypatch.setattr(sharing, "worker_count", lambda: 2)
    filled = []
    with turn_of(0), pytest.raises(TurnOverError):
        sharing.fill_caches("Reading", filled.append, range(100), lambda _: 1_000_000)
    assert 0 < len(filled) <= 3 * sharing.ITEMS_AHEAD


async def test_a_pdf_that_hangs_is_skipped_and_is_not_tried_again(client, tmp_path, monkeypatch, calls):
    await added(client, tmp_path / "first", {"sound.pdf": SOUND})
    monkeypatch.setattr(steps, "whole_or_page_count", jobs.read_impatiently)
    snapshot = await added(client, tmp_path / "second", {"endless.pdf": jobs.endless_pdf()})
    calls.clear()
    client.store.texts._unreadable.clear()

    matches = await snapshot.search("tariffs")

    assert [match.path for match in matches] == ["sound.pdf"]
    assert [(entry.path, "got stuck" in entry.reason) for entry in matches.skipped] == [("endless.pdf", True)]
    assert calls == []


def test_a_projects_pdf_is_read_in_a_worker_too(tmp_path, monkeypatch):
    write_files(tmp_path, {"a.pdf": SOUND})
    assert "Tariffs rose." in sources.load(tmp_path / "a.pdf", "a.pdf").text
    monkeypatch.setattr(pool, "ATTEMPTS", 1)
    monkeypatch.setattr(steps, "whole_or_page_count", jobs.crash)
    with pytest.raises(UnreadableError, match="reader crashed"):
        sources.load(tmp_path / "a.pdf", "a.pdf")


async def test_a_crash_in_tables_or_a_picture_costs_only_those(client, tmp_path, monkeypatch, calls):
    snapshot = await added(client, tmp_path / "files", {"a.pdf": SOUND})
    monkeypatch.setattr(pool, "ATTEMPTS", 1)
    monkeypatch.setattr(page_part, "picture", jobs.crash)
    citation = await snapshot.cite("Tariffs rose.")
    shown = citation._repr_html_()
    assert "Page 1 has no picture" in shown
    assert "Tariffs rose." in shown

    monkeypatch.setattr(table_cache, "read_tables", jobs.crash)
    for _ in range(2):
        calls.clear()
        with pytest.raises(UnreadableError, match="reader crashed"):
            await snapshot.tables()
    assert calls == []


@pytest.mark.slow
def test_real_pdfs_read_in_parts_are_the_same_to_the_byte(shared):
    paths = sorted((shared / "financebench" / "pdfs").glob("*.pdf"))[::8]
    assert paths
    for path in paths:
        data = path.read_bytes()
        assert extracting.extracted(data, path.name) == extract(data, path.name).to_bytes(), path.name
