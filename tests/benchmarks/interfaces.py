"""The verbs through the helper, the magic, the command and HTTP, on three sizes of evidence. No peer.

"First" is the first call of a new client, which builds whatever cache it needs; over HTTP it also fetches the
files. The magic's time includes drawing its HTML. Name corpora to run only those: demo, shared, tenfold.
`add` and `gather` find nothing new after their first run, and `serve` is what the HTTP columns call.
"""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path

from IPython import InteractiveShell

import kit
from kit import agent, settings
from kit.agent.research import QuotingScript
from tests.benchmarks.timing import (
    KIT,
    median_seconds,
    median_seconds_awaiting,
    require_filings,
    run,
    scratch_home,
)
from tests.kernel import wait_until

WARM_RUNS = 7
MANIFEST = """[sources.folder]\npath = "{data}/demo/incoming/ACME"\nticker = "NEWS"\n"""
QUESTION = "Who makes its wafers?"


def corpus(name, folder):
    """The folder to add, and an earlier and a later annual report in it."""
    if name == "demo":
        for version in "12":
            shutil.copytree(
                settings.bundled_data() / "demo/evidence/ACME" / version, folder, dirs_exist_ok=True
            )
        return "10-K/2025-02-20.htm", "10-K/2026-02-19.htm"
    filings = require_filings()
    for copy in range(10 if name == "tenfold" else 1):
        for source in filings.rglob("*.htm"):
            target = folder / str(copy) / source.relative_to(filings)
            target.parent.mkdir(parents=True, exist_ok=True)
            # Different bytes, so that no copy shares a blob or a cache entry.
            target.write_bytes(source.read_bytes() + f"<!-- {copy} -->".encode())
    return "0/NVDA/10-K/2023-02-24.htm", "0/NVDA/10-K/2025-02-26.htm"


def jobs(old, new, version, citation):
    """Each verb's words, with the helper call that does the same on any server, if there is one."""

    def pinned(action):
        async def call(client):
            return await action(await client.evidence.snapshot("T"))

        return call

    async def sections(snapshot):
        return (await snapshot.document(new)).sections

    async def verify(client):
        return await client.verify(Path("memo.md"))

    return [
        (["ls", "T"], lambda client: client.evidence.snapshot("T")),
        (["search", "T", "export license"], pinned(lambda s: s.search("export license"))),
        (["read", "T", new], pinned(lambda s: s.document(new))),
        (["sections", "T", new], pinned(sections)),
        (["diff", "T", old, new], pinned(lambda s: s.diff(old, new))),
        (["retrieve", "T", QUESTION], pinned(lambda s: s.retrieve(QUESTION))),
        (["cite", "T", citation.quote], pinned(lambda s: s.cite(citation.quote))),
        (["open", citation.locator], lambda client: client.open(citation.locator)),
        (["verify", "memo.md"], verify),
        (["facts", "T", "Revenues"], pinned(lambda s: s.facts("Revenues"))),
        (["tables", "T", "revenue", "--path", new], pinned(lambda s: s.tables("revenue", prefix=new))),
        (["changes", "T", version], lambda client: client.evidence.changes("T", version)),
        (["download", "T", "--to", "copies"], pinned(lambda s: s.download("copies"))),
        (["call", "raw_list", '{"ticker": "T"}'], lambda client: client.call("raw_list", {"ticker": "T"})),
        (["wiki", "search", "wafer"], lambda client: client.wiki.search("wafer")),
        (["wiki", "graph", "ACME"], lambda client: client.wiki.graph("ACME")),
        (["tasks", "status"], lambda client: client.tasks.status()),
        (["coverage", "T"], lambda client: client.coverage("T")),
        (["skills", "list"], lambda client: client.skills.list()),
        (["evaluate", "records", "memo.md"], lambda client: client.evidence_records(Path("memo.md"))),
        (
            ["agent", "run", QUESTION, "--evidence", "T", "--model", "scripted"],
            lambda client: agent.run(
                agent.researcher, QUESTION, client=client, evidence="T", model=QuotingScript()
            ),
        ),
        (["gather", "NEWS"], lambda client: client.gather("NEWS")),
        (["status"], lambda client: client.status()),
        (["add", "T", "in"], None),
        (["pin", "T", "--lock", "other.lock"], None),
        (["doctor", "T"], None),
        (["store"], None),
        (["hypa"], None),
        (["rewrite", "git status"], None),
        (["hook", '{"tool_name": "Bash", "tool_input": {"command": "git status"}}'], None),
        (["shell", "-c", "true"], None),
        (["connect"], None),
        (["demo"], None),
    ]


@contextmanager
def http_server():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    words = [*KIT, "serve", "--http", "--no-auth", "--port", str(port)]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(listening)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            server.terminate()


async def first_and_warm(call, client):
    if call is None:
        return [None, None]
    return [await median_seconds_awaiting(partial(call, client), runs) for runs in (1, WARM_RUNS)]


def milliseconds(seconds):
    return "" if seconds is None else f"{seconds * 1000:,.{1 if seconds < 0.01 else 0}f}"


def magic(shell, words):
    line = " ".join(word if word.startswith(("{", "--")) else f'"{word}"' for word in words)
    with redirect_stdout(StringIO()):
        shell.display_formatter.format(shell.run_line_magic("kit", line))


async def measure(name, shell):
    with scratch_home() as folder:
        old, new = corpus(name, folder / "in")
        shutil.copytree(settings.bundled_data() / "demo/home/wiki", folder / "home/wiki")
        (folder / "home/sources.toml").write_text(MANIFEST)
        adding = median_seconds(partial(run, *KIT, "add", "T", "in"), 1)
        async with kit.connect() as client:
            snapshot = await client.evidence.snapshot("T")
            citation = await snapshot.cite("wafers", path=new)
        Path("memo.md").write_text(f"{citation.markdown}\n\n" * 20, encoding="utf-8")
        size = sum(file.size for file in snapshot) / 1e6
        print(f"\n{name}: {len(snapshot)} files, {size:.1f} MB, added in {adding:.1f} s. Milliseconds:")
        print("| Verb | Helper, first | Helper | Magic | Command | HTTP, first | HTTP |\n|---|" + "--:|" * 6)
        with http_server() as url:
            local = await kit.connect()
            os.environ["KIT_HOME"] = str(folder / "elsewhere")
            remote = await kit.connect(url, allow_paid=True)
            os.environ["KIT_HOME"] = str(folder / "home")
            for words, call in jobs(old, new, snapshot.version, citation):
                times = await first_and_warm(call, local)
                times.append(median_seconds(partial(magic, shell, words), WARM_RUNS))
                times.append(median_seconds(partial(run, *KIT, *words), 3))
                times += await first_and_warm(call, remote)
                verb = " ".join(
                    words[: 2 if words[0] in ("wiki", "tasks", "skills", "evaluate", "agent") else 1]
                )
                print("|", " | ".join([verb, *map(milliseconds, times)]), "|", flush=True)
            await local.close()
            await remote.close()
        shell.run_line_magic("reload_ext", "kit")


def main():
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "kit")
    for name in sys.argv[1:] or ("demo", "shared", "tenfold"):
        asyncio.run(measure(name, shell))
    print(f"\nkit --help: {median_seconds(partial(run, *KIT, '--help'), 5) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
