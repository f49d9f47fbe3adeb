"""Layouts in which a plausible number would be the wrong one. Each gives the right number, or none."""

import pytest

from kit.analysis.figures.cells import ESTIMATED_END
from kit.analysis.financials.printed import NO_SCALE
from kit.store.store import Store
from tests.analysis.financials.printing import COVER, INCOME, YEARS, document, figures_of, first_report, page
from tests.analysis.financials.typed import read
from tests.files import write_files

LIABILITIES = """
    Cash | 310
    Goodwill | 977
    Total assets | 1287
    Accounts payable | 143
    {short} | 41
    Total current liabilities | 184
    Long-term debt | 506
    {other} | 88
    Common stock | 122
    Retained earnings | 387
    Total stockholders' equity | 509
"""
STOCKS = "Cash | 310\nFinished goods | 71\n{other} | 23\nTotal current assets | 404"
CASES = {
    "debt with no total below it": (
        "balance",
        LIABILITIES.format(short="Short-term debt", other="Other liabilities"),
        {"total_debt": 547},
    ),
    "subordinated liabilities": (
        "balance",
        LIABILITIES.format(short="Financial liabilities", other="Subordinated liabilities"),
        {"total_debt": 635},
    ),
    "debt that shares a line": (
        "balance",
        LIABILITIES.format(short="Accrued expenses and short-term debt", other="Other liabilities"),
        {"total_debt": None},
    ),
    "financial liabilities beside debt": (
        "balance",
        LIABILITIES.format(short="Short-term debt", other="Financial liabilities"),
        {"total_debt": None},
    ),
    "inventory by its kinds": ("balance", STOCKS.format(other="Raw materials"), {"inventory": 94}),
    "a kind that has no name": ("balance", STOCKS.format(other="Spare parts"), {"inventory": None}),
    "receivables in two lines": (
        "balance",
        "Cash | 310\nReceivables | 71\nReceivables of VIEs | 23\nTotal current assets | 404",
        {"receivables": None},
    ),
    "one of a utility's costs": (
        "income",
        """
        Operating revenues | 931
        Fuel used in electric generation | 410
        Cost of natural gas | 37
        Total operating expenses | 447
        Operating income | 484
        Interest | 61
        Income before income taxes | 423
        Income taxes | 89
        Net income attributable to common shareholders | 334
        """,
        {"cost_of_revenue": None, "gross_profit": None, "interest_expense": 61, "net_income": 334},
    ),
    "an insurer's fees": (
        "income",
        """
        Insurance revenue | 931 | ifrs-full:InsuranceRevenue
        Insurance service expenses | -710
        Fee income | 37 | ifrs-full:RevenueFromContractsWithCustomers
        Profit before tax | 258 | ifrs-full:ProfitLossBeforeTax
        """,
        {"revenue": None},
    ),
    "a gross profit with no label": (
        "income",
        """
        Revenues | 931
        Cost of products | -610
        Financing interest | -17
        Total costs and expenses | -627
        | 304
        General and administrative | -89
        Earnings from operations | 215
        """,
        {"cost_of_revenue": 627, "gross_profit": 304},
    ),
    "a bank's total income": (
        "income",
        """
        Interest income | 931
        Interest expense | -610
        Net interest income | 321
        Net trading income | 77
        Total income | 398
        Operating expenses | -189
        Profit before tax | 209
        """,
        {"revenue": 398},
    ),
    "a small bank": (
        "income",
        """
        Interest income | 931
        Interest expense | 610
        Net interest income | 321
        Provision for loan losses | 17
        Net interest income after provision for loan losses | 304
        Service charges | 61
        Gain on sale of loans | 13
        Total other income | 74
        Salaries | 143
        Operating losses | 7
        Cost of other real estate owned | 3
        Total other expenses | 153
        Income before income taxes | 225
        """,
        {"revenue": 395, "cost_of_revenue": None},
    ),
    "revenue after a provision": (
        "income",
        "Revenues before provision for bad debts | 931\nProvision for bad debts | 77\nRevenues | 854",
        {"revenue": 854},
    ),
    "revenue beside other income": (
        "income",
        "Revenue | 931\nShare of profit of associates | 77\nTotal revenue and other income | 1008",
        {"revenue": 931},
    ),
    **{
        f"{cost} beside {other}": (
            "income",
            f"""
            Licences | 610
            Repairs | 321
            Total revenues | 931
            {cost} | 143
            {other} | 77
            Total costs and expenses | 220
            Operating income | 711
            """,
            {metric: None},
        )
        for cost, other, metric in (
            ("Cost of repairs", "Licences", "cost_of_revenue"),
            ("Cost of products sold", "Medical costs", "cost_of_revenue"),
            ("Cost of materials", "Personnel expenses", "cost_of_revenue"),
            ("Interest expense", "Interest expense - related party", "interest_expense"),
            ("Research and development", "Research and development, affiliate", "research_and_development"),
        )
    },
    "profits with names of their own": (
        "income",
        """
        Profit before taxes | 931
        Provision (benefit) for income taxes | 143
        Profit of the looms | 788
        Equity in profit of affiliates | 17
        Profit of consolidated and affiliated companies | 805
        Less: Profit (loss) attributable to noncontrolling interests | -3
        Profit | 808
        """,
        {"income_tax": 143, "net_income": 808},
    ),
    "a tax on discontinued operations": (
        "income",
        """
        Income before income taxes | 931
        Provision for income taxes | 143
        Income from continuing operations | 788
        Gain on the mill | 61
        Provision for income taxes | 13
        Income from discontinued operations, net of taxes | 48
        Net income | 836
        """,
        {"income_tax": 143},
    ),
    **{
        f"earnings per share with {part} discontinued": (
            "income",
            f"""
            Net income | 836
            Diluted earnings per share from continuing operations | 3.70
            Diluted earnings per share from discontinued operations | {part}
            """,
            {"eps_diluted": whole},
        )
        for part, whole in (("0.00", 3.7), ("0.02", None))
    },
    **{
        other: ("balance", LIABILITIES.format(short=other, other="Other liabilities"), {"total_debt": debt})
        for other, debt in (
            ("Securities due within one year", 547),
            ("Vehicle floorplan payable", 547),
            ("Other secured financings", 547),
            ("Convertible notes hedge liability", 506),
            ("Long-term liabilities - current portion", None),
        )
    },
    "debt that is only named in equity": (
        "balance",
        LIABILITIES.format(short="Loans", other="Taxes").replace(
            "Common stock", "Reserve for debt retirement"
        ),
        {"total_debt": 547},
    ),
    "a landlord": (
        "balance",
        """
        Buildings | 931
        Furniture, fixtures and equipment | 77
        Less accumulated depreciation | -143
        Real estate, net | 865
        Cash | 61
        Total assets | 926
        """,
        {"ppe": None, "investment_property": 865},
    ),
    "a driller's other property": (
        "balance",
        "Oil and gas properties, net | 931\nOther property and equipment, net | 77\nTotal assets | 1008",
        {"ppe": None},
    ),
    **{
        other: (
            "cash_flow",
            f"Purchases of equipment | -77\n{other} | -931\nNet cash used in investing activities | -1008",
            {"capex": capex},
        )
        for other, capex in (
            ("Drilling additions to oil and natural gas properties", 1008),
            ("Real estate development", None),
            ("Capital expenditures of discontinued operations", 77),
            ("Capitalized software development", 77),
        )
    },
    "one subsidiary's capex": (
        "cash_flow",
        """
        Capital expenditures of Weft | -77
        Power and other investments of Warp | -931
        Net cash used in investing activities | -1008
        """,
        {"capex": None},
    ),
    "dividends to outside owners, under one heading": (
        "cash_flow",
        """
        Cash dividends paid:
            Common stock | -931
            Noncontrolling interests | -77
        Net cash used in financing activities | -1008
        """,
        {"dividends_paid": 931},
    ),
}


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.mark.parametrize(("kind", "text", "wanted"), CASES.values(), ids=CASES)
def test_a_metric_is_whole_or_missing(kind, text, wanted):
    _, amounts, gaps = read(kind, text)
    assert {name: amounts.get(name) for name in wanted} == wanted
    assert all(name in gaps for name, amount in wanted.items() if amount is None)


