"""Whether the words give a figure to the wrong period."""

import re
from datetime import date, timedelta

from kit.analysis.figures.cell_periods import ROWS_IN_REACH
from kit.analysis.filings.periods import fits
from kit.analysis.memos.constants import constants_of
from kit.analysis.memos.context import changes, directions, governing
from kit.analysis.memos.context.clauses import clause_of
from kit.analysis.memos.context.origin import Origin, last_day
from kit.analysis.memos.context.outline import NUMBER, PERIOD, Outline
from kit.analysis.memos.context.wording import Wording
from kit.analysis.memos.support import Support
from kit.documents.dates import MONTH_DAYS
from kit.documents.fiscal import UNCLEAR, Period

_OPENING = re.compile(
    r"\b(?:(?:beginning|start)[ -]of\b|(?:opening|beginning) (?:cash|balance|inventor|equity)"
    r"|(?:began|started|opened|entered) (?:the year|fy|fiscal|q\d|\d{4}))"
)
_LEAVES_OPENING = re.compile(r"\b(?:from|since|than|versus|vs|compared|to|end(?:ed|ing)? (?:of|with|at))\b")
_OPENING_ROW = re.compile(r"beginning of (?:the )?(?:period|year)")
_DATES = re.compile(
    r"(?:(?:(?<!ed )(?:in|at|for|during|as of|at the end of)|(?:due|ended)(?: in)?)(?: the)?|'s) $"
)
_ANOTHER_MATTER = re.compile(
    r"\b(?:that|which|who|on|after|before|since|despite|when|than|from|with"
    r"|because|due to|thanks|but|as(?! of)) "
)


def wrong_period(words: Wording, origins: list[Origin], support: Support) -> str | None:
    if changes.looks_back(words, origins) or _is_projected(words, origins, support):
        return None
    return (
        _wrong_own_period(words, origins)
        or _wrong_base_period(words, origins)
        or (_sibling_period(words, origins[0]) if support.kind != "calculation" else None)
    )


def _sibling_period(words: Wording, origin: Origin) -> str | None:
    """Words that no pattern ties to the number still date it, if they name the column beside its own."""
    outline, clause = words.outline, clause_of(words.outline, words.at)
    places = [at for at in range(clause.first, clause.stop) if outline.words[at] == PERIOD]
    if governing.is_base(outline, words.at):
        places = [at for at in places if at > words.at and "to N from" not in outline.before(words.at)]
    if words.periods or not places or origin.sentence or not (cell := origin.cell):
        return None
    headings = [" ".join(column.header) for column in cell._table.tidy.columns[1:]]
    labels = [line.label for line in cell._table.tidy.lines[:ROWS_IN_REACH]]
    said = [when for at in places for when in outline.tokens[at].values]
    dating = [outline.tokens[at].values[0] for at in places if _dates_number(outline, at, words.at)]
    for own, siblings in ((cell.heading, headings), (cell.row_label, labels)):
        if not origin.names_period(own) or any(origin.names_period(own, when) for when in said):
            continue
        for when in dating:
            is_own = origin.names_period(f"{cell.heading}; {cell.row_label}; {cell.section}", when)
            if not is_own and any(origin.names_period(sibling, when) for sibling in siblings):
                return f"The words date it {_spelled([when])}, and it stands under “{own}”"
    return None


def _dates_number(outline: Outline, period: int, number: int) -> bool:
    """Not in "on demand that began in 2023"."""
    lead, between = outline.before(period, 5), outline.between(*sorted((period, number)))
    return bool(_DATES.search(lead)) and not _ANOTHER_MATTER.search(
        between if period > number else lead + between
    )


def _is_projected(words: Wording, origins: list[Origin], support: Support) -> bool:
    """A quarter times four is a year, and a year times 1.1 may be the next."""
    constants = constants_of(support.arithmetic) if support.arithmetic else []
    is_scaled = len(origins) == 1 and any(constant.power is None for constant in constants)
    if not (is_scaled or support.assumptions):
        return False
    latest = max(origins, key=lambda origin: str(origin.closes))
    return any(
        latest.may_be_of(when._replace(months=None, quarter=None))
        or (when.year or 0) > (latest.closes or date.max).year
        for when in words.periods
    )


