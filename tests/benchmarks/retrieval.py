"""A warm `snapshot.retrieve` against SQLite FTS5 on the same passages, and the time to index them.

Usage: python -m tests.benchmarks.retrieval

FTS5 is in memory and optimised, stems with Porter, and gets the question's words without the stop words,
joined by OR and ordered by its BM25. Both sides return five passages with their text. A passage
works out its locator when first asked; "located" is our time with all five of those as well.
"""

import asyncio
import os
import re
import sqlite3
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import kit
from kit.analysis.retrieval.passages import cut
from kit.analysis.stems import STOP_WORDS, terms
from tests.benchmarks import recall
from tests.conftest import SHARED

ROUNDS = 7
SHORT_QUESTIONS = [
    "Who makes its wafers?",
    "How concentrated are its customers?",
    "What was revenue in fiscal 2024?",
    "How many employees does it have?",
    "export controls on China",
    "Why did gross margin change?",
    "How much stock did it buy back?",
    "What are the main cybersecurity risks?",
    "When does its long-term debt mature?",
    "What lawsuits is the company facing?",
]


async def fts5_of(snapshot):
    database = sqlite3.connect(":memory:")
    database.execute("create virtual table passages using fts5(text, tokenize='porter unicode61')")
    contents = [(await snapshot.document(file.path)).content for file in snapshot]
    rows = [(content.text[span.start : span.end],) for content in contents for span in cut(content)]
    started = perf_counter()
    database.executemany("insert into passages values (?)", rows)
    database.execute("insert into passages(passages) values ('optimize')")
    return database, len(rows), perf_counter() - started


async def compare(client, label, ticker, folder, questions):
    await client.evidence.add(ticker, folder)
    snapshot = await client.evidence.snapshot(ticker)
    database, size, their_build = await fts5_of(snapshot)
    started = perf_counter()
    await snapshot.retrieve("warm up")
    our_build = perf_counter() - started
    medians = []
    for question in questions:
        words = dict.fromkeys(re.findall(r"[a-z0-9]+", question.lower()))
        match = " OR ".join(f'"{word}"' for word in words if not STOP_WORDS.issuperset(terms(word)))
        times = []
        for _ in range(ROUNDS):
            first = perf_counter()
            passages = await snapshot.retrieve(question)
            second = perf_counter()
            assert all(passage.locator for passage in passages)
            third = perf_counter()
            database.execute("select text from passages(?) order by rank limit 5", (match,)).fetchall()
            times.append((second - first, third - first, perf_counter() - third))
        medians.append([1000 * median(column) for column in zip(*times, strict=True)])
    ours, located, theirs = map(median, zip(*medians, strict=True))
    print(
        f"{label:36}{size:9,}{ours:9.2f}{located:9.2f}{theirs:9.2f}{theirs / ours:7.1f}x"
        f"{our_build:11.2f}{their_build:9.2f}"
    )


async def run(documents):
    long_questions = [row["question"] for row in recall.questions()]
    print(
        f"{'':36}{'passages':>9}{'ours ms':>9}{'located':>9}{'FTS5 ms':>9}{'ratio':>8}"
        f"{'indexing s':>11}{'FTS5 s':>9}"
    )
    async with kit.connect() as client:
        filings = SHARED / "filings"
        await compare(client, "3 filings, short questions", "NVDA", filings / "NVDA", SHORT_QUESTIONS)
        await compare(client, "23 filings, short questions", "ALL", filings, SHORT_QUESTIONS)
        await compare(
            client, "10 filings, FinanceBench questions", "PFE", documents / "PFIZER", long_questions
        )
        await compare(client, "129 filings, short questions", "EVERY", documents, SHORT_QUESTIONS)


def main():
    if not recall.FOLDER.is_dir():
        sys.exit(f"Skipped: the real filings are not in {SHARED}.")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KIT_HOME"] = str(Path(scratch, "home"))
        recall.unpack(Path(scratch, "documents"))
        asyncio.run(run(Path(scratch, "documents")))


if __name__ == "__main__":
    main()
