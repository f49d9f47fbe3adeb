import os
import sys
from pathlib import Path

import pytest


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