def latest(store, content, metric, name="report.htm"):
    return next(iter(figures_of(first_report(store, {name: content}), metric)), None)


def income(*rows, **options):
    return page("Consolidated Statements of Income", *rows, **options)


def test_a_footer_between_the_scale_and_the_rows(store):
    rows = "\n".join(row.replace("|", " ") for row in INCOME)
    text = (
        "Consolidated Statements of Income\n(In millions, except per share amounts)\n"
        f"See accompanying notes.\n51\nYear ended December 31,\n2024 2023\n{rows}\n"
    )
    assert latest(store, text, "revenue", "report.txt").value == 9_120_000_000


def test_amounts_with_no_scale_say_so_or_are_missing(store):
    unscaled = income(YEARS, *INCOME, note="")
    revenue = latest(store, document(unscaled), "revenue")
    assert (revenue.value, revenue.notes, revenue.sources[0].scale_known) == (9120, [NO_SCALE], False)

    rows = ("Cash|$ 310|$ 290", "Goodwill|977|941", "Total assets|1,287|1,231", "Total liabilities|778|760")
    balance = page(
        "Consolidated Balance Sheets",
        "|December 31, 2024|December 31, 2023",
        *rows,
        "Outstanding shares — 471 and 477|5|5",
        "Retained earnings|504|466",
        "Total equity|509|471",
    )
    report = first_report(store, {"report.htm": document(unscaled, balance)})
    assert not figures_of(report, "revenue") and "No scale" in report.gaps["revenue"]
    stock = report.statements["balance"].rows[4].entries[0]
    assert (stock.value, stock.unit) == ("5000000", "USD")


