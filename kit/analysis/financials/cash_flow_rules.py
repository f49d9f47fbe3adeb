"""Rows of a cash flow statement whose meaning depends on which others it prints."""

from kit.analysis.financials.outline import RowsByName, StatementOutline, named_rows


def correct(outline: StatementOutline, fitting: RowsByName) -> None:
    totals = [outline.totals[n] for name in ("investing", "financing") for n in fitting[f"{name}_cash_flow"]]
    if len(totals) == 2:
        known = named_rows(fitting)
        fitting["change_in_cash"] += [n for n in totals[1][:1] if n in totals[0] and n not in known]
    if not fitting["depreciation_and_amortization"]:
        fitting["amortization"] += fitting["software_amortization"]
    # Beside a programme of repurchases, shares bought "for treasury" are those withheld for taxes.
    programme = [
        n for n in fitting["buybacks"] if outline.rows[n].concept or "treasury" not in outline.words[n]
    ]
    if any("repurchase" in outline.words[number] for number in programme):
        fitting["buybacks"] = programme
