"""Whether the words give a change the wrong direction."""

import re
from decimal import Decimal

from kit.analysis.memos.context import directions, governing, rows
from kit.analysis.memos.context.origin import Origin, sign_of
from kit.analysis.memos.context.outline import METRIC, NUMBER, Outline
from kit.analysis.memos.context.topics import Topic
from kit.analysis.memos.context.wording import Wording
from kit.analysis.memos.support import Support

_COMPARATIVE = re.compile("(?:lower|higher|below|above|less|more) ")
_WAYS = {1: "a rise", -1: "a fall"}


def wrong_direction(words: Wording, origins: list[Origin], support: Support) -> str | None:
    said, truth = words.change, 0
    if said and _is_negative_increase(words, origins, support):
        return None
    if len(origins) == 1 and (effects := _effects(words, origins[0])):
        said, truth = effects
    elif said:
        truth = _calculated(words, origins, support) if support.kind == "calculation" else origins[0].change
    elif said := directions.level_direction(words.outline, words.at):
        truth = _reached(words, origins[0]) if len(origins) == 1 else 0
    elif said := directions.base_direction(words.outline, words.at):
        truth = _left(words)
        source = origins[0].sentence if len(origins) == 1 else None
        if source and directions.base_direction(source.outline, source.at) == said:
            return None
    return f"The words tell of {_WAYS[said]}, and it was {_WAYS[truth]}" if truth and truth != said else None


def _effects(words: Wording, origin: Origin) -> tuple[int, int] | None:
    """The memo's and the source's. What lowers a cost raises a profit, so the metric must be the same."""
    said, source = directions.effect_direction(words.outline, words.at), origin.sentence
    if not source:
        return None
    truth = directions.effect_direction(source.outline, source.at)
    if not (said or truth) or (origin.figure.printed or 0) <= 0:
        return None
    memos, sources = (_last_metric(each.outline, each.at) for each in (words, source))
    is_same = memos and memos == sources
    is_same_sign = directions.polarities(words.sign_words) == directions.polarities(source.sign_words)
    pair = said or words.change, truth or source.change
    return pair if is_same and is_same_sign and all(pair) else None


def _last_metric(outline: Outline, at: int) -> tuple[Topic, ...]:
    return next((token.values for token in reversed(outline.tokens[:at]) if token.word == METRIC), ())


def _is_negative_increase(words: Wording, origins: list[Origin], support: Support) -> bool:
    """ "Net increase in cash" is a row's name, and the minus sign beside it gives the direction."""
    written = words.outline.written(words.at)
    if support.kind == "calculation" or words.change < 0 or origins[0].change >= 0:
        return False
    if not (written and (written.digits < 0 or written.bracketed)):
        return False
    texts = (words.outline.before(words.at), *(label.lowered for label in words.labels))
    return any("net increase" in text for text in texts) or rows.names_own_row(words, origins[0])


def _moved(words: Wording, old: Decimal, new: Decimal, *, is_profit: bool) -> int:
    """A loss or a cost that is printed negative rises as its size does."""
    if old >= 0 and new >= 0:
        return sign_of(new - old)
    said = directions.polarities(words.sign_words)
    if old <= 0 and new <= 0 and (said == {-1} or not is_profit):
        return sign_of(abs(new) - abs(old)) if said == {-1} or words.metrics else 0
    return sign_of(new - old) if is_profit and said == {1} else 0


def _calculated(words: Wording, origins: list[Origin], support: Support) -> int:
    if len({origin.document.ticker for origin in origins}) > 1:
        # Which company is higher depends on which one the sentence is about.
        return 0
    periods = [origin.closes for origin in origins]
    written, value = support.number, support.value or Decimal(0)
    if (
        written
        and written.digits < 0
        and words.change > 0
        and not words.cell
        and "growth" not in words.outline.words
    ):
        return -1
    if None in periods or len(set(periods)) == 1:
        # Without dates, only a negative result is sure, and only where no input is negative.
        is_sure = value < 0 and words.change > 0 and all((o.figure.value or 0) > 0 for o in origins)
        return -1 if is_sure and written and written.digits > 0 else 0
    if written and written.digits < 0:
        return 0
    if pair := old_and_new(origins):
        moved = _moved(words, *map(_signed, pair), is_profit=bool(pair[1].polarity))
        return -moved if looks_back(words, origins) else moved
    # The later period less the earlier, or divided by it, has the sign of the change.
    steps = support.arithmetic.steps if support.arithmetic else []
    if (
        not steps
        or any(kind == "sign" for kind, _ in steps)
        or steps[0][0] != "label"
        or any((o.figure.value or 0) < 0 for o in origins)
    ):
        return 0
    first = next((origin for origin in origins if origin.place.label == steps[0][1]), None)
    is_difference = ("operator", "-") in steps and len({origin.months for origin in origins}) == 1
    return sign_of(value) if first and first.closes == max(filter(None, periods)) and is_difference else 0


