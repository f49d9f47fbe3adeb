"""Items that only say where their content is, and that place where it is in the same file."""

import re
from collections.abc import Sequence

from kit.analysis.statements import find_statements, statement_named
from kit.documents import Text
from kit.documents.dates import YEAR
from kit.documents.furniture import LINE
from kit.documents.page_numbers import printed_pages
from kit.documents.sections import Section

MAX_POINTER = 2500
# No discussion of risks or results is this short, so here any pointing sentence is enough.
MAX_SHORT_NARRATIVE = 1000
# How far above the first statement its index and the auditor's reports may start.
REPORTS_REACH = 25_000
MAX_HEADING = 120

_PLACE = (
    r"(?:(?:item|note|exhibit) \d{1,2}[A-C]?\b|part [IV]+\b|pages? (?:[A-Z]+ ?-)?\d"
    r"|(?:annual|financial|(?<!by )this) report|proxy statement|10-k|20-f"
    r"|signature|separate section|elsewhere|hereto|index to|notes to)"
)
_STANDS = (
    r"(?:set (?:forth|out)|included|contained|presented|found|appears?|appearing|listed|filed|submitted"
    r"|provided|located|described|discussed|disclosed|attached|annexed|begin(?:s|ning)?|are|is)"
    r" (?:in|on|under|at|after|following|as (?:a )?(?:part|separate|exhibit)"
    r"|(?=elsewhere|here|immediately|beginning))"
)
_POINTS = re.compile(
    r"\b(?:incorporate[sd]? (?:\w+ ){0,4}by (?:this )?reference|reference is (?:hereby )?made"
    r"|refer (?:you )?to\b|see\b(?! (?:no|an?)\b)|no material changes?\b.{0,150}\b10-k"
    rf"|follows? (?:the )?{_PLACE}|{_STANDS}.{{0,120}}?{_PLACE})",
    re.IGNORECASE,
)
_NOTHING = re.compile(r"(?i)none\b|not applicable")
_OTHER_DOCUMENT = re.compile(
    r"report to (?:\w+ )?(?:share|stock|security ?)(?:holder|owner)|proxy|exhibit \d"
    rf"|{YEAR} (?:\w+ report|form 10-k)|(?:the|our|its) annual report(?! on form)|10-k for the",
    re.IGNORECASE,
)
_SENTENCE_BREAK = re.compile(r"(?<=[a-z)”\"]{2}\.) (?=[A-Z])|(?<=\.[”\"]) (?=[A-Z])|(?<=-K\.) ")
_AMOUNT = re.compile(r"\$ ?\d|\d,\d{3}|\d ?%")
_PAGES = re.compile(
    r"\bpages? ((?:[A-Z]-)?\d{1,3})(?: ?(?:through|to|[-–]) ?(?:page )?((?:[A-Z]-)?\d{1,3}))\b"
)
_LINE_START = r"[\n\f][^\S\n\f]*"
_LINE_END = r"[^\S\n\f]*(?=[\n\f])"
_REPORTS = re.compile(
    rf"{_LINE_START}((?:reports?\sof\sindependent|independent\sauditor)[^\d\n\f]{{0,60}}){_LINE_END}",
    re.IGNORECASE,
)
_DISCUSSION = re.compile(
    rf"{_LINE_START}((?:management.?s?\sdiscussion|financial\sreview)[^\d\n\f.]{{0,80}}){_LINE_END}",
    re.IGNORECASE,
)
_NEXT_DOCUMENT = re.compile(
    rf"{_LINE_START}(?:exhibit\s\d[\w.()]*|exhibit\sindex|index\s(?:to|of)\sexhibits|signatures?){_LINE_END}",
    re.IGNORECASE,
)


def is_pointer(content: Text, section: Section) -> bool:
    """Whether a short Item has no figures of its own, and most of its words say where to look."""
    if not section.item or "." in section.item or section.end - section.start > MAX_POINTER:
        return False
    body = _body(content, section)
    if _AMOUNT.search(body) or _NOTHING.match(body) or "exhibit" in section.title.lower():
        return False
    if _is_statements(section):
        return bool(_POINTS.search(body) or re.search("(?i)financial statements", body))
    pointing = sum(len(sentence) for sentence in _SENTENCE_BREAK.split(body) if _POINTS.search(sentence))
    if len(body) < MAX_SHORT_NARRATIVE and re.search("(?i)risk factors|discussion", section.title):
        return pointing > 0
    return 2 * pointing > len(body)


