"""The lines that look like an Item's heading, with the signs that one is only a cross-reference."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from kit.documents.text import Text

_HEADING = re.compile(
    r"""\n[^\S\n]*(?P<heading>
    (?:part\s*(?P<part>IV|I{1,3})\b[^\n\w]*(?:(?:financial|other)\ information[^\n\w]*)?)?
    i\ ?t\ ?e\ ?ms?[^\S\n]*(?:no\b)?[.:\#–—-]?\s{0,3}
    (?P<number>\d{1,2}|(?<=\s)(?-i:[Il])(?=[A-C]?\b))  # Typists and scanners put I or l for 1.
    (?:\.\ ?(?P<decimals>\d\d))?(?!\d|,\d)
    (?:(?P<letter>(?-i:[A-K]|[a-c]))\b
      |[.\ ](?P<set_off>(?-i:[A-K]))(?=[.:]\s|\s[-–—]|\t)
      |\((?P<bracketed>(?-i:[A-C]))\))?
    (?:T\b)?  # Until 2010, the temporary Items 4T and 9A(T).
    (?P<others>(?:
      \.?(?:(?:,|,?\ and|\ &|\ through|\ to)\ (?:item\ )?|(?<=\d)[-–])\d{1,2}(?:\.\d\d|[A-C])?\b
    )*)
    (?P<paragraphs>(?:\ ?\([a-z0-9]\))*)
    )(?P<rest>[^\n]*)""",
    re.IGNORECASE | re.VERBOSE,
)
# Text from a PDF can join a heading to the end of the paragraph above.
_JOINED_HEADING = re.compile(r"\. (?<![IV]\. )(?=(?:Item|ITEM) \d{1,2}[A-C]?\. [A-Z\[][^.\n]{3,150}[.\n])")
_LOOSE_LETTER = re.compile(r"[\s.:–—-]*\(?([A-Ka-k])(?:\)|\b)[\s.:–—-]*")
_MARKDOWN_MARKS = re.compile("[#*_]")
_NEXT_LINE = re.compile(r"[\s.:–—-]*([^\n]*)")
_SENTENCE_END = re.compile(r"(?<=[a-z\]]{2})[.:]\s|(?<=[A-Z]{3})[.:]\s")
_LEADS_INTO_REFERENCE = re.compile(r"(?:\b(?:[Ss]ee|in|under|to|and|or|of|within|also|with)|[,“(]|\w—)\s*\Z")
_REFERS_ON = re.compile(
    r"[”\"]|\b(?:of|in) (?:this|our|the company\S*) (?:annual|quarterly|report|form)"
    r"|\bfor (?:a|more|further|additional) ",
    re.IGNORECASE,
)
_PROSE = re.compile(
    r"\b(?:is|are|was|were|has|have|(?:describe|include|provide|contain|discusse)s|below|above|herein)\b"
)
_MID_SENTENCE = re.compile(r"(?: [a-z]+){3}[^\S\n]*\n[^\S\n]*\Z")
_CONTINUED = re.compile(r"\bcont(inued|'d|\.)\)?$", re.IGNORECASE)
_SEPARATORS = " \t\xa0.:–—-|•·"

MAX_TITLE = 200
ROMAN = (None, "I", "II", "III", "IV")


@cache
def _order(part: str | None, item: str) -> tuple[int, float, str]:
    number = item.rstrip("ABCDEFGHIJK")
    return ROMAN.index(part), float(number), item.removeprefix(number)


@dataclass
class HeadingCandidate:
    start: int
    item: str
    title: str
    also: tuple[str, ...]
    part: str | None
    title_on_line: bool
    doubts: int
    """How many signs there are that it is a cross-reference."""
    usual_title: bool = False
    lettered: tuple[str, str] | None = None
    """The Item and title if a letter that stands apart, as in "Item 1 - A Risk Factors", is the Item's."""

    @property
    def order(self) -> tuple[int, float, str]:
        return _order(self.part, self.item)

    @property
    def weight(self) -> float:
        """How much it counts as a heading; 0 if not at all."""
        if _CONTINUED.search(self.title, len(self.title) - len("continued)")):
            return 0.1
        # A bare "Item 7" above whatever a page happens to start with is a running header.
        if not (self.usual_title or (self.title_on_line and not self.doubts)):
            return 0
        return (3 if self.usual_title else 1) - self.doubts / 4


def as_lines(document: Text) -> str:
    """The text with a newline in front and before each heading. Every offset is thus one too high."""
    text = "\n" + document.text.replace("\f", "\n")
    for invisible in "\u200b\ufeff\u2060":
        text = text.replace(invisible, " ")
    if document.kind == "markdown":
        text = _MARKDOWN_MARKS.sub(" ", text)
    return text if document.kind == "html" else _JOINED_HEADING.sub(".\n", text)


def find_candidates(text: str, *, wrapped: bool) -> Iterator[HeadingCandidate]:
    for found in _HEADING.finditer(text):
        start = found.start("heading")
        on_line = _title(found["rest"].removeprefix(")"))
        below = "" if on_line else _line_after(text, found.end())
        # A running header, such as "Item 2, 3, 4", stands over the heading itself.
        if _HEADING.match("\n" + below) or (on_line and not _reads_as_title(on_line, found["heading"])):
            continue
        if wrapped and _LEADS_INTO_REFERENCE.search(text, max(0, start - 12), start):
            continue
        title = on_line or _title(below)
        letter = (found["letter"] or found["set_off"] or found["bracketed"] or "").upper()
        number = int(found["number"]) if found["number"].isdigit() else 1
        item = str(number) + (f".{found['decimals']}" if found["decimals"] else letter)
        signs = (
            _PROSE.search(title),
            found["heading"][0].islower(),
            wrapped and _MID_SENTENCE.search(text, max(0, start - 60), start),
        )
        yield HeadingCandidate(
            start,
            item,
            title[:MAX_TITLE].strip(_SEPARATORS),
            also=_others(item, found["others"]),
            part=found["part"] and found["part"].upper(),
            title_on_line=bool(on_line),
            doubts=sum(map(bool, signs)),
            lettered=_lettered(item, found) if item.isdigit() else None,
        )


def _lettered(number: str, found: re.Match[str]) -> tuple[str, str] | None:
    rest = found["paragraphs"] + found["rest"]
    if not (letter := _LOOSE_LETTER.match(rest)):
        return None
    title = _title(rest[letter.end() :]) or _title(_line_after(found.string, found.end()))
    return number + letter[1].upper(), title[:MAX_TITLE].strip(_SEPARATORS)


def _line_after(text: str, place: int) -> str:
    below = _NEXT_LINE.match(text, place)
    return below[1] if below else ""


def _title(line: str) -> str:
    """A heading may run into its first paragraph."""
    return " ".join(_SENTENCE_END.split(line.strip(_SEPARATORS)[: 2 * MAX_TITLE])[0].split())


def _reads_as_title(title: str, heading: str) -> bool:
    # A heading that is set in small capitals may be all in lower case.
    opens_well = title[0].isupper() or title[0] in "[(" or (heading[0].islower() and title[0].isalpha())
    return opens_well and not _REFERS_ON.search(title)


def _others(first: str, written: str) -> tuple[str, ...]:
    """The further Items of a heading such as "Items 1 and 2" or "Items 10 through 14"."""
    items = re.findall(r"\d+(?:\.\d\d|[A-C])?", written.upper())
    if len(items) == 1 and (first + items[0]).isdigit() and re.search("(?i)through|to|[-–]", written):
        return tuple(map(str, range(int(first) + 1, int(items[0]) + 1)))
    return tuple(items)
