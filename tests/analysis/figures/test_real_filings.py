import json
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from decimal import Decimal

import pytest

from kit.documents import extract
from kit.documents.encoding import decode_source
from kit.documents.table_reading import read_tables
from kit.documents.xbrl import read_tagged

pytestmark = pytest.mark.anyio

CIKS = {"NVDA": "0001045810", "AAPL": "0000320193"}


@pytest.mark.parametrize("ticker", CIKS)
async def test_every_fact_in_companyfacts_is_found(shared, client, ticker):
    await client.evidence.add(ticker, shared / "filings" / ticker)
    snapshot = await client.evidence.snapshot(ticker)
    facts = await snapshot.facts(dimensions={})
    ours = defaultdict(set)
    for fact in facts:
        ours[fact.path, fact.concept, fact.unit, fact.period_start, fact.period_end].add(fact.value)
    listing = shared / "edgar/data.sec.gov/api/xbrl/companyfacts" / f"CIK{CIKS[ticker]}.json"
    checked = Counter()
    for taxonomy, concepts in json.loads(listing.read_bytes(), parse_float=Decimal)["facts"].items():
        for name, concept in concepts.items():
            for unit, entries in concept["units"].items():
                for entry in entries:
                    if (path := f"{entry['form']}/{entry['filed']}.htm") in snapshot._inventory.by_path:
                        key = path, f"{taxonomy}:{name}", unit, entry.get("start"), entry["end"]
                        assert entry["val"] in ours[key], key
                        checked[path] += 1
    assert facts.complete and len(checked) == 3 and min(checked.values()) > 200


@pytest.mark.slow
async def test_nvidia_2025(shared, client, verifies):
    await client.evidence.add("NVDA", shared / "filings/NVDA/10-K/2025-02-26.htm")
    snapshot = await client.evidence.snapshot("NVDA")
    document = await snapshot.document(snapshot.files[0].path)
    for dimensions, millions in [(None, 130_497), ("Compute & Networking", 116_193), ("Graphics", 14_304)]:
        assert (await snapshot.series("Revenues", dimensions=dimensions))[-1].value == millions * 10**6

    income = document.tables.find("statements of income")
    assert (income.row("Revenue")["2025"], income.scale) == (130_497, 10**6)
    segments = document.tables.find("revenue by reportable segments").to_dataframe()
    assert segments.shape == (3, 5)
    assert segments.iloc[:, 1].tolist() == [116_193, 14_304, 130_497]
    customers = document.tables.find("Direct Customer A")
    assert [(row.label[-1], row["2025"], row.cells[1].text[-1]) for row in customers] == [
        ("A", 12, "%"),
        ("B", 11, "%"),
        ("C", 11, "%"),
    ]
    notes = document.tables.find("3.70% Notes Due 2060").row("3.70% Notes Due 2060")
    assert Decimal("0.037") in [fact.value for fact in notes.facts]
    await verifies([*document.facts, *(row for table in document.tables for row in table)])


def place_of(number, shown, line, columns):
    """How the row of the tidy table holds a tagged number."""
    for cell, column in zip(line.cells, columns, strict=True):
        if cell and cell.start <= number.start < cell.end:
            printed = cell.bounds or (
                [cell.value] if column.type == "number" and cell.value is not None else []
            )
            if abs(Decimal(number.value)) in [abs(value).scaleb(cell.scale or 0) for value in printed]:
                return "number"
            return "words" if not printed and shown in cell.text else "wrong"
    return "lost"


@pytest.mark.slow
def test_tagged_numbers_in_tables_keep_their_magnitude_and_row(shared):
    places = Counter()
    for path in sorted((shared / "filings").rglob("*.htm")):
        data = path.read_bytes()
        text = extract(data, path.name)
        tables, refused = read_tables(data, text)
        assert tables and not refused, path
        lines = [(line, table.columns) for table in tables for line in table.lines]
        starts = [line.start for line, _ in lines]
        edges = [(tag.start(), tag[0]) for tag in re.finditer(rb"</?tr\b", data)]
        for number in read_tagged(decode_source(data).characters, text).numbers:
            if (
                number.start < number.end
                and edges[bisect_right(edges, (number.first_byte,)) - 1][1] == b"<tr"
            ):
                line, columns = lines[bisect_right(starts, number.start) - 1]
                row = text.anchor(line.start, line.end)
                assert not re.search(rb"</?tr\b", data[row.start : row.end]), path
                places[place_of(number, text.text[number.start : number.end], line, columns)] += 1
    # The words are such as "3.70% Notes due 2060" and "less allowances of $506", kept whole in their row.
    assert places.total() > 19_000
    assert places["number"] / places.total() > 0.975
    assert places["wrong"] + places["lost"] == 0
