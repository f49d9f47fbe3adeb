import pickle

import pytest

from kit import progress
from kit.analysis import long_rows, whereabouts
from kit.analysis.long_rows import RowsOnDemand
from kit.analysis.outline import outline_of
from kit.client.evidence.match_file import BATCH
from tests.analysis.retrieval.samples import snapshot_of

pytestmark = pytest.mark.anyio


async def test_whole_words_and_the_remarks(client, tmp_path):
    snapshot = await snapshot_of(client, tmp_path, {"a.txt": "She said AI’s gain is plain: Dubai ai ai."})
    assert "4 of 7 matches are inside longer words" in str(await snapshot.search("AI"))
    whole = await client.evidence.search("HKET", "AI", whole_words=True)
    assert ([match.text for match in whole], whole.remarks) == (["AI", "ai", "ai"], [])
    assert [m.text for m in await snapshot.search("ai ai", whole_words=True)] == ["ai ai"]
    for phrase in ("gain OR loss", "gai*", '"she said"'):
        assert "looks like a query" in str(await snapshot.search(phrase))
    assert not (await snapshot.search("gain or loss")).remarks


async def test_rows_have_a_number_and_an_item(demo):
    row = str(await demo.evidence.search("ACME", "single supplier", form="10-K")).splitlines()[2]
    assert row.startswith("0 ")
    assert "Item 1" in row


async def test_many_matches_read_back_as_few_do(client, tmp_path):
    for ticker in "AB":
        await snapshot_of(client, tmp_path, {"a.txt": "a kettle. " * (2 * BATCH + 1)}, ticker)
    found = await client.evidence.search("A,B", "kettle")
    assert [match.start for match in found] == 2 * list(range(2, 20 * BATCH + 10, 10))
    assert found[:3] == list(await client.evidence.search("A", "kettle", limit=3))
    assert found[-1].ticker == "B"
    assert pickle.loads(pickle.dumps(found)).to_json() == found.to_json()


async def test_a_files_outline_is_read_once_for_all_its_rows(client, tmp_path, monkeypatch):
    await snapshot_of(client, tmp_path, {"a.txt": "a kettle. " * 30, "b.txt": "the kettle. " * 30})
    found, read = await client.evidence.search("HKET", "kettle"), []
    monkeypatch.setattr(whereabouts, "outline_of", lambda *at: read.append(at[1].path) or outline_of(*at))
    assert str(found.all()).count("«kettle»") == 60
    assert read == ["a.txt", "b.txt"]


async def test_where_keeps_many_matches_out_of_memory(client, tmp_path):
    await snapshot_of(client, tmp_path, dict.fromkeys(["a.txt", "b.txt"], "a kettle. " * 2 * BATCH))
    found = await client.evidence.search("HKET", "kettle")
    kept = found.where(lambda match: match.start % 20 == 2, path="b.txt")
    assert isinstance(kept._rows, RowsOnDemand)
    assert kept == found[2 * BATCH :: 2]
    assert kept[1:].where(start=[2, 22, 32]) == [found[2 * BATCH + 2]]
    assert not found.where("teapot")


async def test_a_filter_that_fails_leaves_no_progress_behind(client, tmp_path, monkeypatch):
    await snapshot_of(client, tmp_path, {"a.txt": "a kettle. " * 2 * BATCH})
    found = await client.evidence.search("HKET", "kettle")
    monkeypatch.setattr(long_rows, "ROWS_AT_ONCE", 3)
    monkeypatch.setattr(progress, "_screen", progress._Screen())
    with pytest.raises(ZeroDivisionError) as raised:
        found.where(lambda match: 1 / 0)
    assert raised.tb
    assert progress._screen._bars == []
