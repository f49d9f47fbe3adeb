import io
import os
import sys
from pathlib import Path

import pytest

from kit.errors import InputError


@pytest.mark.anyio
@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse these names.")
async def test_odd_entries_in_a_folder_are_listed_and_the_rest_is_added(client):
    folder = Path("drive")
    folder.mkdir()
    for name in ("a.txt", "Icon\r", os.fsdecode(b"caf\xe9.txt")):
        (folder / name).write_text("wafer")
    (folder / "loop").symlink_to("loop")
    added = await client.evidence.add("X", folder, prefix="./notes/")
    assert {row.path: row.status for row in added} == {
        "notes/a.txt": "added",
        **dict.fromkeys(["Icon\r", "caf\\udce9.txt", "loop"], "skipped"),
    }


@pytest.mark.anyio
async def test_paths_can_come_in_a_list_or_from_a_glob(client):
    for name in ("a.txt", "b.txt", "c.md", "d.csv"):
        Path(name).write_text(name)
    added = await client.evidence.add("X", ["a.txt", Path("b.txt")], Path().glob("*.md"), "d.csv")
    assert sorted(row.path for row in added) == ["a.txt", "b.txt", "c.md", "d.csv"]
    for wrong in (None, b"a.txt", [7], io.StringIO("a.txt")):
        with pytest.raises(InputError, match="takes paths"):
            await client.evidence.add("X", wrong)
