import pytest

from tests.files import write_files


@pytest.fixture
def snapshot_of(client, tmp_path):
    async def add(files):
        await client.evidence.add("T", write_files(tmp_path / "evidence", files))
        return await client.evidence.snapshot("T")

    return add


@pytest.fixture
def document_of(snapshot_of):
    async def add(content, name="report.htm"):
        return await (await snapshot_of({name: content})).document(name)

    return add


@pytest.fixture
def verifies(client):
    async def check(cited):
        verdict = await client.verify("\n\n".join(one.markdown for one in cited))
        assert [row.status for row in verdict] == ["verified"] * len(cited)

    return check
