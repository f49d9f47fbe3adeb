"""Which columns each heading stands over. No rule is drawn, so its place and its words must tell."""

import re
from itertools import pairwise

from kit.documents.tables.captions import is_scale_note
from kit.documents.tables.grid import Row
from kit.documents.tables.layout.blocks import LineBlock
from kit.documents.tables.layout.lines import WIDE_SPACE, PrintedLine, WordRun, run_of
from kit.documents.tables.layout.rows import Band, cell_of

# How far from the middle of its columns a heading may be, in heights of its line.
OFF_CENTRE = 1.3

_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(r"(?:[A-Za-z]{3,9}\.? \d\d?,? |Q\d |FY ?|Fiscal )?(?:19|20)\d\d\b\W*\w?\W*")
_OF_PERIODS = re.compile(r"(?i)\b(?:ended|ending|quarters?|months|years?|weeks|fiscal|as (?:of|at))\b|\d,?$")

Span = tuple[int, int]


def heading_rows(block: LineBlock, bands: list[Band], text: str) -> list[Row]:
    """From the bottom up, since a heading groups those below it."""
    rows: list[Row] = []
    names = [""] * len(bands)
    groups: list[Span] = []
    for line in reversed(block.header):
        values = block.values(line)
        label = line.runs[: len(line.runs) - len(values)]
        runs = [part for run in values for part in _parted(run, bands, line, text)]
        shared = None if any(names) else _shared_opening(runs, text)
        spans = _spans(runs, bands, names, groups, line.height)
        row = [cell_of(label, 0, 1)] if label else []
        for span in dict.fromkeys(filter(None, spans)):
            cell = cell_of(
                [run for run, own in zip(runs, spans, strict=True) if own == span], span[0] + 1, span[1] + 1
            )
            row.append(cell)
            if not is_scale_note(cell.text):
                groups.append(span)
                for column in range(*span):
                    names[column] = f"{cell.text} {names[column]}".strip()
        rows += [row] if row else []
        rows += [[cell_of([shared], 1, len(bands) + 1)]] if shared else []
    for row in rows:
        for cell in row:
            cell.heading = True
    return rows[::-1]


def _shared_opening(runs: list[WordRun], text: str) -> WordRun | None:
    """Take the words from "Years ended June 30, 2024", if only years stand beside it."""
    if len(runs) < 2 or len(runs[0].words) < 3 or not all(_YEAR.fullmatch(run.text) for run in runs[1:]):
        return None
    *opening, year = runs[0].words
    if not _YEAR.fullmatch(text, year.start, year.end):
        return None
    shared = run_of(opening[0], runs[0].text[:-4].rstrip())
    shared.end, runs[0] = opening[-1].end, run_of(year, text[year.start : year.end])
    return shared


def _parted(run: WordRun, bands: list[Band], line: PrintedLine, text: str) -> list[WordRun]:
    """Crowded headings run together, but each ends where its column does."""
    if sum(band.shared(run.left, run.right) > 0 for band in bands) < 2:
        return [run]
    written = [text[word.start : word.end] for word in run.words]
    gaps = [after.left - word.right for word, after in pairwise(run.words)]
    parts = [run_of(run.words[0], written[0])]
    for index, word in enumerate(run.words[1:], 1):
        gap, before = gaps[index - 1], run.words[index - 1]
        between = any(
            left.right - line.height < word.left and before.right < right.left + line.height
            for left, right in pairwise(bands)
        )
        wide = gap > WIDE_SPACE * line.height and (len(gaps) == 1 or gap > 1.3 * min(gaps)) and gap != 1
        repeats = written[index] == written[0] or (
            _DATE.fullmatch(parts[-1].text)
            and written[index][0].isalnum()
            and not written[index].islower()
            and parts[-1].text[-1].isdigit()
        )
        if between and (wide or repeats):
            parts.append(run_of(word, written[index]))
        else:
            parts[-1].add(word, written[index])
    return parts if len(parts) > 1 else [run]


