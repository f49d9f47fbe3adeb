"""Extraction, cache and phrase-search speed on the shared filings, and on large and awkward input."""

import time
from functools import partial
from html.parser import HTMLParser

from kit.documents import Phrase, Text, extract
from tests.benchmarks.timing import require_filings

AWKWARD = {
    "rows.csv": "2024-01-31,Société Générale,1234.50,EUR\r\n",
    "prose.txt": "The company’s wafers come from a single supplier, in Taiwan.\n",
    "escapes.json": '{"name": "Soci\\u00e9t\\u00e9 G\\u00e9n\\u00e9rale", "value": 1234.5}\n',
    "records.xml": "<row><name>R&amp;D</name><value>1234.5</value></row>\n",
    "nested.htm": "<div>x",
    "comments.htm": "x<!--",
}


def best(job, repeats=3):
    """The least processor time of several runs, in seconds."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return min(times)


def extract_all(files):
    return [extract(data, name).to_bytes() for name, data in files.items()]


def search_all(texts, query):
    phrase = Phrase(query)
    return [text.anchor(*span) for text in texts for span in text.find(phrase)]


def main():
    files = {str(path): path.read_bytes() for path in sorted(require_filings().rglob("*.htm"))}
    megabytes = sum(map(len, files.values())) / 1e6
    cached = extract_all(files)
    texts = [Text.from_bytes(data) for data in cached]
    ours = best(partial(extract_all, files))
    theirs = best(lambda: [HTMLParser().feed(data.decode("latin-1")) for data in files.values()], 1)
    print(f"extract, index and serialise {megabytes:.1f} MB: {megabytes / ours:.0f} MB/s")
    print(f"html.parser, only tokenizing: {megabytes / theirs:.0f} MB/s ({theirs / ours:.1f}x the time)")
    load = best(lambda: [Text.from_bytes(data) for data in cached])
    print(f"load {sum(map(len, cached)) / 1e6:.1f} MB of cache: {load * 1e3:.1f} ms")
    for query in ("no such phrase anywhere", "$130,497", "Compute & Networking", "supply chain", "the"):
        seconds = best(partial(search_all, texts, query), 10)
        print(f"find and anchor {query!r}: {len(search_all(texts, query)):,} matches, {seconds * 1e3:.2f} ms")
    for name, unit in AWKWARD.items():
        sizes = (1_000_000, 10_000_000)
        inputs = [{name: (unit * (size // len(unit))).encode()} for size in sizes]
        small, large = (best(partial(extract_all, files), 1) for files in inputs)
        print(f"{name}: {1 / small:.0f} MB/s at 1 MB, {10 / large:.0f} MB/s at 10 MB")


if __name__ == "__main__":
    main()
