"""The headings among a document's sentences: short titles, and the statement that opens a risk factor.

HTML is judged by its type, if it sets any in bold or italics. Other text is judged by the shape of its lines.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from kit.documents.dates import MONTH
from kit.documents.furniture import LINE, page_furniture
from kit.documents.numerals import SCALE_WORD
from kit.documents.sections import Section
from kit.documents.sentences import Sentence, ends_a_row, find_sentences
from kit.documents.text import DATA_KINDS, Anchor, Text

LONGEST_TITLE, LONGEST_STATEMENT = 110, 500
TITLE_WORDS, RUN_IN_WORDS, PROSE_WORDS = 14, 7, 5
# A line that ends a paragraph stops short of this share of a full line.
FULL_LINE = 0.93
# The lines of a narrow column are no shorter than this, and differ by less than a quarter.
NARROWEST_COLUMN, EVEN_LINES = 30, 0.75
MARKUP_REACH, STYLE_SHEET_REACH = 1500, 500_000

_EMPHASIS = re.compile(
    rb"<(?:b|strong|i|em|u|h[1-6])[\s>]|font(?:-weight)?\s*:\s*(?:bold|[6-9]00)|font-style\s*:\s*italic"
    rb"|text-decoration\s*:\s*underline",
    re.IGNORECASE,
)
_STYLE_SHEET = re.compile(rb"<(?:style|STYLE)\b[^<]*(?:<!--[^<]*)?")
_LAST_CLASS = re.compile(rb"\.([A-Za-z_][\w-]*)\s*(?:,|\Z)")
_CLASSES = re.compile(rb"\bclass\s*=\s*(?:[\"']([^\"'>]*)|([\w-]+))", re.IGNORECASE)
_CAPTION = re.compile(
    rf"(?i:\b(?:ended|ending|unaudited|in {SCALE_WORD}s)\b|^as of\b|\(continued\))"
    r"|\bpages? \d|^(?:See|Refer) "
    rf"|\b{MONTH} \d|[$%]|\d[,.]\d"
)
_CONTINUES = re.compile(
    r"(?:In addition|Additionally|Also|Further|Moreover|However|Finally|Similarly|Accordingly|Therefore|For "
    r"|As a result|These|This|Such|Any (?:of|such)|If any of|Each of|See |Refer )"
)
_LONG_WORD = re.compile(r"(?<![\w-])[^\W\d]{5,}")
_ENDS_A_SENTENCE = re.compile(r"[.!?:][\"'”’)]*$")
_ENDS_IN_STOP_OR_PAGE = re.compile(r"[.,;]$|[\t.] ?\d+$")
_ENDS_A_CLAUSE = re.compile(r"(?:[.!?:;,][\"'”’)]*|\b(?:and|or|of|the|to|in))$")


class PlacedHeading(NamedTuple):
    start: int
    end: int
    words: str


def all_headings(document: Text, source: bytes, items: Sequence[Section]) -> list[PlacedHeading]:
    """In order, with the titles of its `items` among them."""
    sentences = find_sentences(document)
    found = find_headings(document, source, sentences, statements=False)
    headings = [PlacedHeading(at := sentences[i].start, at + len(words), words) for i, words in found.items()]
    for item in items:
        line_end = item.start + len(document.text[item.start : item.end].partition("\n")[0])
        headings = [heading for heading in headings if not item.start <= heading.start < line_end]
        headings.append(PlacedHeading(item.start, line_end, item.title))
    return sorted(h._replace(words=" ".join(h.words.split())) for h in headings if h.words)


def possible_headings(document: Text) -> Iterator[PlacedHeading]:
    """Every short line that is no sentence, row or entry of contents, to find a heading that is named."""
    furniture = page_furniture(document)
    for line in LINE.finditer(document.text):
        words = line[0]
        is_short = len(words) <= LONGEST_TITLE and not words[0].islower() and words.count("\t") < 2
        if is_short and not _ENDS_IN_STOP_OR_PAGE.search(words) and line.start() not in furniture:
            yield PlacedHeading(*line.span(), words)


def find_headings(
    document: Text, source: bytes, sentences: Sequence[Sentence], *, statements: bool
) -> dict[int, str]:
    """Each heading by the index of its sentence. With `statements`, an unmarked sentence can be one."""
    if document.kind in DATA_KINDS:
        return {}
    if document.kind == "html" and len(emphasized := _emphasized(document, source, sentences)) > 1:
        return emphasized
    opens = opens_paragraph(document, sentences)
    alone = [first and after for first, after in zip(opens, [*opens[1:], False], strict=False)]
    headings: dict[int, str] = {}
    # From the end, because a heading is known by what follows it.
    for index in reversed(range(len(sentences) - 1)):
        text, following = sentences[index].text, sentences[index + 1]
        if opens[index] and (title := _title_above(document, sentences[index])):
            headings[index] = title
        if index in headings or not (opens[index] and _may_head(document, sentences[index])):
            continue
        if index and _is_wrapped_on(document, sentences[index - 1], sentences[index], alone[index - 1]):
            continue
        is_prose = len(following.text.split()) >= PROSE_WORDS and following.text.endswith((".", ":", "”"))
        if not alone[index]:
            above = sentences[index - 1].text
            is_fresh = not index or _ENDS_A_SENTENCE.search(above) or (alone[index - 1] and _is_title(above))
            if is_prose and is_fresh and _is_run_in(text):
                headings[index] = text
        elif _is_title(text):
            if is_prose or index + 1 in headings:
                headings[index] = text
        elif statements and text.endswith(".") and not _CONTINUES.match(text):
            # A statement above a title may be the last line of the text before, unless it has a title too.
            is_titled = index > 0 and alone[index - 1] and _is_title(sentences[index - 1].text)
            below = headings.get(index + 1)
            if is_prose if below is None else is_titled and _is_title(below):
                headings[index] = text
    return headings


def opens_paragraph(document: Text, sentences: Sequence[Sentence]) -> list[bool]:
    """For each sentence, whether it does. Where lines are wrapped, a short line ends a paragraph."""
    text, opens = document.text, []
    lines = text[sentences[0].start : sentences[-1].end].split("\n") if sentences else [""]
    full = sorted(map(len, lines))[len(lines) * 3 // 4] * FULL_LINE
    for before, sentence in zip([None, *sentences], sentences, strict=False):
        if before is None or before.paragraph != sentence.paragraph:
            opens.append(True)
        else:
            line_length = before.end - text.rfind("\n", 0, before.end) - 1
            opens.append("\n" in text[before.end : sentence.start] and line_length < full)
    return opens


def _may_head(document: Text, sentence: Sentence) -> bool:
    """A row, a list's entry and a table's caption may not."""
    text = sentence.text
    ahead = document.text[document.text.rfind("\n", 0, sentence.start) + 1 : sentence.start]
    is_plain = text[0].isupper() or text[0] in '“"#'
    is_row = "\t" in text or ends_a_row(text)
    return is_plain and len(text) <= LONGEST_STATEMENT and not is_row and not ahead.strip(" \f")


def _is_wrapped_on(document: Text, above: Sentence, sentence: Sentence, above_is_alone: bool) -> bool:
    """In a narrow column, a line that starts with a name looks like a new paragraph."""
    if document.kind in ("html", "docx") or _ENDS_A_SENTENCE.search(above.text) or ends_a_row(above.text):
        return False
    text = document.text
    if above_is_alone and "\n" not in text[above.start : above.end] and _is_capitalized(above.text):
        return False
    before = above.end - text.rfind("\n", 0, above.end) - 1
    own = len(text[sentence.start : sentence.end].partition("\n")[0])
    return min(before, own) >= max(NARROWEST_COLUMN, EVEN_LINES * max(before, own))


def _is_run_in(text: str) -> bool:
    """A title that opens its paragraph, as in "Intellectual Property. We rely on patents"."""
    title = text.removesuffix(".")
    is_short = title != text and len(title.split()) <= RUN_IN_WORDS and not re.search(r"[\d.)]", title)
    return is_short and _is_title(title) and _is_capitalized(title) and title.split()[-1][0].isupper()


def _title_above(document: Text, sentence: Sentence) -> str:
    """A long title reads as the start of the sentence below it. Only its capitals give it away."""
    *lines, _ = document.text[sentence.start : sentence.end].split("\n")
    title = " ".join(takewhile(_is_capitalized, lines))
    rest = sentence.text[len(title) :].lstrip()
    is_long = len(title.split()) >= PROSE_WORDS and len(title) <= LONGEST_STATEMENT
    return title if is_long and rest[:1].isupper() and not re.search(r"[\d\t]|[.,:;]$", title) else ""


def _is_capitalized(line: str) -> bool:
    long_words = _LONG_WORD.findall(line)
    return bool(long_words) and all(word[0].isupper() for word in long_words)


def _is_title(text: str) -> bool:
    is_short = len(text) <= LONGEST_TITLE and len(text.split()) <= TITLE_WORDS
    return is_short and not _ENDS_A_CLAUSE.search(text) and not _CAPTION.search(text)


def _emphasized(document: Text, source: bytes, sentences: Sequence[Sentence]) -> dict[int, str]:
    """The paragraphs that open in emphasis, for a whole sentence or up to a colon, stop or dash."""
    headings, classes = {}, _emphasizing_classes(source)
    for index, sentence in enumerate(sentences):
        if (index and sentences[index - 1].paragraph == sentence.paragraph) or not sentence.text[0].isupper():
            continue
        first = document.anchor(sentence.start, sentence.start + 1).start
        if "\t" in sentence.text or not _is_emphasized(source, first, classes):
            continue
        if index and all("\t" in row.text for row in sentences[index - 1 : index + 2 : 2]):
            continue  # A label inside a table.
        words = sentence.text
        if not _is_emphasized(source, document.anchor(sentence.end - 2, sentence.end - 1).start, classes):
            closing = min(max(first, source.find(b"</", first)), document.size)
            _, end = document.span(Anchor("bytes", first, closing))
            if not re.search(r"[:.–—]", document.text[end - 2 : end + 2]):
                continue
            words = document.text[sentence.start : end].rstrip(":–— ")
        is_statement = words.endswith(".") and len(words) <= LONGEST_STATEMENT
        if is_statement or (len(words) <= LONGEST_STATEMENT and not _CAPTION.search(words)):
            headings[index] = words
    return headings


def _emphasizing_classes(source: bytes) -> set[bytes]:
    sheets = _STYLE_SHEET.findall(source, 0, STYLE_SHEET_REACH)
    rules = (rule.rpartition(b"{") for sheet in sheets for rule in sheet.split(b"}"))
    selectors = (selector for selector, _, style in rules if _EMPHASIS.search(style))
    return {name for selector in selectors for name in _LAST_CLASS.findall(selector)}


def _is_emphasized(source: bytes, at: int, classes: set[bytes]) -> bool:
    """Whether the tags that open just before this text emphasize it."""
    before = source[max(0, at - MARKUP_REACH) : at]
    tags = before[before.rfind(b"</") + 1 :]
    named = (name for found in _CLASSES.findall(tags) for name in b"".join(found).split()) if classes else ()
    return bool(_EMPHASIS.search(tags)) or not classes.isdisjoint(named)
