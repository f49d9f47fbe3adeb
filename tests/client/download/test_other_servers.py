"""Servers that keep to the hosted service's guide, but make other choices than ours where it is silent."""

import gc
from pathlib import Path

import pytest

import kit
from kit.client.download import job, sinks
from kit.errors import IncompleteError, NotFoundError, ServerError
from tests.client.download.conftest import noise, tree
from tests.plain_server import Response

pytestmark = pytest.mark.anyio

FILING = """<html><body><ix:nonNumeric name="dei:DocumentType">10-K</ix:nonNumeric>
<ix:nonNumeric name="dei:DocumentFiscalYearFocus">{}</ix:nonNumeric><p>wafers</p></body></html>"""


def list_with(server, change):
    entry = server.entry
    server.entry = lambda *arguments: {**(listed := entry(*arguments)), **change(listed)}


def answer(server, tool, reply):
    server.fail(tool, lambda request, _: server.reply(request, reply), times=None)


async def test_a_field_that_is_not_needed_may_have_any_type(server, remote):
    server.publish("ACME", {"a.txt": "wafer", "b.bin": "?"})
    list_with(server, lambda _: {"fiscal_year": "FY25", "form": ["10-K"], "source_url": {}})
    hit = {"path": "a.txt", "page": "iv", "locator": {"at": 0}}
    answer(
        server,
        "evidence_search",
        {"version": "v1", "matches": [hit], "skipped": ["b.bin"], "truncated": None},
    )
    matches = await remote.evidence.search("ACME", "wafer", server_side=True)
    assert matches[0].locator.startswith("evidence://ACME/v1/a.txt")
    assert [file.path for file in matches.skipped] == ["b.bin"]


@pytest.mark.parametrize(
    "flag", [{"available": False}, {"snapshot_available": False}, {"status": "unavailable"}]
)
@pytest.mark.parametrize("version", [None, "v9"])
async def test_a_missing_snapshot_is_named_and_never_empty(server, remote, flag, version):
    server.publish("ACME", {"a": "a"})
    await remote.evidence.snapshot("ACME")
    answer(server, "evidence_snapshot", {"version": version, "files": [], **flag})
    with pytest.raises(NotFoundError, match=r"no snapshot of ACNE.*ACME"):
        await remote.evidence.snapshot("ACNE")


async def test_an_error_in_place_of_a_reply_is_quoted(server, remote):
    answer(server, "evidence_snapshot", {"error": {"message": "R2 is down"}})
    with pytest.raises(ServerError, match="R2 is down"):
        await remote.evidence.snapshot("ACME")


async def test_a_year_is_read_from_the_filing_where_the_list_has_only_its_date(server, remote):
    server.publish("ACME", {"2024.htm": FILING.format(2024), "2025.htm": FILING.format(2025)})
    list_with(server, lambda file: {"form": "10-K", "filed": f"{int(file['path'][:4]) + 1}-02-01"})
    matches = await remote.evidence.search("ACME", "wafers", form="10-K", year=2025)
    assert [match.path for match in matches] == ["2025.htm"]


async def test_links_may_be_relative(server, remote):
    server.publish("ACME", {"a": "a"})
    list_with(server, lambda file: {"url": file["url"].removeprefix(server.base)})
    await remote.evidence.download("ACME", "out")
    assert tree(Path("out")) == {"ACME/a": b"a"}


async def test_a_version_that_the_server_rewrites_is_refused(server, remote):
    server.publish("ACME", {"a": "old"}, "v1")
    snapshot = await remote.evidence.snapshot("ACME")
    server.publish("ACME", {"a": "new"}, "v1")
    for attempt in (snapshot.read("a"), remote.evidence.snapshot("ACME")):
        with pytest.raises(ServerError, match="kit store remove ACME"):
            await attempt


@pytest.mark.parametrize("status", [403, 503])
async def test_a_host_that_serves_nothing_is_given_up(server, remote, monkeypatch, status):
    monkeypatch.setattr(job, "HOPELESS_FAILURES", 2)
    monkeypatch.setenv("KIT_CONNECTIONS", "2")
    server.publish("ACME", {str(n): str(n) for n in range(12)})
    server.fail_file(None, Response(status), times=None)
    with pytest.raises(IncompleteError, match="12 failures"):
        await remote.evidence.download("ACME")
    assert len(server.downloads) <= 4


async def test_a_copy_that_fails_on_the_way_is_made_again_from_the_store(server, remote, monkeypatch):
    def fail(file):
        raise OSError

    monkeypatch.setattr(sinks, "_flush_and_forget", fail)
    server.publish("ACME", {"large": noise(2_500_000)})
    usual = gc.get_threshold()
    await remote.evidence.download("ACME", "out")
    assert tree(Path("out")) == {"ACME/large": noise(2_500_000)}
    assert gc.get_threshold() == usual


async def test_changes_offline_say_that_they_may_be_behind(server, remote):
    server.publish("ACME", {"a": "a"})
    await remote.evidence.snapshot("ACME")
    async with kit.connect(offline=True) as offline:
        assert "may have a newer" in str(await offline.evidence.changes("ACME", "v1"))


async def test_a_match_by_the_servers_own_matcher_is_widened_until_it_verifies(server, remote):
    server.publish("ACME", {"a.txt": "It grew 112% in all.", "b.txt": "It is not 12% yet."})
    hits = [{"path": "a.txt", "start": 9, "end": 12}, {"path": "b.txt"}]
    answer(server, "evidence_search", {"version": "v1", "matches": hits})
    matches = await remote.evidence.search("ACME", "12%", server_side=True)
    verdict = await remote.verify(" ".join(match.markdown for match in matches))
    assert [(c.quote, c.status) for c in verdict] == [("112%", "verified"), ("not 12%", "verified")]
