"""Facts that no page shows, such as those of an XBRL instance, in words."""

from collections.abc import Container, Sequence
from decimal import Decimal

from markupsafe import Markup

from kit.analysis.source_view.marking import CLOSE, OPEN, Block, clean, shown
from kit.display import coloured, html_table, text_table
from kit.documents.xbrl import Context, TaggedNumber
from kit.documents.xbrl.names import name_in_words

# So many of the same concept's facts show with the cited one, for its other periods.
OTHER_PERIODS = 4


def fact_among(cited: TaggedNumber, numbers: Sequence[TaggedNumber], contexts: Sequence[Context]) -> Block:
    """The fact, with those of `numbers` that differ from it only in their period."""
    dimensions = contexts[cited.context].dimensions
    by_period = {
        contexts[number.context][:2]: number
        for number in (*numbers, cited)
        if (number.concept, number.unit) == (cited.concept, cited.unit)
        and contexts[number.context].dimensions == dimensions
    }
    newest_first = sorted(
        by_period.values(), key=lambda n: contexts[n.context].period_end or "", reverse=True
    )
    first = max(0, newest_first.index(cited) - OTHER_PERIODS // 2)
    rows = [
        _row(number, contexts, number is cited) for number in newest_first[first : first + OTHER_PERIODS + 1]
    ]
    title = ", ".join(filter(None, [_in_words(cited.concept), _members(contexts[cited.context])]))
    tag = f"(tagged {clean(cited.concept)})"
    html = Markup('<p><b>{}</b> {}</p><div class="rows">{}</div>').format(title, tag, html_table(rows))
    return Block(html, f"{title} {tag}\n{text_table(rows)}")


def all_facts(
    numbers: Sequence[TaggedNumber], contexts: Sequence[Context], cited: Container[TaggedNumber]
) -> Markup:
    return html_table(
        [
            {"Concept": _in_words(number.concept), "Of": _members(contexts[number.context])}
            | _row(number, contexts, number in cited)
            for number in numbers
        ]
    )


def _in_words(name: str) -> str:
    return clean(name_in_words(name))


def _members(context: Context) -> str:
    return ", ".join(f"{_in_words(axis)}: {_in_words(member)}" for axis, member in context.dimensions)


def _row(number: TaggedNumber, contexts: Sequence[Context], is_cited: bool) -> dict[str, object]:
    start, end, _ = contexts[number.context]
    value = "nil" if number.value is None else f"{Decimal(number.value):,f}"
    return {
        "Period": coloured(f"{start} to {end}" if start else f"at {end}" if end else "always", "period"),
        "Value": shown(OPEN + value + CLOSE if is_cited else value),
        "Unit": number.unit,
    }
