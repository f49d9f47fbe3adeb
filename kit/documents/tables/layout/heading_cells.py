"""The cells of a table's headings."""

import re
from dataclasses import replace
from itertools import groupby, pairwise

from kit.documents.pdf import Word
from kit.documents.tables.captions import is_scale_note
from kit.documents.tables.grid import Row
from kit.documents.tables.layout.bands import Band, band_of
from kit.documents.tables.layout.block import LineBlock
from kit.documents.tables.layout.lines import WIDE_SPACE, PrintedLine, WordRun, run_of
from kit.documents.tables.layout.rows import DANGLING, cell_of, runs_into
from kit.documents.tables.layout.span_costs import DATE, OF_PERIODS, ColumnsBelow
from kit.documents.tables.layout.spans import spans_of
from kit.documents.tables.layout.words import SMALL_TYPE
from kit.documents.tables.layout.wrapping import whole_cell
from kit.documents.tables.values import BARE_YEAR, is_footnote_mark

# In heights of a line.
EXACTLY = 0.2

_NUMBERED_MARKS = re.compile(r"(?:\(\d\),? ?)+")
_AFTER_DATE = re.compile(rf"{DATE.pattern}|(?i:%|change|total|increase)")
_PERIOD_ENDED = re.compile(r"(?i)(?:year|quarter|month|week|period)s?\s+ended")
_AFTER_PERCENT = re.compile(r"(?i)change|of\b|incr")
_BROKEN_WORD = re.compile(r"\w-$")
_LINKS = ("of", "and", "in", "to", "for")


def heading_rows(block: LineBlock, bands: list[Band], text: str) -> list[Row]:
    """From the bottom up, since a heading groups those below it."""
    rows: list[Row] = []
    below = ColumnsBelow(bands, [""] * len(bands))
    tallest = max((line.height for line in block.header), default=0)
    for line in reversed(block.header):
        if line.height < SMALL_TYPE * tallest and is_footnote_mark(line.text):
            continue
        label, values = block.label(line), block.values(line)
        worded = [run for run in values if not _NUMBERED_MARKS.fullmatch(run.text)]
        runs = _with_whole_percents(
            [part for run in worded for part in _parted(run, below, line, text)], line
        )
        shared = None if below.headings else _shared_opening(runs, text)
        placed = list(zip(runs, spans_of(runs, line, block, below), strict=True))
        row = [cell_of(label, 0, 1)] if label else []
        for span, group in groupby(placed, key=lambda pair: pair[1]):
            if span:
                parts = [run for run, _ in group]
                row.append(cell_of(parts, span[0] + 1, span[1] + 1))
                if not is_scale_note(row[-1].text):
                    below.add(replace(parts[0], text=row[-1].text, right=parts[-1].right), span)
        rows += [row] if row else []
        rows += [[cell_of([shared], 1, len(bands) + 1)]] if shared else []
    for row in rows:
        for cell in row:
            cell.heading = True
    return _with_whole_notes(rows[::-1])


def _with_whole_percents(runs: list[WordRun], line: PrintedLine) -> list[WordRun]:
    """A wide space may part "% Change"."""
    whole = runs[:1]
    for before, run in pairwise(runs):
        if before.text == "%" and _AFTER_PERCENT.match(run.text) and run.left - before.right < line.height:
            whole[-1] = replace(whole_cell([before, run]), wraps=False)
        else:
            whole.append(run)
    return whole


def _with_whole_notes(rows: list[Row]) -> list[Row]:
    """Join the lines of a note that wraps over the labels."""
    note = None
    for above, row in pairwise([[], *rows]):
        if row[0].first:
            continue
        if note and (runs_into(note.text, row[0].text) or DANGLING.search(note.text.lower().rstrip(","))):
            rest = row.pop(0)
            joint = "" if _BROKEN_WORD.search(note.text) else " "
            note.text, note.end = note.text + joint + rest.text, max(note.end, rest.end)
            # Left alone in its row, it would pass for the table's title.
            if row and len(above) == 1 and above[0] is note:
                row.insert(0, above.pop())
        else:
            note = row[0]
    return [row for row in rows if row]


