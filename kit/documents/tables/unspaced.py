"""Tables of periods in text that has lost its spacing, as text copied out of a PDF has.

Nothing shows the columns, so a table is read only where a line of dates says how many there are, and
nearly every row ends in that many figures.
"""

import re
from collections.abc import Iterator
from functools import cache

from kit.documents.dates import MONTH, YEAR
from kit.documents.numerals import DASH, SYMBOL
from kit.documents.tables.grid import Cell, Grid, Row
from kit.documents.tables.values import interpret

MIN_ROWS, MIN_SHARE_OF_ROWS = 3, 0.75
MAX_LINES_OF_WORDS, MAX_HEADING_LINES, MAX_LINE = 5, 8, 400

LONG_LABEL = 90

_DAY = rf"(?:{MONTH} \d\d?\b|\b\d\d? {MONTH})"
_ASIDE = r"(?:\s*\((?:\w|\d\d [Ww]eeks|[Uu]naudited)\))?"
_PERIOD = re.compile(rf"(?:(?:(?:As of|As at|At) )?{_DAY},?\s+|(?i:fiscal) )?\b{YEAR}\b{_ASIDE}")
_ENDS_IN_YEAR = re.compile(rf"{YEAR}{_ASIDE}(?: *\r?\n| (?=[A-Z]))")
_PERIODS = re.compile(rf"(?:{_PERIOD.pattern}\s+){{2,12}}")
_LENGTH = r"(?i:\b(?:[\w-]+ (?:months?|weeks?)|(?:fiscal )?(?:years?|quarters?))\s+ended\b)"
_LEVELS = (re.compile(_LENGTH), re.compile(rf"{_DAY}(?!,? \d{{4}})"))
_IN_HEADING = re.compile(rf"{_LENGTH}|{_DAY}|^\(.*\)\s*$|^(?i:ended)\b")
_NUMBER = rf"{SYMBOL}?(?:\d[\d,]*+\.?\d*+|\.\d++)"
_FIGURE = re.compile(rf"(?:{SYMBOL} ?)?(?:(?:\( ?{_NUMBER} ?\)|-?{_NUMBER})(?: ?%)?|{DASH}++)")
_LAST_FIGURE = re.compile(rf"(?<!\S)({_FIGURE.pattern})(?: {SYMBOL})?\s*$")
# In "Authorized shares — 500" the dash is no figure.
_BEFORE_COUNT = re.compile(rf"shares {DASH} \d")
_LONGEST_FIGURE = 30


def unspaced_grids(text: str) -> Iterator[Grid]:
    text, after = text.replace("\xa0", " "), 0
    for year in _ENDS_IN_YEAR.finditer(text):
        runs = _PERIODS.finditer(text, max(after, year.start() - MAX_LINE), year.end() + MAX_LINE)
        run = next((run for run in runs if run.start() <= year.start() < run.end()), None)
        if run is None or run.end() > year.end():
            continue
        periods = list(_PERIOD.finditer(text, *run.span()))
        if (header := _header(text, periods)) and (body := _body(text, run.end(), len(periods))):
            yield Grid([*header, *body], after=after)
            after = body[-1][-1].end


def _cell(words: str, first: int, last: int, place: tuple[int, int]) -> Cell:
    interpret(cell := Cell(" ".join(words.split()), first, last, *place))
    return cell


def _header(text: str, periods: list[re.Match[str]]) -> list[Row] | None:
    """Lengths and days above the dates share the columns equally. None unless that tells them all apart."""
    first = periods[0].start()
    *lines, beside = text[max(0, first - MAX_LINE) : first].rpartition("\f")[2].split("\n")
    above = beside
    for line in reversed(lines[-MAX_HEADING_LINES:]):
        if not _IN_HEADING.search(line) or line.rstrip().endswith("."):
            break
        above = f"{line}\n{above}"
    levels = [found for level in _LEVELS if (found := level.findall(above))] + [[one[0] for one in periods]]
    # Two lengths side by side, with one more under them, do not say which columns each has.
    if max(len(_LEVELS[0].findall(line)) for line in above.split("\n")) not in (0, 1, len(levels[0])):
        return None
    count, place = len(periods), (first - len(beside), periods[-1].end())
    if any(count % len(level) for level in levels):
        return None
    if len({tuple(level[n * len(level) // count] for level in levels) for n in range(count)}) < count:
        return None
    rows = [
        [_cell(words, 1 + n * width, 1 + (n + 1) * width, place) for n, words in enumerate(level)]
        for level in levels
        for width in [count // len(level)]
    ]
    if beside.strip():
        rows[-1].insert(0, _cell(beside, 0, 1, place))
    return rows


@cache
def _lines(count: int) -> re.Pattern[str]:
    """Copying may join two rows, so a full set of figures before a word also ends one."""
    figures = rf"(?:[^\S\n\f]+{_FIGURE.pattern}){{{count}}}"
    return re.compile(rf"([^\n\f]{{0,{MAX_LINE}}}?{figures}(?=[^\S\n\f]*[A-Z])|[^\n\f]*)[^\S\n\f]*\n?")


def _body(text: str, start: int, count: int) -> list[Row] | None:
    rows: list[Row] = []
    figures: list[int] = []
    kept = 0
    for line in _lines(count).finditer(text, start):
        if (
            len(line[1]) > MAX_LINE
            or len(rows) - kept > MAX_LINES_OF_WORDS
            or _PERIODS.match(text, line.start())
        ):
            break
        places = _last_figures(text, *line.span(1))
        if len(places) >= count and _PERIODS.search(f"{line[1]}\n", max(0, len(line[1]) - 5 * count - 1)):
            break
        if row := _row(text, line, places[-count:] if len(places) >= count else []):
            if len(rows) > kept and not row[0].first and _wraps(rows[-1][0].text, row[0].text):
                above = rows.pop()[0]
                row[0] = _cell(f"{above.text} {row[0].text}", 0, 1, (above.start, row[0].end))
            rows.append(row)
        if len(places) >= count:
            figures.append(len(places))
            kept = len(rows)
        if text.startswith("\f", line.end()):
            break
    return rows[:kept] if figures.count(count) >= max(MIN_ROWS, MIN_SHARE_OF_ROWS * len(figures)) else None


def _wraps(above: str, label: str) -> bool:
    return not above.endswith(":") and (not label[:1].isupper() or len(above) > LONG_LABEL)


def _last_figures(text: str, start: int, end: int) -> list[tuple[int, int]]:
    places: list[tuple[int, int]] = []
    end = start + len(text[start:end].rstrip())
    while found := _LAST_FIGURE.search(text, max(start, end - _LONGEST_FIGURE), end):
        if _BEFORE_COUNT.match(text, max(start, found.start() - len("shares "))):
            break
        places.insert(0, found.span(1))
        end = found.start()
    return places


def _row(text: str, line: re.Match[str], places: list[tuple[int, int]]) -> Row:
    label = text[line.start() : places[0][0] if places else line.end(1)].rstrip()
    row = [_cell(label, 0, 1, (line.start(), line.start() + len(label)))] if label else []
    return row + [_cell(text[slice(*place)], n, n + 1, place) for n, place in enumerate(places, 1)]
