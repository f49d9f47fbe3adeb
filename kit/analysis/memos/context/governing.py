"""Which of a sentence's periods, companies and metrics govern one of its numbers.

Each pattern reads an outline's tokens: N is a number, P a period, M a metric, C a company and ^ the start.
Words that fit no pattern govern nothing, so they cannot contradict.
"""

import re
from typing import Any

from kit.analysis.memos.context.directions import MOVES, is_change
from kit.analysis.memos.context.outline import COMPANY, METRIC, NUMBER, PERIOD, Outline
from kit.analysis.memos.context.times import When
from kit.analysis.memos.context.topics import Topic

HEDGES = (
    "about|approximately|approx|roughly|nearly|almost|around|some|just|only|over|under|a|an|the|record|still"
    "|another|total|negative|positive|modest|mere|hefty|whopping|strong|solid|healthy|sharply|slightly|also|c"
)
REPORTS = (
    "reported|reports|posted|posts|had|has|have|generated|generates|recorded|records|booked|books|delivered"
    "|delivers|made|makes|lost|loses|spent|spends|paid|pays|held|holds|carried|carries|ended|ends|closed"
    "|finished|exited|grew|grows|saw|sees|logged|printed|produced|achieved|returned|owed|owes|recognized"
    "|incurred|said|says|disclosed|announced|swung|managed|did|brought|took|invested|burned|used|raised|cut"
    "|increased|reduced|lifted|boosted|notched|netted|received|issued|repaid|was|is|came|stood|at|with|shows"
)
_COMPARES = (
    "compared|comparing|versus|vs|v|against|than|unlike|relative|above|below|exceeding|topping|beating"
)
_CLAUSE = r"(?:\^|[,;:(—–|-]|and|but|while|whereas|although|though|as|when|that|with|meanwhile|yet|so)"
_UNITS = r"(?:(?:shares|units|dollars|euros|each|(?:per|a) (?:\w+ )?share) )?"

_NEXT_IN_LIST = re.compile(rf"{_UNITS}(?:, |(?:, )?(?:and|or) )(?:(?:{HEDGES}) )*")
_NEXT_IN_PAIR = re.compile(rf"{_NEXT_IN_LIST.pattern}|(?:vs|versus|/) ")
_IS_BASE = re.compile(
    rf"(?:\b(?:from|on|after|over) (?:(?:{HEDGES}|P|'s) )*(?:M of )?|\b(?:{_COMPARES}) (?:(?![,;N]|was|were)\S+ )*|N \( )$"
)
_OTHER_TIME = re.compile(
    rf"\b(?:{_COMPARES}|from|since|through|until|till|due|by|over|before|after|following|between|to|beyond"
    r"|(?:compared|line|par) with|(?:up|down|N) on|(?:than|as|unlike|from) (?:in|at|for)|ahead of)"
    r" (?:(?:the|a|its|end|start|of|that|those|same|period|in|early|late|fiscal|calendar) )*$"
)
_INTRO = r"(?:in|for|during|at|as of|as at|on|by the end of) (?:(?:the|its|all|end|close|of|fiscal|calendar|year) )*"
_PERIOD_AFTER = re.compile(
    rf"(?:, respectively (?:, )?)?(?:(?!(?:{_COMPARES}|and|but|while|from|since|to|by|which|that|due|up|down"
    r"|\w+(?:ing|ed)) )[a-zMC][\w/-]* |'s ){0,6}?"
    rf"(?:{_INTRO}(?=P)|\( (?=P [),])|(?=P (?:[,;).]|and |$)))"
)
_PERIOD_LEADS = re.compile(
    rf"(?:{_CLAUSE}|M|C|{REPORTS}|{MOVES}) {_INTRO}$|(?:\^|[;(]|ended|closed|finished|exited) (?:fiscal |calendar )?$"
)
_PERIOD_NAMES = re.compile(r"(?:'s )?(?:[a-zC][\w-]* ){0,2}M |(?:'s |[:=(] |at |of )?N |[:—–] ")
_PERIOD_ADJOINS = re.compile(
    r"(?:'s |, when )?(?:\w+ ){0,2}?(?:M )?(?:of |was |were |at |[:(] )?(?<!to )(?<!by )"
)
_FORECAST = re.compile(
    r"\b(?:should|will|would|could|may|might|must|expects?|expected|guid\w+|forecasts?|targets?) "
)

