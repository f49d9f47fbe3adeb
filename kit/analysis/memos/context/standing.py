"""Whether words give a figure another standing: GAAP or adjusted, a result or guidance, paid or possible."""

import re

from kit.analysis.memos.context.clauses import clause_of, subject_clause
from kit.analysis.memos.context.origin import Origin
from kit.analysis.memos.context.wording import Wording

_GAAP = re.compile(r"(?<!non[-‑ ])(?<!non- )\bgaap\b")
_NON_GAAP = re.compile(r"\bnon[-‑ ] ?gaap\b|(?<!risk-)\badjusted\b(?! (?:for|to|by)\b)")
_AS_REPORTED = re.compile(r"(?:^|P |and |, )reported M ")
_ADJUSTMENT = re.compile(r"adjustments?\b|reconcil|exclud|impact")
_FORWARD = re.compile(
    r"\b(?:guid\w+|outlook|forecast\w*|expect\w*|project\w*|anticipat\w+|target\w*|estimat\w+|plan\w*|sees?"
    r"|will|would|should|could|ahead|view|goal|aim\w*|midpoint|range"
    r"|(?:low|high|top|bottom)[ -]end|\w*\d\de)\b"
)
_GUIDANCE = re.compile(r"\b(?:guidance|outlook|forecast)\b")
_GUIDES = re.compile(
    r"\b(?:(?:guidance|outlook|forecast) (?:range )?(?:of|to|is|for|:)|guid(?:es|ed|ing)"
    r"|expect(?:s|ed)?(?= .*\bto be )|(?:expects?|forecasts)(?= (?:\S+ ){0,3}M (?:of|in the range) ))"
    r" (?!.*\b(?:was|were|with|after|as|despite|\w+(?<!dilut)(?<!adjust)ed|[,;]) )"
)
_RESULT = re.compile(
    r"\b(?:reported|posted|delivered|achieved|generated|recorded|earned|booked|came in|was|were|actual) "
)
_PRIOR = re.compile(
    r"\b(?:prior|previous|earlier|original|initial|old) (?:\S+ ){0,3}(?:guidance|outlook|forecast|guide)"
)
_PAST = re.compile(
    r"\b(?:prior|previous|earlier|original|initial|old|former|before|from|had|was|were|versus|vs)"
)
_PRESENT = re.compile(r"\b(?:now|new|current|updated|revised|latest|guides|expects|forecasts|sees|is)\b")
_POSSIBLE = re.compile(
    r"\b(?:potential|possible|maximum)\b(?: [\w-]+){0,6} "
    r"(?:liabilit|loss|exposure|payment|obligation|damage|penalt)"
    r"|\b(?:could|may|might) (?:\w+ ){0,3}(?:owe|pay|incur|liable)\b|\bseek(?:s|ing)(?: \w+){0,4} \W*$"
)
_WAS_PAID = re.compile(r"\b(?:paid|made|deposited|settled|spent|remitted)\b")
_PAID_BEFORE = re.compile(
    r"\b(?:paid|spent|remitted|settled for|(?:made|making) (?:an? )?(?:\w+ )?payments? (?:of|totall?ing)) "
    r"(?:(?!(?:of|on|to|for|against|towards?|than|[,;:(]) )\S+ ){0,3}$"
)
_PAID_AFTER = re.compile(r"(?:was|were|ha(?:s|ve) been) (?:already )?paid ")
_SUPPOSING = re.compile(r"\b(?:not|never|no|if|yet|be|may|might|potential\w*|possibl\w+)\b|n['’]t\b")


def wrong_standing(words: Wording, origin: Origin) -> str | None:
    return _wrong_accounting(words, origin) or _wrong_guidance(words, origin) or _not_paid(words, origin)


def _said(words: Wording) -> str:
    clause = subject_clause(words.outline, words.at)
    return " ".join([clause.text.lower(), *(label.lowered for label in words.labels)])


def _accounting(lowered: str) -> set[str]:
    return {name for name, words in (("GAAP", _GAAP), ("non-GAAP", _NON_GAAP)) if words.search(lowered)}


def _wrong_accounting(words: Wording, origin: Origin) -> str | None:
    said = _said(words)
    if len(named := _accounting(said)) != 1 or _ADJUSTMENT.search(said):
        return None
    if source := origin.sentence:
        texts = [subject_clause(source.outline, source.at).text]
    else:
        texts = [origin.figure.row_label, origin.figure.heading]
    own = next(filter(None, (_accounting(text.lower()) for text in texts)), set())
    if not own and source and _accounting(source.outline.lowered) == {"non-GAAP"}:
        # Beside an adjusted figure, "reported" is the other kind.
        own = {"GAAP"} if _AS_REPORTED.search(subject_clause(source.outline, source.at).before) else own
    if len(own) != 1 or own == named or _ADJUSTMENT.search(" ".join(texts).lower()):
        return None
    return f"The words call it {named.pop()}, and the source calls it {own.pop()}"


def _wrong_guidance(words: Wording, origin: Origin) -> str | None:
    said, source = clause_of(words.outline, words.at), origin.sentence
    if origin.tags and not source:
        return None
    own = clause_of(source.outline, source.at) if source else None
    if own:
        is_guidance = bool(_GUIDES.search(own.before))
    else:
        is_guidance = bool(_GUIDANCE.search(origin.figure.heading.lower()))
    around = " ".join([words.claim.text, words.claim.lead, *words.claim.headings, _said(words)]).lower()
    if is_guidance and _RESULT.search(said.before) and not _FORWARD.search(around):
        return "The words give it as a result, and the source gives it as guidance"
    if not (own and source):
        return None
    is_result = _RESULT.search(own.before) and not _FORWARD.search(source.outline.lowered)
    if is_result and _GUIDES.search(said.before) and not _PAST.search(said.before):
        return "The words give it as guidance, and the source gives it as a result"
    if _PRIOR.search(own.before):
        is_present = _PRESENT.search(said.before) and not _PAST.search(_said(words))
        return "The words give it as today's guidance, and it is the earlier one" if is_present else None
    later = source.outline.between(own.stop - 1, len(source.outline.words))
    if _PRIOR.search(said.before) and _PRIOR.search(later) and not _PRESENT.search(said.before):
        is_changed = not re.search(r"\b(?:to|with|than|from) $", said.before)
        return "The words give it as the earlier guidance, and it is the new one" if is_changed else None
    return None


def _not_paid(words: Wording, origin: Origin) -> str | None:
    said, lowered = clause_of(words.outline, words.at), words.outline.lowered
    if not (_PAID_BEFORE.search(said.before) or _PAID_AFTER.match(said.after)):
        return None
    if _SUPPOSING.search(said.text.lower()) or _FORWARD.search(lowered):
        return None
    if source := origin.sentence:
        tokens, own = source.outline.tokens, clause_of(source.outline, source.at)
        text = source.outline.lowered
        leading = text[tokens[own.first].start : tokens[source.at].start]
    else:
        text = leading = f"{origin.figure.heading}; {origin.figure.row_label}".lower()
    is_possible = _POSSIBLE.search(leading) and not _WAS_PAID.search(text)
    return "The words give it as paid, and the source gives it as only possible" if is_possible else None
