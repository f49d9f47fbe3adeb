"""A table's title and stated scale, from its own top rows and from the lines above it."""

import re
from collections.abc import Container, Iterable

from kit.documents.furniture import LINE
from kit.documents.numerals import CODES, CURRENCY_WORD, SCALE_WORD, SCALES, SYMBOL, any_of

_POWERS = {**SCALES, "t": 3, "0": 3}
_CODE = any_of(code.lower() for code in (*CODES, "RMB"))
_MONEY = rf"(?:[a-z]{{0,2}}{SYMBOL}|{_CODE}|rs\.?)"
_NAMED = f"(?:shares|{CURRENCY_WORD})"
_SCALE = re.compile(
    rf"""(?: \bin\s+(?:\S{{0,3}}{SYMBOL}\s*|{_CODE}\s+)? | (?:\(|{SYMBOL})\s* | ^
          | \b(?:dollars|{_CODE}|shares),?\s+ )
        ({SCALE_WORD})s\b
        (?!\s+of\s+(?!\S{{0,3}}{SYMBOL}|(?:\S+\s+){{0,2}}{_NAMED}|u\.?s|{_CODE}\b))
      | (?:^|\(|\bin\s|\b(?=\w+['’])) {_MONEY} [\s'’]?({SCALE_WORD})s?\b
      | \((?:in\s)?(thousand|million)\)
      | (?:{SYMBOL}|\(|\brmb|\bin\s)\s*['’]?(0)00['’]?s?\b(?!,)
      | (?:{SYMBOL}|\b{_CODE})\s?(k|mm?|mn|bn?)\b
      | \b(?-i:([MTKk])(?:EUR|USD|SEK|NOK|DKK|CHF|GBP))\b""",
    re.I | re.X,
)
_OPENS_NOTE = re.compile(
    rf"\(|(?:all |u\.?s\.? )?(?:in\b|dollars|amounts|figures|{SYMBOL}|{SCALE_WORD}s"
    rf"|[mtk]?{_CODE}(?![a-ln-z]))",
    re.I,
)
_BRACKETED = re.compile(r"\([^()]*\)")
_NOT_A_TITLE = re.compile(
    r"\W*(?:\d{1,3}|[A-Z]-\d+|table of contents|index|unaudited|continued"
    r"|(?:as (?:at|of) and )?(?:for the |as of )?"
    r"(?:\w+ (?:and \w+ )?)?(?:years?|months|weeks|quarters?) ended .*"
    r"|(?:as of |as at |at )?\w+ \d\d?, \d{4}.{0,25})?\W*"
    r"|\(.*\)|\(\w\w?\).*|\*.*|source:.*",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<=[a-z\d)]{2}[.!?])(?<!Inc\.)(?<!Corp\.)\s+(?=[A-Z])")
_INTRODUCES = re.compile(r"\b(?:following|follows|below)\b|:$")
_RUNNING_HEADER = re.compile(r"notes to .{0,40}financial statements.{0,20}", re.I)
_COMPANY = re.compile(
    r"(?:[A-Z\d&][^\s]* |and |of ){1,7}"
    r"(?i:(?:inc|corp|corporation|incorporated|co|company|plc|ltd|limited|l\.?p|n\.?v|s\.?a)\.?"
    r"(?:,? and (?:its |consolidated )*subsidiar.{1,15})?|and (?:its |consolidated )*subsidiar.{1,15})"
)
_STATEMENT = re.compile(
    r"(?:condensed |consolidated )+(?:statements? of|balance sheet|income statement)", re.I
)
_SCALED_HEADING = re.compile(r"[A-Z][^.()]{2,60} (\([^()]*\))")
_LINES_ABOVE = 5
_REACH = 1500


def stated_scale(text: str) -> int | None:
    """The power of ten that `text` states first."""
    found = _SCALE.search(text)
    return _POWERS[found[found.lastindex or 0].lower()] if found else None


def is_scale_note(text: str) -> bool:
    """It states a scale and little else, as "(In millions, except per share data)" does."""
    found = _SCALE.search(text) if len(text) < 200 else None
    if not found:
        return False
    return found.start() < 40 and bool(_OPENS_NOTE.match(text))


def scale_note(lines: list[str]) -> str | None:
    """The words with which the first of `lines` to do so states a scale."""
    for line in lines:
        if stated_scale(line) is not None:
            bracketed = (part for part in _BRACKETED.findall(line) if stated_scale(part) is not None)
            return next(bracketed, line).strip("()")
    return None


def lines_above(text: str, furniture: Container[int], after: int, start: int) -> list[str]:
    """What introduces the table at `start`."""
    found = reversed(list(LINE.finditer(text, max(after, start - _REACH), start)))
    return introduction(((line.start(), " ".join(line[0].split())) for line in found), furniture)


def introduction(paragraphs: Iterable[tuple[int, str]], furniture: Container[int]) -> list[str]:
    """Of the paragraphs above a table, nearest first: the headings, or a key sentence."""
    lines: list[str] = []
    turned_page = False
    above = iter(paragraphs)
    for start, line in above:
        if (start in furniture and not _is_caption(line)) or _RUNNING_HEADER.fullmatch(line):
            turned_page = True
            continue
        if turned_page and not any(map(stated_scale, lines)) and not title_among(lines):
            # A page may end between a table's caption and its first row.
            turned_page = not (_BRACKETED.fullmatch(line) and is_scale_note(line))
        sentences = _SENTENCE_END.split(line)
        sentence = next(filter(_INTRODUCES.search, reversed(sentences)), sentences[-1])
        is_prose = (len(line) > 120 or line.endswith((".", ":"))) and not _COMPANY.fullmatch(line)
        notes = [part for part in _BRACKETED.findall(line) if is_scale_note(part)] if is_prose else []
        if (is_prose or turned_page) and (title_among(lines) or (turned_page and not line.endswith(":"))):
            # A heading may stand between a table and the sentence that introduces it.
            lines += notes[-1:] if len(lines) == 1 and line.endswith("):") else []
            break
        lines += [sentence, *notes[-1:]]
        if is_prose or len(lines) == _LINES_ABOVE:
            # The heading over that paragraph may give the scale.
            heading = _SCALED_HEADING.fullmatch(next(above, (0, ""))[1])
            lines += [heading[1]] if is_prose and heading and is_scale_note(heading[1]) else []
            break
    return lines


def _is_caption(line: str) -> bool:
    """A statement of several pages repeats its title and scale at the top of each."""
    return is_scale_note(line) or bool(_STATEMENT.match(line))


def is_title(line: str) -> bool:
    """It names a statement or a company, and so heads no column."""
    return bool(
        _STATEMENT.match(line)
        or _RUNNING_HEADER.fullmatch(line)
        or (len(line) > 14 and _COMPANY.fullmatch(line))
    )


def title_among(lines: list[str]) -> str:
    titles = (
        line
        for line in lines
        if not (is_scale_note(line) or _NOT_A_TITLE.fullmatch(line) or _COMPANY.fullmatch(line))
    )
    return next(titles, "").rstrip(": ")
