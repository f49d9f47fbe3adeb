"""The words and lists that every rule of government shares."""

import re
from typing import Any

from kit.analysis.memos.context.directions import MOVES
from kit.analysis.memos.context.outline import NUMBER, Outline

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
FORESEES = "will|expects|guides|guided|plans|forecasts|projects|anticipates|estimates|targets"
COMPARES = "compared|comparing|versus|vs|v|against|than|unlike|relative|above|below|exceeding|topping|beating"
CLAUSE = r"(?:\^|[,;:(—–|-]|and|but|while|whereas|although|though|as|when|that|with|meanwhile|yet|so)"
UNITS = r"(?:(?:shares|units|dollars|euros|each|(?:per|a) (?:\w+ )?share) )?"
INTRO = (
    r"(?:in|for|during|at|as of|as at|on|by the end of) "
    r"(?:(?:the|its|all|end|close|of|fiscal|calendar|year) )*"
)
LINKS = (
    rf"(?:{HEDGES}|{MOVES}|{COMPARES}|[NPC,:()=—–/+→↑↓▲▼-]|'s|was|were|is|are|of|at|to|by|from|in|for"
    r"|during|as|on|and|or"
    r"|with|has|have|had|been|came|comes?|stood|stands?|totall?ed|totall?ing|totals?|reached|reach(?:es"
    r"|ing)|hits?"
    r"|amounted|ended|ends?|closed|finished|landed|printed|remained|stayed|held|flat|swung|turned|ran|sat"
    r"|sits"
    r"|improved|worsened|widened|narrowed|doubled|tripled|more|respectively|now|then|fiscal|year|quarter"
    r"|end|net"
    r"|y/y|yoy|q/q|qoq|year-o(?:ver|n)-year|sequentially|cagr|balance|alone|averaged|equal(?:l?ed|s)|set|out)"
)
NEXT_IN_LIST = re.compile(rf"{UNITS}(?:, |(?:, )?(?:and|or) )(?:(?:{HEDGES}) )*")
_NEXT_IN_PAIR = re.compile(rf"{NEXT_IN_LIST.pattern}|(?:vs|versus|/) ")
_IS_BASE = re.compile(
    rf"(?:\b(?:from|on|after|over) (?:(?:{HEDGES}|P|'s) )*(?:M of )?|\b(?:{COMPARES}) (?:(?![,;N]|was"
    r"|were)\S+ )*|N \( (?:(?:was|prior|prev\w*|py|P) (?:: )?)?)$"
)


def is_base(outline: Outline, at: int) -> bool:
    """Whether it is what another number is compared with, as after "up from" and "versus"."""
    return bool(_IS_BASE.search(outline.before(at)))


def listed_with(outline: Outline, at: int, joint: re.Pattern[str]) -> tuple[int, int]:
    """The first and last of the numbers that are listed with this one."""
    numbers = outline.places(NUMBER)
    first = last = numbers.index(at)
    while first and joint.fullmatch(outline.between(numbers[first - 1], numbers[first])):
        first -= 1
    while last + 1 < len(numbers) and joint.fullmatch(outline.between(numbers[last], numbers[last + 1])):
        last += 1
    return numbers[first], numbers[last]


def in_parallel(outline: Outline, at: int, places: list[int]) -> list[Any] | None:
    """In a list of numbers, its counterpart in the nearest list of the same length."""
    first, last = listed_with(outline, at, _NEXT_IN_PAIR)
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
