import pytest


@pytest.fixture
def publish(client, tmp_path):
    """Add a file to ticker T, and return the new snapshot."""

    async def add(content, name="report.htm"):
        path = tmp_path / "sources" / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        await client.evidence.add("T", path, replace=True)
        return await client.evidence.snapshot("T")

    return add
