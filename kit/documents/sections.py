"""The Items of a 10-K, 10-Q, 8-K or 20-F.

Every line that looks like an Item's heading is a candidate. Tables of contents and cross-references are
dropped, and of the rest the best-supported run in the form's own order is kept.
"""

import re
from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

from kit.documents.section_headings import MAX_TITLE, Candidate, as_lines, find_candidates
from kit.documents.sections_by_form import expected_part, has_usual_title, infer_form
from kit.documents.text import Text

_PART = re.compile(r"\n[^\S\n]*(part\s*(IV|I{1,3})\b[^\n]{0,60})$", re.IGNORECASE | re.MULTILINE)
_SIGNATURES = re.compile(r"\n[^\S\n]*(S ?I ?G ?N ?A ?T ?U ?R ?E ?S?|Signatures?)[.:]?[^\S\n]*$", re.MULTILINE)
_PAGE_NUMBER = re.compile(r"(?:^|[\s.])(?:[A-Z]{1,2}-)?\d{1,3}(?:\s?[-–]\s?\d{1,3})?\s*$", re.MULTILINE)
_LEFT_OUT = re.compile(r"\b(?:n/?a|none|not applicable)\W*$", re.IGNORECASE)

CONTENTS_GAP = 900
CONTENTS_ENTRIES = 4


class Section(NamedTuple):
    """`start` and `end` are offsets in the text. A heading such as "Items 1 and 2" has `also` ("2",)."""

    part: str | None
    item: str
    title: str
    start: int
    end: int
    also: tuple[str, ...] = ()


class Outline(NamedTuple):
    """`unfound` names the Items that a table of contents lists, but that have no heading."""

    sections: list[Section]
    unfound: list[str]


def find_sections(document: Text) -> list[Section]:
    return find_outline(document).sections


def find_outline(document: Text) -> Outline:
    """Each Item runs to the next Item or Part, and the last one to the signatures or the end."""
    text = as_lines(document)
    parts = [(found.start(1), found.end(), found[2].upper()) for found in _PART.finditer(text)]
    candidates = list(find_candidates(text, wrapped=document.kind != "html"))
    form = infer_form(document.form, [(candidate.item, candidate.title) for candidate in candidates])
    candidates = [
        candidate for candidate in candidates if ("." in candidate.item) == (form == "8-K")
    ] or candidates
    for candidate in candidates:
        above = bisect_right(parts, (candidate.start, len(text), ""))
        stated = candidate.part or (parts[above - 1][2] if above else None)
        candidate.part = expected_part(form, candidate.item, candidate.title, stated)
        candidate.usual_title = has_usual_title(form, candidate.part, candidate.item, candidate.title)
    if form == "20-F":
        # "Item 3.D. Risk Factors" is a part of Item 3.
        candidates = [c for c in candidates if c.usual_title or c.item.isdigit() or c.item.startswith("16")]
    headings = _outside_contents(candidates, text, has_pages=form != "8-K")
    _doubt_other_spellings(headings, text)
    chosen = _choose(headings, in_order=form != "8-K")
    if not chosen or (document.form is None and not any(candidate.usual_title for candidate in chosen)):
        return Outline([], [])
    signatures = _SIGNATURES.search(text, chosen[-1].start)
    ends = [_part_heading_before(after, before, parts) for before, after in pairwise(chosen)]
    ends.append(signatures.start(1) if signatures else len(text))
    sections = [
        # The offsets are one too high, for the newline put in front of the text.
        Section(c.part, c.item, c.title, c.start - 1, c.start - 1 + len(text[c.start : end].rstrip()), c.also)
        for c, end in zip(chosen, ends, strict=True)
    ]
    return Outline(sections, _unfound(candidates, headings, chosen))


def _unfound(candidates: list[Candidate], headings: list[Candidate], chosen: list[Candidate]) -> list[str]:
    in_body = {heading.start for heading in headings}
    found = {heading.order for heading in chosen}
    combined = {item for heading in chosen for item in heading.also}
    listed = [entry for entry in candidates if entry.start not in in_body and entry.usual_title]
    return list(
        dict.fromkeys(
            entry.item
            for entry in listed
            if not (entry.order in found or entry.item in combined or _LEFT_OUT.search(entry.title))
        )
    )


