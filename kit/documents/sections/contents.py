"""Telling the rows of a table of contents, or of a cross-reference index, from Items' headings."""

import re
from itertools import pairwise

from kit.documents.dates import YEAR
from kit.documents.sections.candidates import MAX_TITLE, HeadingCandidate

_PAGE = r"(?:[A-Z]{1,2}-)?\d{1,3}(?:\s?[-–]\s?\d{1,3})?"
_FOOTNOTE = r"(?:\([a-z]\)|\*+)"
_PAGE_NUMBER = re.compile(rf"(?:^|[\s.]){_PAGE}(?:,?\s{_FOOTNOTE})?\s*$", re.MULTILINE)
# Words or a year, then one small number. A statement's row has several figures.
_CONTENTS_ROW = re.compile(rf"(?:^|[^\W\d_][.):]*|\b{YEAR})[\s.]*(?<![\d,]){_PAGE}\s*$")
_FOOTNOTED = re.compile(rf"\s{_FOOTNOTE}$")
LEFT_OUT = re.compile(r"\b(?:n/?a|none|not applicable)\W*$", re.IGNORECASE)

CONTENTS_GAP = 900
# An entry that lists its own parts, such as each statement and note.
LONG_ENTRY = 8000
CONTENTS_ENTRIES = 4
MAX_ROW = 250


def outside_contents(
    candidates: list[HeadingCandidate], text: str, *, has_pages: bool
) -> list[HeadingCandidate]:
    """A table of contents is a close run of rising Items that has page numbers, or that is said again."""
    runs: list[list[HeadingCandidate]] = []
    for candidate in candidates:
        last = runs[-1][-1] if runs else None
        if last and candidate.order > last.order and _is_close(text, last.start, candidate.start):
            runs[-1].append(candidate)
        else:
            runs.append([candidate])
    last_said = {candidate.order: candidate.start for candidate in candidates if candidate.weight}
    kept: list[HeadingCandidate] = []
    for run in runs:
        repeated = 2 * sum(last_said.get(entry.order, 0) > run[-1].start for entry in run) > len(run)
        # Short Items that say only "See page 45" look the same, but they take up where the body left off.
        goes_on = not repeated and sum(h.usual_title and h.order < run[0].order for h in kept[-10:]) > 1
        if len(run) < CONTENTS_ENTRIES or not (
            (repeated and not kept) or (has_pages and not goes_on and _is_paged(run, text))
        ):
            kept += [entry for entry in run if not _ends_in_page_number(entry)]
    return kept


def _is_close(text: str, start: int, end: int) -> bool:
    """Whether little stands between two entries, apart from further rows of contents."""
    if not CONTENTS_GAP <= end - start <= LONG_ENTRY:
        return end - start < CONTENTS_GAP
    if not any(
        _CONTENTS_ROW.search(line[-20:]) for line in text[start : start + MAX_ROW * 2].split("\n")[:-1]
    ):
        return False
    lines = [line for line in text[start:end].split("\n") if line.strip()]
    if max(map(len, lines)) > MAX_ROW:
        return False
    return 2 * sum(bool(_CONTENTS_ROW.search(line[-20:])) for line in lines) >= len(lines)


def _is_paged(run: list[HeadingCandidate], text: str) -> bool:
    """An index gives some Items no page: only "Not applicable", or a footnote's mark."""
    paged = [_has_page_number(text[entry.start : after.start]) for entry, after in pairwise(run)]
    rows = sum(
        has_page or bool(LEFT_OUT.search(entry.title) or _FOOTNOTED.search(entry.title))
        for entry, has_page in zip(run, paged, strict=False)
    )
    return sum(paged) > 1 and 2 * rows > len(paged)


def _has_page_number(entry: str) -> bool:
    opening = "\n".join([line for line in entry.split("\n") if line.strip()][:4])
    return _PAGE_NUMBER.search(opening, len("Item 00"), MAX_TITLE) is not None


def _ends_in_page_number(candidate: HeadingCandidate) -> bool:
    return candidate.title_on_line and _PAGE_NUMBER.search(candidate.title) is not None
