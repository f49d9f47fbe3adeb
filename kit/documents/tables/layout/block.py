"""The lines of one table, and where its labels end and its values start."""

import re
from dataclasses import dataclass, field
from math import inf

from kit.documents.numerals import SYMBOL
from kit.documents.tables.layout.lines import PrintedLine, WordRun

# In heights of a line.
MAX_ROW_GAP = 3.2
HEADING_OVERHANG = 6
WIDEST_SPACE = 1.5
# In characters.
SHORT_HEADING = 25
LONGEST_BULLET = 5
LONGEST_NUMBERING = 3

MAX_HEADING_LINES = 18
COMMENT_WORDS = 8

SENTENCE = re.compile(r"[a-z\d)]{2} ?\.(?:$| [A-Z])|(?:follows|following\b.*|below)(?: \(.*\))?:$")
_AMOUNT = re.compile(rf"{SYMBOL}\s?(?!000)\d|\d\.\d+ ?%|^[\d.]+ (?:years?|months?)$")


@dataclass(eq=False)
class LineBlock:
    """The lines of one table: headings, then a body."""

    header: list[PrintedLine]
    body: list[PrintedLine]
    first: int
    last: int
    """Its lines in the region, the last excluded."""
    left: float
    edge: float
    """Labels end, and values start, here."""
    bottom: float = 0
    longest: float = 0
    """Where its longest label ends."""
    reach: float = inf
    """No label starts further right. A heading may, though its column's figures have not begun."""
    figures: list[WordRun] = field(default_factory=list)
    words: list[WordRun] = field(default_factory=list)
    """The runs among its values that are not figures."""

    def is_label(self, run: WordRun, line: PrintedLine) -> bool:
        if run.is_figure:
            return run.right < self.edge and run.left - self.left < (self.edge - self.left) / 2
        centred = len(line.runs) == 1 and run.left < self.edge - HEADING_OVERHANG * line.height
        within = run.right <= self.edge + 1 and (centred or run.left < self.reach)
        return within or run.left - self.left < (self.edge - self.left) / 3

    def values(self, line: PrintedLine) -> list[WordRun]:
        """The runs after its label. A label may follow a bullet, or have a wide space in it."""
        runs = line.runs
        count = int(self.is_label(runs[0], line))
        while 0 < count < len(runs) and not runs[count].is_figure and self.is_label(runs[count], line):
            if stand_apart(runs[count - 1], runs[count], line) and runs[count].left > self.longest:
                break
            count += 1
        return runs[count:]

    def label(self, line: PrintedLine) -> list[WordRun]:
        """The runs before its values."""
        return line.runs[: len(line.runs) - len(self.values(line))]

    def has_worded_amounts(self, line: PrintedLine, label: PrintedLine | None = None) -> bool:
        """Whether a plain label has such values as "about $3 million" or "6 years", which head nothing."""
        values = self.values(line)
        labelled = bool(values and label) or (0 < len(values) < len(line.runs) and line.has_columns)
        first = (label or line).runs[0]
        is_plain = not first.bold and not is_bullet(first)
        return labelled and is_plain and all(_AMOUNT.search(run.text) for run in values)

    def is_comment(self, line: PrintedLine) -> bool:
        """Whether it is prose that keeps to a column of words."""
        run = line.runs[0]
        is_prose = len(run.words) >= COMMENT_WORDS or run.text.endswith(".")
        in_column = any(abs(run.left - above.left) < line.height / 2 for above in self.words)
        return len(line.runs) == 1 and is_prose and in_column and not run.bold and bool(self.values(line))

    def take(self, line: PrintedLine) -> None:
        self.left, self.bottom = min(self.left, line.left), line.bottom
        values = self.values(line)
        if len(values) < len(line.runs):
            self.longest = max(self.longest, line.runs[-len(values) - 1].right)
        for run in values:
            self.edge = min(self.edge, run.left)
            (self.figures if run.is_figure else self.words).append(run)


def overlap(one: WordRun, other: WordRun) -> bool:
    return one.left < other.right and other.left < one.right


def is_bullet(run: WordRun) -> bool:
    """A year or a serial number is as short as one, but is a label."""
    return len(run.text) <= LONGEST_BULLET and not (
        run.text.isdecimal() and len(run.text) > LONGEST_NUMBERING
    )


def stand_apart(before: WordRun, run: WordRun, line: PrintedLine) -> bool:
    return not is_bullet(before) and run.left - before.right > WIDEST_SPACE * line.height


def crosses(line: PrintedLine, block: LineBlock) -> bool:
    return line.right > min((run.digits_left for run in block.figures), default=block.edge) + line.height
