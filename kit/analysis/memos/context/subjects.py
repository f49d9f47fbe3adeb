"""Whether the words give a figure to the wrong period, company or metric."""

import re
from datetime import date, timedelta

from kit.analysis.memos.context import directions, governing
from kit.analysis.memos.context.companies import Companies
from kit.analysis.memos.context.origin import Origin, is_kind_of, last_day
from kit.analysis.memos.context.outline import PERIOD
from kit.analysis.memos.context.strangers import stranger_named
from kit.analysis.memos.context.times import When, fits
from kit.analysis.memos.context.topics import Topic
from kit.analysis.memos.context.wording import Wording

_PER_SHARE = re.compile(r"(?:per|a|/) (?:\w+ ){0,2}share ")


def wrong_period(words: Wording, origins: list[Origin]) -> str | None:
    if not words.periods:
        return None
    if len(origins) == 1:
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


def wrong_base_period(words: Wording, origins: list[Origin]) -> str | None:
    """As in "up 5% from 2022", where the calculation starts from 2023."""
    bases = governing.base_periods(words.outline, words.at) if words.change else []
    if len({origin.end for origin in origins}) < 2 or not any(when.year for when in bases):
        return None
    earlier = [origin for origin in origins if origin.end != last_day(origins)]
    if any(origin.may_be_of(when._replace(months=None)) for origin in earlier for when in bases):
        return None
    return f"The words measure it from {_spelled(bases)}"


def _as_meant(when: When, words: Wording, origin: Origin) -> When:
    """ "FY2025 revenue" is the whole year's, while a charge "in 2025" may fall in one quarter of it."""
    if not when.year or when.months or when.quarter or when.day or origin.months not in (3, 6, 9):
        return when._replace(months=None) if when.months == 0 else when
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


def _result_may_be_of(when: When, words: Wording, origins: list[Origin]) -> bool:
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


def _spelled(periods: list[When]) -> str:
    def one(when: When) -> str:
        length = f"{when.months} months to " if when.months and not when.quarter else ""
        if when.day:
            return length + (f"{when.day:%Y-%m}" if when.is_whole_month else when.day.isoformat())
        part = (
            f"H{when.quarter // 2}"
            if when.quarter and when.months == 6
            else f"Q{when.quarter}"
            if when.quarter
            else length
        )
        return f"{part.strip()} {'FY' if when.is_fiscal else ''}{when.year or ''}".strip().removesuffix(" to")

    return " or ".join(dict.fromkeys(map(one, periods)))


def wrong_company(words: Wording, origins: list[Origin], companies: Companies) -> str | None:
    named = {ticker for tickers in words.companies or () for ticker in tickers}
    own = {origin.document.ticker for origin in origins}
    if any(companies.are_one(ticker, other) for ticker in own for other in named):
        return None
    if not named:
        stranger = stranger_named(words, origins)
        return stranger and f"The words give it to {stranger}"
    # A filing also has figures of its customers, its holdings and the companies that it buys.
    for origin in origins:
        texts = (
            [origin.sentence.outline.text]
            if origin.sentence
            else [origin.figure.row_label, origin.figure.heading, origin.figure.section]
        )
        texts += [
            re.sub("(?<=[a-z])(?=[A-Z])", " ", m) for tag in origin.tags for m in tag.dimensions.values()
        ]
        if any(tickers & named for text in texts for _, _, tickers in companies.find(text)):
            return None
    # Evidence may be filed under one ticker and be another company's report.
    if any(
        tickers & named
        for origin in origins
        for _, _, tickers in companies.find(origin.document.content.company or "")
    ):
        return None
    return f"The words give it to {' or '.join(sorted(named))}"


def wrong_metric(words: Wording, origins: list[Origin]) -> str | None:
    named = words.metrics
    if not named or any(_may_be(topic, words, origins) for topic in named):
        return None
    return f"The words call it {' or '.join(topic.name.replace('_', ' ') for topic in named)}"


def _may_be(topic: Topic, words: Wording, origins: list[Origin]) -> bool:
    written = words.outline.written(words.at)
    is_rate = bool(written and written.measure in ("percent", "times"))
    is_change = bool(words.change) or directions.is_change(words.outline, words.at)
    if len(origins) == 1:
        # In "net income was $9, or 20%", the rate is of something unnamed.
        is_aside = is_rate and not is_change and "ratio" not in topic.traits and not words.cell
        is_per_share = topic.name == "net_income" and _PER_SHARE.match(words.outline.after(words.at))
        return is_aside or origins[0].may_be(origins[0].lexicon.by_name["eps"] if is_per_share else topic)
    known = [origin.topics for origin in origins]
    if all(known) and set.intersection(*known):
        return any(origin.may_be(topic) for origin in origins)
    # No statement prints total debt, so it is known by its parts.
    debt = origins[0].lexicon.by_name["total_debt"]
    if not is_rate and not topic.traits and all(origin.tags and origin.may_be(debt) for origin in origins):
        return any(origin.may_be(topic) for origin in origins)
    if not all(known):
        return (
            "derived" in topic.traits
            or len({o.figure.label for o in origins}) > 1
            or any(o.may_be(topic) for o in origins)
        )
    inputs = {each.name for topics in known for each in topics}
    if "derived" in topic.traits:
        # A margin may also be built up from the lines above it.
        return not inputs.isdisjoint({topic.name, *topic.stands_for}) or (len(known) > 2 and len(inputs) > 2)
    if not is_rate and (results := origins[0].lexicon.worked_out_from(inputs)):
        return (
            any(result.name in topic.stands_for for result in results)
            or "unlisted" in topic.traits
            or topic.name in inputs
        )
    is_input = any(is_kind_of(each, topic, origin.figure) for origin in origins for each in origin.topics)
    # A sum or a difference of other lines may be anything, but a share of revenue is its numerator's.
    return is_input or not (
        is_rate and len(inputs) == 2 and "revenue" in inputs and "cost_of_revenue" not in inputs
    )
