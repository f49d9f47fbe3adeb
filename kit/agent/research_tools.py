"""The research tools. They use only the client's helpers, so they work on any server.

Each keeps its own reply short, and is never compacted, so that a quote or a link arrives as it was made.
"""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from pydantic import Field

from kit.agent.declarations import tool
from kit.agent.session import ToolContext
from kit.agent.values import Question
from kit.analysis import filings
from kit.analysis.filings.choosing import FileFilter, label
from kit.analysis.quoting.clipping import whole_span
from kit.analysis.quoting.locator import one_line
from kit.display import count
from kit.errors import InputError, NotFoundError
from kit.wire.evidence import Skipped
from kit.wire.figures import Metrics, PeriodNames, Tickers, WithChange

FILES_SHOWN = 60
MATCHES_SHOWN = 10
FACTS_SHOWN = 16
NOTES_SHOWN = 6
PAGE_CHARACTERS = 6000

Path = Annotated[str | None, Field(description="Only this file or folder.")]
Form = Annotated[str | None, Field(description="Only this form, such as 10-K, or release or transcript.")]
Year = Annotated[int | None, Field(description="Only filings for this fiscal year.")]
reading = tool(read_only=True, compact=False)


def _reply(title: str, entries: Iterable[str], *notes: object) -> str:
    return "\n\n".join([title, *entries, *(f"Note: {note}" for note in notes if note)])


def _unread(skipped: Sequence[Skipped]) -> list[str]:
    notes = [f"{entry.path} was not read. {entry.reason}" for entry in skipped[:NOTES_SHOWN]]
    if len(skipped) > NOTES_SHOWN:
        notes.append(f"{len(skipped) - NOTES_SHOWN} more were not read.")
    return notes


def _gaps(result: Any) -> list[str]:
    """What the result does not cover, which a model must not take for absence."""
    return [*_unread(result.skipped), *list(getattr(result, "remarks", ()))[:NOTES_SHOWN]]


def _quotable(heading: str, text: str, locator: str) -> str:
    return f"{heading}\n<evidence>\n{text.strip()}\n</evidence>\nCite as: [exact words from above]({locator})"


@reading
async def list_files(context: ToolContext, ticker: str, path: Path = None, form: Form = None) -> str:
    """List a company's files, newest first."""
    files, unjudged = await (await context.snapshot(ticker))._described(path, FileFilter(form))
    files = filings.oldest_first(files, reverse=True)
    lines = (
        " ".join(map(str, filter(None, [file.path, label(file), file.fiscal_year, file.fiscal_period])))
        for file in files[:FILES_SHOWN]
    )
    more = len(files) > FILES_SHOWN and f"Only {FILES_SHOWN} are shown. Give a path or a form."
    return _reply(count(len(files), "file"), ["\n".join(lines)], more, *_unread(unjudged))


@reading
async def retrieve(
    context: ToolContext,
    ticker: str,
    question: str,
    limit: Annotated[int, Field(ge=1, le=8)] = 4,
    path: Path = None,
    form: Form = None,
    year: Year = None,
) -> str:
    """Find the passages that best answer a plain question. Start here."""
    passages = await (await context.snapshot(ticker)).retrieve(
        question, limit, path=path, form=form, year=year
    )
    entries = (
        _quotable(f"{p.path}, page {p.page}" if p.page else p.path, p.text, p.locator) for p in passages
    )
    return _reply(count(len(passages), "passage"), entries, *_gaps(passages))


@reading
async def search(
    context: ToolContext, ticker: str, phrase: str, path: Path = None, form: Form = None, year: Year = None
) -> str:
    """Find an exact phrase. Each match comes with its context and a link."""
    snapshot = await context.snapshot(ticker)
    matches = await snapshot.search(phrase, prefix=path, form=form, year=year, limit=MATCHES_SHOWN)
    entries = (f"{m.path}: {one_line(str(m._in_context()))}\n{m.markdown}" for m in matches)
    more = matches.truncated and "There are more. Give a path, form or year."
    return _reply(count(len(matches), "match", "matches"), entries, more, *_gaps(matches))


@reading
async def read_file(
    context: ToolContext,
    ticker: str,
    path: str,
    section: Annotated[str | None, Field(description="An Item, such as 1A or Risk Factors.")] = None,
    start: Annotated[int, Field(description="Characters to skip.", ge=0)] = 0,
) -> str:
    """Read a file, or one of its sections, a part at a time."""
    document = await (await context.snapshot(ticker)).document(path)
    item = document.sections[section] if section else None
    notes = item.notes if item else []
    if item and item.target:
        notes, item = [f"This Item only points elsewhere, so this is {item.target.title}."], item.target
    first, last = (item.start, item.end) if item else (0, len(document.text))
    if first + start >= last:
        raise InputError(f"It has only {last - first} characters.")
    begin, end = whole_span(document.text, first + start, min(first + start + PAGE_CHARACTERS, last), path)
    more = end < last and f"{last - end:,} characters remain. Go on with start={end - first}."
    return _reply(_quotable(path, document.text[begin:end], document.locate(begin, end)), [], more, *notes)


