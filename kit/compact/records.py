"""Where a failure's text ends: its frames, and the rest of its message."""

import re
from collections.abc import Callable

from kit.compact.folding import TIMESTAMP
from kit.compact.sheet import Sheet

TRACEBACK = "Traceback (most recent call last)"
RULES = ("=" * 70, "-" * 70)
_LONGEST_MESSAGE = 30
_NEW_ENTRY = re.compile(r"\W?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL)\b|Traceback \(|[=_-]{3}")


def end_of_record(sheet: Sheet, start: int) -> int:
    lines, head = sheet.lines, sheet.lines[start]
    if start and lines[start - 1] == RULES[0] and head.startswith(("FAIL: ", "ERROR: ")):
        # unittest rules off each failure, and its comparisons hold blank lines.
        body = start + (3 if lines[start + 2 : start + 3] == [RULES[1]] else 2)
        return _until(sheet, body, lambda line: line in RULES)
    if TRACEBACK in head:
        return _end_of_message(sheet, _end_of_traceback(sheet, start))
    end = sheet.end_of_block(start)
    if end == start + 1 and head.endswith(":") and end < len(lines) and sheet.open[end]:
        # A line that announces its message is nothing without the next.
        return _end_of_message(sheet, end if _starts_entry(lines[end]) else sheet.end_of_block(end))
    return end


def _until(sheet: Sheet, start: int, ends: Callable[[str], object]) -> int:
    """The first line that `ends` accepts, or that an earlier step has taken."""
    lines = sheet.lines
    stops = (
        i for i in range(start, len(lines)) if ends(lines[i]) or (lines[i].strip() and not sheet.open[i])
    )
    return next(stops, len(lines))


def _end_of_traceback(sheet: Sheet, start: int) -> int:
    """Past the frames and the first line of the exception."""
    lines = sheet.lines
    prefix = lines[start].partition(TRACEBACK)[0]
    end = sheet.end_of_block(start)
    if "+ Exception Group" in prefix:
        column = prefix.index("+ Exception Group")
        return _until(sheet, start + 1, lambda line: not line[column:].lstrip().startswith(("|", "+")))
    if lines[start].endswith(TRACEBACK) and prefix.strip().isidentifier():
        # IPython names the exception above its frames, which it does not indent.
        end = _until(sheet, start + 1, lambda line: line.startswith(prefix.strip()) or TRACEBACK in line)
    elif end == start + 1:
        # A log collector has put its own prefix before every line.
        end = _until(sheet, end, lambda line: not line.startswith("  ", len(prefix)))
    return sheet.end_of_block(end) if end < len(lines) and sheet.open[end] else end


def _end_of_message(sheet: Sheet, start: int) -> int:
    """Lines that are not indented belong to a message if something soon ends them."""
    for i in range(start, start + _LONGEST_MESSAGE):
        if i == len(sheet.lines) or not sheet.open[i] or _starts_entry(sheet.lines[i]):
            return i
    # Failing that, so do those that each head an indented explanation, as a validator writes them.
    while start < len(sheet.lines) and sheet.open[start] and not _starts_entry(sheet.lines[start]):
        if (end := sheet.end_of_block(start)) == start + 1:
            break
        start = end
    return start


def _starts_entry(line: str) -> bool:
    return bool(_NEW_ENTRY.match(line) or TIMESTAMP.search(line, 0, 60) or TRACEBACK in line)
