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


def sentence_starts(text: str, start: int, end: int, path: str) -> Iterator[int]:
    """Each place in (start, end] at which a sentence, a heading or a row begins."""
    for found in _CANDIDATE.finditer(text, start, end + 1):
        if found.end() <= end and _is_break(text, found, path):
            yield found.end()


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