@pytest.mark.parametrize(("count", "shares"), [("500.6", 500_600_000), ("160,600", None)])
def test_shares_must_fit_earnings_per_share(store, count, shares):
    rows = (YEARS, *INCOME, f"Weighted average diluted shares|{count}|{count}")
    found = latest(store, document(income(*rows)), "shares_diluted")
    assert (found and found.value) == shares


def test_a_first_report_has_one_column(store):
    rows = (row.rpartition("|")[0] for row in (YEARS, *INCOME))
    assert latest(store, document(income(*rows)), "net_income").value == 1_647_000_000


def test_the_auditors_date_is_no_columns(store):
    signed = "<p>February 26, 2025</p>" + income("|2024|2023", *INCOME)
    assert latest(store, document(signed), "revenue").period_end == "2024-12-31"


def test_a_year_end_that_is_counted_in_weeks_has_a_note(store):
    content = document(income("|2024|2023", *INCOME), cover=COVER.replace("December 31", "December 28"))
    figures = figures_of(first_report(store, {"report.htm": content}), "revenue")
    assert [figure.notes for figure in figures] == [[], [ESTIMATED_END]]


@pytest.mark.anyio
async def test_a_figure_verifies_under_its_standard_name_and_period(client, tmp_path):
    heading = "|Three months ended June 30, 2024|Six months ended June 30, 2024"
    rows = (
        *("Revenue|$ 4,120|$ 8,433", "Operating expenses|3,017|6,108"),
        *("Income before income taxes|1,103|2,325", "Income taxes|231|488", "Net income|872|1,837"),
        "Net income attributable to noncontrolling interests|31|66",
        "Earnings attributable to Loom common shareholders|$ 841|$ 1,771",
    )
    cover = COVER.replace("10-K", "10-Q").replace("Annual", "Quarterly")
    cover = cover.replace("fiscal year ended December 31", "quarterly period ended June 30")
    write_files(tmp_path / "in", {"report.htm": document(income(heading, *rows), cover=cover)})
    await client.evidence.add("LOOM", tmp_path / "in" / "report.htm")
    snapshot = await client.evidence.snapshot("LOOM")
    first, second, half = [await snapshot.figure("net_income", f"{part} 2024") for part in ("Q1", "Q2", "H1")]
    assert (half - second).period_end == "2024-03-31"
    for words, figure, holds in [
        ("In Q1 FY2024, net income", first, True),
        ("In Q2 FY2024, net income", second, True),
        ("In Q2 FY2024, revenue", second, False),
        ("In Q3 FY2024, net income", first, False),
    ]:
        assert (await client.verify(f"{words} was {figure.markdown}.")).ok is holds, words


def test_a_landlords_ppe_names_its_real_estate():
    assert read(*CASES["a landlord"][:2])[2]["ppe"].endswith("It has investment_property.")


@pytest.mark.parametrize("years", ["|2024|2023", "|2025|2024"])
def test_the_latest_column_is_the_reports_own_year_whatever_its_name(store, years):
    cover = COVER.replace("December 31, 2024", "January 31, 2025")
    source = document(page("Consolidated Statements of Income", years, *INCOME), cover=cover)
    revenue = figures_of(first_report(store, {"a.htm": source}), "revenue")
    assert [str(figure.period_end) for figure in revenue] == ["2025-01-31", "2024-01-31"]


def test_a_heading_that_runs_into_its_first_row(store):
    rows = (
        "Net income|1,647|1,360",
        "Adjustments to reconcile net income to cash from operating activities: Depreciation|311|290",
        "Net cash provided by operating activities|1,958|1,650",
        "Cash Flows - Investing Activities Purchases of equipment|(502)|(466)",
        "Net cash used in investing activities|(502)|(466)",
        "Net cash used in financing activities|(91)|(83)",
    )
    report = first_report(store, {"a.htm": document(page("Statements of Cash Flows", YEARS, *rows))})
    found = [figures_of(report, name)[0].value for name in ("depreciation_and_amortization", "capex")]
    assert found == [311_000_000, 502_000_000]
