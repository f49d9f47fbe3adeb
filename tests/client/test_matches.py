import pickle

import pytest

from kit.analysis import whereabouts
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
