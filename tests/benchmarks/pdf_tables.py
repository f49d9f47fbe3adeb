"""Tables of the shared PDFs, against pymupdf4llm and pdfplumber in the same process.

Needs the bench extra. The pages are the primary statements of one report from each company that the reader
was not developed on, and as many other pages of those files, all drawn with a seed. Each tool opens the
file's bytes for each page. The kit starts from the text that `kit add` made, whose cost is printed too.

The rows to get right come from PDFium's plain text: each line of a statement that has words and then ends in
two or more figures. A tool has one right if a row of its tables has those figures, each in its own cell and
in order, after a label that holds the words.
"""

import random
import re
import sys
import time
from collections import Counter

import pypdfium2

from kit.analysis.statements import find_statements
from kit.documents import extract
from kit.documents.table_reading import read_tables
from kit.documents.tables.layout.grids import layout_grids  # noqa: F401  (Loaded before any clock starts.)
from tests.benchmarks.timing import cpu_seconds, require_filings

HELD_OUT = ("ADOBE", "AMERICANEXPRESS", "BLOCK", "CVS", "JOHNSON", "KRAFT", "MICROSOFT", "PFIZER", "WALMART")
FIGURE = r"\(?-?\d[\d,]*(?:\.\d+)?\)?|[—–]"
ROW = re.compile(rf"(.*?[A-Za-z]{{3}}.*?)((?: (?:{FIGURE})){{2,}})")


def letters(label):
    return re.sub("[^a-z]", "", re.sub(r"\(\w\)|<[^>]*>", "", label.lower()))


def figure(cell):
    return re.sub(r"<[^>]*>|[\s$%*_()]", "", cell), "(" in cell


def expected_rows(page):
    lines = (" ".join(re.sub("[$%]", " ", line).replace(" )", ")").split()) for line in page.splitlines())
    rows = [(letters(row[1]), row[2].split()) for line in lines if (row := ROW.fullmatch(line))]
    width = Counter(len(figures) for _, figures in rows).most_common(1)[0][0]
    return [
        (label, [figure(cell) for cell in figures[-width:]])
        for label, figures in rows
        if len(figures) >= width and not re.fullmatch(r"20\d\d", figures[-1])
    ]


def rows_right(expected, rows):
    read = []
    for row in rows:
        cells = [cell for cell in row if cell and figure(cell)[0]]
        read.append((letters("".join(cells)), [figure(cell) for cell in cells[1:]]))
    return sum(
        any(label in words and values[-len(figures) :] == figures for words, values in read)
        for label, figures in expected
    )


def with_kit(data, text, number):
    start = text.page_starts[number - 1]
    tables = read_tables(data, text, within=[(start, start + 1)])[0]
    return [[cell and cell.text for cell in line.cells] for table in tables for line in table.lines]


def with_pymupdf4llm(data, text, number):
    import pymupdf
    import pymupdf4llm

    with pymupdf.open(stream=data) as document:
        markdown = pymupdf4llm.to_markdown(document, pages=[number - 1], use_ocr=False)
    return [line.split("|") for line in markdown.splitlines() if line.startswith("|")]


def with_pdfplumber(data, text, number):
    import io

    import pdfplumber

    with pdfplumber.open(io.BytesIO(data), pages=[number]) as document:
        tables = document.pages[0].extract_tables(
            {"vertical_strategy": "text", "horizontal_strategy": "text"}
        )
    return [row for table in tables for row in table]


def sample():
    """Each page's file, text and number, whether it is a statement, and its share of extraction."""
    rng = random.Random(15)
    for company in HELD_OUT:
        data = rng.choice(sorted(require_filings().parent.glob(f"financebench/pdfs/{company}*"))).read_bytes()
        started = time.perf_counter()
        text = extract(data, "report.pdf")
        share = (time.perf_counter() - started) / len(text.page_starts)
        parts = [part for part in find_statements(text) if part.kind in ("income", "balance", "cash_flow")]
        for part in parts[:3]:
            yield data, text, text.page_at(part.start), True, share
        for _ in parts[:3]:
            yield data, text, rng.randint(1, len(text.page_starts)), False, share


def main():
    try:
        import pdfplumber  # noqa: F401
        import pymupdf4llm  # noqa: F401
    except ImportError:
        sys.exit("Skipped: pymupdf4llm and pdfplumber are not installed.")
    pages = list(sample())
    tools = {"kit": with_kit, "pymupdf4llm": with_pymupdf4llm, "pdfplumber": with_pdfplumber}
    seconds, clock, right, total = Counter(), Counter(), Counter(), 0
    for read in tools.values():
        read(*pages[0][:3])
    for data, text, number, is_statement, _ in pages:
        plain = pypdfium2.PdfDocument(data)[number - 1].get_textpage().get_text_range()
        expected = expected_rows(plain) if is_statement else []
        total += len(expected)
        for name, read in tools.items():
            used, started = cpu_seconds(), time.perf_counter()
            rows = read(data, text, number)
            clock[name] += time.perf_counter() - started
            seconds[name] += cpu_seconds() - used
            right[name] += rows_right(expected, rows)
    files = {id(text): (data, text) for data, text, *_ in pages}.values()
    started = time.perf_counter()
    for data, text in files:
        read_tables(data, text)
    whole = (time.perf_counter() - started) / sum(len(text.page_starts) for _, text in files)
    print(f"Reading those files whole, as `tables` does, takes the kit {whole * 1e3:.1f} ms a page.")
    extraction = sum(page[-1] for page in pages)
    print(
        f"{len(pages)} pages, and {total} rows of statements. "
        f"Extraction adds {extraction / len(pages) * 1e3:.1f} ms a page."
    )
    for name in tools:
        ratio = seconds[name] / seconds["kit"]
        cpu, waited = (times[name] / len(pages) * 1e3 for times in (seconds, clock))
        print(f"{name:12} {cpu:6.1f} CPU ms a page ({waited:.1f} clock) {ratio:5.1f}x  {right[name]} right")


if __name__ == "__main__":
    main()
