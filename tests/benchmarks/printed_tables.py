"""Tables read from their layout, against the same tables read from HTML.

Chromium prints each shared HTML filing to PDF, once, into the folder `kit-printed` among the temporary
files. Each HTML table is also typed out in fixed width, as old filings were. A row with figures is right if
the layout reader gives the same figures, label, column names and scale. The HTML reader's own faults count
against it.
"""

import random
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from itertools import groupby, zip_longest
from pathlib import Path
from typing import NamedTuple

from kit.analysis.statements import statement_tables
from kit.documents import extract
from kit.documents.table_reading import read_tables
from kit.documents.tables.grid import Kind
from kit.documents.tables.tidy import Tidy
from tests.benchmarks.timing import require_filings

STUDIED = ("AAPL/10-K/*", "BA/*/*", "JNJ/*/*", "NVDA/10-K/2025*", "TSLA/10-Q/*", "OLD/10-K/gainsco*")
HELD_OUT = ("AMZN/*/*", "CRM/*/*", "KO/*/*", "META/*/*", "IBM/*/*", "OLD/20-F/*", "OLD/8-K/*99.htm")
OFFLINE = (
    "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --no-pdf-header-footer"
)
FAULTS = ("figures", "label", "columns", "scale")
LISTED = re.compile(r"(?i)^item \d+[a-c]?\.|\bexhibit \d|\bXBRL\b|^certification (?:by|of)|\(zip code\)")
WIDEST_LABEL, WIDEST_WORDS = 44, 24


class Reading(NamedTuple):
    figures: tuple
    label: str
    columns: tuple
    scale: int
    table: Tidy
    start: int


def printed(path):
    pdf = Path(tempfile.gettempdir(), "kit-printed", "_".join(path.with_suffix(".pdf").parts[-3:]))
    if not pdf.exists():
        pdf.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory() as profile:
            options = "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={profile}"
            command = "chromium", *OFFLINE.split(), *options, f"--print-to-pdf={pdf}", path.as_uri()
            subprocess.run(command, check=True, capture_output=True)
    return pdf.read_bytes()


def typed(table, rng):
    """Headings are centred over their columns, and two tables in three have rules under them."""
    body = [[cell.text if cell else "" for cell in line.cells] for line in table.lines]
    widths = [
        max(
            min(max(len(row[at]) for row in body), WIDEST_WORDS if at else WIDEST_LABEL),
            *(len(word) for word in " ".join([*column.header, "figures"]).split()),
        )
        for at, column in enumerate(table.columns)
    ]
    is_ruled, lines = rng.random() < 2 / 3, []
    for depth in range(max(len(column.header) for column in table.columns), 0, -1):
        cells = []
        tops = [(c.header[: len(c.header) - depth + 1], c.header[-depth:]) for c in table.columns]
        names = [top if len(rest) == depth else () for top, rest in tops]
        keys = [(name, depth == 1 and at) for at, name in enumerate(names)]
        for (name, _), group in groupby(range(len(keys)), keys.__getitem__):
            width = sum(widths[at] + 3 for at in group) - 3
            parts = textwrap.wrap(name[-1], width) if name else []
            rule = "-" * width if name and is_ruled else ""
            cells.append(
                [part.center(width) if cells else part.ljust(width) for part in [*parts, rule]][::-1]
            )
            cells[-1] += [" " * width] * 30
        block = ["   ".join(parts) for parts in zip(*cells, strict=False)]
        lines += [line for line in reversed(block) if line.strip()]
    for row in body:
        label, *cells = (textwrap.wrap(text, width) for text, width in zip(row, widths, strict=True))
        label = [f"  {part}" if at else part for at, part in enumerate(label)]
        lines += label[:-1]
        for first, *parts in zip_longest(label[-1:], *cells, fillvalue=""):
            sides = zip(parts, widths[1:], table.columns[1:], strict=True)
            shown = (part.rjust(w) if column.type == "number" else part.ljust(w) for part, w, column in sides)
            lines.append(first.ljust(widths[0] + 3) + "   ".join(shown))
    note = f" ({table.scale_note})" if table.scale_note else ""
    return "\n".join([f"The amounts were as follows{note}:", "", *lines, "", "That ends the table.", ""])


