"""The sections of an earnings release, from its headings.

A heading is a short line of title words that starts a new thought. It opens a section if it names a usual
topic, or if prose or a table's caption follows it.
"""

import re

from kit.analysis.statements import TITLES, statement_named, statement_titled
from kit.documents import Text
from kit.documents.dates import DATE, YEAR
from kit.documents.fiscal import PERIOD_WORD
from kit.documents.furniture import LINE, page_furniture
from kit.documents.numerals import SCALE_WORD
from kit.documents.sections import Section
from kit.documents.sentences import LIST_MARKS

MAX_HEADING, MAX_HEADING_WORDS = 100, 13
# A heading in sentence case is told from a sentence only by being short, its period aside.
MAX_PLAIN_WORDS, MAX_UNNAMED_WORDS = 5, 3
PROSE_WORDS = 5
WRAPPED_LINE = 80
OPENING_CHARACTERS = 5000
OPENING = "Opening"
NOTICE = "forward-looking statements"

# In order of precedence: a "Reconciliation of Guidance" is not the guidance.
_TOPICS = {
    NOTICE: r"forward.looking (?:and \w+ )?(?:statements?|information)|safe harbou?r"
    r"|cautionary (?:statements?|note|language)|disclosure notice",
    "non-GAAP measures": r"reconcil\w+|non.gaap(?: financial)?(?: measures?| information|$)",
    "guidance": r"guidance|outlook|forecasts?|looking (?:ahead|forward)"
    rf"|(?:financial|{YEAR}|year|quarter) (?:targets|expectations)",
    "segment results": r"segments?(?: results| information)?",
    "results": r"(?:financial|overall|operating|consolidated) (?:results|summary)",
    "conference call": r"(?:conference|earnings) call|webcast",
    "capital returns": r"capital (?:allocation|returns?)|(?:share|stock) (?:repurchase|buyback)s?"
    r"|^dividends?$",
    "highlights": r"highlights",
    "about": r"^about\b",
    "contacts": r"contacts?$",
}
_TOPIC_PATTERNS = {topic: re.compile(rf"\b(?:{words})\b", re.IGNORECASE) for topic, words in _TOPICS.items()}
_ANNOUNCES = re.compile(
    r"\b(?:report(?:s|ed)|announce[sd])\b.{0,200}\b(?:quarter|year|results|guidance|outlook)\b",
    re.IGNORECASE | re.DOTALL,
)
_LEAD = re.compile(r"\btoday\b|\b(?:announced|reported)\b")
_HEADLINE_VERB = re.compile(
    r"(?i)\b(?:report|announc|rais|lower|updat|provid|reaffirm|maintain|initiat|narrow|reiterat)(?:e?s|ing)\b"
)
_MARKS = re.compile(r"^[#*_ ]+|^(?:\d\d?|[IVX]+)\. +|(?:\(\d\)|(?<=[a-z]{3})\d(?:,\d)*|[*_:\s])+$")
_ASIDE = re.compile(r"\([^)]*\)")
_PERIOD = re.compile(
    rf"\b(?:(?:FY|Q[1-4]|H[12])\s?['’]?\d*|[1-4]Q['’]?\d*|{YEAR}(?:[-/]\d\d\b)?"
    rf"|{DATE}|{PERIOD_WORD}|and)\b",
    re.IGNORECASE,
)
_CAPTION = re.compile(rf"\W*(?:unaudited|(?:\w+ ){{0,3}}in {SCALE_WORD}s)", re.IGNORECASE)
_TWO_YEARS = re.compile(r"\b\d{4} +\d{4}\b")
_RUN_IN = re.compile(r"[*_]*([A-Z\"“][\w'\"” -]{3,90}?)[*_]*(?::| [-–—]|\.)[*_]* +(?=[A-Z])")
_LOOKS_AHEAD = re.compile(
    r"\b(?:expect|anticipat|guidance|outlook|forecast|project(?:s|ed)|assum)", re.IGNORECASE
)
_LOWER_WORD = re.compile(r"(?<!\S)[a-z]{2,}")
_SMALL_WORD = re.compile("an?|and|as|at|by|for|from|in|of|on|or|per|the|to|vs|with|non")


def topic_named(words: str, *, whole: bool = False) -> str | None:
    """The topic that `words` mention, or with `whole`, that they name and no more."""
    plain = " ".join(_ASIDE.sub(" ", words).split())
    if whole:
        if kind := statement_named(plain):
            return TITLES[kind]
        plain = re.sub(r"(?i)^(?:financial|business) (?=outlook|guidance)", "", plain)
        return next(
            (t for t, p in _TOPIC_PATTERNS.items() if p.fullmatch(plain) or plain.lower() == t.lower()), None
        )
    if kind := statement_titled(plain):
        return TITLES[kind]
    return next(
        (topic for topic, pattern in _TOPIC_PATTERNS.items() if pattern.search(plain)), None
    ) or topic_named(words, whole=True)