def _doubt_other_spellings(headings: list[Candidate], text: str) -> None:
    """Where most headings say "ITEM", a line that says "Item" is more likely a reference."""
    titled = [heading for heading in headings if heading.usual_title]
    others = [heading for heading in titled if not text[heading.start : heading.start + 4].isupper()]
    if 2 * len(others) < len(titled):
        for heading in others:
            heading.doubts += 1


def _outside_contents(candidates: list[Candidate], text: str, *, has_pages: bool) -> list[Candidate]:
    """A table of contents is a close run of rising Items that has page numbers, or that is said again."""
    runs: list[list[Candidate]] = []
    for candidate in candidates:
        last = runs[-1][-1] if runs else None
        if last and candidate.start - last.start < CONTENTS_GAP and candidate.order > last.order:
            runs[-1].append(candidate)
        else:
            runs.append([candidate])
    last_said = {candidate.order: candidate.start for candidate in candidates if _weight(candidate)}
    kept: list[Candidate] = []
    for run in runs:
        entries = [text[entry.start : after.start] for entry, after in pairwise(run)]
        paged = has_pages and 2 * sum(map(_has_page_number, entries)) > len(entries)
        repeated = 2 * sum(last_said.get(entry.order, 0) > run[-1].start for entry in run) > len(run)
        # Short Items that say only "See page 45" look the same, but they take up where the body left off.
        goes_on = not repeated and sum(h.usual_title and h.order < run[0].order for h in kept[-10:]) > 1
        is_contents = (paged and not goes_on) or (repeated and not kept)
        if not (len(run) >= CONTENTS_ENTRIES and is_contents):
            kept += [entry for entry in run if not _ends_in_page_number(entry)]
    return kept


def _has_page_number(entry: str) -> bool:
    opening = "\n".join([line for line in entry.split("\n") if line.strip()][:4])
    return _PAGE_NUMBER.search(opening, len("Item 00"), MAX_TITLE) is not None


def _ends_in_page_number(candidate: Candidate) -> bool:
    return candidate.title_on_line and _PAGE_NUMBER.search(candidate.title) is not None


def _weight(candidate: Candidate) -> float:
    if re.search(r"\(?\bcont(inued|'d|\.)\)?$", candidate.title, re.IGNORECASE):
        return 0.1
    # A bare "Item 7" above whatever a page happens to start with is a running header.
    if not (candidate.usual_title or (candidate.title_on_line and not candidate.doubts)):
        return 0
    return (3 if candidate.usual_title else 1) - candidate.doubts / 4


def _choose(candidates: list[Candidate], *, in_order: bool) -> list[Candidate]:
    """The heaviest rising run, with the earliest heading where several would do."""
    candidates = [candidate for candidate in candidates if _weight(candidate)]
    best: dict[tuple[int, float, str], tuple[float, tuple[Candidate, ...]]] = {}
    for candidate in candidates if in_order else ():
        order = candidate.order
        score, run = max((best[key] for key in best if key < order), key=lambda b: b[0], default=(0, ()))
        if score + _weight(candidate) > best.get(order, (0, ()))[0]:
            best[order] = (score + _weight(candidate), (*run, candidate))
    chosen = {c.order: c for c in max(best.values(), key=lambda b: b[0], default=(0, ()))[1]}
    # Filers do put an Item out of turn, and an 8-K has no order at all.
    for candidate in candidates:
        if not in_order or (candidate.usual_title and not candidate.doubts):
            chosen.setdefault(candidate.order, candidate)
    return sorted(chosen.values(), key=lambda candidate: candidate.start)


def _part_heading_before(after: Candidate, before: Candidate, parts: list[tuple[int, int, str]]) -> int:
    """Where `before` ends: at the heading of the next Part if that directly precedes `after`."""
    if after.part != before.part:
        for start, end, part in parts[bisect_right(parts, (before.start, 0, "")) :]:
            if part == after.part and before.start < start < after.start and after.start - end < CONTENTS_GAP:
                return start
    return after.start
