from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import pypdfium2
import pytest

DEMO = Path(__file__).resolve().parents[2] / "data" / "demo"
FILES = sorted(path for path in DEMO.rglob("*") if path.is_file())
FILINGS = [path for path in FILES if path.suffix == ".htm"]
OPERATING, INVESTING, FINANCING = (
    f"NetCashProvidedByUsedIn{kind}Activities" for kind in ("Operating", "Investing", "Financing")
)
CASH = "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents"
CASH_CHANGE = f"{CASH}PeriodIncreaseDecreaseIncludingExchangeRateEffect"
SUMS = {
    "Revenues": "CostOfRevenue GrossProfit",
    "GrossProfit": "ResearchAndDevelopmentExpense SellingGeneralAndAdministrativeExpense OperatingIncomeLoss",
    "NetIncomeLoss": "OperatingIncomeLoss NonoperatingIncomeExpense -IncomeTaxExpenseBenefit",
    "AssetsCurrent": "CashAndCashEquivalentsAtCarryingValue AccountsReceivableNetCurrent InventoryNet",
    "Assets": "AssetsCurrent PropertyPlantAndEquipmentNet",
    "Liabilities": "AccountsPayableCurrent LongTermDebtNoncurrent",
    "StockholdersEquity": "Assets -Liabilities",
    OPERATING: "NetIncomeLoss Depreciation -IncreaseDecreaseInAccountsReceivable "
    "-IncreaseDecreaseInInventories IncreaseDecreaseInAccountsPayable",
    CASH_CHANGE: f"{OPERATING} {INVESTING} {FINANCING}",
}


def name(path):
    return path.relative_to(DEMO).as_posix()


def facts(path):
    """Values by (period, dimensions), then by concept."""
    root = ElementTree.parse(path).getroot()
    contexts = {
        context.get("id"): (
            tuple(date.text for date in context.find("{*}period")),
            tuple((m.get("dimension"), m.text) for m in context.iterfind(".//{*}explicitMember")),
        )
        for context in root.iterfind(".//{*}context")
    }
    found = defaultdict(dict)
    for fact in root.iterfind(".//{*}nonFraction"):
        value = Decimal(fact.get("sign", "") + fact.text.replace(",", "")).scaleb(int(fact.get("scale")))
        concept = fact.get("name").removeprefix("us-gaap:")
        assert found[contexts[fact.get("contextRef")]].setdefault(concept, value) == value
    return dict(found)


def annual_report(ticker, version):
    (path,) = (DEMO / "evidence" / ticker / str(version) / "10-K").iterdir()
    return path


@pytest.mark.parametrize("path", FILES, ids=name)
def test_every_file_says_that_it_is_fictional(path):
    if path.suffix == ".pdf":
        with pypdfium2.PdfDocument(path) as pdf:
            texts = [page.get_textpage().get_text_range() for page in pdf]
    elif path.suffix == ".htm":
        texts = [ElementTree.parse(path).findtext("{*}body/{*}p")]
    else:
        texts = [path.read_text(encoding="utf-8")[:200]]
    assert all("fictional" in text.lower() for text in texts)


@pytest.mark.parametrize("path", FILINGS, ids=name)
@pytest.mark.parametrize("total", SUMS)
def test_statements_add_up(path, total):
    columns = [
        values for (_, dimensions), values in facts(path).items() if total in values and not dimensions
    ]
    assert len(columns) >= 2
    for values in columns:
        parts = (-values[part[1:]] if part[0] == "-" else values[part] for part in SUMS[total].split())
        assert values[total] == sum(parts)


@pytest.mark.parametrize("path", FILINGS, ids=name)
def test_segments_add_up_and_cash_rolls_forward(path):
    found = facts(path)
    segments = defaultdict(int)
    for (period, dimensions), values in found.items():
        if "us-gaap:StatementBusinessSegmentsAxis" in dict(dimensions):
            segments[period] += values["Revenues"]
    assert len(segments) >= 2
    for (start, end), revenue in segments.items():
        flows = found[(start, end), ()]
        opening = found[(f"{int(start[:4]) - 1}-12-31",), ()][CASH]
        assert revenue == flows["Revenues"]
        if start.endswith("-01-01"):
            assert opening + flows[CASH_CHANGE] == found[(end,), ()][CASH]


@pytest.mark.parametrize("ticker", ["ACME", "BRVK", "ORVX", "PNGA", "QLTH"])
def test_years_agree_apart_from_the_restatement(ticker):
    old, new = (facts(annual_report(ticker, version)) for version in (1, 2))
    changed = {
        concept: new[context][concept] - old[context][concept]
        for context in old.keys() & new.keys()
        for concept in old[context].keys() & new[context].keys()
        if new[context][concept] != old[context][concept]
    }
    restated = ["Revenues", "GrossProfit", "SellingGeneralAndAdministrativeExpense"]
    assert changed == dict.fromkeys(restated if ticker == "ACME" else [], -24_000_000)


@pytest.mark.anyio
async def test_gathering_gives_one_company_every_quarter(demo):
    await demo.gather("BRVK")
    snapshot = await demo.evidence.snapshot("BRVK")
    quarters = await snapshot.series("revenue", period="quarterly")
    assert len(quarters) == 8
    assert sum(quarters[4:]).value == (await snapshot.figure("revenue", "FY2025")).value
    for kind in ("income", "balance", "cash_flow"):
        assert {row.foots for row in await snapshot.statement(kind, period="quarterly")} == {True, None}
