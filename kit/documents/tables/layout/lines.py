"""A page's words as lines, and each line as the runs of words that could be cells."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from kit.documents.numerals import CURRENCY, SYMBOL, SYMBOLS
from kit.documents.pdf import Word
from kit.documents.tables.grid import Cell
from kit.documents.tables.headers import is_figure
from kit.documents.tables.layout.words import (
    CELL_GAP,
    is_raised,
    is_rule,
    justified_from,
    levels,
    without_leaders,
)
from kit.documents.tables.values import BARE_YEAR, CLOSER, OPENER, STARTS_VALUE, interpret, is_footnote_mark

# Distances are in heights of a word. A space is about a quarter of one.
TOUCHING = 0.05
WIDE_SPACE = 0.33
COLUMN_GAP = 1.0
CLOSER_GAP = 2.0
PERCENT_GAP = 3.0
LONGEST_BLANK = 100

_UNIT_PRICE = re.compile(rf"(?:{CURRENCY}) ?\d[\d,.]* ?(?:/ ?|per )[A-Za-z]+")
_AMOUNT = rf"(?:{SYMBOL}[\d.,]+[BM]?|[\d.]+%)"
_AMOUNTS = re.compile(rf"{_AMOUNT}(?: ?[-–/] ?{_AMOUNT})+")
_GROUPED = re.compile(r"\d,\d{3}")


@dataclass(slots=True, eq=False)
class WordRun:
    text: str
    start: int
    end: int
    left: float
    right: float
    bold: bool
    words: list[Word]
    digits_left: float
    """Where it starts, but for a currency sign that stands apart."""
    footnote: str = ""
    is_figure: bool = False
    wraps: bool = False
    """It is a whole cell of several lines."""

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def add(self, word: Word, text: str, joint: str = " ") -> None:
        self.text += joint + text
        self.start, self.end = min(self.start, word.start), max(self.end, word.end)
        self.right = max(self.right, word.right)
        self.words.append(word)


@dataclass(slots=True, eq=False)
class PrintedLine:
    runs: list[WordRun]
    top: float
    bottom: float
    height: float
    """Of its type. A line of cells that wrap is taller."""
    has_columns: bool
    """A gap or a leader in it is too wide for prose."""
    rules: list[tuple[float, float]] = field(default_factory=list)
    """The left and right end of each stroke under it."""

    @property
    def left(self) -> float:
        return self.runs[0].left

    @property
    def right(self) -> float:
        return self.runs[-1].right

    @property
    def start(self) -> int:
        return min(run.start for run in self.runs)

    @property
    def text(self) -> str:
        return " ".join(run.text for run in self.runs)


@lru_cache(1 << 14)
def reads_as_figure(text: str) -> bool:
    """Or takes a figure's place though it has no one value, as "~10%" and "4% – 6% / 5%" do."""
    cell = Cell(text.lstrip("~≈<>≤≥± "), 0, 1, 0, 0)
    interpret(cell)
    return is_figure(cell) or bool(_AMOUNTS.fullmatch(text))


def is_unit_price(text: str) -> bool:
    """Such as "$4 / ton". It stays text, but fills its cell as a figure does."""
    return bool(_UNIT_PRICE.fullmatch(text))


def run_of(word: Word, text: str) -> WordRun:
    return WordRun(text, word.start, word.end, word.left, word.right, word.bold, [word], word.left)


def joined_text(runs: list[WordRun]) -> str:
    text = runs[0].text
    for run in runs[1:]:
        is_broken = text.endswith("-") and text[-2:-1].isalnum() and not run.text.startswith(("and ", "or "))
        text += run.text if is_broken else f" {run.text}"
    return text


def printed_lines(words: Iterable[Word], text: str) -> list[PrintedLine]:
    """From the top down. A line of dashes is only a rule under the line before."""
    lines: list[PrintedLine] = []
    for level in levels(words, text):
        if is_rule(level, text):
            for above in lines[-1:]:
                above.rules += [(word.left, word.right) for word in level]
        elif line := _line(level, text):
            lines.append(line)
    return lines


