"""The companies that a sentence gives a number to."""

import re

from kit.analysis.memos.context.directions import MOVES
from kit.analysis.memos.context.governing.grammar import (
    CLAUSE,
    COMPARES,
    FORESEES,
    INTRO,
    REPORTS,
    UNITS,
    in_parallel,
)
from kit.analysis.memos.context.outline import COMPANY, NUMBER, Outline

_OWNS = re.compile(
    r"(?:'s )?(?:\( C \) )?(?:(?:P|'s|own|total|consolidated|gaap|reported|diluted) )*(?:M|N) |'s (?:(?!"
    rf"(?:{MOVES}|{REPORTS}|\w+ed) )[a-zP][\w-]* ){{1,3}}M "
)
_ACTS = re.compile(
    rf"(?:\( [^)]*\) |, [^,N]*, )?(?:(?:also|itself|still|then|only|just|alone|now) )?(?:{REPORTS}|M|P"
    rf"|{MOVES}|{FORESEES}|[:—–=(-]) "
)
_SUBJECT_PLACE = re.compile(rf"(?:{CLAUSE}|P|{COMPARES}|rival|peer|competitor|N) (?:the )?$")
_OWNER_PLACE = re.compile(
    r"(?:\^|[,;]|and|while|but|M (?:\w+ )?|M (?:in|for) P )\s?(?:at|for|according to) $"
)
_COMPANY_AFTER = re.compile(
    rf"{UNITS}(?:(?:of|in) M )?(?:{INTRO}P )?(?:, respectively (?:, )?)?(?:(?:at|for) (?:rival |peer )?"
    r"(?=C (?!'s))|\( (?=C [),]))"
)
_SOMEONE_ELSE = re.compile(
    r"\b(?:rivals?|peers?|competitors?|latter|former|suppliers?|customers?|whose|partner|would|could) "
)


def companies_of(outline: Outline, at: int) -> list[frozenset[str]] | None:
    """The number is of one of these. Empty where it is someone's who is not named, and None if nobody's."""
    places = outline.places(COMPANY)
    if places and (parallel := in_parallel(outline, at, places)) is not None:
        return parallel
    if found := _COMPANY_AFTER.match(outline.after(at)):
        return list(outline.tokens[at + 1 + found[0].count(" ")].values)
    if outline.before(at) == "^ at " and outline.after(at).startswith(", C 's "):
        return list(outline.tokens[at + 2].values)
    if re.match(r"(?:at|for) (?:\w+ ){0,3}(?:rival|peer|competitor)", outline.after(at)):
        return []
    for place in range(at - 1, -1, -1):
        if outline.words[place] == COMPANY:
            if is_owner(outline, place):
                is_alone = not re.search(
                    r"\b(?:it|its|we|our|company|which|who|they|their) ", outline.between(place, at)
                )
                if NUMBER in outline.between(place, at) and not (is_alone and len(places) == 1):
                    return outline.values(COMPANY)
                if _SOMEONE_ELSE.search(outline.between(place, at)):
                    return []
                return list(outline.tokens[place].values) if is_alone else outline.values(COMPANY)
            if not re.search(rf"\b(?:{COMPARES}|like|with|to) $", outline.before(place)):
                return []
    return [] if places or _SOMEONE_ELSE.search(outline.before(at, 20)) else None


def is_owner(outline: Outline, first: int, last: int | None = None) -> bool:
    """Whether the name in these tokens has a metric or reports one, and is not merely mentioned."""
    before, after = outline.before(first), outline.after(first if last is None else last, 14)
    if after.startswith("N ") and outline.source_of((first if last is None else last) + 1).startswith("("):
        return True
    if _OWNS.match(after) or (before.endswith("M for ") and after.startswith("'s P ")):
        return after.startswith("'s") or not re.search(r"\b(?:to|from|paid|owes|owed|in|on|of) $", before)
    if before.endswith("C ( ") and after.startswith(") "):
        return is_owner(outline, first - 2, first + 1)
    is_compared = re.search(
        r"\b(?:unlike|like|(?:compared|along|as) with) $", before
    ) and not after.startswith(("at", "("))
    is_subject = _SUBJECT_PLACE.search(before) and _ACTS.match(after) and not is_compared
    is_of = before.endswith("M of ") and re.match(rf"(?:was|were|in|for|came|{MOVES}) ", after)
    return bool(is_subject or is_of or (_OWNER_PLACE.search(before) and not after.startswith("'s")))
