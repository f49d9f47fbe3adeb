"""Cells that span several rows. A page draws them with the first of those rows, wherever it sets them."""

from dataclasses import replace
from itertools import pairwise

from kit.documents.tables.layout.lines import PrintedLine, WordRun
from kit.documents.tables.layout.wrapping import stacked, whole_cell

MIN_FIGURES = 2
# In characters. More is a column of prose beside a table.
LONGEST_GROUP_NAME = 80


def with_spanning_cells(lines: list[PrintedLine]) -> list[PrintedLine]:
    """With one line for each row. It repeats the cells on its left, which name its group."""
    groups: list[tuple[list[PrintedLine], int]] = []
    for line in lines:
        group, start, end = [line], line.start, max(run.start for run in line.runs)
        while groups and start < groups[-1][1]:
            above, above_end = groups.pop()
            above += group
            group, end = above, max(end, above_end)
        groups.append((group, end))
    whole: list[list[PrintedLine]] = []
    for group, _ in groups:
        if whole and whole[-1][1:] and _reaches(whole[-1], group):
            whole[-1] += group
        else:
            whole.append(group)
    return [line for group in whole for line in (_rows(group) if group[1:] else group)]


def _reaches(group: list[PrintedLine], below: list[PrintedLine]) -> bool:
    """A name that is centred on its rows has as much of them below it as above."""
    line = min(group, key=lambda line: line.start)
    name = min(line.runs, key=lambda run: run.start)
    bottom = line.bottom + line.top - group[0].top
    return (
        line is not group[0]
        and below[0].top < bottom + line.height
        and all(each.left > name.right for each in below)
    )


def _rows(lines: list[PrintedLine]) -> list[PrintedLine]:
    drawn = sorted(((run, line) for line in lines for run in line.runs), key=lambda pair: pair[0].start)
    rows = [
        (line, runs) for line, runs in _stretches(drawn) if sum(run.is_figure for run in runs) >= MIN_FIGURES
    ]
    later = [run for _, runs in rows[1:] for run in runs]
    if not later or any(runs[0].is_figure for _, runs in rows[1:]):
        return lines
    left, right = min(run.left for run in later), max(run.right for run in later)
    own = [[run for run in runs if left < run.right and run.left < right] for _, runs in rows]
    taken = {run for runs in own for run in runs}
    rest = [run for run, _ in drawn if run not in taken]
    names = _cells([run for run in rest if run.right <= left])
    remarks = _cells([run for run in rest if run.left >= right])
    if (
        not (own[0] and rest)
        or any(above.top >= below.top for (above, _), (below, _) in pairwise(rows))
        or any(run.start > later[0].start or (left < run.right and run.left < right) for run in rest)
        or any(len(name.text) > LONGEST_GROUP_NAME for name in names)
    ):
        return lines
    # The rows share the group's height, so that no gap seems to end the table.
    top, step = lines[0].top, (lines[-1].bottom - lines[0].top) / len(rows)
    own[0] += remarks
    return [
        replace(line, runs=[*names, *runs], top=top + at * step, bottom=top + (at + 1) * step)
        for at, ((line, _), runs) in enumerate(zip(rows, own, strict=True))
    ]


def _stretches(drawn: list[tuple[WordRun, PrintedLine]]) -> list[tuple[PrintedLine, list[WordRun]]]:
    """What is drawn in one go, from left to right along a line."""
    stretches: list[tuple[PrintedLine, list[WordRun]]] = []
    for run, line in drawn:
        if stretches and stretches[-1][0] is line and stretches[-1][1][-1].left < run.left:
            stretches[-1][1].append(run)
        else:
            stretches.append((line, [run]))
    return stretches


def _cells(runs: list[WordRun]) -> list[WordRun]:
    return sorted(map(whole_cell, stacked(runs)), key=lambda cell: cell.left)
