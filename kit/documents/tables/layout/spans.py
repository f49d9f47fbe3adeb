"""Which columns each heading stands over. A stroke under it tells, or else its place and its words."""

import re
from dataclasses import dataclass, field

from kit.documents.tables.captions import is_scale_note
from kit.documents.tables.headers import PERIOD
from kit.documents.tables.layout.block import LineBlock, overlap
from kit.documents.tables.layout.lines import PrintedLine, WordRun
from kit.documents.tables.layout.rows import DANGLING, Band

# How far from the middle of its columns a heading may be, in heights of its line.
OFF_CENTRE = 1.3
# In points or characters.
UNDERLINING = 1.5

DATE = re.compile(r"(?:[A-Za-z]{3,9}\.? \d\d?,? |Q\d |FY ?|Fiscal )?(?:19|20)\d\d\b\W*\w?\W*")
OF_PERIODS = re.compile(r"(?i)\b(?:ended|ending|quarters?|months|years?|weeks|fiscal|as (?:of|at))\b|\d,?$")

Span = tuple[int, int]


@dataclass
class ColumnsBelow:
    """The columns, and what the headings read so far say of them."""

    bands: list[Band]
    names: list[str]
    headings: list[tuple[WordRun, Span]] = field(default_factory=list)
    is_ruled: bool = False
    """Strokes of their own have marked some headings' columns."""

    def add(self, run: WordRun, span: Span) -> None:
        self.headings.append((run, span))
        for column in range(*span):
            self.names[column] = f"{run.text} {self.names[column]}".strip()

    def forget_shared(self, spans: list[Span]) -> None:
        """A heading that lies under several others, as a date may, is no group for them to keep whole."""
        self.headings = [
            (run, (low, high))
            for run, (low, high) in self.headings
            if sum(low <= first and last <= high for first, last in spans) < 2
        ]

    def cuts_group(self, span: Span) -> bool:
        return any(low < edge < high for _, (low, high) in self.headings for edge in span)


def spans_of(
    runs: list[WordRun], line: PrintedLine, block: LineBlock, below: ColumnsBelow
) -> list[Span | None]:
    spans = [_beneath(run, runs, below.bands, below.names) for run in runs]
    if len(runs) == 1 and is_scale_note(runs[0].text):
        return [_scaled(runs[0], spans[0], below.bands, line.height)]
    below.forget_shared([span for span in spans if span])
    ruled = [_ruled(run, runs, line, block, below.bands) for run in runs]
    known = [span or _wrapped(run, line, below) for run, span in zip(runs, ruled, strict=True)]
    below.is_ruled |= any(ruled)
    repeated = _repeating(spans, below.names if below.headings else _places_in_groups(runs, len(below.bands)))
    if (
        repeated
        and not any(known)
        and all(
            OF_PERIODS.search(run.text)
            or _is_set_on(
                run, below.bands[low].left - line.height, below.bands[high - 1].right, 2 * line.height
            )
            for run, (low, high) in zip(runs, repeated, strict=True)
        )
    ):
        return list(repeated)
    spans = [sure or span for sure, span in zip(known, spans, strict=True)]
    for index, (run, span) in enumerate(zip(runs, spans, strict=True)):
        if span and not known[index]:
            low = max((other[1] for other in spans[:index] if other), default=0)
            high = min((other[0] for other in spans[index + 1 :] if other), default=len(below.bands))
            free = repeated[index] if repeated else (min(low, span[0]), max(high, span[1]))
            spans[index] = _over_dates(_centred(run, span, free, below, line), free, below.names)
    return spans


def _scaled(run: WordRun, span: Span | None, bands: list[Band], height: float) -> Span:
    """A scale holds for every column, unless it is set on one in the midst of others."""
    is_inner = span and span[0] and span[0] + 1 == span[1] < len(bands)
    is_own = is_inner and not _is_set_on(run, bands[0].left - 2 * height, bands[-1].right, 2 * height)
    return span if span and is_own and any(band.worded for band in bands) else (0, len(bands))


def _ruled(
    run: WordRun, runs: list[WordRun], line: PrintedLine, block: LineBlock, bands: list[Band]
) -> Span | None:
    """The columns under a stroke that `run` has to itself. One as long as its words only stresses them."""
    strokes = [(left, right) for left, right in line.rules if left < run.right - 1 and run.left + 1 < right]
    if not strokes:
        return None
    left, right = strokes[0][0], strokes[-1][1]
    alone = [other for other in runs if left < other.middle < right] == [run]
    if not alone or left < block.left + line.height or right - left < run.right - run.left + UNDERLINING:
        return None
    if not _is_set_on(run, left, right, line.height):
        return None
    under = [index for index, band in enumerate(bands) if left < band.middle < right]
    return (under[0], under[-1] + 1) if under else None


def _is_set_on(run: WordRun, left: float, right: float, height: float) -> bool:
    """Whether it is centred on that stretch, or flush with an end of it."""
    return _misalignment(run, left, right) < max(OFF_CENTRE * height, (right - left) / 12)


def _misalignment(run: WordRun, left: float, right: float) -> float:
    return min(abs(run.left - left), abs(run.middle - (left + right) / 2), abs(run.right - right))