def old_and_new(origins: list[Origin]) -> tuple[Origin, Origin] | None:
    """Where the inputs are one line at two times."""
    if len(origins) != 2 or len({origin.closes for origin in origins} - {None}) != 2:
        return None
    old, new = sorted(origins, key=lambda origin: str(origin.closes))
    is_one_line = old.topics & new.topics or old.figure.label == new.figure.label != ""
    return (old, new) if is_one_line and old.months == new.months else None


def looks_back(words: Wording, origins: list[Origin]) -> bool:
    """ "2023's was 5% lower" is said of the earlier figure."""
    pair = old_and_new(origins)
    if not (pair and _COMPARATIVE.match(words.outline.after(words.at))):
        return False
    old, new = pair
    if not words.periods:
        return old.end is None and origins[0] is old
    return any(old.may_be_of(when) and not new.may_be_of(when) for when in words.periods)


def _reached(words: Wording, origin: Origin) -> int:
    """ "Fell to $5" is judged by the source's own verb, the number that it fell from, or the year before."""
    source = origin.sentence
    if source and (own := directions.level_direction(source.outline, source.at)):
        return (
            own if directions.polarities(source.sign_words) == directions.polarities(words.sign_words) else 0
        )
    outline, at = words.outline, words.at
    numbers = outline.places(NUMBER)
    for other in numbers[max(0, numbers.index(at) - 1) : numbers.index(at) + 2]:
        between = outline.between(min(at, other), max(at, other))
        if (
            other != at
            and re.search(r"\bfrom (?:\w+ )?$", outline.before(other))
            and not re.search(r"[M;]|and|but|up|down", between)
        ):
            return _compared(words, other, at)
    is_yearly = origin.months == 12 or re.search(r"y/y|yoy|year.o(?:ver|n).year", outline.lowered)
    is_year_end = origin.months is None and origin.end and origin.calendar.place(origin.end)[1] == 4
    has_other_base = re.search(
        r"\b(?:from|since|over|versus|vs|compared|than|peak|sequential\w*|q/q|quarter|q\d)\b", outline.lowered
    )
    if has_other_base or not (is_yearly or is_year_end) or (old := origin.year_before()) is None:
        return 0
    return _moved(words, old, origin.figure.value or Decimal(0), is_profit=bool(origin.polarity))


def _left(words: Wording) -> int:
    """In "$5, up from $4", the level is the last number that is not itself a change."""
    outline, at = words.outline, words.at
    if re.match(r"(?:(?:in|at|for|as of) P )?to ", outline.after(at)):
        return 0
    levels = [p for p in outline.places(NUMBER) if p < at and not directions.is_change(outline, p)]
    if (
        not levels
        or governing.is_base(outline, levels[-1])
        or re.search(r"[M;]|and|but|while", outline.between(levels[-1], at))
    ):
        return 0
    is_listed = re.search(r"N (?:, )?(?:and|or) $", outline.before(levels[-1]))
    return 0 if is_listed else _compared(words, at, levels[-1])


def _compared(words: Wording, old_at: int, new_at: int) -> int:
    old, new = words.outline.written(old_at), words.outline.written(new_at)
    if not (old and new) or (old.measure, bool(old.scale)) != (new.measure, bool(new.scale)):
        return 0
    return sign_of(new.value - old.value) if old.digits >= 0 and new.digits >= 0 else 0


def _signed(origin: Origin) -> Decimal:
    """A loss is negative, even where a row called "Net loss" prints it with no sign."""
    value = origin.figure.value or Decimal(0)
    return origin.polarity * abs(value) if origin.polarity else value
