import pytest

from tests.files import write_files


@pytest.fixture
def publish(client, tmp_path):
    """Add a file to ticker T, and return the new snapshot."""

    async def add(content, name="report.htm"):
        folder = write_files(tmp_path / "sources", {name: content})
        await client.evidence.add("T", folder / name, replace=True)
        return await client.evidence.snapshot("T")

    return add
