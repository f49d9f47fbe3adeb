"""Whether a later file gives another value for a cited figure's own period."""

import math
import re
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from kit.analysis.figures.repeats import standing_of
from kit.analysis.figures.units import SHARES
from kit.analysis.filings.calendar import kind_of_file
from kit.analysis.filings.spans import SAME_DAY, Span, days_between, quarters_in
from kit.analysis.financials.history import FinancialHistory
from kit.analysis.financials.splits import Split
from kit.analysis.memos.staleness import rows
from kit.analysis.memos.staleness.lines import CitedLine, differs
from kit.analysis.memos.staleness.passages import terms
from kit.analysis.memos.support import CitedPlace
from kit.documents.dates import YEAR_DAYS
from kit.documents.forms import REPORTS
from kit.store.file import File

MOST_CHANGE = Decimal(3)
_MOVED_BY_A_SPLIT = re.compile(r"(?i)earnings|income|loss|dividend|\beps|weighted|outstanding|diluted|basic")


class Restatement(NamedTuple):
    new: CitedPlace | None
    """None where no later file prints the period again, and only a split moves the figure."""
    factor: Fraction | None = None
    """What the figure is to be multiplied by, where splits alone explain the change."""
    splits: tuple[Split, ...] = ()


def restatement_of(line: CitedLine, constants: Collection[Decimal] = ()) -> Restatement | None:
    """The newest file that repeats the period decides. A formula's `constants` may allow for a split."""
    if (span := line.span) is None or _is_a_schedule(line, span):
        return None
    repeats, later = [], line.later
    for file in later.files:
        opened = later.open(file) if _may_repeat(line, span, file) else None
        if opened and (repeats := line.find(opened, line.is_own_period)):
            break
    changed = [place for place in repeats if place.figure and differs(line.figure, place.figure)]
    cell = None if line.origin.tags or (changed and line.standard) else line.origin.cell
    if len(changed) < len(repeats) or (cell and changed and rows.is_printed_again(cell, changed[0].file)):
        changed = []
    new = changed[0] if changed and not _is_another_line(line, changed[0]) else None
    is_confirmed = bool(repeats) and not changed
    splits = _splits_since(line, repeats[0].document.file if is_confirmed else None)
    factor = _factor(line, splits)
    if not splits or (new and new.figure and differs(line.figure, new.figure, _as_decimal(factor))):
        return Restatement(new) if new else None
    for count in range(len(splits), 0, -1):
        done = _factor(line, splits[:count])
        if max(done.numerator, done.denominator) in constants:
            return Restatement(None, factor / done, splits[count:]) if splits[count:] else None
    return Restatement(new, factor, splits)


def _is_another_line(line: CitedLine, place: CitedPlace) -> bool:
    """An untagged row with other words and of another size has been merged with others, or parted."""
    old, new = line.figure, place.figure
    if line.origin.tags or not (new and old.value and new.value and old.scale_known and new.scale_known):
        return False
    is_far = not 1 / MOST_CHANGE < abs(new.value / old.value) < MOST_CHANGE
    return is_far and not old.unit.endswith(SHARES) and terms(old.row_label) != terms(new.row_label)


def _is_a_schedule(line: CitedLine, span: Span) -> bool:
    """What is due in a coming year changes as time passes, and that corrects nothing."""
    end = line.later.end
    return bool(end and not line.origin.tags and days_between(str(end), span.end) > SAME_DAY)


def _may_repeat(line: CitedLine, span: Span, file: File) -> bool:
    """A report repeats the same period of earlier years, and the balances at the last year's end."""
    later, kind = line.later, kind_of_file(file)
    if kind == "transcript" or standing_of(file) < standing_of(later.cited):
        return False
    end = later.company.end_of(file)
    if end is None or later.days_on(file) <= SAME_DAY:
        return end is None or days_between(span.end, str(end)) >= -SAME_DAY
    days = days_between(span.end, str(end))
    years = round(days / YEAR_DAYS)
    if abs(days - years * YEAR_DAYS) <= SAME_DAY:
        return years <= (2 if kind == "annual" and quarters_in(span) == 4 else 1)
    return not span.start and days < YEAR_DAYS and kind_of_file(later.cited) != "quarterly"


def _splits_since(line: CitedLine, confirmed_by: File | None) -> tuple[Split, ...]:
    """Those after the last file that has the figure as it is cited."""
    figure, later = line.figure, line.later
    if not (figure.unit.endswith(SHARES) and _MOVED_BY_A_SPLIT.search(f"{figure.label} {figure.section}")):
        return ()
    reports = later.of_later_periods(*REPORTS)
    needed = [file for file in reports if file is reports[0] or kind_of_file(file) == "annual"]
    files = [opened.document.file for opened in map(later.open, needed) if opened]
    if not files:
        return ()
    company, since = later.company, confirmed_by or line.place.document.file
    key = (later.cited.sha256, since.sha256)
    if key not in company.splits:
        known = {file.path: file for file in (line.place.document.file, *files, since)}
        history = FinancialHistory(company.sources.store, company.inventory, known.values())
        order = [file.path for file in history.filed.files].index(since.path)
        company.splits[key] = tuple(split for split in history.splits if split.last_before >= order)
    return company.splits[key]


def _factor(line: CitedLine, splits: tuple[Split, ...]) -> Fraction:
    ratio = math.prod((split.ratio for split in splits), start=Fraction(1))
    return ratio if line.figure.unit == SHARES else 1 / ratio


def _as_decimal(factor: Fraction) -> Decimal:
    return Decimal(factor.numerator) / factor.denominator
