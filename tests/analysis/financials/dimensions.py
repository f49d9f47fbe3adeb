"""Small tagged filings whose revenue has dimensions."""

from tests.analysis.figures.samples import filing, number, table

AXES = {
    "segment": "us-gaap:StatementBusinessSegmentsAxis",
    "place": "srt:StatementGeographicalAxis",
    "product": "srt:ProductOrServiceAxis",
    "item": "srt:ConsolidationItemsAxis",
}


class Tagged:
    """Its columns are this year's period and last year's. Amounts are in millions."""

    def __init__(self, revenue, year=2024, *, end="12-31", unit="usd"):
        self.spans = [(f"{y}-01-01", f"{y}-{end}") for y in (year, year - 1)]
        self.unit, self.contexts = unit, {}
        cost = [amount // 2 for amount in revenue]
        profit = [amount - amount // 2 for amount in revenue]
        self.body = "<h2>Consolidated Statements of Operations</h2><p>(In millions)</p>"
        self.table(
            self.row("Revenue", revenue),
            self.row("Cost of revenue", cost, "CostOfRevenue"),
            self.row("Operating income", profit, "OperatingIncomeLoss"),
            self.row("Income tax expense", (0, 0), "IncomeTaxExpenseBenefit"),
            self.row("Net income", profit, "NetIncomeLoss"),
        )

    def tag(self, amount, column=0, concept="Revenues", **members):
        start, end = self.spans[column]
        axes = "".join(
            f'<xbrldi:explicitMember dimension="{AXES[axis]}">x:{member}Member</xbrldi:explicitMember>'
            for axis, member in members.items()
        )
        dates = f"<xbrli:startDate>{start}</xbrli:startDate><xbrli:endDate>{end}</xbrli:endDate>"
        name = self.contexts.setdefault(
            f"{axes}<xbrli:period>{dates}</xbrli:period>", f"c{len(self.contexts)}"
        )
        extra = 'scale="6" decimals="-6"' + (' sign="-"' if amount < 0 else "")
        shown = number(abs(amount), extra, name, self.unit, f"us-gaap:{concept}")
        return f"({shown})" if amount < 0 else shown

    def row(self, label, amounts, concept="Revenues", **members):
        return "|".join([label, *(self.tag(one, n, concept, **members) for n, one in enumerate(amounts))])

    def table(self, *rows, head=None):
        self.body += table(head or f"|{self.spans[0][1][:4]}|{self.spans[1][1][:4]}", *rows) + "<h2>Note</h2>"
        return self

    def parts(self, axis, **amounts):
        return self.table(*(self.row(name, both, **{axis: name}) for name, both in amounts.items()))

    def html(self):
        contexts = "".join(
            f'<xbrli:context id="{n}">{inner}</xbrli:context>' for inner, n in self.contexts.items()
        )
        end = self.spans[0][1]
        return filing(
            f"</p>{self.body}<p>", contexts, form="10-K" if end[5:] == "12-31" else "10-Q", period_end=end
        )
