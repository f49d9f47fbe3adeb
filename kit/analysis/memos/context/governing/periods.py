"""The periods that a sentence gives a number."""

import re

from kit.analysis.memos.context.directions import MOVES, is_change
from kit.analysis.memos.context.governing.grammar import (
    CLAUSE,
    COMPARES,
    INTRO,
    LINKS,
    NEXT_IN_LIST,
    REPORTS,
    in_parallel,
    is_base,
    listed_with,
)
from kit.analysis.memos.context.outline import COMPANY, METRIC, NUMBER, PERIOD, Outline
from kit.documents.fiscal import Period

_OTHER_TIME = re.compile(
    rf"\b(?:{COMPARES}|from|since|through|until|till|due|by|over|before|after|following|between|to|beyond"
    r"|(?:compared|line|par) with|(?:up|down|N) on|(?:than|as|unlike|from) (?:in|at|for)|ahead of)"
    r" (?:(?:the|a|its|end|start|of|that|those|same|period|in|early|late|fiscal|calendar) )*$"
)
_PERIOD_AFTER = re.compile(
    rf"(?:, respectively (?:, )?)?(?:(?!(?:{COMPARES}|and|but|while|from|since|to|by|which|that|due|up|down"
    r"|\w+(?:ing|ed)) )[a-zMC][\w/-]* |'s ){0,6}?"
    rf"(?:{INTRO}(?=P)|\( (?=P [),])|(?=P (?:[,;).]|and |$)))"
)
_PERIOD_LEADS = re.compile(
    rf"(?:{CLAUSE}|M|C|{REPORTS}|{MOVES}) {INTRO}$|(?:\^|[;(]|ended|closed|finished|exited) (?:fiscal "
    r"|calendar )?$"
)
_PERIOD_NAMES = re.compile(r"(?:'s )?(?:[a-zC][\w-]* ){0,2}M |(?:'s |[:=(] |at |of )?N |[:—–] ")
_PERIOD_ADJOINS = re.compile(
    r"(?:'s |, when )?(?:\w+ ){0,2}?(?:M )?(?:of |was |were |at |[:(] )?(?<!to )(?<!by )"
)
_TELLING = frozenset(
    {"reported", "announced", "disclosed", "filed", "posted", "said", "published", "released"}
)
_FORECAST = re.compile(
    r"\b(?:should|will|would|could|may|might|must|expects?|expected|guid\w+|forecasts?|targets?) "
)


def periods_of(outline: Outline, at: int) -> list[Period]:
    """The number is of one of these. With none, the sentence does not say."""
    if not (places := outline.places(PERIOD)):
        return []
    if (parallel := in_parallel(outline, at, places)) is not None:
        return parallel
    if _FORECAST.search(outline.before(at, 12)):
        return [Period()]
    first, last = listed_with(outline, at, NEXT_IN_LIST)
    own = [
        place for place in (_period_before(outline, first), _period_after(outline, last)) if place is not None
    ]
    if not own and not is_base(outline, first):
        own = _shared_periods(outline, first, places)
    whens = [when for place in own for when in outline.tokens[place].values]
    if whens and "respectively" in outline.words and any(len(outline.tokens[p].values) > 1 for p in places):
        return outline.values(PERIOD) if last > first or len(whens) > 1 else whens
    if len(places) == 1 and re.search(r"\bto N from $", outline.before(at)):
        # In "rose to $5 from $4 in 2024", the year may be either number's.
        whens += [Period(when.year - 1, is_fiscal=when.is_fiscal) for when in whens if when.year]
    return _completed(outline, whens, places)


def base_periods(outline: Outline, at: int) -> list[Period]:
    """What a change is measured from, as in "up 5% from 2023"."""
    found = re.match(
        r"(?:\S+ )?(?:from|over|versus|vs|on|than|compared (?:with|to)) (?:in )?P (?!to |through |[–-])",
        outline.after(at),
    )
    return list(outline.tokens[at + found[0].count(" ")].values) if found else []


def _completed(outline: Outline, whens: list[Period], places: list[int]) -> list[Period]:
    """ "A year earlier" counts from the sentence's one dated period, and "in Q2" takes its year."""
    dated = {when for when in outline.values(PERIOD) if when.year}
    main = [place for place in places if outline.tokens[place].values[0].year]
    if len(dated) != 1 or is_compared(outline, main[0]) or len(whens) != 1:
        return whens
    [when], [year] = whens, dated
    if when.is_year_before and year.year and not year.day:
        return [year._replace(year=year.year - 1)]
    return whens


