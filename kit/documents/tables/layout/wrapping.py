"""Rows whose cells wrap. Most PDFs draw one whole cell after another, and that order shows the cells."""

from dataclasses import replace
from itertools import pairwise

from kit.documents.tables.layout.block import MAX_HEADING_LINES, overlap
from kit.documents.tables.layout.lines import (
    COLUMN_GAP,
    PrintedLine,
    WordRun,
    joined_text,
    reads_as_figure,
)
from kit.documents.tables.layout.strokes import Strokes
from kit.documents.tables.layout.words import SMALL_TYPE, WIDEST_JUSTIFIED
from kit.documents.tables.values import is_footnote_mark

# In heights of a line.
MAX_LEADING = 0.8


def with_whole_cells(lines: list[PrintedLine], strokes: Strokes) -> list[PrintedLine]:
    """With one tall line in place of those that the page draws in turns."""
    groups: list[list[PrintedLine]] = []
    ends: list[int] = []
    for line in lines:
        group, start, end = [line], line.start, max(run.end for run in line.runs)
        while (
            groups and start < ends[-1] and group[0].top - groups[-1][-1].bottom < MAX_LEADING * line.height
        ):
            group, end = groups.pop() + group, max(end, ends.pop())
        groups.append(group)
        ends.append(end)
    return [line for group in groups for line in (_as_row(group, strokes) if group[1:] else group)]


def _as_row(lines: list[PrintedLine], strokes: Strokes) -> list[PrintedLine]:
    """One line, if their cells follow one another from left to right."""
    height = max(lines, key=lambda line: len(line.text)).height
    if any(line.height < SMALL_TYPE * height and is_footnote_mark(line.text) for line in lines):
        return lines
    cells = stacked(sorted((run for line in lines for run in line.runs), key=lambda run: run.start))
    sound = [cell for cell in cells if _is_one_cell(cell, strokes)]
    runs = [whole_cell(cell) for cell in sound]
    if len(cells) < 2:
        return lines
    if len(sound) < len(cells) or any(before.right > run.left for before, run in pairwise(runs)):
        return _on_last_lines(lines, sound)
    return [PrintedLine(runs, lines[0].top, lines[-1].bottom, height, has_columns=True)]


def stacked(runs: list[WordRun]) -> list[list[WordRun]]:
    """Runs that are drawn in turn, and stand over one another, may be one cell."""
    cells: list[list[WordRun]] = []
    for run in runs:
        cell = [run]
        while cells and any(overlap(one, other) for one in cells[-1] for other in cell):
            cell = cells.pop() + cell
        cells.append(cell)
    return cells


def _on_last_lines(lines: list[PrintedLine], cells: list[list[WordRun]]) -> list[PrintedLine]:
    """Among headings in tiers, some cells span two. Each cell then stands whole on its last line."""
    if len(lines) > MAX_HEADING_LINES or any(run.is_figure for line in lines for run in line.runs):
        return lines
    whole = {cell[-1]: whole_cell(cell) for cell in cells}
    moved = {run for cell in cells for run in cell[:-1]}
    kept = ([whole.get(run, run) for run in line.runs if run not in moved] for line in lines)
    joined = [replace(line, runs=runs) for line, runs in zip(lines, kept, strict=True) if runs]
    for line in joined:
        line.top = min(run.words[0].top for run in line.runs)
        line.has_columns |= len(line.runs) > 1
    return joined


def _is_one_cell(runs: list[WordRun], strokes: Strokes) -> bool:
    for before, run in pairwise(runs):
        last, first = before.words[-1], run.words[0]
        height = last.bottom - last.top
        if before.is_figure and run.is_figure:
            return False
        if first.top < last.top + height / 2:
            widest = COLUMN_GAP if run.bold else WIDEST_JUSTIFIED
            if not 0 < run.left - before.right < widest * height or first.top < last.top - height / 2:
                return False
        elif first.top - last.bottom > MAX_LEADING * height or strokes.part(before, run):
            return False
    return True


def whole_cell(runs: list[WordRun]) -> WordRun:
    if len(runs) == 1:
        return runs[0]
    text, left = joined_text(runs), min(run.left for run in runs)
    return replace(
        runs[0],
        text=text,
        end=runs[-1].end,
        left=left,
        digits_left=left,
        right=max(run.right for run in runs),
        words=[word for run in runs for word in run.words],
        footnote="".join(run.footnote for run in runs),
        is_figure=reads_as_figure(text),
        wraps=True,
    )