def find_release_sections(content: Text, start: int = 0) -> list[Section]:
    """The sections from `start` on; none unless the document is, or carries, a release."""
    if not _is_release(content, start):
        return []
    furniture = page_furniture(content)
    lines = [line for line in LINE.finditer(content.text, start) if not _is_furniture(line, furniture)]
    words = ["", *(line[0].replace("\xa0", " ") for line in lines), "", ""]
    lead = _LEAD.search(content.text, start, start + OPENING_CHARACTERS)
    found: list[Section] = []
    for number, line in enumerate(lines):
        above, own, *below = words[number : number + 4]
        in_headlines = lead is not None and line.start() < lead.end()
        if (heading := _heading(above, own, below)) is None:
            continue
        title, topic = heading
        section = Section(None, "", title, line.start(), len(content.text), topic=topic)
        if in_headlines and (topic is None or _HEADLINE_VERB.search(title)):
            continue
        if not (found and _belongs_to(found[-1], section, content.text, below)):
            found.append(section)
    if found and found[0].start > lines[0].start() and not start:
        found.insert(0, Section(None, "", OPENING, lines[0].start(), 0))
    ends = [*(section.start for section in found[1:]), len(content.text)]
    return [
        section._replace(end=section.start + len(content.text[section.start : end].rstrip()))
        for section, end in zip(found, ends, strict=False)
    ]


def _is_release(content: Text, start: int) -> bool:
    """A release of guidance alone has no kind, so its opening must tell."""
    if content.report_kind in ("release", "transcript", "annual"):
        return content.report_kind == "release"
    if content.kind in ("csv", "json", "xlsx") or not (content.form or "8-K").startswith(("8-K", "6-K")):
        return False
    if start and not content.form:
        return False
    return _ANNOUNCES.search(content.text, start, start + OPENING_CHARACTERS) is not None


def _is_furniture(line: re.Match[str], furniture: dict[int, int]) -> bool:
    # The title of a table of several pages recurs as a header does.
    return line.start() in furniture and not (len(line[0]) <= MAX_HEADING and topic_named(line[0]))


def _heading(above: str, line: str, below: list[str]) -> tuple[str, str | None] | None:
    """The title and topic of a line that is a heading, or that opens with one."""
    if _runs_on(above):
        return None
    if (run_in := _RUN_IN.match(line)) and _is_prose(line):
        if topic_named(_PERIOD.sub("", run_in[1]), whole=True) == "guidance":
            return run_in[1], "guidance"
        is_notice = _TOPIC_PATTERNS[NOTICE].match(run_in[1].lstrip('"“'))
        return (run_in[1], NOTICE) if is_notice else None
    if len(line) > MAX_HEADING or "\t" in line or not below[0] or re.match(r"[a-z]+ [a-z]", below[0]):
        return None
    title = " ".join(_MARKS.sub("", line).split())
    plain = _PERIOD.sub("", _ASIDE.sub("", title))
    words = re.findall(r"[^\W\d_][\w'’&.]*", plain)
    if _TWO_YEARS.search(title):  # The headings of a table's columns.
        return None
    if not words or len(words) > MAX_HEADING_WORDS or not title[0].isalnum() or title[0].islower():
        return None
    topic = topic_named(title)
    if topic in TITLES.values() and _is_prose(below[0]) and not _CAPTION.match(below[0]):
        topic = None  # Remarks on a statement are not the statement.
    if re.search(r"[\d$%@]", plain) or (title[-1] in ".,;" and topic != "about") or line.startswith("* "):
        return None
    in_title_case = all(word[0].isupper() or _SMALL_WORD.fullmatch(word) for word in words)
    is_short = len(words) <= MAX_PLAIN_WORDS
    if topic:
        is_heading = in_title_case or (
            is_short and not re.search(r"\b(?:is|are|follows?|following|below|our|we)\b", title)
        )
    else:
        leads_in = _CAPTION.match(below[0]) or _is_prose(below[0]) or below[0][0] in LIST_MARKS
        ends_bullet = above[:1] in LIST_MARKS and len(above) > WRAPPED_LINE and above[-1].isalpha()
        is_heading = (
            bool(leads_in)
            and not ends_bullet
            and (in_title_case or (len(words) <= MAX_UNNAMED_WORDS and not line.endswith(":")))
        )
    return (title, topic) if is_heading else None


def _is_prose(line: str) -> bool:
    return "\t" not in line and len(_LOWER_WORD.findall(line)) >= PROSE_WORDS


def _runs_on(line: str) -> bool:
    """Whether a line stops where no sentence or title could."""
    return line.endswith(",") or bool(_SMALL_WORD.fullmatch(line.rpartition(" ")[2]))


def _belongs_to(section: Section, heading: Section, text: str, below: list[str]) -> bool:
    """Whether `heading` is a subheading of `section`, a column's heading in it, or its title said again."""
    if heading.topic == "segment results" and section.topic == "non-GAAP measures":
        return len(heading.title.split()) == 1
    if heading.topic:
        is_one_piece = heading.topic not in ("segment results", "results", "highlights", "about")
        return heading.topic == section.topic and (is_one_piece or heading.title == section.title)
    if heading.title == section.title or "\n" not in text[section.start : heading.start].strip():
        return True
    # "Domestic Revenue" is a part of "Domestic Segment Results".
    if section.topic == "segment results" and heading.title.split()[0] == section.title.split()[0]:
        return True
    if _CAPTION.match(below[0]):
        return section.topic == "guidance" and not heading.title.isupper()
    if section.topic in TITLES.values() or (section.title.isupper() and not heading.title.isupper()):
        return True
    return section.topic == "guidance" and _LOOKS_AHEAD.search(" ".join([heading.title, *below])) is not None