def _shared_opening(runs: list[WordRun], text: str) -> WordRun | None:
    """Take the words from "Years ended June 30, 2024", if only years stand beside it."""
    if len(runs) < 2 or len(runs[0].words) < 3 or not all(BARE_YEAR.fullmatch(run.text) for run in runs[1:]):
        return None
    *opening, year = runs[0].words
    if not BARE_YEAR.fullmatch(text, year.start, year.end):
        return None
    shared = run_of(opening[0], runs[0].text[:-4].rstrip())
    shared.end, runs[0] = opening[-1].end, run_of(year, text[year.start : year.end])
    return shared


def _one_for_each(run: WordRun, below: ColumnsBelow, line: PrintedLine, text: str) -> list[WordRun]:
    """Its words by column, if every part is set exactly over its column's figures or its lower heading."""
    parts = []
    for column, words in groupby(run.words, key=lambda word: band_of(run_of(word, ""), below.bands)):
        first, *rest = words
        part = run_of(first, text[first.start : first.end])
        for word in rest:
            part.add(word, text[word.start : word.end])
        lower = [heading for heading, span in below.headings if span == (column, column + 1)]
        errors = [abs(part.middle - each.middle) for each in lower] + [
            abs(part.right - below.bands[column].right)
        ]
        if min(errors) > EXACTLY * line.height or part.text.islower() or part.text.split()[0] in _LINKS:
            return []
        parts.append(part)
    return parts


def _without_neighbour(run: WordRun, bands: list[Band], line: PrintedLine, text: str) -> list[WordRun]:
    """A heading of one line may run into the first line of the next heading, or follow on from the last."""
    words = run.words
    for at, (before, word) in enumerate(pairwise(words), 1):
        both = words[:at], words[at:]
        if before.right > word.left or max(each.right for each in both[0]) > min(
            each.left for each in both[1]
        ):
            continue
        parts = [_run_of_words(each, text) for each in both]
        first, second = (band_of(part, bands) for part in parts)
        is_set = any(_is_set_alike(each, line.height) for each in both)
        is_phrase = runs_into(parts[0].text, parts[1].text) or parts[0].text.split()[-1] in _LINKS
        if (
            is_set
            and first != second
            and not (is_phrase or _PERIOD_ENDED.search(text, before.start, word.end))
        ):
            return parts
    return [run]


def _is_set_alike(words: list[Word], height: float) -> bool:
    """Whether they make several lines, which are all centred on one another or all flush right."""
    lines = [list(line) for _, line in groupby(words, lambda word: round((word.top - words[0].top) / height))]
    middles = [(line[0].left + line[-1].right) / 2 for line in lines]
    ends = [line[-1].right for line in lines]
    return len(lines) > 1 and any(max(each) - min(each) < EXACTLY * height for each in (middles, ends))


def _run_of_words(words: list[Word], text: str) -> WordRun:
    return whole_cell([run_of(word, text[word.start : word.end]) for word in words])


def _parted(run: WordRun, below: ColumnsBelow, line: PrintedLine, text: str) -> list[WordRun]:
    """Crowded headings run together, but each ends where its column does."""
    bands = below.bands
    if sum(band.meets(run) for band in bands) < 2:
        return [run]
    if run.wraps:
        return _without_neighbour(run, bands, line, text)
    if not OF_PERIODS.search(run.text) and (parts := _one_for_each(run, below, line, text)):
        return parts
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
            DATE.fullmatch(parts[-1].text) and _AFTER_DATE.match(" ".join(written[index:]))
        )
        is_phrase = written[index] in _LINKS or _PERIOD_ENDED.fullmatch(
            f"{written[index - 1]} {written[index]}"
        )
        if between and not is_phrase and (wide or (repeats and not DANGLING.fullmatch(written[index - 1]))):
            parts.append(run_of(word, written[index]))
        else:
            parts[-1].add(word, written[index])
    return parts if len(parts) > 1 else [run]