def _period_before(outline: Outline, at: int) -> int | None:
    """The nearest, if no other number stands between or has it."""
    for place in range(at - 1, -1, -1):
        if outline.words[place] in (NUMBER, ";"):
            return None
        if outline.words[place] == PERIOD:
            if _owner_of_period(outline, place) is not None:
                return None
            if _OTHER_TIME.search(outline.before(place)):
                if _PERIOD_ADJOINS.fullmatch(outline.between(place, at)):
                    return place
            elif _leads(outline, place):
                return (
                    None
                    if is_base(outline, at) and outline.between(place, at) not in ("", "'s ", ": ")
                    else place
                )
    return None


def _leads(outline: Outline, place: int) -> bool:
    """It dates the clause or the metric. In "the 2017 Act" and "bought in 2020", it dates something else."""
    if not any(outline.tokens[place].values[0]):
        return True
    before, after = outline.before(place), outline.after(place)
    is_aside = re.search(r", (?:which|who) [^,]*$", before) and after.startswith(", ")
    if is_aside or _dates_the_telling(outline, place) or re.match(r"(?:through|to|–) P ", after):
        return False
    if before.endswith("^ ") and not re.match(r"[,:—–(-]|C |was |saw |brought |ended |closed ", after):
        return bool(_PERIOD_NAMES.match(after))
    return bool(
        _PERIOD_LEADS.search(before)
        or _PERIOD_NAMES.match(after)
        or re.search(r"(?:M (?:[(,] )?|M for C 's )$", before)
    )


def _period_after(outline: Outline, at: int) -> int | None:
    found = _PERIOD_AFTER.match(outline.after(at, 14))
    if not found:
        return None
    place = at + 1 + found[0].count(" ")
    is_span = re.match(r"(?:through|to|–) P ", outline.after(place))
    is_other = is_span or _OTHER_TIME.search(outline.before(place)) or _dates_the_telling(outline, place)
    return None if is_other else place


def _dates_the_telling(outline: Outline, place: int) -> bool:
    """In "on February 26 it reported revenue", the day is that of the report."""
    when = outline.tokens[place].values[0]
    is_day = when.day and not when.months and outline.before(place).endswith((" on ", " in "))
    return bool(is_day) and not _TELLING.isdisjoint(outline.words)


def _owner_of_period(outline: Outline, place: int) -> int | None:
    number = next((at for at in range(place - 1, -1, -1) if outline.words[at] == NUMBER), None)
    return number if number is not None and _period_after(outline, number) == place else None


def is_compared(outline: Outline, place: int) -> bool:
    """Whether this period is one that something is compared with."""
    owner = _owner_of_period(outline, place)
    return bool(_OTHER_TIME.search(outline.before(place))) or (owner is not None and is_base(outline, owner))


def _shared_periods(outline: Outline, at: int, places: list[int]) -> list[int]:
    """A number with no period of its own has one of the sentence's, unless it is the same metric again."""
    earlier = [place for place in outline.places(NUMBER) if place < at]
    if earlier and not is_change(outline, at):
        since = outline.between(earlier[-1], at)
        is_new = (
            METRIC in since or COMPANY in since or METRIC in outline.after(at, 3) or since.endswith("or ")
        )
        if not (is_new or is_change(outline, earlier[-1]) or is_base(outline, earlier[-1])):
            return []
    return [
        place
        for place in places
        if not is_compared(outline, place)
        and (_leads(outline, place) or _owner_of_period(outline, place) is not None)
        and (
            place < at
            or not re.search(
                r"; |\b(?:while|whereas|but|after|before|when|then) ", outline.between(at, place)
            )
        )
        and (place < at or _is_closing(outline, at, place))
    ]


def _is_closing(outline: Outline, at: int, place: int) -> bool:
    """A later period covers the number unless it belongs to the same metric at another time."""
    owner = _owner_of_period(outline, place)
    if owner is None:
        return NUMBER not in outline.words[place:] and bool(
            re.fullmatch(rf"(?:{LINKS} )*", outline.between(at, place))
        )
    between = outline.between(at, owner)
    return (
        is_change(outline, at)
        or is_change(outline, owner)
        or ("and " in between and bool({METRIC, COMPANY} & set(between.split())))
    )
