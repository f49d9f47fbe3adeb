"""Whether words tell of how things stand, which a later filing can overtake, or of a past period."""

import re
from collections.abc import Iterable, Sequence

from kit.analysis.memos.claims import Claim
from kit.analysis.memos.context import governing
from kit.analysis.memos.context.origin import Origin
from kit.analysis.memos.context.outline import NUMBER, PERIOD, Outline
from kit.analysis.memos.context.wording import Wording
from kit.documents.dates import MONTH
from kit.documents.fiscal import Period

_LATEST = re.compile(r"\b(?:latest|most recent(?:ly)?|last reported)\b")
_NOW = re.compile(r"\b(?:now|currently|today|at present|ttm|ltm|trailing|current(?= *$))\b")
_PRESENT = re.compile(
    r"\b(?:is|are|ha(?:s|ve)(?! been| \w+ed\b)|holds?|stands?|sits?|carries|owes|employs|operates|remains?"
    r"|earns|generates|makes|spends|runs|trades|totals)\b"
)
_HAD = re.compile(r"\b(?:had|held|employed|operated|owed) (?:\w+ ){0,3}$")
_BACK_THEN = re.compile(
    r"\b(?:at (?:the|that) (?:time|point|date)|then|that (?:year|quarter|period)|(?:ended|closed"
    r"|began|started)"
    r" the (?:year|quarter)|earlier|ago|previous(?:ly)?|prior|original(?:ly)?|initial(?:ly)?|pre-split"
    r"|before the|once|used to|had (?:been|\w+ed))\b"
)
_A_MONTH = re.compile(rf"\b(?:[Ii]n|[Oo]n|[Oo]f|[Aa]t|[Ll]ast) (?:its |the )?(?:\d\d? )?(?=[A-Z]){MONTH}\b")
_A_SHORT_DATE = re.compile(rf"\b(?=[A-Z]){MONTH}[-'’ ]\d\d\b")
_AS_FIRST_GIVEN = re.compile(
    r"\b(?:as (?:originally|first|previously|then) (?:reported|filed|stated)|(?:originally"
    r"|initially|first) reported"
    r"|pre-split|before (?:the|its) (?:\S+ ){0,2}(?:split|restatement|recast)|(?:later"
    r"|since) (?:been )?(?:restated|recast))"
)
_LOOKS_AHEAD = re.compile(
    r"(?i)\b(?:expects?|(?:is|are) expected|expecting|anticipates?|guid(?:ance|es?|ing)|outlook|forecasts?)\b"
)
_A_RESULT = re.compile(
    r"(?i)\b(?:was|were|grew|rose|fell|exceed(?:ed|ing)|beat|as of"
    r"|(?:above|below|ahead of) (?:our|its|the|guid))"
)
_PAST = re.compile(
    r"\b(?:was|were|had|did|grew|rose|fell|paid|sold|made|took|saw|spent|began|became|led|drove|bought|won"
    r"|(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\bbeen )(?<!\bhas )(?<!\bhave )[a-z]{3,}ed(?= (?:by|to"
    r"|from|in|an?|the|our"
    r"|\$|\d|primarily|due|mainly|compared|approximately|its|into|that|on|as|\w+ly)))\b"
)
_STANDING = re.compile(
    r"\b(?:is|are|am|may|might|could|can(?:not)?|will|would|should|must|do|does|ha(?:s|ve)(?! \w+ed\b)"
    r"|[Ww]e (?:also |currently |generally |\w+ly )?(?!had\b|were\b|did\b|paid|sold|made|took|saw"
    r"|spent|began)"
    r"[a-z]+(?<!ed)(?<!ly)(?<!also))\b"
)