def _spans(
    runs: list[WordRun], bands: list[Band], names: list[str], groups: list[Span], height: float
) -> list[Span | None]:
    if len(runs) == 1 and is_scale_note(runs[0].text):
        return [(0, len(bands))]
    spans = [_beneath(run, runs, bands, names) for run in runs]
    if repeated := _repeating(spans, names):
        return list(repeated)
    for index, (run, span) in enumerate(zip(runs, spans, strict=True)):
        if span:
            low = max((other[1] for other in spans[:index] if other), default=0)
            high = min((other[0] for other in spans[index + 1 :] if other), default=len(bands))
            free = min(low, span[0]), max(high, span[1])
            spans[index] = _over_dates(
                run, _centred(run, span, free, bands, names, groups, height), free, names
            )
    return spans


def _beneath(run: WordRun, runs: list[WordRun], bands: list[Band], names: list[str]) -> Span | None:
    """The columns that `run` is the nearest heading over, or else the nearest column with none."""

    def nearest(band: Band) -> WordRun:
        return max(runs, key=lambda other: band.shared(other.left, other.right))

    own = [index for index, band in enumerate(bands) if nearest(band) is run]
    over = [index for index in own if bands[index].shared(run.left, run.right) > 0]
    if len(over) > 1 and not any(names):
        # A wide heading may reach over the edge of its neighbour's figures.
        over = [i for i in over if run.left < (bands[i].left + bands[i].right) / 2 < run.right] or over
    over = over or sorted(own, key=lambda index: -bands[index].shared(run.left, run.right))[:1]
    return (over[0], over[-1] + 1) if over else None


def _repeating(spans: list[Span | None], names: list[str]) -> list[Span]:
    """Under "Quarter" and "Year", the same headings come twice, and show where each group starts."""
    if len(spans) < 2 or not all(names):
        return []
    for first in range(min(3, len(names))):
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


def _centred(
    run: WordRun,
    span: Span,
    free: Span,
    bands: list[Band],
    names: list[str],
    groups: list[Span],
    height: float,
) -> Span:
    """The columns around `span` whose middle is the heading's."""
    band = bands[span[0]]
    is_single = span[1] - span[0] == 1
    on_its_column = is_single and (
        abs(run.right - band.right) < height * 0.7
        or abs(run.middle - (band.left + band.right) / 2) < height * 1.5
        or (band.worded and abs(run.left - band.left) < height)
    )
    of_periods = bool(_OF_PERIODS.search(run.text))
    if not any(names[slice(*free)]) and (on_its_column or not of_periods):
        return span
    errors = {}
    for low in range(free[0], span[0] + 1):
        # A column's heading is centred on its cell, which starts somewhere left of its figures.
        slack = bands[low].left - bands[low - 1].right if low else 3 * height
        for high in range(span[1], free[1] + 1):
            cuts_group = any(a < edge < b for a, b in groups for edge in (low, high))
            if not cuts_group:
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
        and not ((of_periods or _DATE.fullmatch(names[span[0]])) and all(beside))
        and not (has_twin and len(run.text) > 12 and free == (0, len(bands)))
    ):
        return span
    best = min(errors[each] for each in fitting)
    return max(
        (each for each in fitting if errors[each] <= best + height / 2), key=lambda each: each[1] - each[0]
    )


def _over_dates(run: WordRun, span: Span, free: Span, names: list[str]) -> Span:
    """ "Year ended June 30," holds for all the years beside it, wherever it is set."""
    low, high = span
    if not all(_DATE.fullmatch(name) for name in names[low:high]):
        return span
    while high < free[1] and _DATE.fullmatch(names[high]) and names[high] not in names[low:high]:
        high += 1
    while low > free[0] and _DATE.fullmatch(names[low - 1]) and names[low - 1] not in names[low:high]:
        low -= 1
    return low, high