def plain(text):
    """Without footnote marks and notes of scale, which either reader may keep in the words."""
    return re.sub(r"\([^()]*(?:millions|thousands|billions)[^()]*\)|\(\w\)|\(\d\d\)|[\W_]", "", text.lower())


def readings(tables):
    for table in tables:
        for line in table.lines:
            cells = [
                (cell.value, plain("".join(column.header)))
                for cell, column in zip(line.cells[1:], table.columns[1:], strict=True)
                if cell and cell.kind in (Kind.NUMBER, Kind.DASH) and column.type == "number"
            ]
            if cells:
                figures, columns = zip(*cells, strict=True)
                label = plain(line.cells[0].text) if line.cells[0] else ""
                yield Reading(figures, label, columns, table.scale, table, line.start)


def compared(expected, found):
    """Each expected row, the row found with its figures, and the first thing in which they differ."""
    expected, found = list(readings(expected)), list(readings(found))
    keys = ([row.figures for row in rows] for rows in (expected, found))
    blocks = SequenceMatcher(None, *keys, autojunk=False).get_matching_blocks()
    twins = {one + step: found[other + step] for one, other, size in blocks for step in range(size)}
    for at, row in enumerate(expected):
        twin = twins.get(at)
        if twin and not (twin.scale or row.table.scale_note):
            # HTML may have its scale from XBRL tags, which no page shows.
            twin = twin._replace(scale=row.scale)
        faults = (name for name in FAULTS if not twin or getattr(row, name) != getattr(twin, name))
        yield row, twin, next(faults, "right")


def tables_of(data, name):
    text = extract(data, name)
    return text, read_tables(data, text)[0]


def is_list(table):
    """Contents, exhibits or a cover's address, whose numbers are not figures.

    It names a page, an exhibit or a zip code in a heading, or has a row for an Item or an exhibit that every
    report has, or has no headings and only page numbers or zip codes in its last column.
    """
    cells = [cell.text for line in table.lines for cell in line.cells if cell]
    last = [line.cells[-1].text for line in table.lines if line.cells[-1]]
    return (
        any(re.search(r"(?i)^pages?\b|exhibit|zip code", column.name) for column in table.columns)
        or any(LISTED.search(text) for text in cells)
        or (
            not any(column.header for column in table.columns)
            and all(re.fullmatch(r"\d{1,3}|\d{5}|\(Zip.*", text) for text in last)
        )
    )


def references(path):
    """The filing's tables of figures, and the `id` of each that is a primary statement."""
    text, tables = tables_of(path.read_bytes(), path.name)
    statements = {id(tables[number]) for number in statement_tables(text, tables)}
    return [table for table in tables if any(readings([table]))], statements


def typed_filing(tables):
    rng = random.Random(15)
    return "\n".join(typed(table, rng) for table in tables).encode()


def main():
    if not shutil.which("chromium"):
        sys.exit("Skipped: chromium is not installed.")
    counts = defaultdict(Counter)
    for half, patterns in (("studied", STUDIED), ("held out", HELD_OUT)):
        for path in (path for pattern in patterns for path in sorted(require_filings().glob(pattern))):
            tables, statements = references(path)
            sorts = {id(table): "lists" if is_list(table) else "others" for table in tables}
            sorts |= dict.fromkeys(statements, "statements")
            for kind, data in (("pdf", printed(path)), ("txt", typed_filing(tables))):
                for row, _, fault in compared(tables, tables_of(data, f"report.{kind}")[1]):
                    counts[kind, half, sorts[id(row.table)]][fault] += 1
    for key, count in sorted(counts.items()):
        faults = ", ".join(f"{name} {count[name]}" for name in FAULTS)
        print(*key, f"{count['right'] / count.total():.1%} of {count.total()} rows. Wrong: {faults}")


if __name__ == "__main__":
    main()
