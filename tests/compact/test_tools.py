import json
import shutil

import pytest

import kit
from kit.compact import search as searching
from kit.compact.tokens import estimate_tokens
from kit.errors import InputError, NotAllowedError, UnreadableError
from kit.server.workspace import Workspace
from kit.settings import bundled_data
from kit.store.store import Store
from tests.client.transport.serving import serving

pytestmark = pytest.mark.anyio

MODEL = '''"""Margins."""
RATE = 0.21
NOTE = """
# not a comment
"""

class Model(Base):
    # A comment on the needle.
    async def margin(self,
                     year: int = 2025) -> float:
        """Gross margin."""
        return 0.75
'''
CELLS = [
    {"cell_type": "markdown", "source": ["# Thesis"]},
    {
        "cell_type": "code",
        "source": ["%load_ext kit\n", "def growth(a): ..."],
        "outputs": [
            {"output_type": "display_data", "data": {"image/png": "AAAA", "text/plain": ["<Figure>"]}}
        ],
    },
]
LOG = "".join(f"10:00:00 INFO row {n} done\n" for n in range(3000))


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    files = {
        "src/model.py": MODEL,
        "src/.gitignore": "*.tmp\n!kept.tmp\n",
        "src/kept.tmp": "needle",
        "notes.md": "---\na: 1\n---\n# Margin\n```\n# code\n```\nRisks\n-----\nA Needle.\n# End\n",
        "study.ipynb": json.dumps({"cells": CELLS}),
        ".gitignore": "build/\n",
        **dict.fromkeys((".env", ".hidden/a.txt", "build/a.txt", "src/a.tmp", "../outside.txt"), "needle"),
    }
    root = tmp_path / "project"
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    monkeypatch.chdir(root)
    return root


async def read(client, path, mode="smart", **more):
    return await client.call("hypa_read", {"path": path, "mode": mode, **more})


async def found(client, query, **more):
    return [
        (m["path"], m["line"])
        for m in (await client.call("hypa_search", {"query": query, **more}))["matches"]
    ]


async def test_the_five_modes(client, project):
    texts = {
        m: (await read(client, "src/model.py", m))["text"]
        for m in ("smart", "full", "outline", "signatures", "pruned")
    }
    assert texts["smart"] == texts["full"] == MODEL
    assert texts["outline"] == "2: RATE\n3-5: NOTE\n7-12: class Model\n9-12:  def margin"
    assert "async def margin(self, year: int=2025) -> float  # Gross margin." in texts["signatures"]
    assert "# not a comment" in texts["pruned"] and "return 0.75" in texts["pruned"]
    assert "needle" not in texts["pruned"] and "Gross" not in texts["pruned"]
    (project / "big.py").write_text(MODEL * 60)
    assert (await read(client, "big.py"))["mode"] in ("signatures", "outline")


async def test_outlines_of_markdown_notebooks_and_filings(client, project):
    assert (await read(client, "notes.md", "outline"))["text"] == "4-10: # Margin\n8-10:  ## Risks\n11: # End"
    outline = (await read(client, "study.ipynb", "outline"))["text"]
    assert outline == "1-2: cell 1 [markdown]\n2:  # Thesis\n3-5: cell 2 [code]\n5:  def growth"
    shutil.copy(bundled_data() / "demo/evidence/ACME/1/10-K/2025-02-20.htm", project / "10-K.htm")
    rows = (await read(client, "10-K.htm", "outline"))["text"].splitlines()
    lines = next(row.partition(":")[0] for row in rows if "Item 1A" in row)
    assert (await read(client, f"10-K.htm:{lines}"))["text"].lower().startswith("item 1a")


@pytest.mark.parametrize("text", [LOG, "1,234,567 evidence://A/b/c " * 900, "x" * 30_000], ids=len)
async def test_pages_fit_and_add_up_to_the_whole(client, project, text):
    (project / "long.txt").write_text(text)
    pages, path = [], "long.txt"
    while path:
        reply = await read(client, path, "full", max_tokens=2000)
        pages.append(reply["text"])
        path = reply["next"]
    assert "".join(pages) == text and len(pages) > 1
    assert max(map(estimate_tokens, pages)) <= 2000
    assert " " not in text or {word for page in pages for word in page.split()} == set(text.split())


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
async def test_a_file_reads_the_same_however_it_was_saved(client, project, encoding):
    (project / "a.txt").write_bytes("Société Générale\r\nrésumé\r\n".encode(encoding))
    assert (await read(client, "a.txt"))["text"] == "Société Générale\nrésumé\n"
    assert await found(client, "RÉSUMÉ") == [("a.txt", 2)]


