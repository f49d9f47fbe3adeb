"""Stock splits, found where a later file multiplies a period's share count and divides its EPS."""

import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from kit.analysis.figures.facts import facts_in
from kit.analysis.figures.figure import Figure
from kit.analysis.figures.repeats import Reported, grouped
from kit.analysis.filings.spans import period_kind
from kit.analysis.financials.filed import Filed

_UNEVEN = ("3/2", "5/2", "7/2", "4/3", "5/3", "5/4", "6/5", "15/2")
_SPLITS = [*map(Fraction, range(2, 501)), *map(Fraction, _UNEVEN)]
_STOCK_DIVIDENDS = [1 + Fraction(percent, 100) for percent in range(1, 16)]
# Dilution is worked out afresh after a split, which can move a share count a little.
RECOUNTED = Decimal("0.002")
# An adjusted figure was rounded before the split, and its later repeat again after it.
TWICE_ROUNDED = Decimal("1.5")
LARGE_JUMP = Decimal("1.4")
# How far buybacks and new issues may move a share count between two files.
DRIFT = Fraction(1, 10)
_RATIO_CONCEPTS = ("StockholdersEquityNoteStockSplitConversionRatio1", "StockSplitConversionRatio")


class Split(NamedTuple):
    ratio: Fraction
    """New shares for each old one."""
    last_before: int
    first_after: int
    """The files between these two may be on either side of it."""
    shown_by: str

    @property
    def name(self) -> str:
        kind = "split" if self.ratio > 1 else "reverse split"
        if self.ratio in _STOCK_DIVIDENDS:
            return f"{(self.ratio - 1) * 100}% stock dividend"
        return f"{self.ratio.numerator}-for-{self.ratio.denominator} {kind}"


class _Comparison(NamedTuple):
    old: int
    new: int
    ratio: Fraction
    path: str


def splits_in(shares: Sequence[Reported], eps: Sequence[Reported], income: Sequence[Reported]) -> list[Split]:
    """Oldest first. Each argument has every file's report of that metric, oldest first."""
    comparisons = sorted(_comparisons(shares, eps, income), key=lambda one: (one.new - one.old, one.new))
    steady = {order for one in comparisons if one.ratio == 1 for order in range(one.old + 1, one.new + 1)}
    counts = _latest_counts(shares)
    splits: list[Split] = []
    for one in comparisons:
        within = [s.ratio for s in splits if one.old < s.first_after and s.last_before < one.new]
        ratio = one.ratio / math.prod(within)
        if 1 in (one.ratio, ratio):
            continue
        places = set(range(one.old + 1, one.new + 1))
        places = places - steady or places
        for other in comparisons:
            if other.ratio == ratio:
                places = places & set(range(other.old + 1, other.new + 1)) or places
        splits.append(Split(ratio, *_located(ratio, min(places) - 1, max(places), counts), one.path))
    return sorted(splits, key=lambda split: split.first_after)


def adjusted(reported: Iterable[Reported], splits: Sequence[Split], *, per_share: bool) -> list[Reported]:
    """In the latest file's shares. A figure that may be on either side of a split is left out."""
    kept = []
    for one in reported:
        if any(split.last_before < one.order < split.first_after for split in splits):
            continue
        if later := [split for split in splits if one.order <= split.last_before]:
            ratio = math.prod((split.ratio for split in later), start=Fraction(1))
            factor = 1 / ratio if per_share else ratio
            notes = tuple(f"Adjusted for the {split.name} that {split.shown_by} shows." for split in later)
            figure = _times(one.figure, factor)._with(**one.figure._about._replace(notes=notes)._asdict())
            slack = (
                one.slack * TWICE_ROUNDED * max(Decimal(1), Decimal(factor.numerator) / factor.denominator)
            )
            one = one._replace(figure=figure, slack=slack)
        kept.append(one)
    return kept


def jumps_in(shares: Sequence[Reported]) -> Iterator[tuple[int, int, Decimal]]:
    """Files that share no period and have very different share counts, with the later over the earlier."""
    counts = _latest_counts(shares)
    for old, new in pairwise(sorted(counts)):
        jump = counts[new] / counts[old]
        if not 1 / LARGE_JUMP < jump < LARGE_JUMP:
            periods = {_period(one) for one in shares if one.order <= old}
            if not any(_period(one) in periods for one in shares if one.order >= new):
                yield old, new, jump


