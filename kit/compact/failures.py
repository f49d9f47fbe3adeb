"""The one rule for what counts as a failure. It leans towards keeping a line.

Each sign is a literal stem and what must follow it. A stem is found at memory speed, so its pattern is
compiled and run only on text that has it.
"""

import re
from collections.abc import Iterable, Iterator

# The word is not part of a path or a name, as in errors.py or test_failed_login.
_ENDS = r"(?![\w/]|[.-][a-z])"
_NOT_ZERO = r"""(?!["']?\s*[=:]\s*(?:0(?![\w.])|null\b|none\b|false\b|""|\[\]))"""
_WORDS = {
    "err": "(?<!stderr)(?:or|ors|ored|no)?(?:_code|_message|_msg)?",
    "fail": "(?:s|ed|ing|ure|ures)?",
    "fatal": "",
    "exception": "s?",
    "panic": "(?:ked)?",
    "crit": "(?:ical)?",
    "crash": "(?:ed|es)?",
    "abort": "(?:ed|ing)?",
    "denied": "",
    "refus": "(?:ed|ing)",
    "reject": "(?:ed|ion)",
    "timeout": "(?!=)",
    "timed out": "",
    "killed": "",
    "fault": "(?<!default)",
    "cannot": "",
    "can't": "",
    "could": "(?: not|n't)",
    "unable to": "",
    "not ": "(?:found|ok|permitted|allowed|defined|responding)",
    "no s": "(?:uch|pace left)",
    "no module named": "",
    "core dumped": "",
    "out of memory": "",
    "invalid": "",
    "missing": "",
    "mismatch": "",
    "corrupt": "(?:ed|ion)?",
    "conflict": "s?",
    "deadlock": "(?:ed)?",
    "exceeded": "",
    "forbidden": "",
    "broken": "",
    "declined": "",
    "reset by peer": "",
    " un": "(?:expected(?:ly)?|defined|reachable|available|authori[sz]ed|handled|caught|resolved|healthy)",
    "violat": "(?:es|ed|ion)",
    "vulnerabilit": "(?:y|ies)",
}
# Matched in lower case. In prose these are ordinary words.
_WORDING = {
    **{stem: rf"(?<!/{stem})(?<!\b0 {stem}){rest}{_ENDS}{_NOT_ZERO}" for stem, rest in _WORDS.items()},
    "expected": r"(?::|\b.{0,80}\b(?:got|but|received|found)\b)",
    "exit": r"""(?:ed)?[ _]?(?:with )?(?:code|status)?["':= (]+-?[1-9]""",
    "status": r"""(?:[ _]?code)?["':= ]+[45]\d\d\b""",
    **dict.fromkeys(("get /", "post /", "put /", "patch /", "delete /"), r"\S*[ >-]+[45]\d\d\b(?! ?ms|\.)"),
    "http": r"""(?:/[\d.]+"?)? [45]\d\d\b""",
}
# Matched as written. Only programs write these.
_SHOUTS = {
    "ERR": r"(?:OR)?\b",
    "FA": r"(?:TAL|IL|ILED)\b",
    "CRITICAL": r"\b(?! [A-Z]{3})",
    "SEVERE": r"\b",
    "EMERG": r"\b",
    "ALERT": r"\b(?! [A-Z]{3})",
    "KeyboardInterrupt": "",
    ": *** ": "",
    " E ": r"(?:(?<=:\d\d E )|(?<=\.\d{3} E ))",
    "SIG": r"(?:SEGV|ABRT|KILL|BUS|ILL|FPE)\b",
    **dict.fromkeys(("ENOENT", "EACCES", "ECONN", "ETIMEDOUT", "EADDR", "BackOff"), ""),
    "OOM": r"\b(?<!\wOOM)",
    "Traceback (most": "",
    "Error": r"(?:(?<=\wError)\b|:)",
    "Exception": r"(?:(?<=\wException)\b|:| in )",
    "error": r"(?::|\[)",
    "fatal:": "",
    "panic:": "",
    "goroutine ": r"\d+ \[running",
    "\nE ": r" ",
    **dict.fromkeys(("\nE", "\nF"), r"\d{4} "),
    **dict.fromkeys("✗✘✕✖❌●", ""),
}


def _places(text: str, signs: dict[str, str]) -> Iterator[int]:
    for stem, rest in signs.items():
        if (start := text.find(stem)) >= 0:
            for found in re.compile(re.escape(stem) + rest).finditer(text, start):
                yield found.start() + 1


def line_numbers(text: str, places: Iterable[int]) -> Iterator[int]:
    line = position = 0
    for place in sorted(places):
        line += text.count("\n", position, place)
        position = place
        yield line


def failing_lines(lines: list[str], *, longest: int | None = None) -> list[int]:
    """The indexes of the lines that report a failure. One over `longest` needs more than a word."""
    text = "\n".join(["", *lines])
    shouted = set(line_numbers(text, _places(text, _SHOUTS)))
    if longest:
        text = "\n".join(["", *(line if len(line) <= longest else "" for line in lines)])
    text = text.lower()
    return [number - 1 for number in sorted(shouted.union(line_numbers(text, _places(text, _WORDING))))]
