"""Evidence-page recall@5 on FinanceBench (labelled by Patronus AI), beside plain BM25 on whole pages.

Usage: python -m tests.benchmarks.recall [studied | held-out]

Companies alternate, by name, between the two halves. Develop against the studied half only.
"""

import asyncio
import json
import os
import sys
import tarfile
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

import tantivy

import kit
from tests.conftest import SHARED

FOLDER = SHARED / "financebench"
LIMIT = 5
TARGETS = {"right filing": 0.76, "all filings": 0.60}
SCOPES = tuple(TARGETS)


def questions():
    rows = [json.loads(line) for line in (FOLDER / "questions.jsonl").read_text("utf-8").splitlines()]
    studied = sorted({row["company"] for row in rows})[::2]
    return [{**row, "half": "studied" if row["company"] in studied else "held-out"} for row in rows]


def unpack(to):
    with tarfile.open(FOLDER / "documents.tar.xz") as archive:
        archive.extractall(to, filter="data")


def plain_bm25(paths):
    """A search of whole pages: stemmed, with no knowledge of filings."""
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text", tokenizer_name="en_stem")
    builder.add_unsigned_field("number", fast=True)
    index = tantivy.Index(builder.build())
    writer = index.writer(num_threads=1)
    places = []
    for path in paths:
        for page, text in enumerate(path.read_bytes().decode().split("\f"), 1):
            document = tantivy.Document(text=text)
            document.add_unsigned("number", len(places))
            writer.add_document(document)
            places.append((path.name, page))
    writer.commit()
    index.reload()
    searcher = index.searcher()

    def search(question):
        words = "".join(char if char.isalnum() else " " for char in question.lower())
        hits = searcher.search(index.parse_query(words, ["text"]), LIMIT).hits
        return [places[n] for n in searcher.fast_field_values("number", [address for _, address in hits])]

    return search


async def measure(rows, documents):
    """For each half, method and scope: the share of each question's evidence pages that was found."""
    shares = defaultdict(list)
    async with kit.connect() as client:
        for ticker in sorted({row["ticker"] for row in rows}):
            await client.evidence.add(ticker, documents / ticker)
            snapshot = await client.evidence.snapshot(ticker)
            everywhere = plain_bm25(sorted((documents / ticker).iterdir()))
            for row in (row for row in rows if row["ticker"] == ticker):
                name, question = f"{row['document']}.txt", row["question"]
                evidence = {(name, page) for page in row["pages"]}
                for scope, path in zip(SCOPES, (name, None), strict=True):
                    passages = await snapshot.retrieve(question, LIMIT, path=path)
                    bm25 = plain_bm25([documents / ticker / name]) if path else everywhere
                    results = {"retrieve": [(hit.path, hit.page) for hit in passages], "BM25": bm25(question)}
                    for method, found in results.items():
                        for half in (row["half"], "whole"):
                            shares[half, method, scope].append(len(evidence & set(found)) / len(evidence))
    return shares


def main():
    if not FOLDER.is_dir():
        sys.exit(f"Skipped: FinanceBench is not in {FOLDER}.")
    halves = sys.argv[1:] or ["studied", "held-out", "whole"]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KIT_HOME"] = str(Path(scratch, "home"))
        unpack(Path(scratch, "documents"))
        rows = [row for row in questions() if row["half"] in halves or "whole" in halves]
        shares = asyncio.run(measure(rows, Path(scratch, "documents")))
    print(f"{'half':10}{'questions':>10}  {'method':10}{SCOPES[0]:>14}{SCOPES[1]:>14}")
    for half in halves:
        for method in ("retrieve", "BM25"):
            within, across = (shares[half, method, scope] for scope in SCOPES)
            print(f"{half:10}{len(within):10}  {method:10}{mean(within):14.3f}{mean(across):14.3f}")
    if "whole" in halves and any(mean(shares["whole", "retrieve", s]) < TARGETS[s] for s in SCOPES):
        sys.exit(f"Recall is below its targets: {TARGETS}.")


if __name__ == "__main__":
    main()