def stated_splits(filed: Filed, shares: Sequence[Reported]) -> Iterator[Split]:
    """For each jump, a split that a later file tags, if it is of about that size."""
    for old, new, jump in jumps_in(shares):
        facts = facts_in(filed.store, filed.inventory, filed.files[new:], _RATIO_CONCEPTS[0])
        stated = [
            (f, f.value) for f in facts if f.concept.endswith(_RATIO_CONCEPTS) and f.value and f.value > 0
        ]
        for fact, value in stated:
            # Filers tag a reverse split either way up.
            ratio = Fraction(value if (value > 1) == (jump > 1) else 1 / value).limit_denominator(1000)
            if abs(Fraction(jump) / ratio - 1) < DRIFT:
                yield Split(ratio, old, new, fact.path)
                break


def _times(figure: Figure, factor: Fraction) -> Figure:
    figure = figure * factor.numerator if factor.numerator > 1 else figure
    return figure / factor.denominator if factor.denominator > 1 else figure


def _period(one: Reported) -> tuple[str, str]:
    end = one.figure.period_end or ""
    return period_kind(one.figure.period_start, end, None), end


def _repeated(reported: Sequence[Reported]) -> dict[tuple[object, int, int], tuple[Reported, Reported]]:
    return {
        (period, old.order, new.order): (old, new)
        for period, chain in grouped(reported, _period).items()
        for old, new in pairwise(chain)
        if old.order != new.order and old.value * new.value > 0 and old.figure.unit == new.figure.unit
    }


def _comparisons(
    shares: Sequence[Reported], eps: Sequence[Reported], income: Sequence[Reported]
) -> Iterator[_Comparison]:
    counts, earnings, incomes = _repeated(shares), _repeated(eps), _repeated(income)
    for key in dict.fromkeys([*counts, *earnings]):
        old, new = counts.get(key) or earnings[key]
        if not old.differs(new):
            yield _Comparison(old.order, new.order, Fraction(1), new.file.path)
            continue
        # Restated earnings move the figure per share too, so then it says nothing of a split.
        is_steady = key in incomes and not incomes[key][0].differs(incomes[key][1])
        ranges = [_range(*counts[key])] if key in counts else []
        if key in earnings and is_steady:
            ranges.append(_range(*reversed(earnings[key])))
        if ranges:
            low, high = max(low for low, _ in ranges), min(high for _, high in ranges)
            known = [
                *_SPLITS,
                *(1 / ratio for ratio in _SPLITS),
                *(_STOCK_DIVIDENDS if len(ranges) > 1 else ()),
            ]
            fitting = [ratio for ratio in known if low <= ratio <= high]
            if len(fitting) == 1 or (fitting and key in counts):
                ratio = min(fitting, key=lambda ratio: abs(ratio - (low + high) / 2))
                yield _Comparison(old.order, new.order, ratio, new.file.path)


def _range(below: Reported, above: Reported) -> tuple[Fraction, Fraction]:
    """What one over the other may be, given their rounding."""
    low = (abs(above.value) - above.slack) / (abs(below.value) + below.slack)
    high = (abs(above.value) + above.slack) / max(abs(below.value) - below.slack, abs(below.value) / 2)
    return Fraction(low * (1 - RECOUNTED)), Fraction(high * (1 + RECOUNTED))


def _latest_counts(shares: Sequence[Reported]) -> dict[int, Decimal]:
    in_order = sorted(shares, key=lambda one: (one.figure.period_end or "", one.figure.period_start or ""))
    return {one.order: one.value for one in in_order if one.value > 0}


def _located(ratio: Fraction, first: int, last: int, counts: dict[int, Decimal]) -> tuple[int, int]:
    """Between the two files whose own share counts jump most nearly by the ratio."""
    orders = [order for order in sorted(counts) if first <= order <= last]

    def miss(pair: tuple[int, int]) -> float:
        return abs(math.log(Fraction(counts[pair[1]] / counts[pair[0]]) / ratio))

    best = min(pairwise(orders), key=miss, default=None)
    return best if best and miss(best) < abs(math.log(ratio)) / 2 else (first, last)
