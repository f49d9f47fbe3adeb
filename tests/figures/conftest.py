import pytest


@pytest.fixture
def snapshot_of(client, tmp_path):
    async def add(files):
        folder = tmp_path / "evidence"
        folder.mkdir(exist_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        await client.evidence.add("T", folder)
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
