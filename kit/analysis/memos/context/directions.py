"""What the words by a number say of its direction and its sign. Each is 1, -1, or 0 where they do not say."""

import re

from kit.analysis.memos.context.outline import Outline

_UP = (
    "up|rose|rises?|risen|rising|grew|grows?|grown|growing|growth|increas(?:e[ds]?|ing)|climb(?:ed|s|ing)?"
    "|jump(?:ed|s|ing)?|surg(?:e[ds]?|ing)|soar(?:ed|s|ing)?|gained|expand(?:ed|s|ing)|expansion|higher|advanced"
    "|leap[st]?|leaped|rebounded|spiked|swelled|ballooned|accelerated|raised|lifted|boosted|uptick|↑|▲"
    "|doubled|tripled|quadrupled"
)
_DOWN = (
    "down|fell|falls?|fallen|falling|declin(?:e[ds]?|ing)|decreas(?:e[ds]?|ing)|drop(?:ped|s|ping)?|shr[aiu]nks?"
    "|shrinking|slid|slides?|slip(?:ped|s)|dip(?:ped|s)?|plung(?:e[ds]?|ing)|tumbl(?:e[ds]?|ing)|sank|sinks?|lower"
    "|contracted|contraction|compressed|compression|slump(?:ed|s)?|eased|plummeted|collapsed|reduction|retreated"
    "|halved|eroded|slowed|decelerated|↓|▼"
)
MOVES = f"{_UP}|{_DOWN}"
_MOVE = (
    rf"(?<!\S)(?:(?P<up>{_UP}|widened|widens|above|more(?= than))"
    rf"|(?P<down>{_DOWN}|narrowed|narrows|cuts?|reduced|trimmed|off|deteriorated|below|less(?= than)))"
)
_HEDGE = (
    r"(?:(?:about|approximately|roughly|nearly|almost|around|some|just|only|over|more than|an?|another"
    r"|further|by"
    r"|\w+ly|y/y|yoy|q/q|qoq|year over year|year-o(?:ver|n)-year|modest|strong|[(:]) )*"
)
_WHEN = r"(?:(?:in|for|during) (?:the )?P )?"
_MOVES_BY = re.compile(
    rf"{_MOVE} (?:(?:in )?(?:its |C 's |P )*M )?{_WHEN}(?:rate )?(?:of |was |at |is )?{_HEDGE}(?:N (?:, )?"
    rf"(?:or|and|\(|/) {_HEDGE})?$"
)
_MOVE_AFTER = re.compile(
    rf"(?:(?:y/y|yoy|year-o(?:ver|n)-year|annual|sequential|M|P) )*{_MOVE} (?!N|to |from N|by )"
)
_EFFECT = re.compile(
    r"(?<!\S)(?:(?P<up>(?:rais|increas)(?:e[ds]?|ing)|(?:lift|boost)(?:ed|s|ing)?)"
    r"|(?P<down>(?:reduc|decreas)(?:e[ds]?|ing)|lower(?:ed|s|ing)?|cuts?|trim(?:med|s)?))"
    rf" (?:(?:our|its|the|C|'s|P|total|reported) )*M (?:(?:in|for) P )?by {_HEDGE}$"
)
_BOUNDS = ("above", "below", "more", "less")
_NOT_A_CHANGE_AFTER = re.compile(r"up|down|off|rose|fell|grew|\w+ed|\w+ing")
_MOVES_TO = re.compile(
    rf"{_MOVE} (?:(?:\w+ly|again|back|further|by|about|y/y|yoy|q/q|year-o(?:ver|n)-year|or|N|P|in|M|from"
    r"|[(),]) )*"
    rf"to {_HEDGE}(?:record )?$"
)
_MOVES_FROM = re.compile(
    rf"{_MOVE} (?P<between>(?:(?:\w+ly|by|about|y/y|yoy|or|N|P|in|at|as|of|for|the|to|[(),]) )*)"
    rf"(?:from|than|versus|vs|on|compared (?:with|to)) (?:P 's |the )?{_HEDGE}$"
)
_NEGATED = re.compile(r"\b(?:not|never|no|t|without|if|had it) (?:\S+ ){0,2}$")
_POSITIVE = re.compile(
    r"\b(?:profits?|income|earnings|earned|gains?|gained|inflows?|provided|generated|positive|made|eps)\b"
)
_NEGATIVE = re.compile(
    r"\b(?:loss(?:es)?|lost|loses?|losing|deficit|outflows?|used|burn(?:ed|t|s)?|consumed|negative|minus"
    r"|red)\b"
)
_WORD_UP, _WORD_DOWN = re.compile(rf"(?:{_UP})"), re.compile(rf"(?:{_DOWN})")


def _sign(found: re.Match[str] | None) -> int:
    if not found or _NEGATED.search(found.string, 0, found.start()):
        return 0
    return 1 if found["up"] else -1


def change_direction(outline: Outline, at: int) -> int:
    """For a number that is the size of a change: "up 5%", "a $2 million decline"."""
    before = _MOVES_BY.search(outline.before(at))
    # "Above $5" and "more than $5" are bounds, and no change.
    if before and (before["up"] or before["down"]) not in _BOUNDS:
        return _sign(before)
    after = _MOVE_AFTER.match(outline.after(at))
    return 0 if not after or _NOT_A_CHANGE_AFTER.fullmatch(after["up"] or after["down"]) else _sign(after)


def effect_direction(outline: Outline, at: int) -> int:
    """For a number by which something moves a metric: "will reduce depreciation by $5"."""
    return _sign(_EFFECT.search(outline.before(at, 14)))


def is_change(outline: Outline, at: int) -> bool:
    written = outline.written(at)
    is_signed = bool(written and written.text[0] in "+-−–" and (written.measure or written.text[0] == "+"))
    is_yearly = outline.after(at, 1).strip() in ("y/y", "yoy", "q/q", "qoq", "year-over-year", "cagr")
    return is_signed or is_yearly or bool(change_direction(outline, at))


def level_direction(outline: Outline, at: int) -> int:
    """For a number that was reached: "fell to $5"."""
    return _sign(_MOVES_TO.search(outline.before(at, 14)))


def base_direction(outline: Outline, at: int) -> int:
    """For a number that was left: "up from $4"."""
    return _sign(_MOVES_FROM.search(outline.before(at, 16)))


def direction_of_word(word: str) -> int:
    return 1 if _WORD_UP.fullmatch(word) else -1 if _WORD_DOWN.fullmatch(word) else 0


def polarities(lowered: str) -> set[int]:
    """Both, for a label such as "net income (loss)" or "other (income) expense"."""
    if re.search(r"\((?:income|gains?|profit|earnings)\)", lowered):
        return {1, -1}
    return {sign for sign, words in ((1, _POSITIVE), (-1, _NEGATIVE)) if words.search(lowered)}