@reading
async def get_figures(
    context: ToolContext,
    tickers: Tickers,
    metrics: Metrics,
    periods: PeriodNames = None,
    change: WithChange = False,
) -> str:
    """Get standard figures from the financial statements, each with a link."""
    from kit.analysis.financials import vocabulary
    from kit.analysis.financials.asking import history_for
    from kit.analysis.financials.comparison import metrics_named
    from kit.analysis.financials.for_agents import figure_records, periods_asked
    from kit.analysis.financials.periods import asked_for

    lines: list[str] = []
    notes: list[str] = []
    for ticker in tickers:
        snapshot = await context.snapshot(ticker)
        names = [metric.name for metric in metrics_named(metrics, vocabulary.load(snapshot._store.home))]
        named = periods_asked(tickers, names, periods)
        for period in named:
            history = await history_for(
                snapshot._mirror,
                snapshot._inventory,
                names,
                asked_for(period),
                files=(await snapshot._described(None)).files,
            )
            records = await asyncio.to_thread(figure_records, history, names, [period], change=change)
            lines += map(_figure_line, records)
            notes += _unread(history.filed.skipped)
    return _reply(count(len(lines), "figure"), ["\n".join(lines)], *dict.fromkeys(notes))


def _figure_line(record: dict[str, Any]) -> str:
    change = record.get("change") and f"Change on a year earlier: {record['change']}"
    parts = [record.get("markdown") or f"missing. {record['reason']}", change, *record.get("notes", ())]
    return f"{record['ticker']} {record['metric']}, {record['period']}: {' '.join(filter(None, parts))}"


@reading
async def calculate(
    context: ToolContext,
    formula: Annotated[str, Field(description="Arithmetic over labels, such as a/b-1.")],
    inputs: Annotated[
        list[str], Field(description="Each is LABEL=TICKER METRIC PERIOD, such as a=ACME revenue FY2025.")
    ],
    percent: Annotated[bool, Field(description="Write the result as a percentage.")] = False,
) -> str:
    """Work out a result from standard figures, and get its link. Never do arithmetic yourself."""
    from kit.analysis.figures.formula import Arithmetic
    from kit.analysis.memos.calculations import on_figures

    arithmetic = Arithmetic(formula)
    given = {
        label.strip().lower(): rest.split(None, 2) for label, _, rest in (i.partition("=") for i in inputs)
    }
    if not arithmetic.labels or any(len(given.get(label, ())) < 2 for label in arithmetic.labels):
        raise InputError("Give the formula labels, and each label an input such as a=ACME revenue FY2025.")
    figures = {}
    for name in arithmetic.labels:
        ticker, metric, *period = given[name]
        figures[name] = await (await context.snapshot(ticker)).figure(metric, *period)
    result = on_figures(arithmetic, figures)
    link = await asyncio.to_thread(result.cite, ".1%" if percent else None)
    return _reply(link, [f"{label} = {figure._title()}" for label, figure in figures.items()], *result.notes)


@reading
async def get_facts(
    context: ToolContext,
    ticker: str,
    concept: Annotated[str, Field(description="Such as Revenues. A miss names the nearest.")],
    period: Annotated[str | None, Field(description="annual, quarterly or instant.")] = None,
    dimensions: Annotated[list[str] | None, Field(description="Members, such as a segment.")] = None,
) -> str:
    """Get an exact XBRL figure for each period, newest first, restatements applied, each with a link."""
    series = await (await context.snapshot(ticker)).series(concept, period=period, dimensions=dimensions)
    lines = (f"{one._when()}: {one:,f}, printed as {one.markdown}" for one in series[::-1][:FACTS_SHOWN])
    title = ", ".join([series.name, *series.dimensions.values(), series.period, series.unit])
    more = len(series) > FACTS_SHOWN and f"{len(series) - FACTS_SHOWN} earlier periods are not shown."
    return _reply(title, ["\n".join(lines)], more, *_gaps(series))


@reading
async def cite(
    context: ToolContext,
    ticker: str,
    quote: str,
    path: Path = None,
    occurrence: Annotated[int | None, Field(description="Which of several, from 1.", ge=1)] = None,
) -> str:
    """Turn the source's exact words into a link for the memo."""
    cited = await (await context.snapshot(ticker)).cite(quote, path=path, occurrence=occurrence)
    choices = [
        f"{choice['occurrence']}. {choice['path']}: {one_line(choice['context'])}"
        for choice in cited.to_json()["choices"][:NOTES_SHOWN]
    ]
    return _reply(cited.markdown, choices, *cited.notes)


@tool(read_only=True)
async def read_wiki(context: ToolContext, ticker: str) -> str:
    """Read the team's notes on a company, and who depends on it. They are leads, not evidence."""
    wiki = context.client.wiki
    try:
        neighbors = str(await wiki.neighbors(ticker))
    except NotFoundError as error:
        neighbors = str(error)
    return f"{await wiki.read(ticker)}\n\n{neighbors}"


@tool(read_only=True)
async def search_wiki(context: ToolContext, query: str) -> str:
    """Search the team's notes on all companies. It also finds a company's ticker."""
    return str(await context.client.wiki.search(query))


@tool(paid=True)
async def gather(context: ToolContext, ticker: str) -> str:
    """Fetch a company's documents. It can cost money: use it only for a company that has no files."""
    return f"{await context.client.gather(ticker)}\nA company that is already pinned keeps its version."


@tool(read_only=True)
def ask_user(question: str) -> Question:
    """Ask the user, when the request can be read in ways that would change the answer."""
    return Question(question)


TOOLS = (
    retrieve,
    search,
    get_figures,
    calculate,
    get_facts,
    cite,
    read_file,
    list_files,
    read_wiki,
    search_wiki,
    gather,
)
