import random

import pytest

from kit.analysis.filings.spans import Span
from kit.analysis.financials.footing import foot
from kit.analysis.financials.printed import Entry, PrintedRow, PrintedStatement
from tests.analysis.financials.printing import sums


def footed(kind, *lines):
    """Each line is a label and its amounts in millions. Spaces before the label indent it."""
    width = max(map(len, lines)) - 1
    columns = [Span(None, f"{2024 - back}-12-31") for back in range(width)]
    rows = [
        PrintedRow(
            label.strip(),
            [Entry(str(n * 10**6), "USD", span, -6, 0, 0) for n, span in zip(amounts, columns, strict=False)],
            indent=len(label) - len(label.lstrip()),
        )
        for label, *amounts in lines
    ]
    foot(statement := PrintedStatement(kind, "", columns, rows))
    return statement


def test_a_bank_adds_and_subtracts_without_brackets():
    statement = footed(
        "income",
        ("Loans", 8121, 7340),
        ("Securities", 1377, 1290),
        ("Total interest income", 9498, 8630),
        ("Interest expense", 3902, 3115),
        ("Net interest income", 5596, 5515),
        ("Provision for credit losses", 412, 530),
        ("Fees", 1733, 1651),
        ("Salaries", 2810, 2702),
        ("Income before taxes", 4107, 3934),
    )
    assert sums(statement) == {
        "Total interest income": ["+Loans", "+Securities"],
        "Net interest income": ["+Total interest income", "-Interest expense"],
        "Income before taxes": ["+Net interest income", "-Provision for credit losses", "+Fees", "-Salaries"],
    }


def test_a_total_may_have_no_label_and_the_two_sides_stay_apart():
    statement = footed(
        "balance",
        ("Land", 618, 613),
        ("Machines", 7525, 7494),
        ("", 8143, 8107),
        ("Less accumulated depreciation", 5850, 5761),
        ("Net property", 2293, 2346),
        ("Cash", 407, 354),
        ("Total assets", 2700, 2700),
        ("Total liabilities", 1911, 1850),
        ("Capital", 1000, 1000),
        ("Less: treasury stock", 211, 150),
        ("Total equity", 789, 850),
        ("Total liabilities and equity", 2700, 2700),
    )
    assert sums(statement) == {
        "": ["+Land", "+Machines"],
        "Net property": ["+", "-Less accumulated depreciation"],
        "Total assets": ["+Net property", "+Cash"],
        "Total equity": ["+Capital", "-Less: treasury stock"],
        "Total liabilities and equity": ["+Total liabilities", "+Total equity"],
    }


def test_a_profit_is_shared_among_the_owners_below_it():
    statement = footed(
        "income",
        ("Profit before tax", 2085, 1721),
        ("Taxation", -438, -361),
        ("Profit for the year", 1647, 1360),
        ("Attributable to:",),
        ("Owners of the parent", 1590, 1322),
        ("Non-controlling interests", 57, 38),
        ("", 1647, 1360),
    )
    assert sums(statement)["Profit for the year"] == [
        *("+Profit before tax", "+Taxation"),
        *("+Owners of the parent", "+Non-controlling interests"),
    ]
    assert not any(row.differences for row in statement.rows)


def test_a_total_above_its_parts_and_a_row_for_information():
    statement = footed(
        "income",
        ("Revenue", 9120, 8433),
        ("  Interest income", 6003, 5710),
        ("  Fee income", 3117, 2723),
        ("Materials", 5017, 4808),
        ("of which from related parties", 212, 190),
        ("Wages", 1911, 1762),
        ("Operating profit", 2192, 1863),
    )
    assert sums(statement) == {
        "Revenue": ["+Interest income", "+Fee income"],
        "Operating profit": ["+Revenue", "-Materials", "-Wages"],
    }


@pytest.mark.parametrize(("printed", "foots"), [(5001, True), (4999, True), (5003, False)])
def test_rounding_is_allowed_for_and_no_more(printed, foots):
    statement = footed("balance", ("Cash", 1234, 987), ("Stock", 3766, 3100), ("Total assets", printed, 4087))
    assert statement.rows[-1].foots is foots


@pytest.mark.parametrize("width", [1, 2])
def test_a_total_that_does_not_add_up_keeps_its_rows_and_says_by_how_much(width):
    lines = [("Revenue", 9120, 8433), ("Cost of sales", 5017, 4808), ("Gross profit", 4203, 3625)]
    statement = footed("income", *(line[: width + 1] for line in lines))
    assert sums(statement) == {"Gross profit": ["+Revenue", "-Cost of sales"]}
    assert (statement.rows[2].foots, statement.rows[2].differences) == (False, ["100000000", None][:width])


def test_small_numbers_that_add_up_by_chance_are_no_total():
    statement = footed("cash_flow", ("Gains", 2), ("Leases", 3), ("Other", 5), ("Total adjustments", 10))
    assert sums(statement) == {"Total adjustments": ["+Gains", "+Leases", "+Other"]}


@pytest.mark.parametrize("seed", range(40))
def test_the_sums_of_a_random_rounded_statement_are_found(seed):
    draw = random.Random(seed)
    lines, expected, carried = [], {}, None
    for name in ("Gross profit", "Operating income", "Income before taxes", "Net income"):
        total, expected[name] = (carried[1], [f"+{carried[0]}"]) if carried else ([0, 0, 0], [])
        for number in range(draw.randint(2, 6)):
            sign, amounts = draw.choice((1, -1)), [draw.uniform(50, 9000) for _ in range(3)]
            lines.append((label := f"Item {len(lines)}.{number}", *map(round, amounts)))
            total = [before + sign * amount for before, amount in zip(total, amounts, strict=True)]
            expected[name].append("+-"[sign < 0] + label)
        lines.append((name, *map(round, total)))
        carried = name, total
    statement = footed("income", *lines)
    assert sums(statement) == expected and not any(row.differences for row in statement.rows)
