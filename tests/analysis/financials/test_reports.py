import shutil
from decimal import Decimal

import pytest

from kit.analysis.filings.spans import Span
from kit.analysis.financials import reports
from kit.store.store import Store
from tests.analysis.figures.samples import context, filing, number
from tests.analysis.financials.printing import (
    INCOME,
    YEARS,
    document,
    figures_of,
    first_report,
    income_statement,
    page,
    sums,
    values,
)
from tests.documents.typeset import typeset
from tests.files import write_files

FY2024, FY2023 = Span("2024-01-01", "2024-12-31"), Span("2023-01-01", "2023-12-31")
CASH_FLOW = (
    "Net income|1,647|1,360",
    "Depreciation|410|388",
    "Net cash provided by operating activities|2,057|1,748",
    "Purchases of property and equipment|(730)|(655)",
    "Net cash used in investing activities|(730)|(655)",
    "Dividends paid|(501)|(480)",
    "Net cash used in financing activities|(501)|(480)",
    "Net increase in cash|826|613",
    "Cash at beginning of year|1,515|902",
    "Cash at end of year|$ 2,341|$ 1,515",
)
IFRS = """
Consolidated income statement
(EUR million)

                                              Note        2024        2023
                                                     Year ended  Year ended
                                                    31 December 31 December
Revenue                                          4       9,120       8,433
Cost of sales                                 5, 6     (5,017)     (4,808)
Gross profit                                             4,103       3,625
Finance costs                                    7       (144)       (171)
Profit before tax                                        3,959       3,454
Income tax expense                               8       (838)       (761)
Profit for the year                                      3,121       2,693

Basic earnings per share                         9        3.29        2.70
"""


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


def statement_in(store, content, kind="income", name="a.htm"):
    return first_report(store, {name: content}).statements[kind]


def tagged_cash_flow():
    def cell(shown, year):
        tag = number(shown.strip("$ ()"), 'scale="6" decimals="-6" format="ixt:num-dot-decimal"', year)
        return f"({tag})" if "(" in shown else tag

    rows = [
        "|".join([label, cell(now, "c"), cell(before, "p")]).replace("us-gaap:Revenues", f"x:Line{line}")
        for line, (label, now, before) in enumerate(row.split("|") for row in CASH_FLOW[:-2])
    ]
    return page("Consolidated Statements of Cash Flows", YEARS, *rows)


@pytest.mark.parametrize("name", ["a.txt", "a.pdf"])
def test_an_ifrs_statement_loses_its_column_of_notes(store, name):
    statement = statement_in(store, typeset(IFRS) if name == "a.pdf" else IFRS, name=name)
    assert statement.columns == [FY2024, FY2023]
    assert values(statement, "Cost of sales") == ["-5017000000", "-4808000000"]
    assert sums(statement)["Profit before tax"] == ["+Gross profit", "+Finance costs"]
    assert [row.entries[0].unit for row in statement.rows[-2:]] == ["EUR", "EUR/shares"]


def test_a_release_keeps_quarter_and_half_year_and_drops_the_changes(store):
    heading = (
        '|<td colspan="3">Three Months Ended June 30,</td>|<td colspan="3">Six Months Ended June 30,</td>',
        "|2024|2023|2024 % change|2024|2023|2024 % change",
    )
    rows = [f"{row}|8|{row.partition('|')[2]}|9" for row in INCOME]
    statement = statement_in(store, income_statement(*heading, *rows, cover=""))
    assert [span.start for span in statement.columns] == [
        "2024-04-01",
        "2023-04-01",
        "2024-01-01",
        "2023-01-01",
    ]
    assert values(statement, "Revenue") == ["9120000000", "8433000000"] * 2


def test_a_statement_that_is_printed_again_for_other_periods_is_one(store):
    title = "Consolidated Statements of Income"
    quarter = page(title, "|Three Months Ended June 30, 2025|Three Months Ended June 30, 2024", *INCOME)
    rows = [*INCOME[:3], "Restructuring|11|12", "Selling and administrative|1,900|1,750", *INCOME[4:]]
    half = page(title, "|Six Months Ended June 30, 2025|Six Months Ended June 30, 2024", *rows)
    statement = statement_in(store, document(quarter, half, cover=""))
    assert values(statement, "Revenue") == ["9120000000", "8433000000"] * 2
    assert values(statement, "Restructuring") == [None, None, "11000000", "12000000"]
    assert [row.foots for row in statement.rows if row.foots is not None] == [True] * 4


