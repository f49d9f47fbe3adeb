"""A table's title and stated scale, from its own top rows and from the lines above it."""

import re

_POWERS = {"t": 3, "k": 3, "0": 3, "m": 6, "b": 9}
_SCALE = re.compile(
    r"""(?: \bin\s+(?:\S{0,3}[$€£¥]\s*|(?:usd|eur|gbp)\s+)? | [($€£¥]\s* | ^
          | \b(?:dollars|usd|eur|shares),?\s+ )
        (thousands|millions|billions)\b(?!\s+of\s+(?!\S{0,3}[$€£¥]|(?:\S+\s+){0,2}(?:dollars|shares|euros|yen|pounds)|u\.?s))
      | (?:[$€£¥(]|\bin\s)\s*['’]?(000)['’]?s?\b(?!,) | (?:[$€£¥]|\b(?:usd|eur|gbp))\s?(k|mm?|mn|bn?)\b""",
    re.I | re.X,
)
_BRACKETED = re.compile(r"\([^()]*\)")
_NOT_A_TITLE = re.compile(
    r"\W*(?:\d{1,3}|[A-Z]-\d+|table of contents|index|unaudited|continued|(?:for the |as of )?"
    r"(?:\w+ (?:and \w+ )?)?(?:years?|months|weeks|quarters?) ended .*"
    r"|(?:as of |at )?\w+ \d\d?, \d{4}.{0,25})?\W*"
    r"|\(.*\)|\(\w\w?\).*|\*.*|source:.*",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<=[a-z\d)]{2}[.!?])(?<!Inc\.)(?<!Corp\.)\s+(?=[A-Z])")
_INTRODUCES = re.compile(r"\b(?:following|follows|below)\b|:$")
_RUNNING_HEADER = re.compile(r"notes to .{0,40}financial statements.{0,20}", re.I)
_LINES_ABOVE = 4
_REACH = 1500


def stated_scale(text: str) -> int | None:
    """The power of ten that `text` states first."""
    found = _SCALE.search(text)
    return _POWERS[found[found.lastindex or 0][0].lower()] if found else None


def is_scale_note(text: str) -> bool:
    """It states a scale and little else, as "(In millions, except per share data)" does."""
    found = _SCALE.search(text) if len(text) < 200 else None
    if not found:
        return False
    opening = r"\(|(?:all |u\.?s\.? )?(?:in\b|dollars|amounts|figures|[$€£¥]|millions|thousands|billions|usd)"
    return found.start() < 40 and bool(re.match(opening, text, re.I))


def scale_note(lines: list[str]) -> str | None:
    """The words with which the first of `lines` to do so states a scale."""
    for line in lines:
        if stated_scale(line) is not None:
            bracketed = (part for part in _BRACKETED.findall(line) if stated_scale(part) is not None)
            return next(bracketed, line).strip("()")
    return None


def lines_above(text: str, after: int, start: int) -> list[str]:
    """What introduces the table at `start`, nearest first: headings, or a paragraph's key sentence."""
    lines: list[str] = []
    for line in reversed(text[max(after, start - _REACH) : start].split("\n")):
        if line := " ".join(line.split()):
            sentences = _SENTENCE_END.split(line)
            sentence = next(filter(_INTRODUCES.search, reversed(sentences)), sentences[-1])
            is_prose = len(line) > 120 or line.endswith((".", ":"))
            if (is_prose and title_among(lines)) or _RUNNING_HEADER.fullmatch(line):
                break
            lines.append(sentence)
            if is_prose or len(lines) == _LINES_ABOVE:
                break
    return lines


def title_among(lines: list[str]) -> str:
    titles = (line for line in lines if not (is_scale_note(line) or _NOT_A_TITLE.fullmatch(line)))
    return next(titles, "").rstrip(": ")
