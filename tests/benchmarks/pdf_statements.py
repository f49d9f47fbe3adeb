"""Checks of the shared PDFs' statements that need no labels: totals add up, and reports agree.

A total is a row whose label starts with "Total" or names a section's net cash. It adds up if, in every
column, it is the sum of the open rows just above it, to within rounding. In an income statement it may also
be the first of them less the rest.
A row agrees if the company's next report has the same label, and the same value under the same year.
"""

import re
from collections import Counter, defaultdict
from decimal import Decimal
from itertools import pairwise

from kit.analysis.statements import find_statements, statement_tables
from kit.documents import extract
from kit.documents.table_reading import read_tables
from tests.benchmarks.pdf_tables import HELD_OUT, letters
from tests.benchmarks.timing import require_filings

TOTAL = re.compile(
    r"(?i)total\b|(?:net )?cash (?:flows? )?\(?(?:provided|used|from).*(?:activities|by operations)$"
)
KINDS = ("income", "balance", "cash_flow")


def statements(path):
    data = path.read_bytes()
    text = extract(data, path.name)
    parts = find_statements(text)
    tables = read_tables(data, text, within=[(part.start, part.end) for part in parts])[0]
    return [(kind, tables[n]) for n, kind in statement_tables(text, tables, parts).items() if kind in KINDS]


def amounts(table):
    """Each row's label, and its values in the columns that are not percentages."""
    columns = [
        n for n, c in enumerate(table.columns) if c.type == "number" and not re.search("%|Percent", c.name)
    ]
    for line in table.lines:
        values = {table.columns[n].name: line.cells[n] and line.cells[n].value for n in columns}
        if any(value is not None for value in values.values()):
            yield line.cells[0].text if line.cells[0] else "", {k: v or Decimal(0) for k, v in values.items()}


def adds_up(rows, total, signs):
    def fits(sign, column):
        first, *rest = (row[column] for row in rows)
        rounding = Decimal(1).scaleb(total[column].as_tuple().exponent) * (len(rows) // 2)
        return abs(first + sign * sum(rest) - total[column]) <= rounding

    return any(all(fits(sign, column) for column in total) for sign in signs)


def totals(kind, table):
    """Each total's label, and whether it adds up."""
    open_rows, signs = [], (1, -1) if kind == "income" else (1,)
    for label, values in amounts(table):
        lengths = range(2, len(open_rows) + 1)
        length = next(
            (n for n in lengths if any(values.values()) and adds_up(open_rows[-n:], values, signs)), 0
        )
        if TOTAL.match(label):
            yield label, bool(length)
        open_rows[len(open_rows) - length :] = [values]


def by_year(found):
    values = defaultdict(list)
    for kind, table in found:
        for label, row in amounts(table):
            for name, value in row.items():
                values[kind, letters(label), re.findall(r"20\d\d|$", name)[0]].append(
                    value * (table.scale or 1)
                )
    return values


def main():
    counts, reports = Counter(), defaultdict(list)
    for path in sorted(require_filings().parent.glob("financebench/pdfs/*.pdf")):
        half, found = "held out" if path.name.startswith(HELD_OUT) else "studied", statements(path)
        for label, adds in (total for kind, table in found for total in totals(kind, table)):
            counts[half, "totals add up", adds] += 1
            if not adds:
                print(f"Does not add up: {path.stem}, {label}")
        if annual := re.fullmatch(r"(\w+)_(\d{4})_(?:10K|annualreport)", path.stem):
            reports[half, annual[1]].append((int(annual[2]), by_year(found)))
    for (half, company), years in reports.items():
        for (_, old), (year, new) in pairwise(years):
            for key in sorted(old.keys() & new.keys()):
                agrees = set(old[key]) <= set(new[key])
                counts[half, "values agree", agrees] += 1
                if not agrees:
                    print(f"Differs in {company} {year}: {key}", *old[key], "then", *new[key])
    for half, check in sorted({key[:2] for key in counts}):
        passed = counts[half, check, True]
        print(f"{half}: {passed} of {passed + counts[half, check, False]} {check}")


if __name__ == "__main__":
    main()
