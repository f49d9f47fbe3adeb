"""The evidence on which `interfaces` times each verb, and the memos that go with it."""

import os
import shutil
import tarfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

import kit
from kit import settings
from tests.benchmarks.timing import SHARED, require_filings

MANIFEST = """[sources.folder]\npath = "{data}/demo/incoming/ACME"\nticker = "NEWS"\n"""
METRICS = [
    *("revenue", "cost_of_revenue", "pretax_income", "income_tax", "net_income", "operating_cash_flow"),
    *("capex", "cash", "total_assets", "equity"),
]
QUOTES = 10


def demo_files():
    root = settings.bundled_data() / "demo/evidence"
    for path in sorted(root.rglob("*.*")):
        ticker, _, *name = path.relative_to(root).parts
        yield ticker, "/".join(name), path.read_bytes()


def html_files():
    root = require_filings()
    for path in sorted(root.rglob("*.htm")):
        ticker, *name = path.relative_to(root).parts
        yield ticker, "/".join(name), path.read_bytes()


def pdf_files():
    for path in sorted((SHARED / "financebench/pdfs").glob("AMAZON_*.pdf")):
        yield "AMZN", path.name, path.read_bytes()


def text_files():
    tickers = {"MICROSOFT": "MSFT", "ADOBE": "ADBE"}
    with tarfile.open(SHARED / "financebench/documents.tar.xz") as archive:
        for member in archive:
            company, _, name = member.name.partition("/")
            if company in tickers:
                yield tickers[company], name, archive.extractfile(member).read()


def marked(data, name, mark):
    """Other bytes with the same words, so that no copy shares a blob or a cache entry."""
    if name.endswith(".htm"):
        return data + f"<!-- {mark} -->".encode()
    return data + (f"\n% {mark}\n".encode() if name.endswith(".pdf") else b"\n" * (mark + 1))


@dataclass
class Corpus:
    """One company with an `old` and a `new` annual report, among others.

    With `copies`, the company has that many copies of each file, and there are that many of each other one.
    """

    files: Callable
    ticker: str
    old: str
    new: str
    copies: int = 1
    is_tagged: bool = True
    tickers: list[str] = field(init=False, default_factory=list)

    async def prepare(self):
        """Fills the working folder. Its `added` is a store as `kit add` leaves it."""
        for (ticker, name, data), copy in product(self.files(), range(self.copies)):
            is_first = copy == 0
            folder = (
                ticker if is_first else f"{ticker}/{copy}" if ticker == self.ticker else f"{ticker}{copy}"
            )
            (path := Path("in", folder, name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(marked(data, name, copy))
        self.tickers = sorted(folder.name for folder in Path("in").iterdir())
        shutil.copytree(settings.bundled_data() / "demo/home/wiki", "home/wiki")
        Path("home/sources.toml").write_text(MANIFEST)
        async with kit.connect() as client:
            started = time.perf_counter()
            added = [await client.evidence.add(ticker, Path("in", ticker)) for ticker in self.tickers]
            seconds = time.perf_counter() - started
            await client.gather("NEWS", source="folder")
            copy_store("home", "added")
            await self._write_memos(client)
        sizes = [path.stat().st_size for path in Path("in").rglob("*.*")]
        return (
            f"{len(sizes)} files of {len(added)} tickers, {sum(sizes) / 1e6:.1f} MB, added in {seconds:.1f} s"
        )

    async def _write_memos(self, client):
        """All cite the old report, so that there are later ones to look through."""
        snapshot = await client.evidence.snapshot(self.ticker)
        figures = {metric: await snapshot.figure(metric, path=self.old) for metric in METRICS}
        passages = await snapshot.retrieve("What are the risks?", QUOTES, path=self.old)
        self.version, self.locator = snapshot.version, passages[0].locator
        year = figures["revenue"].period_end[:4]
        uncited = (
            f"In fiscal {year}, {metric.replace('_', ' ')} was ${figure.value / 10**6:,.0f} million."
            for metric, figure in figures.items()
        )
        memos = {
            "quotes": [passage.markdown for passage in passages],
            "numbers": [f"At the time: {figure.markdown}." for figure in figures.values()],
            "uncited": [passages[0].markdown, *uncited],
        }
        for name, lines in memos.items():
            Path(f"{name}.md").write_text("\n\n".join(lines), encoding="utf-8")
        (await snapshot.statement("income", path=self.old)).export("income.xlsx")
        await client.bundle(Path("numbers.md"), "numbers.zip")


def copy_store(source, target):
    """Blobs and caches are never changed in place, so links do for them."""

    def copy(old, new):
        (os.link if {"blobs", "cache"} & set(Path(old).parts) else shutil.copy2)(old, new)

    shutil.copytree(source, target, copy_function=copy)


def corpora():
    html = (html_files, "NVDA", "10-K/2023-02-24.htm", "10-K/2025-02-26.htm")
    pdfs = (pdf_files, "AMZN", "AMAZON_2017_10K.pdf", "AMAZON_2019_10K.pdf")
    texts = (text_files, "MSFT", "MICROSOFT_2016_10K.txt", "MICROSOFT_2023_10K.txt")
    return {
        "demo": Corpus(demo_files, "ACME", "10-K/2025-02-20.htm", "10-K/2026-02-19.htm"),
        "html": Corpus(*html),
        "html10": Corpus(*html, copies=10),
        "pdf": Corpus(*pdfs, is_tagged=False),
        "pdf10": Corpus(*pdfs, copies=10, is_tagged=False),
        "text": Corpus(*texts, is_tagged=False),
        "text10": Corpus(*texts, copies=10, is_tagged=False),
    }