_OWNS = re.compile(
    rf"(?:'s )?(?:\( C \) )?(?:(?:P|'s|own|total|consolidated|gaap|reported|diluted) )*(?:M|N) |'s (?:(?!(?:{MOVES}|{REPORTS}|\w+ed) )[a-zP][\w-]* ){{1,3}}M "
)
_ACTS = re.compile(
    rf"(?:\( [^)]*\) |, [^,N]*, )?(?:(?:also|itself|still|then|only|just|alone) )?(?:{REPORTS}|M|P|{MOVES}|[:—–=(-]) "
)
_SUBJECT_PLACE = re.compile(rf"(?:{_CLAUSE}|P|{_COMPARES}|rival|peer|competitor|N) (?:the )?$")
_OWNER_PLACE = re.compile(
    r"(?:\^|[,;]|and|while|but|M (?:\w+ )?|M (?:in|for) P )\s?(?:at|for|according to) $"
)
_COMPANY_AFTER = re.compile(
    rf"{_UNITS}(?:(?:of|in) M )?(?:{_INTRO}P )?(?:, respectively (?:, )?)?(?:(?:at|for) (?:rival |peer )?(?=C (?!'s))|\( (?=C [),]))"
)
_SOMEONE_ELSE = re.compile(
    r"\b(?:rivals?|peers?|competitors?|latter|former|suppliers?|customers?|whose|partner) "
)

_LINKS = (
    rf"(?:{HEDGES}|{MOVES}|{_COMPARES}|[NPC,:()=—–/+→↑↓▲▼-]|'s|was|were|is|are|of|at|to|by|from|in|for|during|as|on|and|or"
    r"|with|has|have|had|been|came|comes?|stood|stands?|totall?ed|totall?ing|totals?|reached|reach(?:es|ing)|hits?"
    r"|amounted|ended|ends?|closed|finished|landed|printed|remained|stayed|held|flat|swung|turned|ran|sat|sits"
    r"|improved|worsened|widened|narrowed|doubled|tripled|more|respectively|now|then|fiscal|year|quarter|end|net"
    r"|y/y|yoy|q/q|qoq|year-o(?:ver|n)-year|sequentially|cagr|balance|alone|averaged|equal(?:l?ed|s)|(?<!of )which|out)"
)
_LINKED = re.compile(
    rf"(?:{_LINKS} )*|(?:attributable|available|from|for|in|at) (?:[a-zCP'][\w-]* ){{1,6}}(?:was|were|totall?ed|:) (?:{_LINKS} )*"
)
_NOT_SUBJECT = re.compile(
    rf"(?<!\^ )\b(?:associated with|conjunction with|of|on|in|to|for|from|by|within|into|before|after|excluding|less|per|against|over)"
    rf" (?:(?!(?:{REPORTS}|{MOVES}|and|while|but) )[a-z][\w-]* |C |'s ){{0,4}}$|/ $"
)
_MOVE_IN = re.compile(
    rf"\b(?:{MOVES}|change) (?:in|of) (?:\S+ )?$|\b(?:{MOVES}|swung|swings|turned|went) (?:to|from) (?:an? )?$|N to an? $"
)
_METRIC_AFTER = re.compile(
    rf"(?:(?:(?:{MOVES}) )?(?:of|in|on) )?(?:(?!(?:{_LINKS}|{REPORTS}|while|but|per|its|that|after|before|\w+(?:ing|ed)) )[a-z][\w-]* |P |total |net ){{0,2}}"
    rf"(?=M (?:$|(?:{_LINKS}|[;|]|while|but|last|this|over|after|despite) ))"
)
_HELD = re.compile(r"\b(?:held|holds?|had|has|with|on) (?:\w+ )?$")


def periods_of(outline: Outline, at: int) -> list[When]:
    """The number is of one of these. With none, the sentence does not say."""
    if not (places := outline.places(PERIOD)):
        return []
    if (parallel := _in_parallel(outline, at, places)) is not None:
        return parallel
    if _FORECAST.search(outline.before(at, 12)):
        return [When()]
    first, last = _run(outline, at, _NEXT_IN_LIST)
    own = [
        place for place in (_period_before(outline, first), _period_after(outline, last)) if place is not None
    ]
    if not own and not is_base(outline, first):
        own = _shared_periods(outline, first, places)
    whens = [when for place in own for when in outline.tokens[place].values]
    if whens and "respectively" in outline.words and any(len(outline.tokens[p].values) > 1 for p in places):
        return outline.values(PERIOD) if last > first or len(whens) > 1 else whens
    return _completed(outline, whens, places)


def is_base(outline: Outline, at: int) -> bool:
    """Whether it is what another number is compared with, as after "up from" and "versus"."""
    return bool(_IS_BASE.search(outline.before(at)))


def base_periods(outline: Outline, at: int) -> list[When]:
    """What a change is measured from, as in "up 5% from 2023"."""
    found = re.match(
        r"(?:\S+ )?(?:from|over|versus|vs|on|than|compared (?:with|to)) (?:in )?P (?!to |through |[–-])",
        outline.after(at),
    )
    return list(outline.tokens[at + found[0].count(" ")].values) if found else []