def test_adjusted_figures_below_a_statement_are_no_part_of_it(store):
    adjusted = ("Adjusted results:", "Income before income taxes|2,500|2,100", "Net income|1,975|1,660")
    report = first_report(store, {"a.htm": income_statement(YEARS, *INCOME, *adjusted)})
    assert [figure.value for figure in figures_of(report, "net_income")] == [1647e6, 1360e6]
    assert len(report.statements["income"].rows) == len(INCOME)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_text_that_has_lost_its_spacing_is_read_by_its_dates(store, line_end):
    heading = [
        "Three Months Ended Six Months Ended",
        "June 30, June 30,",
        "(In millions) 2025 2024 2025 2024",
    ]
    rows = [f"{row}|{row.partition('|')[2]}".replace("|", " ") for row in INCOME]
    # One label wraps, and two rows have run together.
    rows[3:7] = [rows[3].replace(" and", "\nand"), rows[4], f"{rows[5]} {rows[6]}"]
    lines = ["Consolidated Statements of Income", *heading, *rows, "See accompanying notes."]
    statement = statement_in(store, "\n".join(lines).replace("\n", line_end), name="a.txt")
    assert [span.start[:7] for span in statement.columns] == ["2025-04", "2024-04", "2025-01", "2024-01"]
    assert [row.label for row in statement.rows] == [row.partition("|")[0] for row in INCOME]
    assert values(statement, "Interest income") == ["37000000", "29000000"] * 2

    with_changes = "\n".join(f"{line} 8" if line in rows else line for line in lines)
    assert not first_report(store, {"b.txt": with_changes}).statements


def test_a_predecessor_and_a_successor_each_have_their_part_of_the_year(store):
    heading = "|Successor July 22 to December 31, 2024|Predecessor January 1 through July 21, 2024"
    statement = statement_in(store, income_statement(heading, *INCOME))
    assert statement.columns == [Span("2024-07-22", "2024-12-31"), Span("2024-01-01", "2024-07-21")]
    assert "different bases" in statement.notes[0]


def test_an_annual_report_may_head_its_years_with_their_last_days(store):
    statement = statement_in(store, income_statement("|December 31, 2024|December 31, 2023", *INCOME))
    assert statement.columns == [FY2024, FY2023]


def test_the_whole_company_is_taken_from_among_its_parts(store):
    heading = "|Machinery Year ended December 31, 2024|Consolidated Year ended December 31, 2024"
    statement = statement_in(store, income_statement(heading, *INCOME))
    assert (statement.columns, values(statement, "Revenue")) == ([FY2024], ["8433000000"])


def test_a_release_with_no_dates_takes_them_from_the_other_filings_or_says_so(store):
    cover = "<p>Tolvane Reports Second-Quarter 2025 Results</p>"
    release = {
        "release.htm": income_statement("|Second Quarter 2025|Second Quarter 2024", *INCOME, cover=cover)
    }
    assert "Add an annual or quarterly report" in first_report(store, release).gaps["income"]
    statement = first_report(store, release | {"annual.htm": income_statement()}).statements["income"]
    assert statement.columns == [Span("2025-04-01", "2025-06-30"), Span("2024-04-01", "2024-06-30")]
    assert "fiscal calendar" in statement.notes[0]


