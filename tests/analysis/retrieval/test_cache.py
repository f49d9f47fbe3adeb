import asyncio
import shutil

import pytest
from cachetools import LRUCache

from kit.analysis.retrieval import cache, index
from kit.analysis.retrieval.index import Index
from kit.analysis.retrieval.passages import cut
from kit.client.evidence.retrieving import _indexes
from tests.analysis.retrieval.samples import FILES, snapshot_of
from tests.files import write_files

pytestmark = pytest.mark.anyio
QUESTION = "stores and net sales"


def archives(client):
    return list((client.store.cache / "retrieval").iterdir())


def forget_open_indexes():
    cache._open.clear()
    # These are weak references, but a worker thread may not yet have let go of the last index.
    _indexes.clear()


async def afresh(client, **choice):
    """The answer that a new process would give."""
    forget_open_indexes()
    return await (await client.evidence.snapshot("HKET")).retrieve(QUESTION, 20, **choice)


async def test_the_ranking_depends_only_on_the_snapshot(client, tmp_path):
    first = await snapshot_of(client, tmp_path, FILES)
    expected = (await first.retrieve(QUESTION, 20)).to_json()
    for ticker in ("HKET", "OTHER"):
        await (await snapshot_of(client, tmp_path, {"z.txt": "stores " * 99}, ticker)).retrieve(QUESTION)
    shutil.rmtree(client.store.cache)
    forget_open_indexes()
    again = await client.evidence.snapshot("HKET", first.version)
    assert (await again.retrieve(QUESTION, 20)).to_json()["matches"] == expected["matches"]


async def test_a_stored_index_is_reused_and_a_damaged_one_rebuilt(client, tmp_path, monkeypatch):
    await snapshot_of(client, tmp_path, FILES)
    expected = (await afresh(client)).to_json()
    builds = []
    build = Index.build
    monkeypatch.setattr(Index, "build", lambda *arguments: builds.append(1) or build(*arguments))
    assert (await afresh(client)).to_json() == expected
    assert not builds
    (archive,) = archives(client)
    whole = archive.read_bytes()
    for damaged in (b"", whole[:-99], whole.replace(b'"figures"', b'"caution"', 1)):
        archive.write_bytes(damaged)
        assert (await afresh(client)).to_json() == expected
    assert len(builds) == 3


async def test_indexes_are_bounded_in_size(client, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "BYTES_ON_DISK", 30_000)
    monkeypatch.setattr(cache, "_open", LRUCache(2))
    forget_open_indexes()
    snapshot = await snapshot_of(client, tmp_path, FILES)
    await asyncio.gather(*(snapshot.retrieve(QUESTION, path=path) for path in [*FILES, *FILES]))
    assert await snapshot.retrieve(QUESTION)
    assert 0 < sum(path.stat().st_size for path in archives(client)) <= 30_000
    assert len(cache._open) == 2


async def test_an_added_file_is_all_that_is_read_and_the_ranking_is_that_of_a_new_index(
    client, tmp_path, monkeypatch
):
    read = []
    monkeypatch.setattr(index, "cut", lambda content: read.append(content.size) or cut(content))
    for path in "hcagbfed":
        await snapshot_of(client, tmp_path / path, {f"{path}.txt": FILES[f"{path}.txt"]})
        grown = await afresh(client)
    assert len(read) == len(FILES)
    shutil.rmtree(client.store.cache)
    assert (await afresh(client)).to_json() == grown.to_json()


async def test_after_a_file_is_replaced_only_it_is_cut_again(client, tmp_path, monkeypatch):
    await snapshot_of(client, tmp_path / "first", FILES)
    await afresh(client)
    read = []
    monkeypatch.setattr(index, "cut", lambda content: read.append(content.text) or cut(content))
    second = write_files(tmp_path / "second", {"b.txt": "We closed nine stores."})
    await client.evidence.add("HKET", second, replace=True)
    replaced = await afresh(client)
    assert read == ["We closed nine stores."]
    shutil.rmtree(client.store.cache)
    assert (await afresh(client)).to_json() == replaced.to_json()


@pytest.mark.parametrize("harm", ["absent", "damaged"])
async def test_a_file_that_cannot_be_read_is_reported_until_it_is_back(client, tmp_path, harm):
    snapshot = await snapshot_of(client, tmp_path, {**FILES, "scan.pdf": b"%PDF-1.4 broken"})
    blob = client.store.blobs.path(snapshot._inventory.file("b.txt"))
    data = blob.read_bytes()
    shutil.rmtree(client.store.cache, ignore_errors=True)
    blob.unlink() if harm == "absent" else blob.write_bytes(data[::-1])
    found = await snapshot.retrieve(QUESTION)
    assert [file.path for file in found.skipped] == ["b.txt", "scan.pdf"]
    assert "(incomplete)" in str(found)
    assert not await snapshot.retrieve(QUESTION, path="b.txt")
    blob.write_bytes(data)
    for found in (await snapshot.retrieve(QUESTION), await afresh(client)):
        assert [file.path for file in found.skipped] == ["scan.pdf"]
        assert "b.txt" in {passage.path for passage in found}