async def test_file_tools_stay_inside_the_visible_project(client, project):
    (project / "out.txt").symlink_to(project.parent / "outside.txt")
    (project / "up").symlink_to(project.parent)
    (project / "env.txt").symlink_to(project / ".env")
    outside = ["../outside.txt", str(project.parent / "outside.txt"), "out.txt", "up/outside.txt"]
    for path in [*outside, "env.txt", ".env", ".hidden/a.txt", "build/a.txt", "src/a.tmp"]:
        with pytest.raises(NotAllowedError):
            await read(client, path)
    assert await found(client, "needle") == [("notes.md", 10), ("src/kept.tmp", 1), ("src/model.py", 8)]
    assert (await read(client, "nothing.txt"))["available"] is False


async def test_a_store_inside_the_project_is_not_read(project, monkeypatch):
    monkeypatch.setenv("KIT_HOME", str(project / "store"))
    async with kit.connect() as client:
        with pytest.raises(NotAllowedError):
            await read(client, "store/store.json")


async def test_scopes_and_kinds(client):
    assert await found(client, "needle", scope="code") == [("src/model.py", 8)]
    assert await found(client, "needle", scope="docs") == [("notes.md", 10)]
    assert await found(client, r"^RATE = \d", kind="regex") == [("src/model.py", 2)]
    assert await found(client, "margin", kind="symbol") == [("notes.md", 4), ("src/model.py", 9)]
    handle = (await client.call("hypa_compress", {"text": LOG + "def late(): ...", "kind": "log"}))["handle"]
    assert await found(client, "row 1234 ", scope="session") == [(handle, 1235)]
    assert await found(client, "row 12{3} ", scope="session", kind="regex") == [(handle, 1223)]
    assert await found(client, "late", scope="session", kind="symbol") == [(handle, 3001)]


async def test_a_search_says_what_it_left_out(client, project):
    (project / "a.bin").write_bytes(bytes(range(256)))
    reply = await client.call("hypa_search", {"query": "needle", "max": 2})
    assert reply["truncated"] and len(reply["matches"]) == 2 and reply["skipped"][0]["path"] == "a.bin"
    with pytest.raises(UnreadableError, match="binary"):
        await read(client, "a.bin")


async def test_a_regular_expression_cannot_hang_the_server(client, project, monkeypatch):
    with pytest.raises(InputError, match="not a regular expression"):
        await found(client, "(", kind="regex")
    monkeypatch.setattr(searching, "SEARCH_SECONDS", 0.8)
    monkeypatch.setattr(searching, "_GRACE_SECONDS", 0)
    (project / "a.txt").write_text("a" * 60 + "!")
    with pytest.raises(InputError, match="was stopped"):
        await found(client, "(a+)+$", kind="regex")


async def test_over_http_only_handles_are_read(home, command):
    command("rewrite", "git log private-branch")
    with serving(Workspace(Store(home)), token=None) as server:
        async with kit.connect(server.url) as client:
            reply = await client.call("hypa_compress", {"text": LOG, "max_tokens": 200})
            assert (await read(client, f"{reply['handle']}:8"))["text"] == "10:00:00 INFO row 7 done\n"
            with pytest.raises(NotAllowedError, match="--root"):
                await read(client, "notes.md")
            assert "hypa_search" not in await client.tools()
            assert (await client.call("hypa_diagnostics"))["last_rewrite"] == {"outcome": "Rewritten"}


async def test_an_outer_repositorys_rules_apply_unless_they_ignore_the_root(client, project):
    (project.parent / ".git").mkdir()
    (project.parent / ".gitignore").write_text("*.md\n")
    assert await found(client, "needle", scope="docs") == []
    (project.parent / ".gitignore").write_text("*\n")
    assert await found(client, "needle", scope="docs") == [("notes.md", 10)]


def test_a_search_for_no_matches_is_refused_and_not_shown_as_empty(command):
    assert "max of 1 or more" in command("hypa", "search", "a", "--max", "0").err
