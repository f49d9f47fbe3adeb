"""Metrics whose numbers were probably misread, since the rest of the file contradicts them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from kit.analysis.financials.doubts import Sums, amount_of
from kit.analysis.financials.printed import NO_SCALE, PrintedStatement
from kit.analysis.statements import TITLES
from kit.documents import numerals

# Classes of shares and depositary ratios explain less than this, and a wrong scale is a thousandfold.
MOST_SHARES_APART = 200
CENTS_APART = (90, 110)
SCALE_WORD = re.compile(rf"(?i:\b{numerals.SCALE_WORD}s?\b)|\b(?:[MTKk][A-Z]{{3}}|[A-Z]{{3}} ?[mk])\b")
"""Whatever may state a scale. Above amounts whose scale is not known, it shows that they have one."""


def misread(
    statements: Mapping[str, PrintedStatement], sums: Mapping[str, Sums], *, is_scaled: bool
) -> Iterator[tuple[str, str]]:
    """Each such metric, and the reason to give for it. `is_scaled` if a heading has a `SCALE_WORD`."""
    entries = (entry for one in statements.values() for row in one.rows for entry in row.entries if entry)
    scaled = (e for e in entries if e.decimals is not None and e.decimals < 0 and e.unit != "shares")
    if is_scaled or any(scaled):
        for name, periods in sums.items():
            if any(term.entry.doubt == NO_SCALE for terms in periods.values() for term in terms):
                yield name, f"No scale could be read for {name}, though the file's amounts have one."
    for basis in ("basic", "diluted"):
        yield from _per_share(basis, sums)
    for kind, statement in statements.items():
        if _has_points_for_thousands(statement):
            own = {entry for row in statement.rows for entry in row.entries}
            for name, periods in sums.items():
                if any(term.entry in own for terms in periods.values() for term in terms):
                    yield name, f"The {TITLES[kind]} does not add up, and its points may mark thousands."


def _has_points_for_thousands(statement: PrintedStatement) -> bool:
    """9.120 beside 438 is then read as the smaller."""
    rows = [row for row in statement.rows if not row.concept]
    places = [
        e.decimals for row in rows for e in row.entries if e and e.unit != "shares" and "/" not in e.unit
    ]
    counts = Counter(place for place in places if place is not None)
    is_mixed = any(min(counts[place], counts[place + 3]) > len(statement.columns) for place in counts)
    return is_mixed and any(row.foots is False for row in rows)


def _per_share(basis: str, sums: Mapping[str, Sums]) -> Iterator[tuple[str, str]]:
    income, eps, shares = (sums.get(name, {}) for name in ("net_income", f"eps_{basis}", f"shares_{basis}"))
    ratios = [
        abs(amount_of(shares[span]) * amount_of(eps[span]) / amount_of(income[span]))
        for span in shares.keys() & eps.keys() & income.keys()
        if amount_of(income[span]) and amount_of(eps[span])
    ]
    if ratios and not any(1 / MOST_SHARES_APART < ratio < MOST_SHARES_APART for ratio in ratios):
        yield f"shares_{basis}", "The count of shares, in its stated scale, does not fit earnings per share."
    elif not ratios and any(amount_of(terms) % 1 for terms in shares.values()):
        yield f"shares_{basis}", "The count of shares has a fraction, and no scale could be read for it."
    elif ratios and all(CENTS_APART[0] < ratio < CENTS_APART[1] for ratio in ratios):
        yield f"eps_{basis}", "It is a hundred times the profit for each share, and so perhaps in cents."
