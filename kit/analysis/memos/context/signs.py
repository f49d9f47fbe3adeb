"""Whether the words give a figure the wrong sign."""

import re
from decimal import Decimal

from kit.analysis.memos.context import directions
from kit.analysis.memos.context.origin import Origin, sign_of
from kit.analysis.memos.context.wording import Wording
from kit.analysis.memos.support import Support

_SAYS_NEGATIVE = re.compile(
    r"""(?ix)\b(?:los[seti]|deficit|negative|outflow|used|burn|consum|spen[td]|pa(?:id|y)|expense|cost|charge
    |benefit|refund|reduc|less|below|narrow|short|drag|headwind|cut|behind|smaller|red\b|gap|differ|offset
    |unfavo|hit\b|return|repurchas|bought|repa[iy]|invest|unprofit)"""
)
_DEDUCTION = re.compile(
    r"""(?ix)purchas|payment|paid|cost|expen|tax|depreciation|amorti|repay|dividend|treasury|allowance|less\b
    |provision|addition|acquisition|capital|research|selling|administrative|interest|impairment|charge"""
)
# "Net income was -$5" is usual, but nobody calls a loss a profit or a gain.
_CALLS_IT_PROFIT = re.compile(
    r"\ban? (?:\w+ ){0,2}(?:profit|gain|inflow)\b|(?<!operating )(?<!gross )(?<!net )\bprofits? of"
    r"|positive|\bearned|\bgain of"
)


def wrong_sign(words: Wording, origins: list[Origin], support: Support) -> str | None:
    number, said = support.number or words.outline.written(words.at), directions.polarities(words.sign_words)
    is_level = not words.change
    if support.kind == "calculation":
        is_plain = all(origin.polarity >= 0 and (origin.figure.printed or 0) >= 0 for origin in origins)
        is_one_period = len({origin.end for origin in origins}) == 1
        truth = sign_of(support.value) if is_plain and is_one_period else 0
        truth = truth if words.metrics and all("signed" in topic.traits for topic in words.metrics) else 0
    else:
        truth = origins[0].polarity if said or (number and number.digits > 0 > (support.value or 0)) else 0
    if number and is_level and truth > 0 and said == {-1}:
        return "The words call it a loss or an outflow, and it is positive"
    if number and is_level and truth < 0 and said == {1}:
        written = words.outline.written(words.at)
        is_unsigned = number.digits > 0 and not (written and written.bracketed)
        if is_unsigned or (
            _CALLS_IT_PROFIT.search(words.sign_words) and "(loss" not in words.outline.lowered
        ):
            return "The words call it a profit or an inflow, and it is negative"
    value = support.value or Decimal(0)
    if number and value < 0 < number.digits and not _stands_for_minus(words, origins, support, truth):
        return f"The figure is negative, and the words do not say so. Write {number.respelled(value)}"
    return None


def _stands_for_minus(words: Wording, origins: list[Origin], support: Support, truth: int) -> bool:
    """Whether a negative figure may be written with no sign here."""
    said = directions.polarities(words.sign_words)
    written = words.outline.written(words.at)
    if words.change < 0 or said == {-1} or (written and written.bracketed):
        return True
    origin = origins[0]
    if support.kind == "calculation":
        are_deductions = all((each.figure.printed or 0) < 0 and not each.polarity for each in origins)
        if words.change or (words.metrics and are_deductions):
            return True
    elif origin.tags and origin.sentence and (origin.figure.printed or 0) > 0:
        # The source also leaves the sign to its words.
        return truth >= 0 or not said or said == directions.polarities(origin.sentence.sign_words)
    elif truth < 0 and said:
        return False
    elif not truth and (
        (origin.tags and (origin.figure.value or 0) > 0)
        or (not origin.tags and _DEDUCTION.search(f"{origin.figure.row_label} {origin.figure.section}"))
    ):
        return True
    around = [words.outline, *words.labels]
    return any(
        _SAYS_NEGATIVE.search(text.text) or any(directions.direction_of_word(w) < 0 for w in text.words)
        for text in around
    )
