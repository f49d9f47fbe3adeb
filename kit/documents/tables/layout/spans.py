"""Which columns each heading stands over: of all the ways to share out a line, the one that costs least."""

import re
from itertools import permutations

from kit.documents.numerals import CURRENCY
from kit.documents.tables.captions import is_scale_note
from kit.documents.tables.layout.bands import Band
from kit.documents.tables.layout.block import LineBlock, overlap
from kit.documents.tables.layout.lines import PrintedLine, WordRun
from kit.documents.tables.layout.span_costs import NO_COLUMN, UNEVEN, ColumnsBelow, Span, SpanCosts


def spans_of(
    runs: list[WordRun], line: PrintedLine, block: LineBlock, below: ColumnsBelow
) -> list[Span | None]:
    """None is for a heading over a column with nothing in it."""
    if len(runs) == 1 and is_scale_note(runs[0].text):
        return [_scaled(runs[0], line, below.bands, block)]
    costs = SpanCosts(runs, line, block, below)
    count = len(below.bands)
    # The cheapest spans for the headings so far, by how many columns they have passed.
    best: list[tuple[float, list[Span | None]]] = [(costs.left_out(0, at), []) for at in range(count + 1)]
    for run in runs:
        before, best = best, [(cost + NO_COLUMN, [*spans, None]) for cost, spans in best]
        options = costs.options(run)
        for high in range(1, count + 1):
            ways = [best[high], (best[high - 1][0] + costs.left_out(high - 1, high), best[high - 1][1])]
            ways += [(before[low][0] + cost, [*before[low][1], (low, high)]) for low, cost in options[high]]
            best[high] = min(ways, key=lambda way: way[0])
    return _with_twins_alike(runs, best[-1][1], costs)


def _with_twins_alike(runs: list[WordRun], spans: list[Span | None], costs: SpanCosts) -> list[Span | None]:
    """A heading that comes twice in its line heads the same names both times, if that costs little more."""
    changes = []
    for (at, run), (other, twin) in permutations(enumerate(runs), 2):
        own, model = spans[at], spans[other]
        if run.text != twin.text or not (own and model) or own[1] - own[0] == model[1] - model[0]:
            continue
        if not all(names := costs.names[slice(*model)]):
            continue
        prices = {(low, high): cost for high, lows in enumerate(costs.options(run)) for low, cost in lows}
        taken = {column for span in spans if span and span != own for column in range(*span)}
        for span, price in prices.items():
            if costs.names[slice(*span)] == names and taken.isdisjoint(range(*span)):
                changes.append((price - prices[own], at, span))
    if changes and min(changes)[0] < UNEVEN:
        _, at, spans[at] = min(changes)
    return spans


def _scaled(run: WordRun, line: PrintedLine, bands: list[Band], block: LineBlock) -> Span:
    """A scale holds for every column of figures, unless it is set on one that has prices beside it."""
    under = [at for at, band in enumerate(bands) if band.meets(run)]
    money = [figure for figure in block.figures if re.match(CURRENCY, figure.text)]
    if len(under) == 1 and money and all("." in each.text and not overlap(each, run) for each in money):
        return under[0], under[0] + 1
    prices = [each for each in money if "." in each.text and not overlap(each, run)]
    if under == [len(bands) - 1] and len(bands) > 2 and prices and line is not block.header[0]:
        return under[0], under[0] + 1
    figures = [at for at, band in enumerate(bands) if not band.worded] or [0, len(bands) - 1]
    return figures[0], figures[-1] + 1
