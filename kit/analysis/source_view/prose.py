"""A quote in its whole sentence and paragraph."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from statistics import median_low

from markupsafe import Markup

from kit.analysis.source_view.marking import CLOSE, OPEN, Block, Span, shown, with_marks
from kit.documents import Text
from kit.documents.furniture import LINE
from kit.documents.numerals import SYMBOLS
from kit.documents.sentences import BULLETS, sentences_at

# Of a paragraph that runs on for longer, so many characters show on each side.
PARAGRAPH_REACH = 2500
# In a PDF, a line that stands this many times the usual distance below the last opens a paragraph.
PARAGRAPH_STEP = 1.25

_CLOSED = re.compile(r"[.!?:][\"'”’)]*\Z")
# An XBRL instance holds its notes as escaped HTML.
_ESCAPED_TAG = re.compile(rf"</?[A-Za-z][^<>{OPEN}{CLOSE}]*>")
_BESIDE_A_SYMBOL = re.compile(rf"(?<=[{SYMBOLS}•])\t|\t(?=[{OPEN}]?[%)]+[{CLOSE}]?(?:\t|$))")


def paragraphs_at(
    content: Text, furniture: Mapping[int, int], start: int, end: int, context: int
) -> list[Span]:
    """Those that the span meets, and any others that lie wholly within `context` characters of it."""
    reach = max(context, PARAGRAPH_REACH)
    first, last = max(0, start - reach), min(len(content.text), end + reach)
    found = []
    for _, group in groupby(sentences_at(content, first, last, furniture), lambda part: part.paragraph):
        sentences = list(group)
        for opening, ending in _as_spaced(content, sentences[0].start, sentences[-1].end):
            if (opening < end and start < ending) or (start - context <= opening and ending <= end + context):
                found.append((max(opening, first - reach), min(ending, last + reach)))
    return found


def _as_spaced(content: Text, start: int, end: int) -> Iterator[Span]:
    """A PDF's text has no blank lines, so its paragraphs are told by the space between them on the page."""
    words, text = content.words, content.text
    steps = {}
    for above, word in pairwise(words._touching(start, end)):
        top, bottom = words.sides[4 * above + 1 : 4 * above + 4 : 2]
        if not words.turns[above] and (step := words.sides[4 * word + 3] - bottom) > (bottom - top) / 2:
            steps[words.ends[above], words.starts[word]] = step
    usual = median_low(steps.values()) if steps else 0
    for (ending, opening), step in steps.items():
        is_closed = _CLOSED.search(text, start, ending) and not text[opening].islower()
        if text[opening] in BULLETS or (is_closed and step > PARAGRAPH_STEP * usual):
            yield start, ending
            start = end - len(text[opening:end].lstrip(f"{BULLETS} "))
    yield start, end


def prose(content: Text, furniture: Mapping[int, int], paragraph: Span, marks: Sequence[Span]) -> Block:
    text, (start, end) = content.text, paragraph
    lines = (with_marks(text, *line, marks) for line in _lines(text, furniture, start, end))
    marked = " ".join(lines).replace(f"{CLOSE} {OPEN}", " ")
    if content.kind == "xml":
        marked = _ESCAPED_TAG.sub(" ", marked)
    # Cells that were not read as a table stay apart, and are put under no heading.
    marked = _BESIDE_A_SYMBOL.sub("", marked.replace("•\t", "• ")).replace("\t", " | ")
    opening = (
        "… "
        if re.search(rf"\w[^\w{BULLETS}]{{0,3}}\Z", text[max(0, start - 4) : start].rpartition("\n")[2])
        else ""
    )
    ending = " …" if re.match(rf"[^\w\n\f{BULLETS}]{{0,3}}\w", text[end : end + 4]) else ""
    words = shown(opening + " ".join(marked.split()) + ending)
    return Block(Markup("<p>{}</p>").format(words), words.text)


def _lines(text: str, furniture: Mapping[int, int], start: int, end: int) -> Iterator[Span]:
    return (line.span() for line in LINE.finditer(text, start, end) if line.start() not in furniture)
