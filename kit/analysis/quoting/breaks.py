"""Where one sentence, heading or table row stops and the next one starts."""

import re
from collections.abc import Iterator

from kit.documents.sentences import ABBREVIATION, BULLETS, WRAPPED_LINE

HAS_BLOCKS = (".htm", ".html", ".xhtml", ".docx", ".xlsx")
"""In these files a tab parts two cells and a line is a whole paragraph or row."""

CLAUSE_JOINT = r";|\b(?:but|(?:al)?though|whereas|while|because|unless)\b"
"""Inside a sentence, what follows one of these is a statement of its own."""

_CANDIDATE = re.compile(rf"[.!?](?<!\.\.)[\"'”’)]*\s++(?![a-z.])|[。！？]|[\n\f]\s*+|[{BULLETS}]\s*+")
_ENDS_IN_FIGURE = re.compile(r"[\d%)—]\s*\Z")
_OPENS_SENTENCE = re.compile(r"(?:The|We|Our|It|In|This|These|As|If)\s")
_LONGEST_ABBREVIATION = 10
_SHORT_FORM = re.compile(
    r"(?:(?P<initials>(?!e\.g|i\.e)\b(?:[A-Za-z]\.)+[A-Za-z])|\b(?:Inc|Corp|Co|Ltd))(?P<stop>\.)[\"'”’)]*\s+(?=[\"“(]?[A-Z])"
)
# With one of these before or after them, initials such as "U.S." open a longer name.
_BEFORE_NAME = re.compile(r"\b(?:[Aa]n?|[Oo]ur|its|their|each|any|such) \Z")
_IN_NAME = re.compile(
    r"(?i:GAAP|Government|Federal|Treasur(?:y|ies)|Dollars?|Department|Congress|Senate|Supreme|District|Courts?"
    r"|Securities|Bankruptcy|Patent|Food|Internal|Attorney|Army|Navy|Air Force|Holders?)\b"
    r"|(?:[A-Z][a-z]+\s+(?:and\s+)?){1,4}(?:Act|Administration|Agency|Commission|Office)\b"
)
_LIKE_A_VERB = re.compile(
    r"\b(?:[Ww]e|is|are|was|were|has|have|had|will|[a-z]{2,}ed|bought|sold|paid|rose|fell|grew|owns?)\b"
)
_SENTENCE_REACH = 300


def sentence_starts(text: str, start: int, end: int, path: str) -> Iterator[int]:
    """Each place in (start, end] at which a sentence, a heading or a row begins."""
    for found in _CANDIDATE.finditer(text, start, end + 1):
        if found.end() <= end and _is_break(text, found, path):
            yield found.end()


def likely_starts(text: str, start: int, end: int, path: str) -> Iterator[int]:
    """As `sentence_starts`, after a stop that also ends a short form: "in the U.S. Sales fell"."""
    for found in _SHORT_FORM.finditer(text, max(0, start - _LONGEST_ABBREVIATION), end + len('"A')):
        at, after = found.span()
        if found.start("stop") < start or after > end:
            continue
        floor = max(0, at - _SENTENCE_REACH)
        if found["initials"]:
            ends = not (_BEFORE_NAME.search(text, floor, at) or _IN_NAME.match(text, after))
        else:
            # A sentence that has had no verb yet does not end at "Acme Inc.".
            opening = max(sentence_starts(text, floor, at, path), default=floor)
            ends = _LIKE_A_VERB.search(text, opening, at) is not None
        if ends:
            yield after


def _is_break(text: str, found: re.Match[str], path: str) -> bool:
    at, after = found.span()
    if text[at] == ".":
        shortened = ABBREVIATION.search(text, max(0, at - _LONGEST_ABBREVIATION), at)
        if _OPENS_SENTENCE.match(text, after) or not (shortened or text.endswith((" ", "approx"), 0, at)):
            return True
        return "\n" in found[0] and _ends_line(text, at + found[0].index("\n"), after, path)
    return text[at] not in "\n\f" or _ends_line(text, at, after, path)


def _ends_line(text: str, at: int, after: int, path: str) -> bool:
    """Whether the line that stops at `at` is complete, and was not merely wrapped."""
    line = text[max(0, at - WRAPPED_LINE) : at]
    if text[after : after + 1].islower():
        return "\t" in line.rpartition("\n")[2]
    if path.lower().endswith((*HAS_BLOCKS, ".csv")) or text.count("\n", at, after) > 1:
        return True
    is_short = "\n" in line or len(line) < WRAPPED_LINE
    return is_short or "\t" in line or _ENDS_IN_FIGURE.search(line) is not None
