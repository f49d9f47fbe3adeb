"""The metrics that a sentence calls a number."""

import re

from kit.analysis.memos.context.directions import MOVES, is_change
from kit.analysis.memos.context.governing.grammar import (
    LINKS,
    REPORTS,
    in_parallel,
)
from kit.analysis.memos.context.outline import METRIC, NUMBER, Outline
from kit.analysis.memos.context.topics import Topic

_LINKED = re.compile(
    rf"(?:(?:attributable|available|from|for|in|at) (?:[a-zCP'][\w-]* ){{1,6}}(?=was|were|totall?ed|:)"
    r"|, which )?"
    rf"(?:an? \w+ (?=$)|balance sheet |{LINKS} )*+"
)
_NOT_SUBJECT = re.compile(
    r"(?<!\^ )\b(?:associated with|conjunction with|of|on|in|to|for|from|by|within|into|before|after"
    r"|excluding|less|per|against|over)"
    rf" (?:(?!(?:{REPORTS}|{MOVES}|and|while|but) )[a-z][\w-]* |C |'s ){{0,4}}$|(?:/|at an? N) $"
    r"|\b(?:before|after|excluding) \w+ and $"
)
_MOVE_IN = re.compile(
    rf"\b(?:{MOVES}|change) (?:in|of) (?:\S+ )?$|\b(?:{MOVES}|swung|swings|turned|went) (?:to|from) "
    r"(?:an? )?$|N to an? $"
)
_METRIC_AFTER = re.compile(
    rf"(?:(?:(?:{MOVES}) )?(?:of|in|on) )?(?:(?!(?:{LINKS}|{REPORTS}|while|but|per|its|that|after|before"
    rf"|\w+(?:ing|ed)) )[a-z][\w-]* |P |total |net ){{0,2}}"
    rf"(?=M (?:$|(?:{LINKS}|[;|]|while|but|last|this|over|after|despite) ))"
)
_HELD = re.compile(r"\b(?:held|holds?|had|has|with|on) (?:\w+ )?$")
_BOUGHT = (
    "ppe",
    "inventory",
    "total_debt",
    "long_term_debt",
    "securities",
    "intangibles",
    "assets",
    "equity",
)


def metrics_of(outline: Outline, at: int) -> list[Topic]:
    """The number is of one of these."""
    if (place := metric_place(outline, at)) is None:
        return []
    # In "profit outgrew revenue, reaching $5" the number may be either's.
    if place < at and outline.words[place + 1] == ",":
        earlier = [other for other in outline.places(METRIC) if other < place]
        if earlier and NUMBER not in outline.between(earlier[-1], place):
            return [*outline.tokens[earlier[-1]].values, *outline.tokens[place].values]
    return in_parallel(outline, at, [place]) or list(outline.tokens[place].values)


def metric_place(outline: Outline, at: int) -> int | None:
    """The token of the metric that the number is an amount of, or a change in."""
    written = outline.written(at)
    is_share = bool(written and written.measure == "percent") and not is_change(outline, at)
    after = outline.after(at)
    if outline.before(at) == "^ at " and (found := re.match(r", (?:C 's |its |P )*(?=M )", after)):
        return at + 1 + found[0].count(" ")
    if found := re.match(rf"(?:{MOVES}) in (?:C 's |its )?(?=M (?!\w+s ))", after):
        return at + 1 + found[0].count(" ")
    if not (is_share and after.startswith("of ")) and (found := _METRIC_AFTER.match(after)):
        place = at + 1 + found[0].count(" ")
        is_next_subject = re.match(r"(?:of |was |were |: )?N ", outline.after(place))
        is_payment = outline.source_of(place).lower() == "cash" and not _HELD.search(outline.before(at))
        is_spent = re.search(r"\b(?:spent|spends?|invested|paid|put) (?:\w+ )?$", outline.before(at))
        if is_payment or (is_spent and outline.tokens[place].values[0].name in _BOUGHT):
            return None
        if not is_next_subject and (is_spent or not found[0].startswith("on ")):
            return place
    return _metric_before(outline, at)


def _metric_before(outline: Outline, at: int) -> int | None:
    after = outline.after(at)
    place = next((place for place in range(at - 1, -1, -1) if outline.words[place] == METRIC), None)
    if place is None or not _LINKED.fullmatch(outline.between(place, at)):
        return None
    before = outline.before(place)
    is_basis = re.search(r"[N,P] (?:on|from|against) (?:\w+ )?$", before) and outline.after(place).startswith(
        "of "
    )
    if _NOT_SUBJECT.search(before) and not (is_basis or _MOVE_IN.search(before)):
        return None
    # In "revenue was $9, with $2 of that from services" the second number is something else.
    if NUMBER in outline.between(place, at) and re.match(
        r"(?:of|in|on|for|from|was|were|per|which|that|related|due) (?!P|the P|C|N)", after
    ):
        return place if is_change(outline, at) else None
    return place
