"""The Items of a 10-K, 10-Q, 8-K or 20-F.

Every line that looks like an Item's heading is a candidate. Tables of contents and cross-references are
dropped, and of the rest the best-supported run in the form's own order is kept.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from kit.documents.sections_by_form import expected_part, has_usual_title, infer_form
from kit.documents.text import Text

_HEADING = re.compile(
    r"""\n[^\S\n]*(?P<heading>
    (?:part\s*(?P<part>IV|I{1,3})\b[^\n\w]*(?:(?:financial|other)\ information[^\n\w]*)?)?
    i\ ?t\ ?e\ ?ms?[^\S\n]*[.:]?\s{0,3}(?P<number>\d{1,2})(?:\.\ ?(?P<decimals>\d\d))?(?!\d|,\d)
    (?:(?P<letter>(?-i:[A-K]|[a-c]))\b
      |[.\ ](?P<set_off>(?-i:[A-K]))(?=[.:]\s|\s[-–—]|\t)
      |\((?P<bracketed>(?-i:[A-C]))\))?
    (?P<others>(?:\.?(?:,|,?\ and|\ &|\ through|\ to)\ \d{1,2}[A-C]?\b)*)
    (?:\ ?\([a-z0-9]\))*
    )(?P<rest>[^\n]*)""",
    re.IGNORECASE | re.VERBOSE,
)
# Text from a PDF can join a heading to the end of the paragraph above.
_JOINED_HEADING = re.compile(r"\. (?=(?:Item|ITEM) \d{1,2}[A-C]?\. [A-Z\[][^.\n]{3,150}\.?\n)")
_PART = re.compile(r"\n[^\S\n]*(part\s*(IV|I{1,3})\b[^\n]{0,60})$", re.IGNORECASE | re.MULTILINE)
_SIGNATURES = re.compile(r"\n[^\S\n]*(S ?I ?G ?N ?A ?T ?U ?R ?E ?S?|Signatures?)[.:]?[^\S\n]*$", re.MULTILINE)
_NEXT_LINE = re.compile(r"[\s.:–—-]*([^\n]*)")
_PAGE_NUMBER = re.compile(r"(?:^|[\s.])(?:[A-Z]{1,2}-)?\d{1,3}(?:\s?[-–]\s?\d{1,3})?\s*$", re.MULTILINE)
_LEADS_INTO_REFERENCE = re.compile(r"(?:\b(?:see|in|under|to|and|or|of|within|also|with)|[,“(]|\w—)\s*\Z")
_REFERS_ON = re.compile(
    r"[”\"]|\b(?:of|in) (?:this|our|the company\S*) (?:annual|quarterly|report|form)"
    r"|\bfor (?:a|more|further|additional) ",
    re.IGNORECASE,
)
_SEPARATORS = " \t\xa0.:–—-|"

MAX_TITLE = 200
CONTENTS_GAP = 900
CONTENTS_ENTRIES = 4
ROMAN = (None, "I", "II", "III", "IV")


class Section(NamedTuple):
    """`start` and `end` are offsets in the text. A heading such as "Items 1 and 2" has `also` ("2",)."""

    part: str | None
    item: str
    title: str
    start: int
    end: int
    also: tuple[str, ...] = ()


@dataclass
class _Candidate:
    start: int
    item: str
    title: str
    also: tuple[str, ...]
    part: str | None
    title_on_line: bool
    usual_title: bool = False

    @property
    def order(self) -> tuple[int, float, str]:
        number = self.item.rstrip("ABCDEFGHIJK")
        return ROMAN.index(self.part), float(number), self.item.removeprefix(number)


def find_sections(document: Text) -> list[Section]:
    """Each Item runs to the next Item or Part, and the last one to the signatures or the end."""
    text = "\n" + document.text.replace("\f", "\n")
    wrapped = document.kind != "html"
    if wrapped:
        text = _JOINED_HEADING.sub(".\n", text)
    parts = [(found.start(1), found.end(), found[2].upper()) for found in _PART.finditer(text)]
    candidates = list(_candidates(text, wrapped=wrapped))
    form = infer_form(document.form, [(candidate.item, candidate.title) for candidate in candidates])
    candidates = [
        candidate for candidate in candidates if ("." in candidate.item) == (form == "8-K")
    ] or candidates
    for candidate in candidates:
        above = bisect_right(parts, (candidate.start, len(text), ""))
        stated = candidate.part or (parts[above - 1][2] if above else None)
        candidate.part = expected_part(form, candidate.item, candidate.title, stated)
        candidate.usual_title = has_usual_title(form, candidate.part, candidate.item, candidate.title)
    chosen = _choose(_outside_contents(candidates, text), in_order=form != "8-K")
    if not chosen or (document.form is None and not any(candidate.usual_title for candidate in chosen)):
        return []
    signatures = _SIGNATURES.search(text, chosen[-1].start)
    ends = [_part_heading_before(after, before, parts) for before, after in pairwise(chosen)]
    ends.append(signatures.start(1) if signatures else len(text))
    return [
        # The offsets are one too high, for the newline put in front of the text.
        Section(c.part, c.item, c.title, c.start - 1, c.start - 1 + len(text[c.start : end].rstrip()), c.also)
        for c, end in zip(chosen, ends, strict=True)
    ]


def _candidates(text: str, *, wrapped: bool) -> Iterator[_Candidate]:
    for found in _HEADING.finditer(text):
        start = found.start("heading")
        title = found["rest"].strip(_SEPARATORS)
        title_on_line = bool(title)
        if not title and (below := _NEXT_LINE.match(text, found.end())):
            title = below[1]
        # A heading may run into its first paragraph.
        title = " ".join(
            re.split(r"(?<=[a-z\]]{2})[.:]\s|(?<=[A-Z]{3})[.:]\s", title[: 2 * MAX_TITLE])[0].split()
        )
        if title_on_line and (not (title[0].isupper() or title[0] in "[(") or _REFERS_ON.search(title)):
            continue
        if wrapped and _LEADS_INTO_REFERENCE.search(text, max(0, start - 12), start):
            continue
        letter = (found["letter"] or found["set_off"] or found["bracketed"] or "").upper()
        item = (
            f"{int(found['number'])}.{found['decimals']}"
            if found["decimals"]
            else f"{int(found['number'])}{letter}"
        )
        also = tuple(re.findall(r"\d+[A-C]?", found["others"].upper()))
        part = found["part"] and found["part"].upper()
        yield _Candidate(start, item, title[:MAX_TITLE].strip(_SEPARATORS), also, part, title_on_line)


def _outside_contents(candidates: list[_Candidate], text: str) -> list[_Candidate]:
    """A table of contents is a close run of rising Items that has page numbers, or that is said again."""
    runs: list[list[_Candidate]] = []
    for candidate in candidates:
        last = runs[-1][-1] if runs else None
        if last and candidate.start - last.start < CONTENTS_GAP and candidate.order > last.order:
            runs[-1].append(candidate)
        else:
            runs.append([candidate])
    last_said = {candidate.order: candidate.start for candidate in candidates if _weight(candidate)}
    kept: list[_Candidate] = []
    for run in runs:
        entries = [text[entry.start : after.start] for entry, after in pairwise(run)]
        paged = sum(_has_page_number(entry) for entry in entries)
        repeated = sum(last_said.get(entry.order, 0) > run[-1].start for entry in run)
        long_enough = len(run) >= CONTENTS_ENTRIES
        if not (long_enough and (2 * paged > len(entries) or (not kept and 2 * repeated > len(run)))):
            kept += [entry for entry in run if not _ends_in_page_number(entry)]
    return kept


def _has_page_number(entry: str) -> bool:
    opening = "\n".join([line for line in entry.split("\n") if line.strip()][:4])
    return _PAGE_NUMBER.search(opening, len("Item 00"), MAX_TITLE) is not None


def _ends_in_page_number(candidate: _Candidate) -> bool:
    return candidate.title_on_line and _PAGE_NUMBER.search(candidate.title) is not None


def _weight(candidate: _Candidate) -> float:
    if re.search(r"\(?\bcont(inued|'d|\.)\)?$", candidate.title, re.IGNORECASE):
        return 0.1
    # A bare "Item 7" above whatever a page happens to start with is a running header.
    return 3 if candidate.usual_title else 1 if candidate.title_on_line else 0


def _choose(candidates: list[_Candidate], *, in_order: bool) -> list[_Candidate]:
    """The heaviest rising run, with the earliest heading where several would do."""
    candidates = [candidate for candidate in candidates if _weight(candidate)]
    best: dict[tuple[int, float, str], tuple[float, tuple[_Candidate, ...]]] = {}
    for candidate in candidates if in_order else ():
        order = candidate.order
        score, run = max((best[key] for key in best if key < order), key=lambda b: b[0], default=(0, ()))
        if score + _weight(candidate) > best.get(order, (0, ()))[0]:
            best[order] = (score + _weight(candidate), (*run, candidate))
    chosen = {c.order: c for c in max(best.values(), key=lambda b: b[0], default=(0, ()))[1]}
    # Filers do put an Item out of turn, and an 8-K has no order at all.
    for candidate in candidates:
        if candidate.usual_title or not in_order:
            chosen.setdefault(candidate.order, candidate)
    return sorted(chosen.values(), key=lambda candidate: candidate.start)


def _part_heading_before(after: _Candidate, before: _Candidate, parts: list[tuple[int, int, str]]) -> int:
    """Where `before` ends: at the heading of the next Part if that directly precedes `after`."""
    if after.part != before.part:
        for start, end, part in parts[bisect_right(parts, (before.start, 0, "")) :]:
            if part == after.part and before.start < start < after.start and after.start - end < CONTENTS_GAP:
                return start
    return after.start
