"""Cited figures: the standard ones, and all that inline XBRL tags."""

from typing import Annotated, Any

from pydantic import Field

from kit.analysis.filings.choosing import FileFilter
from kit.analysis.filings.listing import choose_in_store
from kit.errors import InputError, NotFoundError
from kit.server.tool import Form, Quarter, Ticker, Year, tool
from kit.server.tools.evidence import Prefix, Version
from kit.server.workspace import Call
from kit.store.names import clean_ticker
from kit.wire.figures import Metrics, PeriodNames, Tickers, WithChange

MAX_FACTS = 200
MAX_SKIPPED = 20


@tool(read_only=True)
def kit_figures(
    call: Call,
    tickers: Tickers,
    metrics: Metrics,
    periods: PeriodNames = None,
    change: WithChange = False,
    versions: Annotated[
        dict[str, str] | None, Field(description="A version for each ticker. By default the current one.")
    ] = None,
) -> dict[str, Any]:
    """Standard figures from companies' statements, tagged or not, with quarters, TTM and margins worked out.
    Paste a figure's `markdown` into a memo, and round its text if you like. One with no `value` has a
    `reason`."""
    from kit.analysis.financials import vocabulary
    from kit.analysis.financials.comparison import metrics_named
    from kit.analysis.financials.filed import needed_files
    from kit.analysis.financials.for_agents import figure_records, periods_asked
    from kit.analysis.financials.history import FinancialHistory

    names = [metric.name for metric in metrics_named(metrics, vocabulary.load(call.store.home))]
    named = periods_asked(tickers, names, periods)
    pins = {clean_ticker(ticker): version for ticker, version in (versions or {}).items()}
    reply: dict[str, Any] = {"available": True, "versions": {}, "figures": [], "skipped": []}
    for ticker in dict.fromkeys(map(clean_ticker, tickers)):
        try:
            inventory = call.catalog.inventory(ticker, pins.get(ticker))
            files = choose_in_store(call.store, inventory, None, FileFilter()).files
            history = FinancialHistory(call.store, inventory, needed_files(files))
            reply["figures"] += figure_records(history, names, named, change=change)
        except NotFoundError as error:
            if len(tickers) == 1:
                raise
            reply["skipped"].append({"path": ticker, "reason": str(error)})
            continue
        reply["versions"][ticker] = inventory.version
        unread = history.filed.skipped[:MAX_SKIPPED]
        reply["skipped"] += [{"path": f"{ticker}/{entry.path}", "reason": entry.reason} for entry in unread]
    return reply


@tool(read_only=True)
def kit_facts(
    call: Call,
    ticker: Ticker,
    concept: Annotated[
        str | None,
        Field(description="Such as Revenues or us-gaap:Assets. A miss names the nearest.", max_length=500),
    ] = None,
    series: Annotated[
        bool, Field(description="Give one value of the concept per period, restatements applied.")
    ] = False,
    period: Annotated[
        str | None, Field(description="annual, quarterly, instant, 6-months, 9-months or trailing-year.")
    ] = None,
    unit: Annotated[str | None, Field(description="Such as USD or USD/shares.")] = None,
    dimensions: Annotated[
        list[str] | None,
        Field(description="Each is MEMBER or AXIS=MEMBER. [] keeps whole-company figures.", max_length=20),
    ] = None,
    version: Version = None,
    path: Prefix = None,
    form: Form = None,
    year: Year = None,
    quarter: Quarter = None,
    limit: Annotated[int, Field(description="Facts per reply.", ge=1, le=MAX_FACTS)] = 25,
    cursor: Annotated[
        str | None,
        Field(description="The previous reply's next_cursor, with the same filters.", max_length=500),
    ] = None,
) -> dict[str, Any]:
    """The numbers that a company's filings tag with XBRL: exact values with scale and sign applied, each
    with a `markdown` citation to paste into a memo. A filing has over a thousand, so name a concept.
    Anything under `skipped` was not read."""
    from kit.analysis.figures.fact import FactRows
    from kit.analysis.figures.facts import facts_in, might_have_facts

    if series and not concept:
        raise InputError("A series needs a concept, such as Revenues.")
    offset = 0
    if cursor:
        place, _, pinned = cursor.partition("@")
        if not (place.isdecimal() and pinned) or version not in (None, pinned):
            raise InputError("This cursor is not from this list. Repeat its version, or start again.")
        offset, version = int(place), pinned
    inventory = call.catalog.inventory(ticker, version)
    files, unjudged = choose_in_store(call.store, inventory, path, FileFilter(form, year, quarter))
    facts = facts_in(call.store, inventory, files, concept)
    facts.skipped += might_have_facts(inventory, unjudged)
    choices: dict[str, Any] = {"period": period, "unit": unit, "dimensions": dimensions}
    found: FactRows = (
        facts.series(concept, **choices) if series and concept else facts.where(concept, **choices)
    )
    page = found._only(found[offset : offset + limit])
    page.skipped = found.skipped[:MAX_SKIPPED]
    more = offset + limit < len(found)
    return {
        "available": True,
        **page.to_json(),
        "total": len(found),
        "total_skipped": len(found.skipped),
        "next_cursor": f"{offset + limit}@{inventory.version}" if more else None,
        "truncated": more,
    }
