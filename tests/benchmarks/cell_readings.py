"""Table cells read without their XBRL tags, against those tags.

It takes each company's two newest annual and quarterly reports, and every tagged cell that is not zero.
"""

from collections import Counter
from decimal import Decimal
from types import SimpleNamespace

from kit.analysis.figures.cells import CellFigure, TableContext
from kit.analysis.statements import statement_tables
from kit.documents import extract
from kit.documents.extraction import markup_of
from kit.documents.table_reading import read_tables
from kit.documents.xbrl import read_tagged
from tests.benchmarks.timing import require_filings

COMPANIES = {"Studied": "AAPL NVDA KO JNJ BA IBM TSLA AMZN", "Unseen": "CRM META"}
PARTS, OUTCOMES = ("value", "unit", "end", "start"), ("right", "unknown", "wrong")


def judged(read, tagged):
    return "right" if read == tagged else "wrong" if read else "unknown"


def readings(path):
    data = path.read_bytes()
    text = extract(data, path.name)
    tagged = read_tagged(markup_of(data, text), text, "")
    facts = {number.start: number for number in tagged.numbers if number.start < number.end}
    tables = read_tables(data, text)[0]
    kinds = statement_tables(text, tables)
    document = SimpleNamespace(content=text, text=text.text, ticker="T")
    for place, table in enumerate(tables):
        # A scale with no note, and below a percent sign that is not printed, come from the tags.
        table.scale = table.scale if table.scale_note else None
        context = TableContext(document, table, kinds.get(place), dict)
        group = "statements" if kinds.get(place) in ("income", "balance", "cash_flow") else "other tables"
        for line in table.lines:
            for column, cell in zip(table.columns, line.cells, strict=True):
                if not (cell and CellFigure.holds(column, cell)):
                    continue
                fact = next((facts[at] for at in range(cell.start, cell.end) if at in facts), None)
                if fact and fact.value and Decimal(fact.value):
                    cell.unit = "" if cell.scale == -2 and "%" not in cell.text else cell.unit
                    yield group, CellFigure(context, line, column, cell), fact, tagged.contexts[fact.context]


def outcomes(figure, fact, period):
    is_right = abs(figure.value) == abs(Decimal(fact.value))
    return (
        "right" if is_right else "wrong" if figure.scale_known else "unknown",
        judged(figure.unit, fact.unit),
        judged(figure.period_end, period[1]),
        judged(figure.period_start, period[0]) if figure.period_end else "unknown",
    )


def main():
    filings = require_filings()
    for half, tickers in COMPANIES.items():
        folders = [filings / ticker / form for ticker in tickers.split() for form in ("10-K", "10-Q")]
        counts = Counter(
            (group, part, outcome)
            for folder in folders
            for path in sorted(folder.glob("*.htm"))[-2:]
            for group, *reading in readings(path)
            for part, outcome in zip(PARTS, outcomes(*reading), strict=True)
        )
        for group in ("statements", "other tables"):
            shown = (" / ".join(f"{counts[group, part, each]:,}" for each in OUTCOMES) for part in PARTS)
            print(f"| {half}, {group} |", " | ".join(shown), "|")


if __name__ == "__main__":
    main()
