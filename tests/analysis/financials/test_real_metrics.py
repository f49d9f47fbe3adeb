"""The standard figures of the shared filings, against the SEC's reading, people's answers and each other."""

import copy
import json
from collections import defaultdict
from contextlib import suppress
from decimal import Decimal
from types import SimpleNamespace

import pytest

from kit.analysis.financials import vocabulary
from kit.analysis.financials.metrics import metrics_of
from kit.errors import NotFoundError
from kit.store.store import Store
from tests.analysis.financials.printing import first_report

pytestmark = pytest.mark.slow

# Written apart from the vocabulary. A + joins concepts that add up.
CONCEPTS = {
    "revenue": "Revenues RevenueFromContractWithCustomerExcludingAssessedTax",
    "cost_of_revenue": "CostOfRevenue CostOfGoodsAndServicesSold",
    "gross_profit": "GrossProfit",
    "research_and_development": "ResearchAndDevelopmentExpense",
    "operating_income": "OperatingIncomeLoss",
    "interest_expense": "InterestExpense InterestExpenseNonoperating",
    "pretax_income": "IncomeLossFromContinuingOperationsBeforeIncomeTaxes"
    "ExtraordinaryItemsNoncontrollingInterest",
    "income_tax": "IncomeTaxExpenseBenefit",
    "net_income": "NetIncomeLoss",
    "eps_diluted": "EarningsPerShareDiluted",
    "shares_diluted": "WeightedAverageNumberOfDilutedSharesOutstanding",
    "operating_cash_flow": "NetCashProvidedByUsedInOperatingActivities",
    "capex": "PaymentsToAcquirePropertyPlantAndEquipment PaymentsToAcquireProductiveAssets",
    "depreciation_and_amortization": "DepreciationDepletionAndAmortization",
    "dividends_paid": "PaymentsOfDividends",
    "buybacks": "PaymentsForRepurchaseOfCommonStock",
    "cash": "CashAndCashEquivalentsAtCarryingValue",
    "receivables": "AccountsReceivableNetCurrent",
    "inventory": "InventoryNet",
    "current_assets": "AssetsCurrent",
    "ppe": "PropertyPlantAndEquipmentNet",
    "total_assets": "Assets",
    "payables": "AccountsPayableCurrent",
    "current_liabilities": "LiabilitiesCurrent",
    "total_debt": "CommercialPaper+LongTermDebtCurrent+LongTermDebtNoncurrent "
    "DebtCurrent+LongTermDebtNoncurrent LongTermDebtNoncurrent",
    "total_liabilities": "Liabilities",
    "equity": "StockholdersEquity",
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return Store(tmp_path_factory.mktemp("metrics") / "store")


def report_in(store, path):
    return first_report(store, {path.name: path.read_bytes()})


def amounts(sums_of):
    return {
        (name, terms[0].entry.span): sum(term.sign * Decimal(term.entry.value) for term in terms)
        for name in CONCEPTS
        for terms in sums_of(name) or ()
    }


def as_the_sec_reads(company_facts, filed):
    """Each metric for each period, from the one filing of that day."""
    by_concept = defaultdict(dict)
    for concept, about in company_facts["facts"]["us-gaap"].items():
        for fact in (fact for facts in about["units"].values() for fact in facts if fact["filed"] == filed):
            by_concept[concept][fact.get("start"), fact["end"]] = Decimal(str(fact["val"]))
    found = {}
    for name, choices in CONCEPTS.items():
        for parts in ([by_concept[concept] for concept in choice.split("+")] for choice in choices.split()):
            for span in (span for span in parts[0] if all(span in part for part in parts)):
                found.setdefault((name, span), sum(part[span] for part in parts))
    return found


@pytest.mark.parametrize(("ticker", "cik"), [("NVDA", 1045810), ("AAPL", 320193)])
def test_every_figure_agrees_with_companyfacts(store, shared, ticker, cik):
    company_facts = json.loads(next(shared.glob(f"edgar/**/companyfacts/CIK{cik:010}.json")).read_bytes())
    checked = 0
    for path in sorted(shared.glob(f"filings/{ticker}/*/*.htm")):
        ours, theirs = amounts(report_in(store, path).sums), as_the_sec_reads(company_facts, path.stem)
        assert {name for name, _ in theirs} <= {name for name, _ in ours}
        assert {key: ours[key] for key in ours if key in theirs} == {
            k: theirs[k] for k in ours if k in theirs
        }
        # The SEC leaves out a company's own tags.
        assert {name for name, span in ours if (name, span) not in theirs} <= {"capex"}
        checked += len(ours.keys() & theirs.keys())
    assert checked > 150


def test_capex_under_a_tag_of_the_companys_own(store, shared):
    report = report_in(store, shared / "filings/NVDA/10-K/2023-02-24.htm")
    capex = [amount for (name, _), amount in amounts(report.sums).items() if name == "capex"]
    assert capex == [1833e6, 976e6, 1128e6]


def test_labels_alone_give_what_the_tags_give(store, shared):
    compared = 0
    for path in sorted(shared.glob("filings/*/10-?/20*.htm")):
        tagged = report_in(store, path).statements
        bare = copy.deepcopy(tagged)
        for row in (row for statement in bare.values() for row in statement.rows):
            row.concept, row.members = None, ()
            row.entries = [entry and entry._replace(negated=False) for entry in row.entries]
        by_tags, by_labels = (
            amounts(metrics_of(each, [], vocabulary.load())[0].get) for each in (tagged, bare)
        )
        assert by_labels == by_tags, path
        compared += len(by_tags)
    assert compared > 900


@pytest.mark.timeout(600)
def test_nearly_every_row_has_a_name_or_a_named_total(store, shared):
    placed = []
    for path in [*shared.glob("filings/*/*/*.htm"), *shared.glob("financebench/pdfs/*.pdf")]:
        report = report_in(store, path)
        for rows in (statement.rows for statement in report.statements.values()):
            names = [row.name for row in rows if row.name]
            assert len(names) == len(set(names))
            totals = [row if row.parent is None else rows[row.parent] for row in rows]
            placed += [
                bool(row.name or total.name) for row, total in zip(rows, totals, strict=True) if row.entries
            ]
        found = amounts(report.sums)
        for span in (span for name, span in found if name == "gross_profit"):
            assert 0 <= found["cost_of_revenue", span] <= 2 * found["revenue", span], path
    assert sum(placed) / len(placed) >= 0.95


def average(*figures):
    return sum(figures) / len(figures)


def days_payable(f):
    return (
        365 * average(f.payables[0], f.payables[1]) / (f.cost_of_revenue[0] + f.inventory[0] - f.inventory[1])
    )


def cash_cycle(f):
    in_stock = 365 * average(f.inventory[0], f.inventory[1]) / f.cost_of_revenue[0]
    return in_stock + 365 * average(f.receivables[0], f.receivables[1]) / f.revenue[0] - days_payable(f)


# Words of a question, and its arithmetic. [0] is the report's own year, and [1] the year before.
ARITHMETIC = {
    "fixed asset turnover": lambda f: f.revenue[0] / average(f.ppe[0], f.ppe[1]),
    "capex as a % of revenue": lambda f: 100 * average(*(f.capex[n] / f.revenue[n] for n in range(3))),
    "operating cash flow ratio": lambda f: f.operating_cash_flow[0] / f.current_liabilities[0],
    "cash conversion cycle": cash_cycle,
    "days payable outstanding": days_payable,
    "change in revenue": lambda f: 100 * (f.revenue[0] / f.revenue[1] - 1),
    "revenue growth rate": lambda f: 100 * (f.revenue[0] / f.revenue[1] - 1),
    "retention ratio": lambda f: 1 - f.dividends_paid[0] / f.net_income[0],
    "net income attributable": lambda f: f.net_income[0] / 10**6,
    "net profit margin": lambda f: 100 * average(*f.net_margin),
    "amount of inventories": lambda f: f.inventory[0] / 10**6,
    "working capital ratio": lambda f: f.current_assets[0] / f.current_liabilities[0],
    "generate in cash flow from operating": lambda f: f.operating_cash_flow[0] / 10**6,
    "return on assets": lambda f: f.net_income[0] / average(f.total_assets[0], f.total_assets[1]),
    "free cash flow": lambda f: f.free_cash_flow[0] / 10**6,
    "inventory turnover": lambda f: f.cost_of_revenue[0] / average(f.inventory[0], f.inventory[1]),
    "COGS for": lambda f: f.cost_of_revenue[0] / 10**6,
    "cost of goods sold as a %": lambda f: (
        100 * average(*(f.cost_of_revenue[n] / f.revenue[n] for n in range(3)))
    ),
    "total current assets did": lambda f: f.current_assets[0] / 10**6,
    "EBITDA % margin": lambda f: 100 * average(*(f.ebitda[n] / f.revenue[n] for n in range(3))),
}


async def three_years(snapshot, year):
    figures = defaultdict(list)
    for name in (*CONCEPTS, "net_margin", "free_cash_flow", "ebitda"):
        with suppress(NotFoundError):
            for earlier in range(3):
                figures[name].append(await snapshot.figure(name, f"FY{year - earlier}"))
    return SimpleNamespace(**figures)


@pytest.mark.anyio
@pytest.mark.timeout(600)
async def test_financebench_answers_come_from_the_pdf_alone(client, shared):
    missed = {}
    questions = list(map(json.loads, (shared / "financebench/metrics.jsonl").read_text().splitlines()))
    for number, question in enumerate(questions):
        await client.evidence.add(f"T{number}", shared / f"financebench/pdfs/{question['document']}.pdf")
        snapshot = await client.evidence.snapshot(f"T{number}")
        figures = await three_years(snapshot, int(question["document"].split("_")[1]))
        work_out = next(work for words, work in ARITHMETIC.items() if words in question["question"])
        wanted = Decimal(question["answer"].strip("$%").removesuffix(".00"))
        try:
            answer = work_out(figures).value.quantize(wanted)
        except (IndexError, ZeroDivisionError):
            answer = None
        if answer != wanted:
            missed[question["document"], wanted] = answer
    assert len(questions) == 25
    assert not missed


@pytest.mark.anyio
async def test_a_balance_that_a_quarterly_report_repeats_is_cited_from_the_audited_report(client, shared):
    await client.evidence.add("KO", shared / "filings" / "KO")
    cash = await (await client.evidence.snapshot("KO")).figure("cash", "FY2024")
    assert [source.path for source in cash.sources] == ["10-K/2025-02-20.htm"]


@pytest.mark.anyio
async def test_cells_verify_on_a_statements_second_page(client, shared):
    await client.evidence.add("PFE", shared / "financebench/pdfs/PFIZER_2021_10K.pdf")
    cash_flow = await (await client.evidence.snapshot("PFE")).statement("cash_flow", periods=1)
    paid = cash_flow.row("Interest paid")["FY2021"]
    assert paid.value == 1_467_000_000
    assert (await client.verify(f"Interest paid was {paid.markdown} in FY2021.")).ok
