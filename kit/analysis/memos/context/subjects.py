"""Whether the words give a figure to the wrong company or metric."""

import re

from kit.analysis.memos.context import directions
from kit.analysis.memos.context.origin import Origin, is_kind_of
from kit.analysis.memos.context.strangers import in_place_of_own, stranger_named
from kit.analysis.memos.context.topics import Topic
from kit.analysis.memos.context.wording import Wording

_PER_SHARE = re.compile(r"(?:per|a|/) (?:\w+ ){0,2}share ")


def wrong_company(words: Wording, origins: list[Origin]) -> str | None:
    companies = words.reader.companies
    named = {ticker for tickers in words.companies or () for ticker in tickers}
    if not named and (name := in_place_of_own(words, origins[0])):
        named = {ticker for _, _, tickers in companies.find(name) for ticker in tickers}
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
            or len({o.figure.label or id(o) for o in origins}) > 1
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