def test_the_sides_of_a_balance_sheet_may_stand_side_by_side(store):
    days = "December 31, 2024|December 31, 2023"
    rows = (
        f"|{days}||{days}",
        "Cash|$ 1,120|$ 1,004|Accounts payable|$ 2,417|$ 2,380",
        "Receivables|3,310|2,905|Long-term debt|4,100|4,230",
        "Inventories|2,221|2,118|Total liabilities|6,517|6,610",
        "Property, net|5,350|5,302|Retained earnings|6,004|5,239",
        "Goodwill|520|520|Total equity|6,004|5,239",
        "Total assets|$ 12,521|$ 11,849|Total liabilities and equity|$ 12,521|$ 11,849",
    )
    statement = statement_in(store, document(page("Consolidated Balance Sheets", *rows)), "balance")
    assert [row.label for row in statement.rows[5:7]] == ["Total assets", "Accounts payable"]
    assert [row.foots for row in statement.rows if row.label.startswith("Total")] == [True] * 4
    assert values(statement, "Long-term debt") == ["4100000000", "4230000000"]


def test_a_line_for_stock_is_an_amount_though_its_label_counts_shares(store):
    rows = (
        "|December 31, 2024|December 31, 2023",
        *("Cash|$ 1,120|$ 1,004", "Total assets|1,120|1,004", "Total liabilities|517|610"),
        *("Outstanding shares — 471 and 477|5|5", "Retained earnings|598|389", "Total equity|603|394"),
    )
    statement = statement_in(store, document(page("Consolidated Balance Sheets", *rows)), "balance")
    assert statement.rows[3].entries[0][:2] == ("5000000", "USD")
    assert statement.rows[-1].foots


def test_a_cash_flow_in_two_parts_with_balances_at_both_ends(store):
    title = "Consolidated Statements of Cash Flows"
    first = ("Operating activities:", *CASH_FLOW[:2], "Deferred taxes|—|—", "Other|—|—", *CASH_FLOW[2:5])
    parts = page(title, YEARS, *first), page(f"{title} (continued)", YEARS, *CASH_FLOW[5:])
    statement = statement_in(store, document(*parts), "cash_flow")
    assert len(sums(statement)["Net increase in cash"]) == 3
    opening, closing = ([entry.span for entry in row.entries] for row in statement.rows[-2:])
    assert opening == [Span(None, "2023-12-31"), Span(None, "2022-12-31")]
    assert closing == [Span(None, "2024-12-31"), Span(None, "2023-12-31")]


@pytest.mark.anyio
async def test_a_tagged_statement_in_an_exhibit_has_printed_signs_and_links_that_verify(client, tmp_path):
    main = filing("", context("c", *FY2024) + context("p", *FY2023))
    files = {"2025-02-20.htm": main, "2025-02-20-ex13.htm": document(tagged_cash_flow(), cover="")}
    await client.evidence.add("T", write_files(tmp_path / "evidence", files))
    snapshot = await client.evidence.snapshot("T")
    inventory = snapshot._inventory
    report = reports.report_of(snapshot._store, inventory, inventory.file("2025-02-20-ex13.htm"))
    assert (report.file.form, report.file.period_end) == ("10-K", "2024-12-31")
    row = report.statements["cash_flow"].rows[3]
    printed, capex = report.figure(row, row.entries[0]), figures_of(report, "capex")[0]
    assert (printed.value, capex.value, capex.metric, capex.formula) == (-730e6, 730e6, "capex", None)
    assert (await client.verify(capex.sources[0].markdown)).ok


def test_a_cached_metric_needs_neither_the_text_nor_the_statements(store, monkeypatch):
    files = {"a.htm": income_statement()}
    printed = first_report(store, files).statements
    again = Store(store.home)
    with monkeypatch.context() as patch:
        patch.delattr(reports, "_load_statements")
        patch.delattr(again, "texts")
        report = first_report(again, files)
        assert [figure.value for figure in figures_of(report, "revenue")] == [
            Decimal("9120e6"),
            Decimal("8433e6"),
        ]
        assert report.file.fiscal_year == 2024
    assert report.statements == printed

    report = first_report(Store(store.home), files)
    shutil.rmtree(store.cache)
    assert report.statements == printed


def test_a_file_with_no_statements_says_why(store):
    assert "not a kind of file" in first_report(store, {"a.csv": "1"}, absent=["a.csv"]).gaps["income"]
    assert "cannot be read" in first_report(store, {"a.pdf": b"\0\1\2" * 50}).gaps["income"]
    assert "No balance sheet" in first_report(store, {"a.htm": income_statement()}).gaps["balance"]
