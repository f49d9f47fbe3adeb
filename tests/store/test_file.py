import json

import pytest

from kit.store.file import File
from kit.wire.evidence import ListedFile

PUBLIC = "https://example.com/call.txt?id=7"
RECORDED = f"{PUBLIC}&pwd=opensesame"


@pytest.mark.parametrize("model", [File, ListedFile])
@pytest.mark.parametrize(
    ("recorded", "shown"),
    [
        (RECORDED, PUBLIC),
        ("https://me:opensesame@example.com/call.txt?id=7", PUBLIC),
        ("https://[broken?pwd=opensesame", None),
        ("folder://notes/%C3%A9.md", "folder://notes/%C3%A9.md"),
        (None, None),
    ],
)
def test_a_file_gives_only_the_public_form_of_its_url(model, recorded, shown):
    file = model.model_validate({"path": "a.txt", "size": 1, "sha256": "0" * 64, "source_url": recorded})
    assert file.source_url == file.to_json().get("source_url") == file.model_dump()["source_url"] == shown
    assert "opensesame" not in f"{file} {file!r} {file.to_json()} {file.model_dump_json()}"


@pytest.mark.anyio
async def test_a_credential_in_a_stored_list_reaches_no_listing_or_memo(client, tmp_path):
    for name in ("call.txt", "note.txt"):
        (tmp_path / name).write_text(f"Revenue rose in {name}")
    await client.evidence.add("X", tmp_path / "call.txt")
    (listing,) = client.store.home.glob("catalogs/local/_X/snapshots/*.json")
    record = json.loads(listing.read_text())
    record["files"][0]["source_url"] = RECORDED
    del record["checksum"]
    listing.write_text(json.dumps(record))
    await client.evidence.add("X", tmp_path / "note.txt")

    snapshot = await client.evidence.snapshot("X")
    citation = await snapshot.cite("Revenue rose", path="call.txt")
    verdict = await client.verify(citation.markdown)
    results = (snapshot.files, await client.open(citation.locator), verdict)
    for shown in (verdict.to_html(), *(json.dumps(result.to_json()) for result in results)):
        assert PUBLIC in shown and "opensesame" not in shown
    # The next gather needs it to find the file's path.
    assert client.store.catalog().inventory("X").file("call.txt").recorded_url == RECORDED