def _wrong_own_period(words: Wording, origins: list[Origin]) -> str | None:
    if not words.periods:
        return None
    if len(origins) == 1 and origins[0].tags and not origins[0].start and (said := _opening_words(words)):
        # An opening balance is tagged with the last day of the period before.
        is_only_opening = _OPENING_ROW.search(said)
        is_right = any(
            _opens(when, origins[0])
            or (not (is_only_opening and when.is_fiscal) and origins[0].may_be_of(when))
            for when in words.periods
        )
    elif len(origins) == 1:
        is_right = any(origins[0].may_be_of(_as_meant(when, words, origins[0])) for when in words.periods)
    elif rest := _rest_of_period(words, origins):
        whens = [
            w._replace(months=12)
            if w.is_fiscal and not (w.quarter or w.months is not None) and words.metrics
            else w
            for w in words.periods
        ]
        is_right = any(fits(when, *rest, origins[0].calendar) for when in whens)
    else:
        is_right = any(_result_may_be_of(when, words, origins) for when in words.periods)
    return None if is_right else f"The words date it {_spelled(words.periods)}"


def _opening_words(words: Wording) -> str:
    """Those that call the number an opening balance, if any do."""
    outline = words.outline
    earlier = [place for place in outline.places(NUMBER) if place < words.at]
    clause = outline.lowered[
        outline.tokens[earlier[-1]].end if earlier else 0 : outline.tokens[words.at].start
    ]
    texts = (clause, *(label.lowered for label in words.labels))
    return next((text for text in texts if _OPENING.search(text) and not _LEAVES_OPENING.search(text)), "")


def _opens(when: Period, origin: Origin) -> bool:
    """Whether the period starts on the day after this balance."""
    end, calendar = origin.end, origin.calendar
    if end is None:
        return False
    lengths = [when.months] if when.months else [3] if when.quarter else [3, 6, 9, 12] if when.day else [12]
    if lengths == [12] and when.is_fiscal and calendar.known and calendar.place(end)[1] != 4:
        return False
    start = end + timedelta(1)
    lasts = [end + timedelta(round(months * MONTH_DAYS)) for months in lengths]
    # With no start, a day must be the period's last and not merely within it.
    return any(fits(when, None if when.day else start, last, calendar) for last in lasts)


def _wrong_base_period(words: Wording, origins: list[Origin]) -> str | None:
    """As in "up 5% from 2022", where the calculation starts from 2023."""
    bases = governing.base_periods(words.outline, words.at) if words.change else []
    if len({origin.end for origin in origins}) < 2 or not any(when.year for when in bases):
        return None
    earlier = [origin for origin in origins if origin.end != last_day(origins)]
    if any(origin.may_be_of(when._replace(months=None)) for origin in earlier for when in bases):
        return None
    return f"The words measure it from {_spelled(bases)}"


def _as_meant(when: Period, words: Wording, origin: Origin) -> Period:
    """ "FY2025 revenue" is the whole year's, while a charge "in 2025" may fall in one quarter of it."""
    if not when.year or when.months or when.quarter or when.day or origin.months not in (3, 6, 9):
        return when._replace(months=None) if when.months == UNCLEAR else when
    around = [words.outline, *words.labels, *words.captions]
    parts = (re.search(r"quarter|month|half|so far|to date|\b[qh]\d|\d[qh]", text.lowered) for text in around)
    is_whole = words.metrics and origin.topics and not origin.sentence and not any(parts)
    return when._replace(months=12) if is_whole else when


def _rest_of_period(words: Wording, origins: list[Origin]) -> tuple[date, date] | None:
    """The last quarter, where the inputs are a period and all of it but that quarter."""
    if len(origins) != 2 or words.change or len(words.outline.places(PERIOD)) != 1:
        return None
    part, whole = sorted(origins, key=lambda origin: origin.months or 0)
    written = words.outline.written(words.at)
    is_amount = written and not written.measure and part.topics & whole.topics
    if (
        is_amount
        and part.end
        and whole.end
        and part.start == whole.start
        and (whole.months or 0) - (part.months or 0) == 3
    ):
        return part.end + timedelta(1), whole.end
    return None


def _result_may_be_of(when: Period, words: Wording, origins: list[Origin]) -> bool:
    """A change is of its last period. A quarter may be a year less nine months, so lengths may differ."""
    starts = sorted({origin.start for origin in origins if origin.start})
    # Six months less their second quarter end before any of the inputs does.
    is_remainder = len(starts) == 2 and len({origin.end for origin in origins}) == 1
    if is_remainder and fits(when, starts[0], starts[1] - timedelta(1), origins[0].calendar):
        return True
    if len({origin.months for origin in origins} - {None}) > 1 or (
        not directions.is_change(words.outline, words.at) and len({origin.end for origin in origins}) > 1
    ):
        when = when._replace(months=None)
    latest = [origin for origin in origins if origin.end in (None, last_day(origins))]
    is_across = len({origin.document.ticker for origin in origins}) > 1
    is_span = is_across or (len(words.outline.places(PERIOD)) > 1 and not words.change)
    return any(origin.may_be_of(when) for origin in (origins if is_span else latest))


def _spelled(periods: list[Period]) -> str:
    return " or ".join(dict.fromkeys(period.name for period in periods))