def speaks_of_now(words: Wording, origin: Origin, earlier: Sequence[Claim]) -> bool:
    """Whether the memo gives the figure as the latest there is. `earlier` are the claims before its own."""
    outline, claim = words.outline, words.claim
    own = [outline, *words.labels]
    if not words.cell and (
        governing.is_base(outline, words.at) or outline.before(words.at).endswith("from ")
    ):
        return False
    if _LATEST.search(_leading_up(words)) or any(_LATEST.search(label.lowered) for label in words.labels):
        return True
    if _names_its_period(own, origin) or any(_is_back_then(part) for part in own):
        return False
    if any(_NOW.search(part.lowered) for part in own) or _is_present(words):
        return True
    if _has_its_period(words.periods, origin):
        return False
    # A year's results go on from the sentence before. A balance with no date is taken for today's.
    is_flow, title = bool(origin.start or not origin.end), claim.headings[:1]
    around = [caption for caption in words.captions if is_flow or caption.text not in title]
    if is_flow:
        around += [words.reader.outline(other.prose) for other in earlier if other.headings == claim.headings]
    corner = claim.cells[0].heading if claim.cells else ""
    return not (_names_its_period(around, origin) or _A_SHORT_DATE.search(corner))


def says_latest(words: Wording) -> bool:
    own = [words.outline, *words.labels]
    return _is_present(words) or any(mark.search(part.lowered) for mark in (_LATEST, _NOW) for part in own)


def _leading_up(words: Wording) -> str:
    """The words since the number before, and those that follow "in" or "for" just after this one."""
    outline, at = words.outline, words.at
    earlier = [place for place in outline.places(NUMBER) if place < at]
    after = re.match(r"(?:in|for|at|as of) (?:\S+ ){1,3}", outline.after(at))
    return outline.between(earlier[-1] if earlier else -1, at) + (after[0] if after else "")


def _is_present(words: Wording) -> bool:
    """By the last verb before the number, and if there is none, by the first after it."""
    lowered, start = words.outline.lowered, words.outline.tokens[words.at].start
    verbs = sorted(
        (found.start(), mark is _PRESENT) for mark in (_PRESENT, _PAST) for found in mark.finditer(lowered)
    )
    nearest = [verb for verb in verbs if verb[0] < start][-1:] or verbs[:1]
    return any(is_present for _, is_present in nearest)


def counts(words: Wording) -> bool:
    """As in "it had 26,196 employees", which is a balance in all but name."""
    return bool(_HAD.search(words.outline.before(words.at)))


def _is_back_then(part: Outline) -> bool:
    """In "$5 billion, up from a year earlier", the words of time belong to the comparison."""
    main = re.split(r"\b(?:from|than|versus|vs|compared|against|over|on)\b", part.lowered)[0]
    return bool(
        _BACK_THEN.search(main)
        or any(day.search(part.text[: len(main)]) for day in (_A_MONTH, _A_SHORT_DATE))
    )


def _names_its_period(parts: Iterable[Outline], origin: Origin) -> bool:
    return any(_has_its_period(part.values(PERIOD), origin) for part in parts)


def _has_its_period(periods: Iterable[Period], origin: Origin) -> bool:
    return any((period.year or period.quarter) and origin.may_be_of(period) for period in periods)


def knows_of_restatement(claim: Claim, heading: str) -> bool:
    """Whether the memo itself says that it gives the figure as first reported."""
    return bool(_AS_FIRST_GIVEN.search(f"{claim.prose} {heading}".lower()))


def dates_the_telling(own_words: str) -> bool:
    """ "In May it guided to…" stays true, whatever the company says later."""
    return bool(_A_MONTH.search(own_words) or _BACK_THEN.search(own_words.lower().partition(" from ")[0]))


def looks_ahead(sentence: str, *, under_guidance: bool) -> bool:
    """A result may be set against the guidance, or stand under its heading."""
    return (under_guidance or bool(_LOOKS_AHEAD.search(sentence))) and not _A_RESULT.search(sentence)


def tells_of_the_past(sentence: Outline, *, is_risk: bool) -> bool:
    """A source's account of a period stays true when the next report moves on to its own."""
    text = sentence.text
    is_standing, is_dated = _STANDING.search(text), any(w.year or w.quarter for w in sentence.values(PERIOD))
    if is_risk:
        is_over = not re.search(r"\b(?:may|might|could|will|is|are)\b", text) if is_dated else not is_standing
        return is_over and bool(_PAST.search(text))
    return is_dated or not is_standing or bool(re.search(r"\b(?:was|were|(?:in|de)creased)\b", text))
