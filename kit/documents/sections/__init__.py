"""The Items of a 10-K, 10-Q, 8-K or 20-F.

Every line that looks like an Item's heading is a candidate. Tables of contents and cross-references are
dropped, and of the rest the best-supported run in the form's own order is kept.
"""

import re
from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

from kit.documents.sections.candidates import HeadingCandidate, as_lines, find_candidates
from kit.documents.sections.contents import CONTENTS_GAP, LEFT_OUT, outside_contents
from kit.documents.sections.forms import expected_part, has_usual_title, infer_form
from kit.documents.sections.repeats import doubt_lookalikes, repeated_items
from kit.documents.text import Text

_PART = re.compile(r"\n[^\S\n]*(part\s*(IV|I{1,3})\b[^\n]{0,60})$", re.IGNORECASE | re.MULTILINE)
_SIGNATURES = re.compile(r"\n[^\S\n]*(S ?I ?G ?N ?A ?T ?U ?R ?E ?S?|Signatures?)[.:]?[^\S\n]*$", re.MULTILINE)


class Section(NamedTuple):
    """`start` and `end` are offsets in the text. A heading such as "Items 1 and 2" has `also` ("2",)."""

    part: str | None
    item: str
    title: str
    start: int
    end: int
    also: tuple[str, ...] = ()
    topic: str | None = None
    """What a release's section is about. Such a section has an empty `item`."""


class ItemOutline(NamedTuple):
    """`unfound` has the Items that a table of contents lists, but that have no heading."""

    sections: list[Section]
    unfound: list[Section]


def find_sections(document: Text) -> list[Section]:
    return find_outline(document).sections


def find_outline(document: Text) -> ItemOutline:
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
        _settle(candidate, form, candidate.part or (parts[above - 1][2] if above else None))
    if form == "20-F":
        # "Item 3.D. Risk Factors" is a part of Item 3.
        candidates = [c for c in candidates if c.usual_title or c.item.isdigit() or c.item.startswith("16")]
    headings = outside_contents(candidates, text, has_pages=form != "8-K")
    doubt_lookalikes(headings, text, document.page_edges)
    chosen = _choose(headings, in_order=form != "8-K")
    if not chosen or (document.form is None and not any(candidate.usual_title for candidate in chosen)):
        return ItemOutline([], _unfound(candidates, headings, []))
    signatures = _SIGNATURES.search(text, chosen[-1].start)
    if form != "8-K":
        body = [heading for heading in headings if not signatures or heading.start < signatures.start()]
        chosen = sorted(chosen + repeated_items(body, chosen, text), key=lambda heading: heading.start)
    ends = [_part_heading_before(after, before, parts) for before, after in pairwise(chosen)]
    ends.append(signatures.start(1) if signatures else len(text))
    sections = [
        # The offsets are one too high, for the newline put in front of the text.
        Section(c.part, c.item, c.title, c.start - 1, c.start - 1 + len(text[c.start : end].rstrip()), c.also)
        for c, end in zip(chosen, ends, strict=True)
    ]
    return ItemOutline(sections, _unfound(candidates, headings, chosen))


def _settle(candidate: HeadingCandidate, form: str, stated_part: str | None) -> None:
    """Give it the Part, and the letter, that the form and its title call for."""
    if candidate.lettered and has_usual_title(
        form, expected_part(form, *candidate.lettered, stated_part), *candidate.lettered
    ):
        candidate.item, candidate.title = candidate.lettered
    candidate.part = expected_part(form, candidate.item, candidate.title, stated_part)
    candidate.usual_title = has_usual_title(form, candidate.part, candidate.item, candidate.title)


def _unfound(
    candidates: list[HeadingCandidate], headings: list[HeadingCandidate], chosen: list[HeadingCandidate]
) -> list[Section]:
    in_body = {heading.start for heading in headings}
    found = {heading.order for heading in chosen}
    combined = {item for heading in chosen for item in heading.also}
    rows = [entry for entry in candidates if entry.start not in in_body and entry.usual_title]
    return [
        Section(row.part, row.item, row.title, row.start - 1, row.start - 1)
        for row in {row.order: row for row in rows}.values()
        if not (row.order in found or row.item in combined or LEFT_OUT.search(row.title))
    ]


def _choose(candidates: list[HeadingCandidate], *, in_order: bool) -> list[HeadingCandidate]:
    """The heaviest rising run, with the earliest heading where several would do."""
    candidates = [candidate for candidate in candidates if candidate.weight]
    best: dict[tuple[int, float, str], tuple[float, tuple[HeadingCandidate, ...]]] = {}
    for candidate in candidates if in_order else ():
        order = candidate.order
        score, run = max((best[key] for key in best if key < order), key=lambda b: b[0], default=(0, ()))
        if score + candidate.weight > best.get(order, (0, ()))[0]:
            best[order] = (score + candidate.weight, (*run, candidate))
    chosen = {c.order: c for c in max(best.values(), key=lambda b: b[0], default=(0, ()))[1]}
    # Filers do put an Item out of turn, and an 8-K has no order at all.
    for candidate in candidates:
        if not in_order or (candidate.usual_title and not candidate.doubts):
            chosen.setdefault(candidate.order, candidate)
    return sorted(chosen.values(), key=lambda candidate: candidate.start)


def _part_heading_before(
    after: HeadingCandidate, before: HeadingCandidate, parts: list[tuple[int, int, str]]
) -> int:
    """Where `before` ends: at the heading of the next Part if that directly precedes `after`."""
    if after.part != before.part:
        for start, end, part in parts[bisect_right(parts, (before.start, 0, "")) :]:
            if part == after.part and before.start < start < after.start and after.start - end < CONTENTS_GAP:
                return start
    return after.start
