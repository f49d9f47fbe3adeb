"""Proper names in a sentence, with their legal forms and short names, and the lists that they stand in."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FORM = (
    r"(?:(?:Inc|INC|Corp|CORP|Co|CO|Cos|Ltd|LTD|Pte|Pty|Bhd|Sdn)\b\.?"
    r"|L\.?L\.?[CP]\b\.?|L\.?P\b\.?|[NB]\.?V\b\.?"
    r"|S\.A\.B\.(?: de C\.V\.)?|S\.A\.(?:S\.| de C\.V\.)?|S\.p\.A\.|p\.l\.c\.|K\.K\.|N\.A\.|A/S"
    r"|(?:Incorporated|Corporation|Company|Limited|plc|PLC|GmbH|KGaA|Oyj?)\b|(?:AG|SE|SA|AB|ASA)\b(?! [A-Z]))"
)
_WORD = (
    r"(?:(?:[A-Z]\.){2,}|(?:St|Dr|Mt|[A-Z])\.(?= [A-Z])|[a-z]+\.com\b"
    r"|(?:[A-ZÀ-Þ]|[a-z]{1,3}\.?[A-Z]|\d{1,2}-?[A-Z](?=\w|\b)(?<!-[KQF]))"
    r"(?:\w|[&+](?=\w)|[-‑](?=[A-Z0-9])|['’](?!s\b)(?=\w)|\.(?=com\b)|!(?=[ ,]))*+(?:['’]s(?=,? "
    + _FORM
    + r"))?)"
)
_NAME = re.compile(
    rf"(?<![\w.$/-]){_WORD}(?:(?:,? |,| (?:and|&) (?=Co(?:mpany|\b))){_FORM}(?![\w-])"
    rf"|(?<!Inc\.)(?<!Ltd\.)(?<!Corp\.)(?<!Co\.) (?:(?:&|of|de|du|van|von|la|[\"“][A-Z][\"”]) )?{_WORD})*"
)
_ENDS_IN_FORM = re.compile(rf"\w,? ?(?<![a-z]){_FORM}$|\w (?:Group|Holdings?)$")
# A sentence's first word has a capital whatever it is.
_OPENING = re.compile(
    r"(?:In|On|At|As|By|For|From|With|To|Of|If|An?|Our|Its|We|Both|And|But|Although|While|When|Because|During"
    r"|Since|Under|After|Before|Other|Some|Each|No|These"
    r"|This|However|Today|Currently|Historically|Additionally"
    r"|Further|Furthermore|Also|Together|Collectively|Accordingly|Specifically|Moreover|Similarly)\b"
    r"(?![.&-]) ?"
)
_AFFILIATES = (
    r"(?:,? (?:and|together with|including) (?:certain of )?"
    r"(?:its|their) (?:\w+ )?(?:affiliates|subsidiaries))?"
)
_IN_BRACKETS = re.compile(rf"{_AFFILIATES}(?: ?\((?P<inside>[^()]{{1,120}})\))?{_AFFILIATES}")
_SHORT_NAME = re.compile(
    r"[“\"]([^”\"]{2,40}?)[,.]?[”\"]|^(?:or |collectively,? |the )?([A-Z][\w&. -]{1,30})$"
)
# One or two words with no capital may be a brand among the others, so the list goes on past them.
_BETWEEN = re.compile(r"(?:[,;] (?:[a-z]+(?: [a-z]+)?, )?(?:and |or |and/or )?| (?:and|or|and/or) )(?:the )?")


class ProperName(NamedTuple):
    text: str
    short: str | None
    """What the sentence says that it will be called."""
    start: int
    end: int
    """After any short name."""

    @property
    def has_legal_form(self) -> bool:
        return bool(_ENDS_IN_FORM.search(self.text)) and not self.text.startswith("The Company")


def names_in(sentence: str) -> Iterator[ProperName]:
    at = 0
    while found := _NAME.search(sentence, at):
        start, at = found.span()
        is_first = not sentence[:start].rstrip(' “"(').endswith((",", " and", " or", " as", "ing"))
        if is_first and (opening := _OPENING.match(sentence, start, at)):
            at = opening.end()
            continue
        name = ProperName(found[0], None, start, at)
        other = _NAME.match(sentence, at + len(", or ")) if sentence.startswith(", or ", at) else None
        if other and shortens(other[0], name.text):
            name = name._replace(short=other[0], end=other.end())
        elif after := _IN_BRACKETS.match(sentence, at):
            short = _SHORT_NAME.search(after["inside"] or "")
            name = name._replace(short=short and (short[1] or short[2]), end=after.end())
        at = name.end
        yield name


def lists_in(sentence: str) -> list[list[ProperName]]:
    lists: list[list[ProperName]] = []
    for name in names_in(sentence):
        if lists and _BETWEEN.fullmatch(sentence, lists[-1][-1].end, name.start):
            lists[-1].append(name)
        else:
            lists.append([name])
    return lists


def shortens(short: str, name: str) -> bool:
    """Whether it is some of the name's words, or its letters in order, as TSMC and Hon Hai are."""
    name = name.removeprefix("The ")
    if set(short.split()) <= set(name.replace(",", "").split()):
        return True
    letters = iter(name.lower())
    return short[0] == name[0] and " " not in short and all(letter in letters for letter in short.lower())
