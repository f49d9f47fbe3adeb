"""An invented company's filings over several years, untagged, from one set of quarterly books."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from tests.analysis.financials.printing import document, page

MILLION = 10**6
PROSE = "We weave cloth. " * 30
_MONTHS = {1: "Three months", 2: "Six months", 3: "Nine months", 4: "Year"}


@dataclass(frozen=True)
class Books:
    """One basis of reporting. Quarters are numbered in one run: four times the fiscal year, plus 0 to 3."""

    sold: int = 0
    """The revenue of each quarter that is moved to discontinued operations. Below zero, a correction."""
    split: Decimal | int = 1
    currency: str = "dollars"
    last_month: int = 12
    selling: str = "Selling and administrative"

    def revenue(self, year, first=1, last=4):
        return sum(1000 + 37 * (4 * (year - 2020) + q) + q * q - self.sold for q in range(first, last + 1))

    def profit(self, year, first=1, last=4):
        return sum(211 + 13 * (4 * (year - 2020) + q) for q in range(first, last + 1))

    def shares(self, year):
        return (500 - 3 * (year - 2020)) * self.split

    def eps(self, year, first=1, last=4):
        return round(Decimal(self.profit(year, first, last)) / self.shares(year), 2)

    def end(self, year, quarter):
        year, month = divmod(12 * (year - 1) + self.last_month + 3 * quarter, 12)
        return date(year, month + 1, 1) - timedelta(1)

    def income(self, year, first, last):
        quarters = last - first + 1
        revenue, profit = self.revenue(year, first, last), self.profit(year, first, last)
        cost, tax, discontinued = 401 * quarters, 53 * quarters, 17 * quarters if self.sold > 0 else 0
        operating = profit - discontinued + tax
        parts = {"Income from continuing operations": profit - discontinued}
        parts["Income from discontinued operations"] = discontinued
        return {
            "Revenue": revenue,
            "Cost of revenue": cost,
            "Gross profit": revenue - cost,
            self.selling: revenue - cost - operating,
            "Operating income": operating,
            "Income taxes": tax,
            **(parts if self.sold > 0 else {}),
            "Net income": profit,
            "Diluted earnings per share": self.eps(year, first, last),
            "Weighted average diluted shares": self.shares(year),
        }

    def cash(self, year, quarter):
        return 900 + sum(self.profit(y, 1, quarter if y == year else 4) for y in range(2018, year + 1))

    def cash_flow(self, year, first, last):
        profit, depreciation, capex = self.profit(year, 1, last), 71 * last, 30 * last + last * last
        return {
            "Net income": profit,
            "Depreciation and amortization": depreciation,
            "Net cash provided by operating activities": profit + depreciation,
            "Purchases of property and equipment": -capex,
            "Net cash used in investing activities": -capex,
            "Dividends paid": capex - depreciation,
            "Net cash used in financing activities": capex - depreciation,
            "Net increase in cash and cash equivalents": profit,
            "Cash and cash equivalents at beginning of period": self.cash(year - 1, 4),
            "Cash and cash equivalents at end of period": self.cash(year, last),
        }

    def balance(self, year, first, last):
        cash = self.cash(year, last)
        return {
            "Cash and cash equivalents": cash,
            "Inventories": 312,
            "Total current assets": cash + 312,
            "Property and equipment, net": 2150,
            "Total assets": cash + 2462,
            "Accounts payable": 277,
            "Long-term debt": 800,
            "Total liabilities": 1077,
            "Total stockholders' equity": cash + 1385,
            "Total liabilities and stockholders' equity": cash + 2462,
        }

    def report(self, year, quarter=4):
        """A 10-K, or a 10-Q."""
        years = [year - back for back in range(3 if quarter == 4 else 2)]
        to_date = [(y, 1, quarter) for y in years]
        own = [(y, quarter, quarter) for y in years if quarter in (2, 3)]
        form, period = ("10-K", "fiscal year") if quarter == 4 else ("10-Q", "quarterly period")
        cover = (
            f"<p>SECURITIES AND EXCHANGE COMMISSION</p><p>FORM {form}</p><p>Report pursuant to Section 13</p>"
            f"<p>For the {period} ended {self._day(year, quarter)}</p><p>{PROSE}</p>"
        )
        return document(
            self._page("Statements of Income", self.income, own + to_date),
            self._page("Balance Sheets", self.balance, [(year, 0, quarter), (year - 1, 0, 4)]),
            self._page("Statements of Cash Flows", self.cash_flow, to_date),
            cover=cover,
        )

    def release(self, year):
        cover = (
            f"<h1>Loom Reports Fourth Quarter and Fiscal {year} Results</h1><p>Loom Inc. today announced "
            f"financial results for its fourth quarter ended {self._day(year, 4)}. {PROSE}</p>"
        )
        columns = [(y, first, 4) for first in (4, 1) for y in (year, year - 1)]
        return document(self._page("Statements of Income", self.income, columns), cover=cover)

    def reports(self, *periods):
        """Each is a year, for all four of its reports, or a year and a quarter."""
        quarters = [
            q for p in periods for q in ([(p, n) for n in (1, 2, 3, 4)] if isinstance(p, int) else [p])
        ]
        return {f"{year}-q{quarter}.htm": self.report(year, quarter) for year, quarter in quarters}

    def _day(self, year, quarter):
        end = self.end(year, quarter)
        return f"{end:%B} {end.day}, {end.year}"

    def _page(self, title, lines, columns):
        heads = [
            f"{_MONTHS[last - first + 1] + ' ended ' if first else ''}{self._day(year, last)}"
            for year, first, last in columns
        ]
        amounts = [lines(*column) for column in columns]
        rows = ["|".join([label, *(_printed(own[label]) for own in amounts)]) for label in amounts[0]]
        named = "U.S. dollars" if self.currency == "dollars" else self.currency
        note = f"(In millions of {named}, except per share amounts)"
        return page(f"Consolidated {title}", "|".join(["", *heads]), *rows, note=note)


def _printed(amount):
    return f"({-amount:,})" if amount < 0 else f"{amount:,}"


def millions(figures):
    """By period."""
    return {figure.period_name: figure.value and figure.value / MILLION for figure in figures}