def find_target(content: Text, pointer: Section, outline: Sequence[Section]) -> Section | None:
    """The pages that it names, or else the statements or the discussion that the file has elsewhere."""
    body = _body(content, pointer)
    cites_annual = content.form == "10-Q" and "10-K" in body
    in_this_file = not (cites_annual or _OTHER_DOCUMENT.search(body))
    if in_this_file and (pages := _named_pages(content, body, pointer)):
        return pages
    if _is_statements(pointer):
        return _statements(content, pointer, outline, titled_is_enough=in_this_file)
    if "discussion" in pointer.title.lower():
        return _discussion(content, pointer, outline)
    return None


def _body(content: Text, section: Section) -> str:
    words = " ".join(content.text[section.start : section.end].split())
    return words.partition(section.title)[2].lstrip(".: ") if section.title else words


def _is_statements(section: Section) -> bool:
    return (
        re.match(r"(?i)(?:(?:condensed|consolidated|unaudited) )*financial statements", section.title)
        is not None
    )


def _passage(content: Text, title: str, start: int, end: int) -> Section:
    text = content.text[start:end]
    return Section(None, "", title, end - len(text.lstrip()), start + len(text.rstrip()))


def _named_pages(content: Text, body: str, pointer: Section) -> Section | None:
    """By the numbers that are printed on the pages, which need not be their places in the file."""
    ranges = set(_PAGES.findall(re.sub(r"(?<=\b[A-Z]) ?- ?", "-", body)))
    if len(ranges) != 1:
        return None
    first, last = ranges.pop()
    length = int(last.rpartition("-")[2]) - int(first.rpartition("-")[2])
    if "-" in first and "-" not in last:
        last = first[:2] + last
    # An exhibit numbers its pages afresh, so both ends must be there, no further apart than their numbers.
    pages = printed_pages(content)
    for number, opening in enumerate(pages):
        within = pages[number : number + max(0, length + 1)] if opening.label == first else ()
        closing = next((page for page in within if page.label == last), None)
        if closing and not opening.start <= pointer.start < closing.end:
            return _passage(content, f"pages {first} to {last}", opening.start, closing.end)
    return None


def _statements(
    content: Text, pointer: Section, outline: Sequence[Section], *, titled_is_enough: bool
) -> Section | None:
    """From the auditor's report above them to the end of their notes."""
    text = content.text
    starts = [part.start for part in find_statements(content) if part.start >= pointer.end]
    if not starts and titled_is_enough:
        lines = LINE.finditer(text, pointer.end)
        starts = [line.start() for line in lines if _is_statement_title(line[0])][:1]
    if not starts:
        return None
    holder = next((section for section in outline if section.start <= starts[0] < section.end), None)
    if holder and not (holder.part in ("III", "IV") or _is_statements(holder)):
        return None
    floor = max(starts[0] - REPORTS_REACH, holder.start if holder else outline[-1].end)
    report = _REPORTS.search(text, floor, starts[0])
    limit = holder.end if holder else len(text)
    closing = _NEXT_DOCUMENT.search(text, min(starts[-1], limit), limit)
    title = f"the financial statements {f'in Item {holder.item}' if holder else 'after the last Item'}"
    return _passage(
        content, title, report.start(1) if report else starts[0], closing.start() if closing else limit
    )


def _is_statement_title(line: str) -> bool:
    return len(line) < MAX_HEADING and line.isupper() and statement_named(line) is not None


def _discussion(content: Text, pointer: Section, outline: Sequence[Section]) -> Section | None:
    """An annual report that follows the Items has its discussion above its statements."""
    statements = _statements(content, pointer, outline, titled_is_enough=False)
    floor = min((s.start for s in outline if s.part == "IV"), default=outline[-1].end)
    if not (statements and (heading := _DISCUSSION.search(content.text, floor, statements.start))):
        return None
    return _passage(
        content, "the discussion above the financial statements", heading.start(1), statements.start
    )
