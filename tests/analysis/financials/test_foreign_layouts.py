"""Untagged statements as filers outside the US print them. Each gives the reported number, or none."""

from decimal import Decimal

import pytest

from kit.store.store import Store
from tests.analysis.financials.printing import INCOME, document, figures_of, first_report, page

ROWS = [row.replace("$ ", "") for row in INCOME[:-1]]
REVENUE = [9_120_000_000, 8_433_000_000]
EPS = "Diluted earnings per share"


@pytest.fixture
def read(tmp_path):
    def read(metric, *rows, note="£ million"):
        source = document(page("Consolidated income statement", *rows, note=note))
        report = first_report(Store(tmp_path), {"a.htm": source})
        return [figure.value for figure in figures_of(report, metric)] or report.gaps[metric]

    return read


@pytest.mark.parametrize(
    ("other", "own"),
    [
        ("Adjusted", "Reported"),
        ("Underlying", "IFRS"),
        ("Non-GAAP", "GAAP"),
        ("Pro forma", ""),
        ("As reported", "Restated"),
        ("US$", "£"),
    ],
)
def test_of_two_columns_for_a_year_the_reported_one_counts(read, other, own):
    rows = (row.replace("|", "|7,777|", 1) for row in ROWS)
    headings = ("|2024|2024|2023", f"|{other}|{own}|{own}")
    assert read("revenue", *headings, *rows, note="(In millions)") == REVENUE


def test_a_column_changes_to_pence(read):
    rows = ("|Pence|Pence", f"{EPS}|120.1|99.8")
    assert read("eps_diluted", "|2024|2023", *ROWS, *rows) == [Decimal("1.201"), Decimal("0.998")]


def test_pence_that_nothing_names(read):
    rows = (f"{EPS}|120.1|99.8", "Diluted weighted average number of shares (millions)|1,371|1,363")
    assert "hundred times" in read("eps_diluted", "|2024|2023", *ROWS, *rows)


def test_before_and_after_dilution(read):
    rows = ("Earnings per share before dilution|3.31|2.72", "Earnings per share after dilution|3.29|2.70")
    found = [read(metric, "|2024|2023", *ROWS, *rows)[0] for metric in ("eps_basic", "eps_diluted")]
    assert found == [Decimal("3.31"), Decimal("3.29")]


def test_a_scale_that_cannot_be_read(read):
    assert "No scale could be read" in read("revenue", "|2024|2023", *ROWS, note="Roubles, by the million")


def test_points_that_mark_thousands(read):
    rows = [row.replace(",", ".") for row in ROWS if not row.startswith("Interest income")]
    assert "mark thousands" in read("revenue", "|2024|2023", *rows)


@pytest.mark.parametrize(
    ("note", "power"),
    [
        ("MEUR", 6),
        ("TEUR", 3),
        ("SEK m", 6),
        ("(In ₹ crore)", 7),
        ("(In billions of Won)", 9),
        ("(Thousands of Mexican pesos)", 3),
    ],
)
def test_scales_of_other_countries(read, note, power):
    assert read("revenue", "|2024|2023", *ROWS, note=note)[0] == 9120 * 10**power


def test_pence_after_each_number(read):
    found = read("eps_diluted", "|2024|2023", *ROWS, f"{EPS}|120.1p|99.8p")
    assert found == [Decimal("1.201"), Decimal("0.998")]