def _line(level: list[Word], text: str) -> PrintedLine | None:
    usual = sorted(level, key=lambda word: word.bottom - word.top)[len(level) * 2 // 3]
    height = usual.bottom - usual.top
    words = list(without_leaders(level, text))
    runs: list[WordRun] = []
    has_columns, mark = False, None
    prose = justified_from(words, height)
    for index, (word, written, led) in enumerate(words):
        if not runs:
            runs.append(run_of(word, written))
            continue
        last = runs[-1]
        if index > prose:
            last.add(word, written)
            continue
        goes_on = mark is words[index - 1][0] and _are_words(last.text, written)
        gap = (word.left - (words[index - 1][0] if goes_on else last).right) / (height or 1)
        has_columns |= led or (gap > COLUMN_GAP and not is_raised(word, usual))
        # In a crowded row, only the order of drawing may show where the next cell starts.
        led |= word.start > last.end + 2 and gap > TOUCHING and _is_drawn_apart(last, word, text)
        if gap < CELL_GAP and not led and written[0].isalpha() and word.bottom >= usual.bottom:
            last.add(word, written)
        elif is_raised(word, usual) and is_footnote_mark(written):
            last.footnote, mark = last.footnote + written, word
            # A page may draw its raised marks last, far from their words in the text.
            last.end = word.end if _follows(last, word, text) else last.end
        elif OPENER.fullmatch(last.text) and STARTS_VALUE.match(written):
            adjoins = _follows(last, word, text)
            last.add(word, written, "")
            last.digits_left, last.bold = word.left, word.bold
            if not adjoins:
                last.start, last.end = word.start, word.end
        elif gap < PERCENT_GAP and _closes(last.text, written, gap):
            last.add(word, written, " " if written[0].isalpha() else "")
        elif led or gap > CELL_GAP or _starts_figure(last, written, gap) or _opens(words, index, height):
            runs.append(run_of(word, written))
        else:
            last.add(word, written)
    for run in runs:
        run.is_figure = len(run.text) < 40 and reads_as_figure(run.text)
    return PrintedLine(runs, usual.top, usual.bottom, height, has_columns) if runs else None


def _are_words(before: str, written: str) -> bool:
    """Either side of a footnote mark, they are one phrase."""
    return not (reads_as_figure(before) or OPENER.fullmatch(written) or any(map(str.isdigit, written)))


def _follows(run: WordRun, word: Word, text: str) -> bool:
    return run.end <= word.start < run.end + LONGEST_BLANK and not text[run.end : word.start].strip()


def _is_drawn_apart(run: WordRun, word: Word, text: str) -> bool:
    between = text[run.end : word.start]
    return "\n" in between and not between.isspace() and text[word.start] != "("


def _closes(before: str, written: str, gap: float) -> bool:
    """Further off, an "x" ticks a box. A "%" may stand far off, but beside a year it is a heading."""
    is_percent = written == "%" and not BARE_YEAR.fullmatch(before)
    near = gap < (CELL_GAP if written in "xX" else PERCENT_GAP if is_percent else CLOSER_GAP)
    return (
        near
        and bool(CLOSER.fullmatch(written))
        and reads_as_figure(before + ")" * (before.count("(") > before.count(")")))
    )


def _starts_figure(last: WordRun, written: str, gap: float) -> bool:
    """In a crowded table only a space parts two figures. It may also part a figure's thousands."""
    if not ((reads_as_figure(written) or OPENER.fullmatch(written)) and reads_as_figure(last.text)):
        return False
    return gap > WIDE_SPACE or written[0] in SYMBOLS or bool(_GROUPED.search(written))


def _opens(words: list[tuple[Word, str, bool]], index: int, height: float) -> bool:
    """A currency sign may stand nearer to the cell before than to its own figure."""
    word, written, _ = words[index]
    if index + 1 == len(words) or not OPENER.fullmatch(written):
        return False
    after, following, _ = words[index + 1]
    return after.left - word.right > CELL_GAP * height and reads_as_figure(following)
