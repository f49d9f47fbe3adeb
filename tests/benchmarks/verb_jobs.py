"""The rows of `interfaces`: each verb's words, and the helper call that does the same."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from kit import agent
from kit.agent.research import QuotingScript
from tests.benchmarks.corpora import METRICS

QUESTION = "Who are its suppliers?"
PHRASE = "suppliers"
QUERY = 'tariff* OR "export controls"'


class Job(NamedTuple):
    name: str
    words: list[str]
    helper: Callable | None = None
    before: Callable = lambda: None
    """Runs before each call, and is not timed."""
    needs_tags: bool = False


def on_snapshot(ticker, method, *arguments, **options):
    async def call(client):
        return await getattr(await client.evidence.snapshot(ticker), method)(*arguments, **options)

    return call


def reading(corpus):
    ticker, old, new = corpus.ticker, corpus.old, corpus.new

    def job(verb, *words, **options):
        return Job(verb, [verb, ticker, *words], on_snapshot(ticker, verb, *words), **options)

    async def sections(client):
        return (await on_snapshot(ticker, "document", new)(client)).sections

    return [
        Job("ls", ["ls", ticker], lambda client: client.evidence.snapshot(ticker)),
        job("search", PHRASE),
        Job("screen", ["screen", QUERY], lambda client: client.evidence.screen(QUERY)),
        job("retrieve", QUESTION),
        Job("read", ["read", ticker, new], on_snapshot(ticker, "document", new)),
        Job("sections", ["sections", ticker, new], sections),
        Job(
            "tables", ["tables", ticker, "tax", "--path", new], on_snapshot(ticker, "tables", "tax", path=new)
        ),
        job("facts", "Revenues", needs_tags=True),
        job("diff", old, new),
        job("cite", PHRASE),
        Job("open", ["open", corpus.locator], lambda client: client.open(corpus.locator)),
        Job("wiki suggest", ["wiki", "suggest", ticker], lambda client: client.wiki.suggest(ticker)),
        Job(
            "agent run",
            ["agent", "run", QUESTION, "--evidence", ticker, "--model", "scripted"],
            lambda client: agent.run(
                agent.researcher, QUESTION, client=client, evidence=ticker, model=QuotingScript()
            ),
        ),
    ]


def figures(corpus):
    ticker = corpus.ticker
    tickers = [name for name in corpus.tickers if not name.startswith("OLD")]
    words = ["compare", ",".join(tickers), *METRICS]

    async def export(client):
        return (await client.evidence.compare(tickers, METRICS)).export("comps.xlsx")

    return [
        Job("figure", ["figure", ticker, "revenue"], on_snapshot(ticker, "figure", "revenue")),
        Job(
            "figure --series",
            ["figure", ticker, "revenue", "--series"],
            on_snapshot(ticker, "series", "revenue"),
        ),
        Job("statement", ["statement", ticker], on_snapshot(ticker, "statement")),
        Job("breakdown", ["breakdown", ticker], on_snapshot(ticker, "breakdown", "revenue"), needs_tags=True),
        Job("compare", words, lambda client: client.evidence.compare(tickers, METRICS)),
        Job("compare --export", [*words, "--export", "comps.xlsx"], export),
    ]


def memos():
    def verify(name):
        return Job(f"verify {name}", ["verify", name], lambda client: client.verify(Path(name)))

    memo = Path("numbers.md")
    return [
        *map(verify, ["quotes.md", "numbers.md", "uncited.md", "income.xlsx", "numbers.zip"]),
        Job(
            "bundle", ["bundle", memo.name, "--to", "new.zip"], lambda client: client.bundle(memo, "new.zip")
        ),
        Job("watch", ["watch", memo.name, "--no-wiki"], lambda client: client.watch(memo, wiki=False)),
    ]


def research_tools(corpus):
    one, several = {"ticker": corpus.ticker}, {"tickers": [corpus.ticker]}
    calls = {
        "kit_list": several,
        "kit_retrieve": {**several, "question": QUESTION},
        "kit_screen": {"query": QUERY},
        "kit_read": {**one, "path": corpus.new, "section": "1A"},
        "kit_figures": {**several, "metrics": ["revenue", "net_margin"], "change": True},
        "kit_diff": {**one, "old": corpus.old, "new": corpus.new, "section": "1A"},
        "kit_verify": {"memo": Path("numbers.md").read_text(encoding="utf-8")},
    }

    def job(tool, arguments):
        words = ["call", tool, json.dumps(arguments)]
        return Job(f"call {tool}", words, lambda client: client.call(tool, arguments))

    return [job(*call) for call in calls.items()]


def storing(corpus):
    ticker, version = corpus.ticker, corpus.version
    source, fresh = Path("in", ticker, corpus.new), Path("fresh" + Path(corpus.new).suffix)

    def write_fresh():
        # Blanks may end a file of any of these kinds, and here they spell the time.
        blanks = f"{time.time_ns():b}".translate({ord("0"): " ", ord("1"): "\n"})
        fresh.write_bytes(source.read_bytes() + blanks.encode())

    return [
        Job("changes", ["changes", ticker, version], lambda client: client.evidence.changes(ticker, version)),
        Job("download", ["download", ticker, "--to", "copies"], on_snapshot(ticker, "download", "copies")),
        Job("doctor", ["doctor", ticker]),
        Job("store", ["store"]),
        Job(
            "add, nothing new",
            ["add", ticker, f"in/{ticker}"],
            lambda client: client.evidence.add(ticker, f"in/{ticker}"),
        ),
        Job(
            "add, one report",
            ["add", ticker, fresh.name, "--replace"],
            lambda client: client.evidence.add(ticker, fresh, replace=True),
            write_fresh,
        ),
    ]


def evidence_jobs(corpus):
    """Those that add come last, since the server keeps what they add."""
    jobs = [*reading(corpus), *figures(corpus), *memos(), *research_tools(corpus), *storing(corpus)]
    return [job for job in jobs if corpus.is_tagged or not job.needs_tags]


def other_jobs():
    """Their time does not depend on the evidence, so they run on the demo alone."""
    return [
        Job("wiki search", ["wiki", "search", "wafer"], lambda client: client.wiki.search("wafer")),
        Job("wiki graph", ["wiki", "graph", "ACME"], lambda client: client.wiki.graph("ACME")),
        Job("tasks status", ["tasks", "status"], lambda client: client.tasks.status()),
        Job("skills list", ["skills", "list"], lambda client: client.skills.list()),
        Job(
            "evaluate records",
            ["evaluate", "records", "quotes.md"],
            lambda client: client.evidence_records(Path("quotes.md")),
        ),
        Job(
            "gather",
            ["gather", "NEWS", "--source", "folder"],
            lambda client: client.gather("NEWS", source="folder"),
        ),
        Job("status", ["status"], lambda client: client.status()),
        Job("coverage", ["coverage", "ACME"], lambda client: client.coverage("ACME")),
        Job("pin", ["pin", "ACME", "--lock", "other.lock"]),
        Job("connect", ["connect"]),
        Job("serve", ["serve"]),
        Job("hypa", ["hypa"]),
        Job("rewrite", ["rewrite", "git status"]),
        Job("hook", ["hook", '{"tool_name": "Bash", "tool_input": {"command": "git status"}}']),
        Job("shell", ["shell", "-c", "true"]),
        Job("demo", ["demo"]),
    ]
