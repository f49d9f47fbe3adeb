"""Whole numbers that name a product or a period, and count nothing: 737 MAX, Microsoft 365, 52-week."""

import re

from kit.analysis.figures.written import Written

_REACH = 40
_MODEL_DIGITS = 3
_JOINED_AHEAD = re.compile(r"(?:[GXDs]|nm|[A-Za-z]\d+)\b|\([a-z]\)|[-‑](?!fold)[^\W\d]|/7\b")
_JOINED_BEHIND = re.compile(r"(?:#|§ ?|<sup>|[^\W\d][-‑]|\b24/|[\w\s]['’])\Z")
_OF_A_MODEL = re.compile(r"programs?|programmes?|production|fleet|family|models?|series|platform|backlog")
_SPAN_OF_TIME = re.compile(r"(?i)[ -](?:fiscal |calendar )?(?:day|week|month|quarter|year)s?\b")
_OPENS_PERIOD = re.compile(
    r"(?i)\b(?:last|past|next|prior|previous|first|final|trailing|latest|recent|the) \Z"
)
_CLOSES_PERIOD = re.compile(r"(?i) \w+ (?:end(?:ed|ing)|to|ago|earlier|later)\b|(?<=5[23]) weeks")
_WORD_BEFORE = re.compile(r"([^\W\d][\w&]*)[ \xa0]\Z")
_WORD_AFTER = re.compile(r"[ \xa0]([^\W\d]\w*)")
# A capital at a sentence's start, or in a line's name, makes no name of these.
_PLAIN_WORDS = re.compile(
    r"(?i)the|an?|its|their|our|these|those|in|of|on|at|to|by|for|from|with|and|but|or|about|around|over|under"
    r"|some|all|only|just|another|almost|than|up|down|is|was|has|had|between|after|plus|versus|vs|total|top"
    r"|\w+(?:ly|ed|ing)(?<!boeing)|revenues?|sales|income|profit|loss|cash|debt|eps|ebitda?|capex|headcount"
    r"|employees|stores|units|shares|price|target"
)
_UNITS = re.compile(r"[KMGT](?:W|Wh|B)|[A-Z]{2,}s|M?M?BOE|FTE|US|U")
_IN_A_LIST = re.compile(r",? (?:and|or|through|to) |, |[/–-]")
COMPACT_NAME = re.compile(r"(?:3M|10[Kk]|8K|4K|401[Kk]|\d{3}X|\D{0,4}000)\Z")


def is_name(prose: str, number: Written) -> bool:
    behind = prose[max(0, number.start - _REACH) : number.start]
    ahead = prose[number.end : number.end + _REACH]
    if _JOINED_AHEAD.match(ahead) or _JOINED_BEHIND.search(behind):
        return True
    if _SPAN_OF_TIME.match(ahead):
        return bool(_OPENS_PERIOD.search(behind) or _CLOSES_PERIOD.match(prose, number.end))
    before = found[1] if (found := _WORD_BEFORE.search(behind)) else ""
    after = found[1] if (found := _WORD_AFTER.match(ahead)) else ""
    if _UNITS.fullmatch(after):
        return False
    if before.replace("&", "").isalpha() and not before.islower() and not _PLAIN_WORDS.fullmatch(before):
        return True
    # A count is of several things, so "737 MAX" and "the 787 cabin" are none.
    is_plural = any(word.endswith("s") for word in re.findall(r"\b[a-z]{4,}", ahead)[:1] or [after])
    if after[:1].isupper():
        return not after.endswith("s") and (after.isupper() or not is_plural)
    if len(number.text) != _MODEL_DIGITS:
        return False
    is_plural = after.endswith("s") and after not in ("is", "was", "has")
    return bool(_OF_A_MODEL.fullmatch(after)) or (before.lower() == "the" and not is_plural)


def counts_periods(prose: str, number: Written) -> bool:
    return number.text.isdigit() and bool(_SPAN_OF_TIME.match(prose, number.end))


def follows_name(prose: str, name: Written, number: Written) -> bool:
    """As the later numbers of "the 737, 767 and 777" and "the 737-8" do."""
    if not (name.text.isdigit() and number.text.isdigit() and len(name.text) <= _MODEL_DIGITS):
        return False
    between = prose[name.end : number.start]
    return between == "-" or (len(name.text) == len(number.text) and bool(_IN_A_LIST.fullmatch(between)))
