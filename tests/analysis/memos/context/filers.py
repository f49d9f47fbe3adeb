"""Invented filers, and a memo's shorthand for their figures: {name}, {name:text} or {formula=text}."""

import re

from kit.analysis.figures.places import FileFigures
from tests.analysis.figures.samples import context, filing, number, table
from tests.files import write_files

# The later year first. Amounts are in millions.
ZENTRIX = {
    "rev": ("Revenue", "Revenues", "130,497", "60,922"),
    "cogs": ("Cost of revenue", "CostOfRevenue", "32,639", "16,621"),
    "gp": ("Gross profit", "GrossProfit", "97,858", "44,301"),
    "rd": ("Research and development", "ResearchAndDevelopmentExpense", "12,914", "8,675"),
    "op": ("Operating income", "OperatingIncomeLoss", "81,453", "32,972"),
    "ni": ("Net income", "NetIncomeLoss", "72,880", "29,760"),
    "ocf": ("Net cash from operations", "NetCashProvidedByUsedInOperatingActivities", "64,089", "28,090"),
    "capex": ("Purchases of equipment", "PaymentsToAcquirePropertyPlantAndEquipment", "(3,236)", "(1,069)"),
    "netcash": ("Net increase in cash", "CashPeriodIncreaseDecrease", "(1,309)", "3,891"),
    "lease": ("Variable rent", "VariableLeaseCost", "415", "377"),
}
BORVALD = {
    "brev": ("Total revenues", "Revenues", "66,517", "77,794"),
    "bni": ("Net (loss)/earnings", "NetIncomeLoss", "(11,817)", "(2,222)"),
    "bop": ("(Loss)/earnings from operations", "OperatingIncomeLoss", "(10,707)", "773"),
    "bocf": ("Operating cash", "NetCashProvidedByUsedInOperatingActivities", "(12,080)", "5,960"),
    "binv": ("Inventories", "InventoryNet", "87,550", "79,741"),
    "bcash": ("Cash and cash equivalents", "CashAndCashEquivalentsAtCarryingValue", "13,801", "12,691"),
}
RELEASE = """Quillon Foods Inc. Reports Second Quarter 2025 Results

Net sales for the second quarter of 2025 increased 7% to $912 million from $852 million in the second quarter
of 2024. Operating income was $141 million, and net income fell 12% to $88 million.
Sales to Zentrix were $35 million in the second quarter of 2025.

CONSOLIDATED STATEMENTS OF INCOME
(in millions of dollars)

                                 Three Months Ended June 30,
                                     2025          2024
Net sales                         $ 912.4       $ 852.3
Cost of sales                       601.7         548.6
Gross profit                        310.7         303.7
Interest expense                     21.5          19.4
Net income                           88.2         100.3
"""
UNTAGGED = {
    "qrise": "7%", "qrev": "$912 million", "qrevp": "$852 million", "qop": "$141 million", "qfall": "12%",
    "qni": "$88 million", "qsold": "$35 million", "trev": "912.4", "trevp": "852.3", "tgp": "310.7",
    "tint": "21.5", "tni": "88.2", "tnip": "100.3",
}  # fmt: skip


def annual_report(name, year, ends, lines):
    contexts = [
        context(f"d{n}", *period) + context(f"i{n}", None, period[1]) for n, period in enumerate(ends)
    ]
    rows = []
    for label, concept, *printed in lines.values():
        kind = "i" if concept.startswith(("Inventory", "CashAnd")) else "d"
        sign = ' sign="-"' if not concept.startswith("Payments") else ""
        cells = [
            re.sub(
                r"[\d,]+",
                number(
                    shown.strip("()"),
                    f'scale="6" format="ixt:num-dot-decimal"{sign * ("(" in shown)}',
                    f"{kind}{n}",
                    name=f"us-gaap:{concept}",
                ),
                shown,
            )
            for n, shown in enumerate(printed)
        ]
        rows.append("|".join([label, *cells]))
    cover = {"EntityRegistrantName": name, "DocumentFiscalYearFocus": year, "DocumentFiscalPeriodFocus": "FY"}
    hidden = "".join(
        f'<ix:nonNumeric name="dei:{key}">{value}</ix:nonNumeric>' for key, value in cover.items()
    )
    body = "(In millions)" + table(f"|{year}|{year - 1}", *rows)
    return filing(body, "".join(contexts), hidden, period_end=ends[0][1])


async def add_filers(client, folder):
    """Each figure's usual text and its locator. A name that ends in p is of the period before."""
    years = [("2024-01-29", "2025-01-26"), ("2023-01-30", "2024-01-28")]
    calendar = [("2024-01-01", "2024-12-31"), ("2023-01-01", "2023-12-31")]
    files = {
        "ZTX": ("10-K.htm", annual_report("ZENTRIX CORP", 2025, years, ZENTRIX), ZENTRIX),
        "BVD": ("10-K.htm", annual_report("The Borvald Company", 2024, calendar, BORVALD), BORVALD),
        "HLM": ("10-K.htm", annual_report("Halmer & Orne, Inc.", 2024, calendar, {}), {}),
        "QLN": ("release.txt", RELEASE, None),
    }
    figures = {}
    for ticker, (path, content, lines) in files.items():
        await client.evidence.add(ticker, write_files(folder / ticker, {path: content}))
        document = await (await client.evidence.snapshot(ticker)).document(path)
        file = FileFigures(document)
        printed = (
            UNTAGGED
            if lines is None
            else {
                name + suffix: shown.strip("()")
                for name, line in lines.items()
                for suffix, shown in zip(("", "p"), line[2:], strict=True)
            }
        )
        for name, shown in printed.items():
            start = document.text.index(shown)
            [figure] = file.within(start, start + len(shown))
            figures[name] = (
                shown if shown[0] == "$" or shown[-1] == "%" else f"${shown} million",
                figure.locator,
            )
    return figures


def written_out(shorthand, figures):
    def link(found):
        formula, is_calculation, result = found[1].partition("=")
        if is_calculation:
            labels = dict.fromkeys(re.findall(r"\b(?!abs)[a-z]+", formula))
            return f"[{result}](<calc:{formula}{''.join(f';{name}={figures[name][1]}' for name in labels)}>)"
        name, _, text = found[1].partition(":")
        return f"[{text or figures[name][0]}]({figures[name][1]})"

    return re.sub(r"\{([^}]*)\}", link, shorthand).replace(" // ", "\n\n").replace(" ~ ", "\n")