def _completed(outline: Outline, whens: list[When], places: list[int]) -> list[When]:
    """ "A year earlier" counts from the sentence's one dated period, and "in Q2" takes its year."""
    dated = {when for when in outline.values(PERIOD) if when.year}
    main = [place for place in places if outline.tokens[place].values[0].year]
    if len(dated) != 1 or _is_compared(outline, main[0]) or len(whens) != 1:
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
    if re.match(r"(?:through|to|–) P ", after):
        return False
    if before.endswith("^ ") and not re.match(r"[,:—–(-]|C |was |saw |brought |ended |closed ", after):
        return bool(_PERIOD_NAMES.match(after))
    return bool(
        _PERIOD_LEADS.search(before) or _PERIOD_NAMES.match(after) or re.search(r"M (?:[(,] )?$", before)
    )


def _period_after(outline: Outline, at: int) -> int | None:
    found = _PERIOD_AFTER.match(outline.after(at, 14))
    if not found:
        return None
    place = at + 1 + found[0].count(" ")
    is_span = re.match(r"(?:through|to|–) P ", outline.after(place))
    return None if is_span or _OTHER_TIME.search(outline.before(place)) else place


def _owner_of_period(outline: Outline, place: int) -> int | None:
    number = next((at for at in range(place - 1, -1, -1) if outline.words[at] == NUMBER), None)
    return number if number is not None and _period_after(outline, number) == place else None


def _is_compared(outline: Outline, place: int) -> bool:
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
        if not _is_compared(outline, place)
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
            re.fullmatch(rf"(?:{_LINKS} )*", outline.between(at, place))
        )
    between = outline.between(at, owner)
    return (
        is_change(outline, at)
        or is_change(outline, owner)
        or ("and " in between and bool({METRIC, COMPANY} & set(between.split())))
    )


def _run(outline: Outline, at: int, joint: re.Pattern[str]) -> tuple[int, int]:
    """The first and last of the numbers that are listed with this one."""
    numbers = outline.places(NUMBER)
    first = last = numbers.index(at)
    while first and joint.fullmatch(outline.between(numbers[first - 1], numbers[first])):
        first -= 1
    while last + 1 < len(numbers) and joint.fullmatch(outline.between(numbers[last], numbers[last + 1])):
        last += 1
    return numbers[first], numbers[last]


def _in_parallel(outline: Outline, at: int, places: list[int]) -> list[Any] | None:
    """In a list of numbers, its counterpart in the nearest list of the same length."""
    first, last = _run(outline, at, _NEXT_IN_PAIR)
    listed = [place for place in outline.places(NUMBER) if first <= place <= last]
    lists = [place for place in places if len(outline.tokens[place].values) == len(listed)]
    if first == last or not lists:
        return None
    if lists[-1] > last:
        lists = [
            place
            for place in lists
            if place > last or not re.search(r"N (?:[a-z]\S* ){1,3}$", outline.before(place))
        ]
    nearest = min(lists, key=lambda place: first - place if place < first else place - last - 2)
    if any(min(nearest, first) < place < max(nearest, first) and place > last for place in places):
        return None
    token = outline.tokens[nearest]
    return [token.values[listed.index(at)]] if token.is_ordered else list(token.values)


def companies_of(outline: Outline, at: int) -> list[frozenset[str]] | None:
    """The number is of one of these. Empty where it is someone's who is not named, and None if nobody's."""
    places = outline.places(COMPANY)
    if places and (parallel := _in_parallel(outline, at, places)) is not None:
        return parallel
    if found := _COMPANY_AFTER.match(outline.after(at)):
        return list(outline.tokens[at + 1 + found[0].count(" ")].values)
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
            if not re.search(rf"\b(?:{_COMPARES}|like|with|to) $", outline.before(place)):
                return []
    return [] if places or _SOMEONE_ELSE.search(outline.before(at, 20)) else None


def is_owner(outline: Outline, first: int, last: int | None = None) -> bool:
    """Whether the name in these tokens has a metric or reports one, and is not merely mentioned."""
    before, after = outline.before(first), outline.after(first if last is None else last, 14)
    if _OWNS.match(after):
        return after.startswith("'s") or not re.search(r"\b(?:to|from|paid|owes|owed|in|on|of) $", before)
    if before.endswith("C ( ") and after.startswith(") "):
        return is_owner(outline, first - 2, first + 1)
    is_compared = re.search(
        r"\b(?:unlike|like|(?:compared|along|as) with) $", before
    ) and not after.startswith(("at", "("))
    is_subject = _SUBJECT_PLACE.search(before) and _ACTS.match(after) and not is_compared
    is_of = before.endswith("M of ") and re.match(rf"(?:was|were|in|for|came|{MOVES}) ", after)
    return bool(is_subject or is_of or (_OWNER_PLACE.search(before) and not after.startswith("'s")))


def metric_place(outline: Outline, at: int) -> int | None:
    """The token of the metric that the number is an amount of, or a change in."""
    written = outline.written(at)
    is_share = bool(written and written.measure == "percent") and not is_change(outline, at)
    after = outline.after(at)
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
    return _in_parallel(outline, at, [place]) or list(outline.tokens[place].values)
