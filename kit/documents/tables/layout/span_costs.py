"""What it costs to set a heading over some columns.

A span costs what the heading's place is off from it, in heights of the line. A stroke under the heading
outweighs that, and the headings already read say which columns belong together.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from math import inf

from kit.documents.dates import YEAR
from kit.documents.tables.headers import PERIOD
from kit.documents.tables.layout.bands import Band
from kit.documents.tables.layout.block import LineBlock, overlap
from kit.documents.tables.layout.lines import PrintedLine, WordRun
from kit.documents.tables.layout.rows import DANGLING

# Costs, in heights of a line.
AGAINST_STROKE = 30
CUTS_GROUP = 12
NO_COLUMN = 12
WORST_PLACE = 5
TWINS_TOGETHER = 3
LEFT_OUT = 3
NOT_WRAPPED = 2.5
UNEVEN = 3
TWIN_LEFT_OUT = 1.5
FLUSH = 1.2
WORDS_AMONG_FIGURES = 1
ONE_MEMBER = 0.8
BARE_COLUMN = 0.6
EACH_MEMBER = 0.05
# A share of LEFT_OUT, for words that reach over a lower heading which they would not head.
OVERHANG = 0.2
# The middle of some columns is known to within this share of their width.
PLAY = 0.02
# The lines of one heading are no further apart, or out of line, than this.
SET_ALIKE = 0.35
# In points or characters.
UNDERLINING = 1.5
# In characters.
LONGEST_BREAK = 3
# More columns than this are not tried under one heading, unless it is alone.
WIDEST_GROUP = 24

DATE = re.compile(rf"(?:[A-Za-z]{{3,9}}\.? \d\d?,? ?|Q\d |FY ?|Fiscal )?{YEAR}\b\W*\w?\W*")
OF_PERIODS = re.compile(r"(?i)\b(?:ended|ending|quarters?|months|years?|weeks|fiscal|as (?:of|at))\b|\d,?$")
_TWO_YEARS = re.compile(r"\d\d/\d\d")
_DAY = re.compile(r"\b[A-Z][A-Za-z]{2,8}\.? [0-3]?\d\b")

Span = tuple[int, int]


@dataclass
class ColumnsBelow:
    """The columns, and what the headings read so far say of them."""

    bands: list[Band]
    names: list[str]
    headings: list[tuple[WordRun, Span]] = field(default_factory=list)

    def add(self, run: WordRun, span: Span) -> None:
        self.headings.append((run, span))
        for column in range(*span):
            self.names[column] = f"{run.text} {self.names[column]}".strip()

    def tops(self) -> dict[Span, WordRun]:
        """The highest heading over each column."""
        return dict({at: (span, run) for run, span in self.headings for at in range(*span)}.values())


class SpanCosts:
    def __init__(self, runs: list[WordRun], line: PrintedLine, block: LineBlock, below: ColumnsBelow) -> None:
        self.runs, self.line, self.block = runs, line, block
        self.bands, self.names = below.bands, below.names
        self.beneath = {run: self._nearest(run) for run in runs}
        # A heading that lies under several others, as a date may, is no group for them to keep whole.
        self.tops = {
            (low, high): lower
            for (low, high), lower in below.tops().items()
            if sum(low <= at < high for at in self.beneath.values()) < 2
        }
        self.inner_edges = {edge for low, high in self.tops for edge in range(low + 1, high)}
        spans = sorted(self.tops)
        over_groups = _edges_in_series([self.tops[span].text for span in spans])
        self.in_series = _edges_in_series(self.names) | {spans[at][0] for at in over_groups}
        self.times = Counter(self.names)
        higher = (
            run
            for above in block.header[: block.header.index(line)]
            for run in above.runs
            if not DATE.fullmatch(run.text)
            or not all(DATE.fullmatch(each.text) for each in self.block.values(above))
        )
        met = ([band for band in self.bands if band.meets(run)] for run in higher)
        self.headed_above = [bands[0] for bands in met if len(bands) == 1]
        self.wrapped = {run: self._wrapped(run) for run in runs}
        self.groups = [run for run in runs if not self.wrapped[run]]
        # Headings that come twice in their line cannot tell the columns below them apart.
        self.tells_apart = len({run.text for run in self.groups}) == len(self.groups) > 1
        self.repeating = self._repeating()

    def _repeating(self) -> dict[WordRun, Span]:
        """Under "Quarter" and "Year" the same headings come twice, and show where each group starts."""
        names, runs = self.names, self.runs
        if len({run.text for run in runs}) < max(2, len(runs)):
            return {}
        if not any(names) and len(names) % len(runs) == 0 and all(PERIOD.search(run.text) for run in runs):
            # Each year may stand over an amount and a percentage that have no headings of their own.
            names = [str(at % (len(names) // len(runs))) for at in range(len(names))]
        for first in filter(None, names):
            starts = [at for at, name in enumerate(names) if name == first]
            if len(starts) == len(runs):
                edges = pairwise([*starts, min(len(names), 2 * starts[-1] - starts[-2])])
                groups = dict(zip(runs, edges, strict=True))
                is_even = len({high - low for low, high in groups.values()}) == 1
                fit = all(self.beneath[run] in range(*groups[run]) for run in runs)
                return groups if fit and (is_even or all(PERIOD.search(run.text) for run in runs)) else {}
        return {}

    def _nearest(self, run: WordRun) -> int:
        return max(range(len(self.bands)), key=lambda at: self.bands[at].shared(run.left, run.right))

    def left_out(self, low: int, high: int) -> float:
        """A column needs a heading if nothing else tells it from another."""
        return sum(
            TWIN_LEFT_OUT * (self.times[name] > 1 and self.tells_apart)
            if name
            else BARE_COLUMN * (not band.worded and band not in self.headed_above)
            for name, band in zip(self.names[low:high], self.bands[low:high], strict=True)
        )

    def options(self, run: WordRun) -> list[list[tuple[int, float]]]:
        """By the column after its last, each first column that `run` may have, and at what cost."""
        bands, ruled, wrapped = self.bands, self._ruled(run), self.wrapped[run]
        nearest = self.beneath[run]
        options: list[list[tuple[int, float]]] = [[] for _ in range(len(bands) + 1)]
        for low in range(max(0, nearest - WIDEST_GROUP), min(nearest + 2, len(bands))):
            for high in range(max(low + 1, nearest), min(nearest + WIDEST_GROUP, len(bands)) + 1):
                cost: float
                if ruled:
                    cost = AGAINST_STROKE * ((low, high) != ruled)
                elif wrapped == (low, high):
                    cost = self._against_words(run, low, high) - NOT_WRAPPED
                else:
                    cost = self._misplacement(run, low, high) + self._against_words(run, low, high)
                    cost += CUTS_GROUP * bool({low, high} & self.inner_edges)
                options[high].append((low, cost))
        return options

    def _misplacement(self, run: WordRun, low: int, high: int) -> float:
        bands, height = self.bands, self.line.height
        first, last = bands[low], bands[high - 1]
        # A cell starts somewhere left of its figures.
        start = max(bands[low - 1].right if low else self.block.longest, first.left - 8 * height)
        start, end = min(start, first.left), bands[high].left if high < len(bands) else inf
        if run.right < start or run.left > end:
            return inf
        lower = [each for span, each in self.tops.items() if low <= span[0] and span[1] <= high]
        left = min([first.left, *(each.left for each in lower)])
        right = max([last.right, *(each.right for each in lower)])
        middle = (left + right) / 2
        off_centre = max(run.middle - middle, (middle - run.middle) / 2, (start + right) / 2 - run.middle)
        is_alone = len(self.runs) == 1
        off_centre = max(0, off_centre - is_alone * PLAY * (right - left))
        off_side = min(abs(run.right - right), abs(run.left - left))
        error = min(off_centre / height, off_side / height + FLUSH * (high - low > 1), WORST_PLACE)
        # Its words reach over the figures of a column that it would not head.
        beyond: float = sum(run.left < band.middle < run.right for band in (*bands[:low], *bands[high:]))
        beyond += sum(overlap(run, each) for each in self.tops.values() if each not in lower) * OVERHANG
        # A group has several members. If it is the only one, it has as many as its place allows.
        members = ONE_MEMBER * (len(lower) == 1) + EACH_MEMBER * len(lower) * (-1 if is_alone else 1)
        opens_with_words = is_alone and first.worded and not all(band.worded for band in bands[low:high])
        return error + LEFT_OUT * beyond + members + WORDS_AMONG_FIGURES * opens_with_words

    def _against_words(self, run: WordRun, low: int, high: int) -> float:
        """A group has each of its headings once, and takes in all the dates of a series."""
        own = [name for name in self.names[low:high] if name]
        cost = TWINS_TOGETHER * (len(set(own)) < len(own) and len(self.groups) > 1)
        cost += UNEVEN * (self.repeating.get(run, (low, high)) != (low, high))
        taken = {at for other, at in self.beneath.items() if other is not run}
        for edge, outside in ((low, low - 1), (high, high)):
            cost += LEFT_OUT * (edge in self.in_series and outside not in taken)
        # A date alone at the right margin dates every column, if nothing else does.
        if self.runs == [run] and DATE.fullmatch(run.text) and self.beneath[run] == len(self.bands) - 1:
            cost += UNEVEN * (low > 0 and all(self.names) and not PERIOD.search(" ".join(self.names)))
        if _DAY.search(run.text):
            cost += TWINS_TOGETHER * any(_DAY.search(name) and DATE.fullmatch(name) for name in own)
        return cost

    def _ruled(self, run: WordRun) -> Span | None:
        """The columns under a stroke that `run` has to itself and that is longer than its words."""
        line = self.line
        strokes = [
            (left, right) for left, right in line.rules if left < run.right - 1 and run.left + 1 < right
        ]
        if not strokes:
            return None
        left, right = strokes[0][0], strokes[-1][1]
        alone = [other for other in self.runs if left < other.middle < right] == [run]
        if not alone or (left < self.block.left + line.height and right > self.bands[-1].middle):
            return None
        if right - left < run.right - run.left + UNDERLINING:
            return None
        has_one_each = len(line.rules) == len(self.runs) > 1 and DATE.fullmatch(run.text)
        if (
            _misalignment(run, left, right) > max(FLUSH * line.height, (right - left) / 12)
            and not has_one_each
        ):
            return None
        under = [at for at, band in enumerate(self.bands) if left < band.middle < right]
        return (under[0], under[-1] + 1) if under else None

    def _wrapped(self, run: WordRun) -> Span | None:
        """The columns of the heading whose first line `run` seems to be."""
        under = [(span, lower) for span, lower in self.tops.items() if overlap(lower, run)]
        if len(under) != 1 or any(left < run.middle < right for left, right in self.line.rules):
            return None
        (span, lower), height = under[0], self.line.height
        if (
            DANGLING.search(run.text.rstrip(",") if OF_PERIODS.search(run.text.rstrip(",")) else run.text)
            or lower.text[0].islower()
        ):
            return span
        header = self.block.header
        lower_lines = pairwise(header[header.index(self.line) + 1 :])
        leading = next((below.top - above.bottom for above, below in lower_lines), 0)
        close = lower.words[0].top - self.line.bottom < max(SET_ALIKE * height, leading + height / 10)
        alike = _misalignment(run, lower.left, lower.right) < 2 * SET_ALIKE * height
        # "Year ended" over the middle one of three years is over them all, and so is a year over others.
        in_series = 2 * len(self.runs) <= len(self.tops) and not self.in_series.isdisjoint(span)
        # Where the headings below come in equal sets, one for each, these name the sets.
        sets = {
            *Counter(each.text for each in self.tops.values()).values(),
            len({each.text for each in self.runs}),
        }
        in_series |= sets == {len(self.runs)} != {1} and len(self.tops) > len(self.runs)
        groups = in_series or DATE.fullmatch(run.text) or not self._fits(run, span)
        return span if close and alike and not groups else None

    def _fits(self, run: WordRun, span: Span) -> bool:
        """Whether it could be in one cell with the heading below it."""
        lower = self.tops[span]
        if any(each.wraps for each in (*self.runs, *self.tops.values())):
            return 0 <= lower.start - run.end <= LONGEST_BREAK
        if 2 * len(self.runs) > len(self.tops):
            return True
        before = [other.right for (_, high), other in self.tops.items() if high == span[0]]
        after = [other.left for (low, _), other in self.tops.items() if low == span[1]]
        return not any(
            2 * run.left < left + lower.left or 2 * run.right > lower.right + right
            for left, right in zip(before, after, strict=False)
        )


def _edges_in_series(names: list[str]) -> set[int]:
    """Between dates that are written alike. A series ends where one of them comes again."""
    edges, start = set(), 0
    for at, (before, name) in enumerate(pairwise(names), 1):
        are_dates = all(DATE.fullmatch(each) or _TWO_YEARS.fullmatch(each) for each in (before, name))
        alike = are_dates and before[0].isdigit() == name[0].isdigit()
        if alike and name not in names[start:at]:
            edges.add(at)
        else:
            start = at
    return edges


def _misalignment(run: WordRun, left: float, right: float) -> float:
    return min(abs(run.left - left), abs(run.middle - (left + right) / 2), abs(run.right - right))