def _wrapped(run: WordRun, line: PrintedLine, below: ColumnsBelow) -> Span | None:
    """The columns of the heading whose first line `run` is."""
    tops = {column: heading for heading in below.headings for column in range(*heading[1])}
    under = {span: lower for lower, span in tops.values() if overlap(lower, run)}
    if len(under) != 1:
        return None
    span, lower = under.popitem()
    close = lower.words[0].top - line.bottom < line.height / 3
    flush = _misalignment(run, lower.left, lower.right)
    if not close or flush > line.height or any(left < run.middle < right for left, right in line.rules):
        return None
    # With no stroke to tell, "Year ended" over the middle one of three years is over them all.
    is_single, of_periods = span[1] - span[0] == 1, OF_PERIODS.search(run.text)
    over_date = is_single and DATE.fullmatch(lower.text)
    may_group = over_date or (of_periods and (is_single or not OF_PERIODS.search(lower.text)))
    return None if may_group and not below.is_ruled and not DANGLING.search(run.text.rstrip(",")) else span


def _beneath(run: WordRun, runs: list[WordRun], bands: list[Band], names: list[str]) -> Span | None:
    """The columns that `run` is the nearest heading over, or else the nearest column with none."""

    def nearest(band: Band) -> WordRun:
        return max(runs, key=lambda other: band.shared(other.left, other.right))

    own = [index for index, band in enumerate(bands) if nearest(band) is run]
    over = [index for index in own if bands[index].shared(run.left, run.right) > 0]
    if len(over) > 1 and not any(names):
        # A wide heading may reach over the edge of its neighbour's figures.
        over = [i for i in over if run.left < bands[i].middle < run.right] or over
    over = over or sorted(own, key=lambda index: -bands[index].shared(run.left, run.right))[:1]
    return (over[0], over[-1] + 1) if over else None


def _places_in_groups(runs: list[WordRun], columns: int) -> list[str]:
    """Each year may stand over an amount and a percentage that have no headings of their own."""
    if not runs or columns % len(runs) or not all(PERIOD.search(run.text) for run in runs):
        return [""]
    return [str(column % (columns // len(runs))) for column in range(columns)]


def _repeating(spans: list[Span | None], names: list[str]) -> list[Span]:
    """Under "Quarter" and "Year", the same headings come twice, and show where each group starts."""
    if len(spans) < 2:
        return []
    for first in range(min(3, len(names)) if all(names) else 0):
        starts = [index for index, name in enumerate(names) if name == names[first]]
        if len(starts) == len(spans) and starts[0] == first:
            ends = [*starts[1:], min(len(names), 2 * starts[-1] - starts[-2])]
            groups = list(zip(starts, ends, strict=True))
            if all(
                own and low <= own[0] and own[1] <= high
                for own, (low, high) in zip(spans, groups, strict=True)
            ):
                return groups
    return []


def _centred(run: WordRun, span: Span, free: Span, below: ColumnsBelow, line: PrintedLine) -> Span:
    """The columns around `span` whose middle is the heading's."""
    bands, names, height = below.bands, below.names, line.height
    for _, (low, high) in below.headings:
        if free[0] <= low <= span[0] and span[1] <= high <= free[1]:
            span = low, high
    band = bands[span[0]]
    is_single = span[1] - span[0] == 1
    on_its_column = is_single and (
        abs(run.right - band.right) < height * 0.7
        or abs(run.middle - band.middle) < height * 1.5
        or (band.worded and abs(run.left - band.left) < height)
    )
    # The lines of one heading are set alike.
    for lower in [heading for heading, own in below.headings if own == span][-1:]:
        is_parted = any(
            left < band.left - height and band.right + height < right for left, right in line.rules
        )
        on_its_column &= _misalignment(run, lower.left, lower.right) < height / 3 and not is_parted
    of_periods = bool(OF_PERIODS.search(run.text))
    if not any(names[slice(*free)]) and (on_its_column or not of_periods):
        return span
    errors = {}
    for low in range(free[0], span[0] + 1):
        # A column's heading is centred on its cell, which starts somewhere left of its figures.
        slack = bands[low].left - bands[low - 1].right if low else 3 * height
        for high in range(span[1], free[1] + 1):
            if not below.cuts_group((low, high)):
                middle = (bands[low].left + bands[high - 1].right) / 2
                errors[low, high] = max(
                    run.middle - middle, middle - min(slack, 6 * height) / 2 - run.middle, 0
                )
    fitting = [each for each, error in errors.items() if error < OFF_CENTRE * height]
    if not fitting:
        return min(errors, key=lambda each: (errors[each] > 3 * height, each[1] - each[0]), default=span)
    beside = names[max(0, span[0] - 1) : span[1] + 1]
    has_twin = bool(names[span[0]]) and names.count(names[span[0]]) > 1
    if (
        on_its_column
        and DATE.fullmatch(names[span[0]])
        and sum(bool(PERIOD.search(name)) for name in beside) == 1
    ):
        return span
    if (
        on_its_column
        and not ((of_periods or DATE.fullmatch(names[span[0]])) and all(beside))
        and not (has_twin and len(run.text) > 12 and free == (0, len(bands)))
    ):
        return span
    best = (
        OFF_CENTRE * height if of_periods and span[1] - span[0] > 1 else min(map(errors.__getitem__, fitting))
    )
    return max(
        (each for each in fitting if errors[each] <= best + height / 2), key=lambda each: each[1] - each[0]
    )


def _over_dates(span: Span, free: Span, names: list[str]) -> Span:
    """ "Year ended June 30," holds for all the years beside it, wherever it is set."""
    low = 0
    for high in range(1, len(names) + 1):
        both_dates = high < len(names) and DATE.fullmatch(names[high - 1]) and DATE.fullmatch(names[high])
        if not both_dates or names[high] in names[low:high]:
            if low <= span[0] and span[1] <= high:
                return max(low, free[0]), min(high, free[1])
            low = high
    return span
